"""Two classes and two actions: a rule is one cut, and after one sort each is a look-up."""

from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from selector.core.costs import regrets
from selector.core.documents import frozen_matrix
from selector.core.problem import Problem
from selector.core.sweep import Sweep, counts_of_flags, sweep
from selector.core.tally import Confusion
from selector.decision.calibration import LARGEST_LOGIT
from selector.decision.rule import Rule
from selector.decision.rule_space import KERNEL_WIDTH, TriedRule, softened_labels

STEP = KERNEL_WIDTH / 6
_REACH = 60  # steps on each side of a score that its kernel covers
_KERNEL = np.diff(expit(np.arange(-_REACH + 0.5, _REACH) * STEP / KERNEL_WIDTH), prepend=0, append=1)

# Under per-row costs, a rule charges extra for flagging. This is how much of it a negative and a positive bear.
Shift = tuple[float, float]
EVERY_FLAG: Shift = (1.0, 1.0)


def shift_for(direction: np.ndarray) -> Shift:
    """The shift that serves a constraint, from the change that a price on it makes to the cost matrix."""
    on_flags = np.sign(direction[:, 1] - direction[:, 0])
    # A price that pulls the two classes opposite ways does not order the rows, so only its charge is kept.
    negatives, positives = np.abs(on_flags) if on_flags.prod() >= 0 else on_flags > 0
    return float(negatives), float(positives)


