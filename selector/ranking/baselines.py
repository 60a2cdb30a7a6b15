"""What may be done without a model, and what could be done knowing the truth."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from selector.core.constraints import ROUNDING
from selector.core.costs import savings
from selector.core.problem import Problem
from selector.core.results.figures import Baseline
from selector.core.tally import Confusion

_NAMED_ACTIONS = 3  # in the name of a mix


@dataclass(frozen=True)
class Mix:
    """Takes each action on its share of the rows, at random. A constant decision is a mix of one."""

    shares: np.ndarray
    baseline: Baseline


@dataclass(frozen=True)
class Baselines:
    constants: tuple[Baseline, ...]  # one for each action
    yardstick: Mix | None  # the cheapest that the constraints allow; None if they allow none
    rival: Mix | None  # the same, but the best by the ranking metric
    perfect_cost: float

    def savings(self, cost: float) -> float | None:
        return None if self.yardstick is None else savings(cost, self.yardstick.baseline.cost, self.perfect_cost)


def baselines_of(problem: Problem) -> Baselines:
    confusion = problem.constants()
    # How far each constant oversteps each constraint, in rows. Unlike a share, that adds up over a mix. It also
    # lets flagging nobody meet a precision floor, as none of its flags is wrong.
    excess = np.einsum("kca,ac->ka", problem.limits.directions(), np.einsum("aca->ac", confusion.counts))
    excess = excess / problem.support.sum() + np.outer(problem.limits.is_money, problem.mean_prices)
    is_allowed = (excess <= ROUNDING).all(0)
    constants = [
        _mix(shares, problem, confusion, bool(feasible))
        for shares, feasible in zip(np.eye(len(is_allowed)), is_allowed, strict=True)
    ]
    allowed = [each for each in constants if each.baseline.feasible]
    if not allowed and (shares := _cheapest_mix(confusion.cost(), excess)) is not None:
        allowed = [_mix(shares, problem, confusion, feasible=True)]
    return Baselines(
        constants=tuple(each.baseline for each in constants),
        yardstick=min(allowed, key=lambda each: each.baseline.cost, default=None),
        rival=min(allowed, key=lambda each: problem.goal.sign * each.baseline.value, default=None),
        perfect_cost=_perfect_cost(problem),
    )


def _perfect_cost(problem: Problem) -> float:
    """Among the user's own actions, which is right for a row may depend on its amounts."""
    if problem.actions.are_named and problem.costs.formulas:
        by_action = (problem.costs.incurred(problem.truth, action) for action in range(len(problem.actions.names)))
        return float(np.average(reduce(np.minimum, by_action), weights=problem.weights))
    right_costs = problem.mean_costs[np.arange(problem.classes), problem.actions.for_class]
    return float(np.average(right_costs, weights=problem.support))


def _cheapest_mix(costs: np.ndarray, excess: np.ndarray) -> np.ndarray | None:
    from scipy.optimize import linprog

    scaled = costs / (np.abs(costs).max() or 1)
    found = linprog(scaled, A_ub=excess, b_ub=np.zeros(len(excess)), A_eq=np.ones((1, len(costs))), b_eq=[1])
    return found.x.clip(0) if found.success else None


def _mix(shares: np.ndarray, problem: Problem, constants: Confusion, feasible: bool) -> Mix:
    used = [action for action in np.argsort(-shares, kind="stable") if shares[action] > 0]
    names = problem.actions.names
    name = f"always {names[used[0]]}"
    if len(used) > 1:
        parts = ", ".join(f"{shares[action]:.0%} {names[action]}" for action in used[:_NAMED_ACTIONS])
        name = f"a random mix of {parts}{' and others' if len(used) > _NAMED_ACTIONS else ''}"
    confusion = Confusion(np.outer(problem.support, shares), shares @ constants.costs)
    value = float(problem.goal.sign * problem.loss(confusion))
    return Mix(shares, Baseline(name=name, cost=float(confusion.cost()), value=value, feasible=feasible))
