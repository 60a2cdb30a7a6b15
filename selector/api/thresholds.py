"""The exact cheapest threshold for plain arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.api.arrays import checked_labels, checked_numbers, row_weights
from selector.config.constraints import Constraints, read_constraints, read_prices
from selector.config.cost_cells import check_direction
from selector.config.source import open_config
from selector.core.actions import Actions
from selector.core.costs import CostFormula, Costs, zero_one
from selector.core.documents import Json
from selector.core.errors import InputError, listing
from selector.core.goal import Goal
from selector.core.labels import Classes, plain, side_by_side
from selector.core.problem import Problem
from selector.core.sweep import Sweep, sweep
from selector.decision.confidence import require_enough_rows, with_confidence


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
    labels = checked_labels(y_true, "y_true")
    values, truth = checked_numbers(scores, "scores", len(labels)), _is_positive(labels, positive).view(np.int8)
    miss = checked_numbers(false_negative, "false_negative", len(labels), one_for_all=True)
    alarm = checked_numbers(false_positive, "false_positive", len(labels), one_for_all=True)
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