class ThresholdSpace:
    """Rules that flag at or above a level.

    Without `shift` the level is on the probability. With it, the level is on the expected saving per unit
    of that shift, which is the same as moving those cells of the cost matrix by the level.
    """

    trials = 8

    def __init__(self, probabilities: np.ndarray, problem: Problem, shift: Shift | None, smooth: bool) -> None:
        costs = problem.deciding_costs
        self.probabilities, self.problem, self.costs = probabilities, problem, costs
        self.shift, self.smooth, self.goal = shift, smooth, problem.goal
        self.miss, self.alarm = regrets(problem.mean_costs)
        self.values = probabilities[:, 1]
        if shift is not None:
            expected = costs.expected(probabilities)
            leverage = np.array(shift)
            self.values = (expected[:, 0] - expected[:, 1]) / (probabilities @ leverage)
            miss, alarm = abs(self.miss) or 1.0, abs(self.alarm) or 1.0
            self.unit = miss * alarm / (leverage @ [miss, alarm])  # what one log-odds is worth at the boundary
        smoothed: tuple[np.ndarray, Confusion | None] = self._smoothed() if smooth else (np.zeros(0), None)
        self._nodes, self._curve = smoothed

    @cached_property
    def sweep(self) -> Sweep:
        """Only constraints and the raw objective need the rows sorted."""
        return sweep(self.values, self.problem.truth, self.problem.costs, self.problem.weights)

    def _to_axis(self, levels: np.ndarray) -> np.ndarray:
        """Onto a scale where the kernel has the same width everywhere."""
        axis = logit(np.clip(levels, 0, 1)) if self.shift is None else np.arcsinh(levels / self.unit)
        return np.clip(axis, -2 * LARGEST_LOGIT, 2 * LARGEST_LOGIT)

    def _from_axis(self, axis: np.ndarray) -> np.ndarray:
        return expit(axis) if self.shift is None else np.sinh(axis) * self.unit

    def _smoothed(self) -> tuple[np.ndarray, Confusion]:
        """Grid nodes and the smoothed confusion at each, built on bins so that it does not grow with the rows."""
        problem, axis = self.problem, self._to_axis(self.values)
        origin = np.floor(axis.min() / STEP) * STEP
        bins = ((axis - origin) / STEP).astype(np.intp)
        shares = softened_labels(self.probabilities, problem.truth, problem).T
        if problem.given_weights is not None:
            shares = shares * problem.given_weights

        def flagged(weights: np.ndarray) -> np.ndarray:
            spread = np.convolve(np.bincount(bins, weights), _KERNEL)
            return np.append(np.cumsum(spread[::-1])[::-1], 0.0)

        counts = np.column_stack([flagged(share) for share in shares])
        cost = (counts[0] - counts) * self.costs.fixed[:, 0] + counts * self.costs.fixed[:, 1]
        for cell, amounts in self.costs.per_row:
            when_flagged = flagged(shares[cell.actual] * amounts)
            cost[:, cell.actual] += when_flagged if cell.action else when_flagged[0] - when_flagged
        nodes = origin + STEP * (np.arange(len(counts)) - _REACH)
        return nodes, Confusion(counts_of_flags(counts, counts[0]), cost)

    def _objective(self, levels: np.ndarray) -> Confusion:
        nodes, curve = self._nodes, self._curve
        if curve is None:
            return self.sweep.confusion(self.sweep.cut(levels))
        place = np.clip((self._to_axis(levels) - nodes[0]) / STEP, 0, len(nodes) - 1)
        below = np.minimum(place.astype(int), len(nodes) - 2)
        above = (place - below)[:, None]
        counts = curve.counts[below] * (1 - above[:, None]) + curve.counts[below + 1] * above[:, None]
        return Confusion(counts, curve.costs[below] * (1 - above) + curve.costs[below + 1] * above)

    def _violation(self, levels: np.ndarray) -> np.ndarray:
        if not self.goal.constraints:
            return np.zeros(len(levels))
        return self._violation_at(self.sweep.cut(levels))

    def _violation_at(self, cuts: np.ndarray | slice) -> np.ndarray:
        return self.problem.violation(self.problem.achieved_by(self.sweep.confusion(cuts).counts))

    def _best_of(self, levels: np.ndarray) -> TriedRule:
        violation, loss = self._violation(levels), self.problem.loss(self._objective(levels))
        index = np.where(violation == violation.min(), loss, np.inf).argmin()
        return TriedRule(float(levels[index]), float(violation[index]), float(loss[index]))

    def _formula_level(self, miss: float) -> float:
        if self.shift is not None:
            return 0.0
        if self.goal.metric != "cost":
            return 0.5
        return -np.inf if self.alarm <= 0 else np.inf if miss <= 0 else self.alarm / (self.alarm + miss)

    def formula(self) -> TriedRule:
        return self._best_of(np.array([self._formula_level(self.miss)]))

    @cached_property
    def _known_levels(self) -> np.ndarray:
        """Flag nobody, flag all, and every level that could be the best."""
        if not self.smooth:
            return self.sweep.threshold(np.arange(len(self.sweep.levels) + 1)[::-1])
        on_grid = self._from_axis(self._nodes)
        levels = [np.array([self._formula_level(self.miss), np.inf, -np.inf]), on_grid]
        if self.goal.constraints:
            violation = self._violation_at(slice(None))
            edges = np.flatnonzero(np.diff(violation == violation.min()))
            # Just under the last score that must be flagged: that is what the recall bound is worked out for.
            levels.append(self.sweep.threshold(np.concatenate([edges, edges + 1]), room=1e-3))
        return np.concatenate(levels)

    def start(self) -> TriedRule:
        return self._best_of(self._known_levels)

    def bounds(self) -> dict[str, tuple[float, float]]:
        return {"threshold": (-KERNEL_WIDTH, KERNEL_WIDTH)}

    def near(self, start: TriedRule, steps: dict[str, float]) -> TriedRule:
        return self._best_of(self._from_axis(self._to_axis(np.array([start.at])) + steps["threshold"]))

    def settled(self, point: TriedRule) -> TriedRule:
        return point

    def rule(self, point: TriedRule) -> Rule:
        level, untuned = point.at, self._formula_level(self.miss)
        if max(level, untuned) <= self.values.min() or min(level, untuned) > self.values.max():
            level = untuned  # the rows cannot tell the two apart, and this one still suits scores beyond them
        if self.shift is None or np.isinf(level):
            return Rule(threshold=float(np.clip(level, 0, 1)))
        return Rule(frozen_matrix(np.outer(self.shift, [0.0, level])))

    def thresholds_if_misses_cost(self, factors: np.ndarray, tuned: bool) -> np.ndarray:
        """The threshold that would be chosen if the regret of a miss were each of these multiples of itself."""
        if not tuned:
            return np.array([self._formula_level(self.miss * factor) for factor in factors])
        levels = self._known_levels
        violation = self._violation(levels)
        levels = levels[violation == violation.min()]
        confusion = self._objective(levels)
        cost, caught = confusion.costs.sum(1), confusion.counts[:, 1, 1]
        return levels[[(cost - (factor - 1) * self.miss * caught).argmin() for factor in factors]]
