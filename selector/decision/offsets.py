"""Three or more actions: the rules are offset matrices, and each is judged by a pass over the rows."""

from functools import cached_property

import numpy as np

from selector.core.costs import Costs
from selector.core.documents import frozen_matrix
from selector.core.problem import Problem
from selector.core.tally import Confusion, Tally, ratio, recall_share
from selector.decision.nudging import nudges
from selector.decision.prices import NEAR_MISS, Auction
from selector.decision.rule import Rule, cheapest
from selector.decision.rule_space import KERNEL_WIDTH, TriedRule, best, softened_labels
from selector.decision.sampling import thinned

MOST_STUDIED_PRICES = 4


class OffsetSpace:
    trials = 30

    def __init__(self, probabilities: np.ndarray, problem: Problem) -> None:
        costs = problem.deciding_costs
        self.probabilities, self.problem, self.goal = probabilities, problem, problem.goal
        self.uses_costs = self.goal.metric == "cost"
        self.costs = costs if self.uses_costs else Costs((~problem.actions.right).astype(float))
        self.expected = self.costs.expected(probabilities)
        self.zero = np.zeros(costs.fixed.shape)

        rows, weights = thinned(problem)
        self.sample = probabilities[rows], self.expected[rows], costs.take(rows)
        self.labels = softened_labels(probabilities[rows], problem.truth[rows], problem) * weights[:, None]
        # A row's expected regret is what one log-odds is worth at its boundary, which sets the kernel's width.
        mean_costs = self.costs.mean(problem.truth, problem.given_weights)
        perfect = probabilities[rows] @ mean_costs[np.arange(problem.classes), problem.actions.for_class]
        regret = np.abs(self.expected[rows].min(1) - perfect)
        self.unit = float(np.average(regret, weights=regret + 1e-300)) or 1.0
        self.width = KERNEL_WIDTH * np.maximum(regret, 1e-6 * self.unit)[:, None]

    def _smoothed(self, offsets: np.ndarray) -> Confusion:
        probabilities, expected, costs = self.sample
        # A softmax, in place: with many classes, a study spends most of its time here.
        chosen = probabilities @ offsets
        chosen += expected
        chosen /= self.width
        np.subtract(chosen.min(1, keepdims=True), chosen, out=chosen)
        np.exp(np.maximum(chosen, -50, out=chosen), out=chosen)
        chosen /= chosen.sum(1, keepdims=True)
        counts = self.labels.T @ chosen
        class_costs = (counts * costs.fixed).sum(1)
        for cell, amounts in costs.per_row:
            class_costs[cell.actual] += (self.labels[:, cell.actual] * amounts) @ chosen[:, cell.action]
        return Confusion(counts, class_costs)

    def _decide(self, offsets: np.ndarray) -> np.ndarray:
        return cheapest(self.expected + self.probabilities @ offsets, self.problem.classes)

    def _shortfalls(self, offsets: np.ndarray) -> np.ndarray:
        if not self.goal.constraints:
            return np.zeros(0)
        return self.problem.shortfalls(self.problem.counts(self._decide(offsets)))

    def _point(self, offsets: np.ndarray) -> TriedRule:
        violation = self._shortfalls(offsets).sum()
        return TriedRule(offsets, float(violation), float(self.problem.loss(self._smoothed(offsets))))

    def _action(self, action: int) -> np.ndarray:
        direction = self.zero.copy()
        direction[:, action] = 1.0
        return direction

    def formula(self) -> TriedRule:
        return self._point(self.zero)

    def start(self) -> TriedRule:
        free = best([self.formula(), *([] if self.uses_costs else self._climb())])
        # Of the constant decisions, only the best can matter.
        overwhelming = 2 * np.ptp(self.expected) + 100 * self.width.max()
        constants = self.problem.constants()
        action = np.lexsort((self.problem.loss(constants), self.problem.violation(constants.counts)))[0]
        return best([free, *self._priced(free.at), self._point(-overwhelming * self._action(action))])

    def _climb(self) -> list[TriedRule]:
        """Follows the metric's own gradient: near any confusion matrix, it acts like a cost matrix."""
        share = recall_share(self.goal.metric, self.goal.beta)
        points, sums = [], self.problem.tally(self._smoothed(self.zero)).sums
        for _ in range(6):
            tally = Tally(sums)
            weight = tally.support if self.goal.average == "weighted" else 1.0
            per_hit = ratio(weight * np.ones(len(sums.T)), share * tally.support + (1 - share) * tally.chosen + 1)
            per_choice = (1 - share) * tally.score(self.goal.metric, self.goal.beta) * per_hit
            matrix = (per_choice - np.diag(per_hit)) / per_hit.mean()
            points.append(self._point(matrix - self.costs.fixed))
            sums = (sums + self.problem.tally(self._smoothed(points[-1].at)).sums) / 2
        return points

    def _priced(self, base: np.ndarray) -> list[TriedRule]:
        if not self.goal.constraints:
            return []
        auction = Auction.of(self.probabilities, self.expected + self.probabilities @ base, self.problem)
        priced = self._point(base + auction.offsets(auction.prices()))
        if not 0 < priced.violation < NEAR_MISS * len(self.goal.constraints):
            return [priced]
        return [priced, self._point(priced.at + nudges(self.expected + self.probabilities @ priced.at, self.problem))]

    @cached_property
    def _axes(self) -> dict[str, np.ndarray]:
        axes = {f"action {action}": self._action(action) for action in range(1, len(self.problem.actions.names))}
        # A study of so few trials cannot steer more than a few prices, and the auction has set them already.
        if len(self.goal.constraints) <= MOST_STUDIED_PRICES:
            axes |= {f"constraint {n}": each for n, each in enumerate(self.problem.limits.directions())}
        return axes

    def bounds(self) -> dict[str, tuple[float, float]]:
        return dict.fromkeys(self._axes, (-0.25, 0.25))

    def near(self, start: TriedRule, steps: dict[str, float]) -> TriedRule:
        return self._point(start.at + self.unit * sum(steps[name] * axis for name, axis in self._axes.items()))

    def rule(self, point: TriedRule) -> Rule:
        offsets = point.at if self.uses_costs else point.at + self.costs.fixed
        return Rule(frozen_matrix(offsets), self.uses_costs)
