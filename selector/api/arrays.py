"""Metrics and threshold tuning for plain arrays. `costs` is a dict as in the config."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.config.constraints import Constraints, read_constraints
from selector.config.costs import check_direction
from selector.config.problem import build_problem
from selector.config.schema import Ranked
from selector.config.source import open_config
from selector.core import limits
from selector.core.actions import REVIEW, Actions
from selector.core.constraints import limits_of
from selector.core.costs import CostColumn, Costs, zero_one
from selector.core.documents import Json, as_json
from selector.core.errors import InputError, SelectorWarning, listing
from selector.core.labels import Classes, plain, side_by_side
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
    truth, decided = pd.Series(_labels(y_true, "y_true")), pd.Series(_labels(y_pred, "y_pred"))
    if len(truth) != len(decided):
        raise InputError(f"expected two equally long arrays of labels, found {len(truth)} and {len(decided)}.")
    reviewed = (decided == REVIEW) & bool(config.costs and config.costs.review is not None)
    classes = _classes([*truth.unique().tolist(), *decided[~reviewed].unique().tolist()], positive, config)

    def indices(labels: pd.Series) -> np.ndarray:
        """`review` is the action after the classes."""
        codes, found = pd.factorize(labels)
        known = [classes.index(label) for label in found]
        return np.array([len(classes.labels) if index is None else index for index in known])[codes]

    with source.locating():
        problem = build_problem(config, Rows(classes, np.arange(len(truth)), indices(truth)))
        check_direction(problem.mean_costs)
    return as_json(figures_of(indices(decided), problem, baselines_of(problem)))


def _labels(given: ArrayLike, name: str) -> np.ndarray:
    labels = np.asarray(given)
    if labels.ndim != 1 or not len(labels):
        raise InputError(f"expected `{name}` to hold one label for each row, found the shape {labels.shape}.")
    if labels.dtype.kind in "biu":
        return labels
    codes, distinct = pd.factorize(labels)
    if len(distinct) > limits.CLASSES or (labels.dtype.kind == "f" and len(distinct) > 10 and (distinct % 1).any()):
        raise InputError(f"`{name}` has {len(distinct):,} different values, which look like scores. Give labels.")
    # NaN among text has become the text 'nan' by now.
    mixed_in = (
        () if hasattr(given, "dtype") or labels.dtype.kind != "U" else np.flatnonzero(pd.isna(np.array(given, object)))
    )
    blank = np.append([not str(label).strip() for label in distinct], True)[codes]
    if len(gaps := np.union1d(np.flatnonzero(blank), mixed_in)):
        raise InputError(f"`{name}` has no label at position {gaps[0]:.0f}. Fill it in, or leave the row out.")
    return labels


def _numbers(given: ArrayLike, name: str, rows: int, one_for_all: bool = False) -> np.ndarray:
    try:
        values = np.asarray(given, float)
    except (ValueError, TypeError):
        raise InputError(f"expected `{name}` to hold numbers, found {repr(given)[:60]}.") from None
    if isinstance(given, bool) or values.shape not in ((rows,), *([()] if one_for_all else [])):
        wanted = "a number, or one" if one_for_all else "one number"
        raise InputError(f"expected `{name}` to be {wanted} for each of the {rows:,} rows, found {repr(given)[:60]}.")
    if not np.isfinite(values).all():
        raise InputError(f"`{name}` holds {values[~np.isfinite(values)].flat[0]}. Give finite numbers.")
    return values


def _is_positive(labels: np.ndarray, positive: Any) -> np.ndarray:
    """Labels match `positive` as they do in a config. Two plain ones are told without sorting or hashing."""
    first = labels == labels[0]
    second = labels[first.argmin()]
    if np.count_nonzero(labels == second) + np.count_nonzero(first) == len(labels) or first.all():
        codes, seen = ~first, [labels[0], second]
    else:
        codes, seen = pd.factorize(labels)
    apart = side_by_side(seen) if len(set(map(plain, seen))) == 1 else ()  # as one, they would be no two classes
    names = Classes(tuple(dict.fromkeys(plain(label, apart) for label in seen)))
    if len(names.labels) > 2:
        raise InputError(f"a threshold needs two classes, but there are {len(names.labels)}: {listing(seen)}.")
    index = names.index(positive)
    if index is None and len(names.labels) == 2:
        raise InputError(f"no label equals the positive class {positive!r}. Pass `positive`, one of {listing(seen)}.")
    is_positive = np.array([index is not None and names.index(label) == index for label in seen])
    return is_positive[codes] if len(seen) > 2 else np.where(codes, *is_positive[::-1])


def _classes(seen: list[Any], positive: Any, config: Ranked) -> Classes:
    """The labels seen, and those that the arguments name, since a small batch may lack some."""
    if len(set(seen)) > limits.CLASSES:
        raise InputError(f"there are {len(set(seen)):,} classes, over the limit of {limits.CLASSES}.")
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
    apart = side_by_side(seen) & side_by_side(named) if len(set(map(plain, seen))) > 1 else side_by_side(seen)
    classes = Classes(
        tuple({plain(label, apart): label for label in sorted(seen, key=str) if plain(label) in apart}.values())
    )
    for label in [*sorted(seen, key=str), *named, *([] if positive is None else [positive])]:
        classes = classes if classes.index(label) is not None else Classes((*classes.labels, label))
    if merged := side_by_side(seen) - apart:
        message = f"Labels that differ only in case count as one: {listing(sorted(merged))}."
        message += " Name each in `costs` to keep them apart."
        warnings.warn(SelectorWarning(message, "merged_spellings"), stacklevel=3)
    if len(classes.labels) == 1:
        other = "other" if positive is not None else 0 if classes.index(1) == 0 else 1
        classes = Classes((*classes.labels, other))
    return classes.with_positive(None if positive is None else str(positive), ())


def cost_scorer(costs: Mapping[str, Any], *, positive: Any = None) -> Callable[..., float]:
    """A scikit-learn scorer of minus the cost per row, since scikit-learn takes higher to be better."""
    from sklearn.metrics import make_scorer

    # scikit-learn would turn an error at scoring time into NaN.
    open_config({"costs": costs}).validate(Ranked)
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
    labels = _labels(y_true, "y_true")
    values, truth = _numbers(scores, "scores", len(labels)), _is_positive(labels, positive).view(np.int8)
    miss = _numbers(false_negative, "false_negative", len(labels), one_for_all=True)
    alarm = _numbers(false_positive, "false_positive", len(labels), one_for_all=True)
    check_direction(zero_one(2) * [[alarm.max()], [miss.max()]])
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
