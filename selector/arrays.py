"""Metrics and threshold tuning for plain arrays. `costs` is a dict as in the config."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.config.costs import cost_cells
from selector.config.goal import build_goal
from selector.config.labels import Classes
from selector.config.schema import Constraints, Ranked
from selector.config.source import open_config
from selector.errors import InputError
from selector.metrics.costs import Costs, RowCost, zero_one
from selector.metrics.goal import Constraint
from selector.metrics.problem import Problem
from selector.metrics.sweep import sweep
from selector.ranking.leaderboard import baselines_of, figures
from selector.records import REVIEW, Json


def confusion_metrics(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    costs: Mapping[str, Any] | None = None,
    *,
    positive: Any = None,
    beta: float | None = None,
    average: str = "macro",
) -> Json:
    """The confusion matrix (actual -> predicted -> count) and every figure that follows from it."""
    settings = {"costs": costs, "beta": beta, "average": average, "rank_by": "cost" if costs else "f1"}
    source = open_config(settings)
    config = source.validate(Ranked)
    truth, decided = pd.Series(np.asarray(y_true)), pd.Series(np.asarray(y_pred))
    if len(truth) != len(decided) or not len(truth) or truth.isna().any() or decided.isna().any():
        raise InputError(
            f"expected two equally long arrays of labels with no gaps, found {len(truth)} and {len(decided)}."
        )
    reviewed = (decided == REVIEW) & bool(config.costs and config.costs.review is not None)
    classes = _classes([*truth.unique().tolist(), *decided[~reviewed].unique().tolist()], positive, config)
    with source.locating():
        matrix, columns = cost_cells(config.costs, classes.names, classes.find)
    if columns:
        raise InputError("arrays have no columns to take costs from. Give numbers.")

    def indices(labels: pd.Series) -> np.ndarray:
        codes, found = pd.factorize(labels)
        return np.array([len(matrix) if (index := classes.index(label)) is None else index for label in found])[codes]

    problem = Problem(indices(truth), Costs(matrix), build_goal(config, Constraints(), matrix, classes.find))
    return figures(indices(decided), problem, classes.names, baselines_of(problem))


def _classes(seen: list[Any], positive: Any, config: Ranked) -> Classes:
    """The labels seen, and those that the arguments name, since a small batch may lack some."""
    named = [
        name
        for actual, row in (config.costs.actual if config.costs else {}).items()
        for name in (actual, *row.predicted)
    ]
    present = Classes(tuple(dict.fromkeys(seen)))
    unnamed = [label for label in present.names if Classes(tuple(named)).index(label) is None]
    for name in named:
        # Names of one length, such as c1 and c2, are alike by design; a slip usually adds or drops a letter.
        alike = get_close_matches(name, [label for label in unnamed if len(label) != len(name)], n=1, cutoff=0.65)
        if alike and present.index(name) is None:
            raise InputError(f"`costs` names {name!r}, which no row has. Did you mean {alike[0]!r}?")
    classes = Classes(())
    for label in [*sorted(seen, key=str), *named, *([] if positive is None else [positive])]:
        classes = classes if classes.index(label) is not None else Classes((*classes.labels, label))
    if len(classes.labels) == 1:
        other = "other" if positive is not None else 0 if classes.index(1) == 0 else 1
        classes = Classes((*classes.labels, other))
    return classes.with_positive(None if positive is None else str(positive), ())


def cost_scorer(costs: Mapping[str, Any], *, positive: Any = None) -> Callable[..., float]:
    """A scikit-learn scorer of minus the cost per row, since scikit-learn takes higher to be better."""
    from sklearn.metrics import make_scorer

    if positive is None:
        return make_scorer(_mean_cost, greater_is_better=False, costs=costs)
    return make_scorer(_mean_cost, greater_is_better=False, costs=costs, pos_label=positive)


def _mean_cost(y_true: ArrayLike, y_pred: ArrayLike, costs: Mapping[str, Any], pos_label: Any = None) -> float:
    return confusion_metrics(y_true, y_pred, costs, positive=pos_label)["cost"]


@dataclass(frozen=True)
class Cut:
    """Flag rows scoring `threshold` or more: -inf flags all and inf flags nobody."""

    threshold: float
    total_cost: float
    feasible: bool


def tune_threshold(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    false_negative: ArrayLike = 1.0,
    false_positive: ArrayLike = 1.0,
    positive: Any = 1,
    min_recall: float | None = None,
    min_precision: float | None = None,
    max_false_positive_rate: float | None = None,
    max_flagged: float | None = None,
) -> Cut:
    """The exact cheapest threshold on these rows; among equals, the one that flags fewest.

    Each cost is a number, or one for each row. Constraints hold on these rows; if they cannot, the
    result is the closest rule, with `feasible` false. The cost is optimistic for new rows.
    """
    labels, values = np.asarray(y_true), np.asarray(scores, float)
    if labels.shape != values.shape or values.ndim != 1 or not len(values) or not np.isfinite(values).all():
        raise InputError(f"expected one finite score for each label, found shapes {labels.shape} and {values.shape}.")
    truth = (labels == positive).view(np.int8)
    if not truth.any() and (labels != labels[0]).any():
        raise InputError(f"no label equals the positive class {positive!r}. Pass `positive`.")
    miss, alarm = np.asarray(false_negative, float), np.asarray(false_positive, float)
    if any(each.shape not in ((), values.shape) or not np.isfinite(each).all() for each in (miss, alarm)):
        raise InputError("expected each cost to be a finite number, or one for each row.")
    if miss.ndim or alarm.ndim:
        cells = (
            RowCost(1, 0, np.broadcast_to(miss, values.shape)),
            RowCost(0, 1, np.broadcast_to(alarm, values.shape)),
        )
        costs = Costs(np.zeros((2, 2)), cells)
    else:
        costs = Costs(zero_one(2) * [[alarm], [miss]])
    swept = sweep(values, truth, costs)
    total = swept.added_cost(0)
    total += swept.added_cost(1)

    bounds: dict[Any, float | None] = {
        "min_recall": min_recall,
        "min_precision": min_precision,
        "max_false_positive_rate": max_false_positive_rate,
        "max_flagged": max_flagged,
    }
    feasible = True
    if constraints := [Constraint(kind, bound) for kind, bound in bounds.items() if bound is not None]:
        tally = swept.tally()
        violation = np.sum([each.shortfall(each.achieved(tally)) for each in constraints], axis=0)
        feasible, total = not violation.min(), np.where(violation == violation.min(), total, np.inf)
    cut = np.flatnonzero(total == total.min())[-1]
    return Cut(float(swept.threshold(np.array(cut))), float(total[cut] + swept.base_costs.sum()), bool(feasible))
