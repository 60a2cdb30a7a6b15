"""Metrics and threshold tuning for plain arrays. `costs` is a dict as in the config."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.config.constraints import Constraints, read_constraints, read_prices
from selector.config.cost_cells import check_direction
from selector.config.problem import assumptions_of, build_problem, check_names, formulas_of
from selector.config.schema import Ranked
from selector.config.source import open_config
from selector.core import limits
from selector.core.actions import REVIEW, Actions
from selector.core.costs import CostFormula, Costs, zero_one
from selector.core.documents import Json, as_json
from selector.core.errors import InputError, SelectorWarning, listing
from selector.core.goal import Goal
from selector.core.labels import Classes, plain, side_by_side
from selector.core.problem import Problem
from selector.core.record import Rows
from selector.core.sweep import Sweep, sweep
from selector.data.cost_columns import check_amounts, read_inputs
from selector.data.outside import action_indices
from selector.data.target import class_indices
from selector.decision.confidence import require_enough_rows, with_confidence
from selector.ranking.baselines import baselines_of
from selector.ranking.figures import figures_of
from selector.tables.table import Spelling
from selector.tables.typed import given_table


def confusion_metrics(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    costs: Mapping[str, Any] | None = None,
    *,
    positive: Any = None,
    beta: float | None = None,
    average: str = "macro",
    sample_weight: ArrayLike | None = None,
    columns: Any = None,
) -> Json:
    """Count the confusion matrix of some decisions, and every figure that follows from it.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        The actual labels.
    y_pred : array-like of shape (rows,)
        The decisions: labels, or the names of actions.
    costs : dict, optional
        As `costs` in the config. Without it, every mistake costs 1.
    positive : label, optional
        With two classes, the one to flag. It may be left out for 0/1 and true/false labels.
    beta : float, optional
        How far F-beta leans towards recall. By default it follows from the costs.
    average : {"macro", "weighted", "micro"}, default "macro"
        How precision, recall and F are averaged over more than two classes.
    sample_weight : array-like of shape (rows,), optional
        A row of weight 3 counts as three rows.
    columns : DataFrame, optional
        A table with the columns that formulas in `costs` name.

    Returns
    -------
    dict
        `confusion` as `{actual: {decided: count}}`, `cost` (for a row), `total_cost`, `savings`, `accuracy`,
        `precision`, `recall`, `f1`, `f_beta` and more.

    Examples
    --------
    >>> from selector import confusion_metrics
    >>> truth = ["bad", "bad", "good", "good", "good"]
    >>> decided = ["bad", "good", "bad", "good", "good"]
    >>> costs = {"false_negative": 5, "false_positive": 1}
    >>> figures = confusion_metrics(truth, decided, costs, positive="bad")
    >>> figures["total_cost"], figures["recall"]
    (6.0, 0.5)
    """
    settings = {"costs": costs, "beta": beta, "average": average, "rank_by": "cost" if costs else "f1"}
    source = open_config(settings)
    config = source.validate(Ranked)
    truth, decided = pd.Series(_labels(y_true, "y_true")), pd.Series(_labels(y_pred, "y_pred"))
    if len(truth) != len(decided):
        raise InputError(f"expected two equally long arrays of labels, found {len(truth)} and {len(decided)}.")
    named = config.costs and config.costs.actions
    is_action = (decided == REVIEW) & bool(config.costs and config.costs.review is not None) | bool(named)
    classes = _classes([*truth.unique().tolist(), *decided[~is_action].unique().tolist()], positive, config)
    table = given_table({"y_true": truth, "y_pred": decided}, Spelling())
    weights = None if sample_weight is None else row_weights(sample_weight, len(truth))
    with source.locating():
        indices = class_indices(table, "y_true", classes, blanks_allowed=False)
        values = _formula_inputs(config, columns, len(truth))
        problem = build_problem(config, Rows(classes, np.arange(len(truth)), indices, weights, values))
    actions = action_indices(table, "y_pred", classes, problem.actions)
    return as_json(figures_of(actions, problem, baselines_of(problem)))


def _formula_inputs(config: Ranked, columns: Any, rows: int) -> dict[str, np.ndarray]:
    if columns is None:
        return {}
    table = given_table(columns, Spelling())
    if len(table) != rows:
        raise InputError(f"expected `columns` to have {rows:,} rows, one for each label, found {len(table):,}.")
    check_names(config, list(table.frame.columns))
    formulas = [formula.assuming(assumptions_of(config)) for _, formula in formulas_of(config)]
    values = read_inputs(table, {source: True for formula in formulas for source in formula.inputs})
    as_costs = Costs(np.zeros((1, 1)), tuple(CostFormula(0, 0, each.text) for each in formulas if each.inputs))
    check_amounts(table, as_costs, values, None)
    return values


def row_weights(given: ArrayLike, rows: int) -> np.ndarray:
    weights = _numbers(given, "sample_weight", rows)
    if weights.min() < 0 or not weights.any():
        found = f"found {weights.min():g}" if weights.any() else "but all are zero"
        raise InputError(f"expected each weight in `sample_weight` to be zero or more, and some above zero, {found}.")
    return weights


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
    named = config.costs.named_classes if config.costs else []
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
    """Make a scikit-learn scorer from costs, for `cross_val_score`, `GridSearchCV` and the like.

    Parameters
    ----------
    costs : dict
        As `costs` in the config. A scorer sees only labels, so formulas cannot name columns.
    positive : label, optional
        With two classes, the one to flag. It may be left out for 0/1 and true/false labels.

    Returns
    -------
    callable
        `scorer(estimator, X, y, sample_weight=None)`. It gives minus the cost for a row, since scikit-learn takes
        higher to be better.

    Examples
    --------
    >>> from selector import cost_scorer
    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = [[0], [1], [2], [3]], [0, 0, 0, 1]
    >>> flags_nobody = DummyClassifier().fit(X, y)
    >>> scorer = cost_scorer({"false_negative": 6, "false_positive": 1})
    >>> scorer(flags_nobody, X, y)
    -1.5
    """
    from sklearn.metrics import make_scorer

    # scikit-learn would turn an error at scoring time into NaN.
    open_config({"costs": costs}).validate(Ranked)
    if positive is None:
        return make_scorer(_mean_cost, greater_is_better=False, costs=costs)
    return make_scorer(_mean_cost, greater_is_better=False, costs=costs, pos_label=positive)


def _mean_cost(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    costs: Mapping[str, Any],
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return confusion_metrics(y_true, y_pred, costs, positive=pos_label, sample_weight=sample_weight)["cost"]


@dataclass(frozen=True)
class Cut:
    """A threshold on scores, as `tune_threshold` gives it.

    Parameters
    ----------
    threshold : float
        Flag the rows that score this or more. `-inf` flags every row, and `inf` flags none.
    total_cost : float
        What that costs on the rows that it was tuned on.
    feasible : bool
        Whether it meets the constraints.

    Examples
    --------
    >>> from selector import tune_threshold
    >>> cut = tune_threshold([0, 0, 1], [0.1, 0.2, 0.8])
    >>> [score >= cut.threshold for score in (0.2, 0.8)], cut.total_cost, cut.feasible
    ([False, True], 0.0, True)
    """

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
    sample_weight: ArrayLike | None = None,
    **constraints: Any,
) -> Cut:
    """Find the exact cheapest threshold on these rows; among equals, the one that flags fewest.

    The threshold is chosen and judged on the same rows, so its cost is optimistic for new ones.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        The actual labels, of two classes.
    scores : array-like of shape (rows,)
        Higher scores point to the positive class. They need not be probabilities.
    false_negative : float or array-like of shape (rows,), default 1
        The cost of a miss.
    false_positive : float or array-like of shape (rows,), default 1
        The cost of a false alarm.
    positive : label, default 1
        The class to flag.
    sample_weight : array-like of shape (rows,), optional
        A row of weight 3 counts as three rows.
    **constraints
        The keys of `constraints` in the config, such as `min_recall=0.9`. They hold on these rows or, with
        `confidence`, on new ones.

    Returns
    -------
    Cut
        The threshold and its cost. If no threshold meets the constraints, it is the closest, with `feasible` false.

    Examples
    --------
    >>> from selector import tune_threshold
    >>> truth, scores = [0, 1, 0, 0, 1], [0.1, 0.3, 0.4, 0.6, 0.9]
    >>> tune_threshold(truth, scores, false_negative=5).total_cost  # two false alarms
    2.0
    >>> tune_threshold(truth, scores, false_negative=5, max_flagged=0.5).total_cost  # one miss
    5.0
    """
    labels = _labels(y_true, "y_true")
    values, truth = _numbers(scores, "scores", len(labels)), _is_positive(labels, positive).view(np.int8)
    miss = _numbers(false_negative, "false_negative", len(labels), one_for_all=True)
    alarm = _numbers(false_positive, "false_positive", len(labels), one_for_all=True)
    check_direction(zero_one(2) * [[alarm.max()], [miss.max()]])
    if miss.ndim or alarm.ndim:
        by_row = {"miss": np.broadcast_to(miss, values.shape), "alarm": np.broadcast_to(alarm, values.shape)}
        costs = Costs(np.zeros((2, 2)), (CostFormula(1, 0, "miss"), CostFormula(0, 1, "alarm")), by_row)
    else:
        costs = Costs(zero_one(2) * [[alarm], [miss]])
    weights = None if sample_weight is None else row_weights(sample_weight, len(labels))
    swept = sweep(values, truth, costs, weights)
    total = swept.added_cost(0)
    total += swept.added_cost(1)

    cut, feasible = _last_lowest(total), True
    if constraints:
        cut, feasible = _constrained_cut(swept, total, values, _threshold_problem(truth, costs, weights, constraints))
    return Cut(float(swept.threshold(np.array(cut))), float(total[cut] + swept.base_costs.sum()), feasible)


def _last_lowest(total: np.ndarray) -> int:
    return int(np.flatnonzero(total == total.min())[-1])


def _threshold_problem(truth: np.ndarray, costs: Costs, weights: np.ndarray | None, constraints: Json) -> Problem:
    classes = Classes(("negative", "positive"))
    actions, source = Actions.of_classes(classes.names), open_config(constraints)
    section = source.validate(Constraints)
    prices = read_prices(section, actions, {})
    if prices and prices.formulas:
        raise InputError("there are no columns here, so give the prices as numbers.")
    goal = Goal(constraints=read_constraints(section, classes, actions), confidence=section.confidence)
    problem = Problem(truth, actions, replace(costs, prices=prices), goal, weights)
    require_enough_rows(problem)
    return problem


def _constrained_cut(swept: Sweep, total: np.ndarray, scores: np.ndarray, problem: Problem) -> tuple[int, bool]:
    achieved = problem.achieved_by(swept.confusion().counts)

    def best_for(bounds: np.ndarray) -> tuple[int, np.ndarray, bool]:
        violation = problem.limits.shortfalls(achieved, bounds).sum(1)
        cut = _last_lowest(np.where(violation == violation.min(), total, np.inf))
        return cut, (scores >= swept.threshold(np.array(cut))).astype(np.int16), not violation.min()

    if problem.goal.confidence is None:
        cut, _, feasible = best_for(problem.limits.bounds)
        return cut, feasible
    cut, violation = with_confidence(problem, best_for)
    return cut, not violation
