"""`--require` and `--strict`: results as a pass or a fail."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from selector.core.errors import InputError, suggestion
from selector.core.notices import Note, Notice
from selector.core.results.evaluation import Evaluation
from selector.core.results.figures import Figures
from selector.core.results.ranking import RankedCandidate
from selector.core.results.run import Results

METRICS = (
    *("cost", "total_cost", "savings", "accuracy", "precision", "recall", "f1", "f_beta", "specificity", "mcc"),
    *("flagged", "roc_auc", "average_precision", "brier", "p_best"),
)
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"\s*(\w+)\s*(>=|<=|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(%?)\s*")


@dataclass(frozen=True)
class Requirement:
    metric: str
    comparison: str
    bound: float


def parse_requirement(text: str) -> Requirement:
    if not (found := _FORM.fullmatch(text)):
        raise InputError(f"--require {text!r}: expected a metric, a comparison and a number, as in 'savings>=0.2'.")
    if found[1] not in METRICS:
        raise InputError(f"--require {text!r}: unknown metric {found[1]!r}. {suggestion(found[1], METRICS)}")
    return Requirement(found[1], found[2], float(found[3]) / (100 if found[4] else 1))


def unmet(
    found: Results | Evaluation, requirements: Sequence[Requirement], strict: bool, later: Sequence[Notice] = ()
) -> list[str]:
    """`later` are notices from after the results were written."""
    if isinstance(found, Evaluation):
        problems = _failures(found, requirements)
    else:
        problems = _failures(_shipped_figures(found), requirements)
        if found.holdout:
            # A total is judged over as many rows as the run's own. The holdout has no rivals, and so no p_best.
            holdout = replace(found.holdout, total_cost=found.holdout.cost * _judged_weight(found))
            of_holdout = [each for each in requirements if each.metric != "p_best"]
            problems += [f"{problem} on the holdout" for problem in _failures(holdout, of_holdout)]
    counts = {"warning(s)": sum(not isinstance(each, Note) for each in (*found.warnings, *later))}
    if isinstance(found, Results):
        counts["failed candidate(s)"] = len(found.failed)
    return problems + [f"--strict: {count} {what}" for what, count in counts.items() if strict and count]


def _failures(figures: Figures, requirements: Sequence[Requirement]) -> list[str]:
    problems = []
    for each in requirements:
        value = getattr(figures, each.metric, None)
        if value is None or not _COMPARISONS[each.comparison](value, each.bound):
            actual = "undefined" if value is None else f"{value:.4g}"
            problems.append(f"{each.metric}{each.comparison}{each.bound:g}: it is {actual}")
    return problems


def _shipped_figures(results: Results) -> RankedCandidate:
    """A gate must not pass on a flattering number, so the figures are the corrected ones."""
    row, estimate = results.featured, results.estimate
    metric: dict[str, Any] = {results.rank_by: estimate.value}
    total_cost = estimate.cost * _judged_weight(results)
    return replace(replace(row, **metric), cost=estimate.cost, savings=estimate.savings, total_cost=total_cost)


def _judged_weight(results: Results) -> float:
    """The rows that were judged, each counted by its weight."""
    return sum(each.support for each in results.ranking[0].per_class.values())
