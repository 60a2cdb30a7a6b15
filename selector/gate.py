"""`--require` and `--strict`: results as a pass or a fail."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

from selector.errors import InputError, suggestion
from selector.records import Json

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


def unmet(document: Json, requirements: Sequence[Requirement], strict: bool) -> list[str]:
    """`document` is a run's results or an evaluation."""
    figures = _shipped_figures(document) if "ranking" in document else document
    problems = []
    for each in requirements:
        value = figures.get(each.metric)
        if value is None or not _COMPARISONS[each.comparison](value, each.bound):
            found = "undefined" if value is None else f"{value:.4g}"
            problems.append(f"{each.metric}{each.comparison}{each.bound:g}: it is {found}")
    counts = {"warning(s)": len(document["warnings"]), "failed candidate(s)": len(document.get("failed", []))}
    return problems + [f"--strict: {count} {what}" for what, count in counts.items() if strict and count]


def _shipped_figures(results: Json) -> Json:
    """A gate must not pass on a flattering number, so the winner's figures are the corrected ones."""
    row = next(row for row in results["ranking"] if row["name"] == results["shipped"])
    if row["name"] != results["winner"]:
        return row
    estimate = results["estimate"]
    row = row | {results["rank_by"]: estimate["value"], "cost": estimate["cost"], "savings": estimate["savings"]}
    return row | {"total_cost": row["cost"] * results["data"]["judged_rows"]}
