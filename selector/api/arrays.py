"""Metrics and threshold tuning for plain arrays. `costs` is a dict as in the config."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.config.constraints import Constraints, read_constraints
from selector.config.problem import build_problem
from selector.config.schema import Ranked
from selector.config.source import open_config
from selector.core.actions import REVIEW, Actions
from selector.core.constraints import limits_of
from selector.core.costs import CostColumn, Costs, zero_one
from selector.core.documents import Json, as_json
from selector.core.errors import InputError
from selector.core.labels import Classes
from selector.core.record import Rows
from selector.core.sweep import sweep
from selector.ranking.baselines import baselines_of
from selector.ranking.figures import figures_of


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

    def indices(labels: pd.Series) -> np.ndarray:
        """`review` is the action after the classes."""
        codes, found = pd.factorize(labels)
        known = [classes.index(label) for label in found]
        return np.array([len(classes.labels) if index is None else index for index in known])[codes]

    with source.locating():
        problem = build_problem(config, Rows(classes, np.arange(len(truth)), indices(truth)))
    return as_json(figures_of(indices(decided), problem, baselines_of(problem)))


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
    **constraints: float | None,
) -> Cut:
    """The exact cheapest threshold on these rows; among equals, the one that flags fewest.

    Each cost is a number, or one for each row. `constraints` are those of the config, such as `min_recall=0.9`.
    They hold on these rows; if they cannot, the result is the closest rule, with `feasible` false.
    The cost is optimistic for new rows.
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
        by_row = {"miss": np.broadcast_to(miss, values.shape), "alarm": np.broadcast_to(alarm, values.shape)}
        costs = Costs(np.zeros((2, 2)), (CostColumn(1, 0, "miss"), CostColumn(0, 1, "alarm")), by_row)
    else:
        costs = Costs(zero_one(2) * [[alarm], [miss]])
    swept = sweep(values, truth, costs)
    total = swept.added_cost(0)
    total += swept.added_cost(1)

    feasible = True
    if constraints:
        classes = Classes(("negative", "positive"))
        stated = read_constraints(open_config(constraints).validate(Constraints), classes)
        violation = limits_of(stated, Actions.of_classes(classes.names)).shortfalls(swept.confusion().counts).sum(1)
        feasible, total = not violation.min(), np.where(violation == violation.min(), total, np.inf)
    cut = np.flatnonzero(total == total.min())[-1]
    return Cut(float(swept.threshold(np.array(cut))), float(total[cut] + swept.base_costs.sum()), bool(feasible))
