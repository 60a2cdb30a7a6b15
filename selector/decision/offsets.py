"""Rules that no single cut describes: offsets to the cost matrix, and prices on the constraints."""

from dataclasses import dataclass, replace

import numpy as np

from selector.core.costs import Costs
from selector.core.documents import frozen_matrix
from selector.core.problem import Problem
from selector.core.tally import Confusion, Tally, ratio, recall_share
from selector.decision.market import Market
from selector.decision.nudging import nudges
from selector.decision.prices import NEAR_MISS, find_prices
from selector.decision.rule import Rule
from selector.decision.rule_space import KERNEL_WIDTH, TriedRule, best, softened_labels
from selector.decision.sampling import thinned

MOST_CELLS = 100_000  # rows times actions that a trial is judged on, unless that leaves too few rows
FEWEST_ROWS = 10_000


@dataclass(frozen=True)
class Place:
    """A rule: offsets of its own, and a price for each constraint."""

    offsets: np.ndarray
    prices: np.ndarray


class OffsetSpace:
    trials = 30

    def __init__(self, probabilities: np.ndarray, problem: Problem) -> None:
        costs = problem.deciding_costs
        self.probabilities, self.problem, self.goal = probabilities, problem, problem.goal
        self.uses_costs = self.goal.metric == "cost"
        self.costs = costs if self.uses_costs else Costs((~problem.actions.right).astype(float))
        self.market = Market(probabilities, self.costs.expected(probabilities), problem)
        self.zero, self.free = np.zeros(costs.fixed.shape), np.zeros(len(self.goal.constraints))

        rows, weights = thinned(problem, max(MOST_CELLS // len(problem.actions.names), FEWEST_ROWS))
        self.sample_costs = costs.take(rows)
        # These have rows last, which makes sums over actions quick.
        self.chances, self.expected = probabilities[rows].T.copy(), self.market.expected[rows].T.copy()
        self.spending = self.sample_costs.spending(len(rows)).T.copy() if problem.limits.is_money.any() else None
        self.labels = (softened_labels(probabilities[rows], problem.truth[rows], problem) * weights[:, None]).T.copy()
        # A row's expected regret is what one log-odds is worth at its boundary, which sets the kernel's width.
        mean_costs = self.costs.mean(problem.truth, problem.given_weights)
        perfect = mean_costs[np.arange(problem.classes), problem.actions.for_class] @ self.chances
        if problem.actions.are_named:
            by_class = (self.sample_costs.expected(np.tile(each, (len(rows), 1))) for each in np.eye(problem.classes))
            perfect = sum(chance * each.min(1) for chance, each in zip(self.chances, by_class, strict=True))
        regret = np.abs(self.expected.min(0) - perfect)
        self.unit = float(np.average(regret, weights=regret + 1e-300)) or 1.0
        self.width = KERNEL_WIDTH * np.maximum(regret, 1e-6 * self.unit)
        self._origin: tuple[Place | None, np.ndarray] = None, self.free  # of the last study, with its excess

    def _smoothed(self, place: Place) -> tuple[Confusion, np.ndarray]:
        """With each constraint's excess for a row."""
        # A softmax, in place: with many classes, a study spends most of its time here.
        chosen = (place.offsets + self.market.offsets(place.prices)).T @ self.chances
        chosen += self.expected
        if self.spending is not None:
            chosen += self.market.price_of_money(place.prices) * self.spending
        chosen /= self.width
        np.subtract(chosen.min(0), chosen, out=chosen)
        np.exp(np.maximum(chosen, -50, out=chosen), out=chosen)
        chosen /= chosen.sum(0)
        counts = self.labels @ chosen.T
        class_costs = (counts * self.sample_costs.fixed).sum(1)
        for cell, amounts in self.sample_costs.per_row:
            class_costs[cell.actual] += (self.labels[cell.actual] * amounts) @ chosen[cell.action]
        spent = 0.0 if self.spending is None else float(self.labels.sum(0) @ (self.spending * chosen).sum(0))
        return Confusion(counts, class_costs), self.market.excess(counts, spent) / counts.sum()

    def _shifted(self, offsets: np.ndarray) -> Market:
        if not offsets.any():
            return self.market
        return replace(self.market, expected=self.market.expected + self.probabilities @ offsets)

    def _point(self, place: Place) -> TriedRule:
        violation = 0.0
        if self.goal.constraints:  # by the rule itself, since sums in another order could tip a row
            actions = self._rule(place).decide(self.probabilities, self.probabilities, self.problem.deciding_costs)
            violation = float(self.problem.violation(self.problem.achieved(actions)))
        return TriedRule(place, violation, float(self.problem.loss(self._smoothed(place)[0])))

    def _action(self, action: int) -> np.ndarray:
        direction = self.zero.copy()
        direction[:, action] = 1.0
        return direction

    def formula(self) -> TriedRule:
        return self._point(Place(self.zero, self.free))

    def start(self) -> TriedRule:
        free = best([self.formula(), *([] if self.uses_costs else self._climb())])
        # Of the constant decisions, only the best can matter.
        overwhelming = 2 * np.ptp(self.market.expected) + 100 * self.width.max()
        constants = self.problem.constants()
        violations = self.problem.violation(self.problem.achieved_by(constants.counts))
        action = np.lexsort((self.problem.loss(constants), violations))[0]
        constant = self._point(Place(-overwhelming * self._action(action), self.free))
        return best([self._priced(free.at.offsets) if free.violation else free, free, constant])

    def _climb(self) -> list[TriedRule]:
        """Follows the metric's own gradient: near any confusion matrix, it acts like a cost matrix."""
        share = recall_share(self.goal.metric, self.goal.beta)
        points, sums = [], self.problem.tally(self._smoothed(Place(self.zero, self.free))[0]).sums
        for _ in range(6):
            tally = Tally(sums)
            weight = tally.support if self.goal.average == "weighted" else 1.0
            per_hit = ratio(weight * np.ones(len(sums.T)), share * tally.support + (1 - share) * tally.chosen + 1)
            per_choice = (1 - share) * tally.score(self.goal.metric, self.goal.beta) * per_hit
            matrix = (per_choice - np.diag(per_hit)) / per_hit.mean()
            points.append(self._point(Place(matrix - self.costs.fixed, self.free)))
            sums = (sums + self.problem.tally(self._smoothed(points[-1].at)[0]).sums) / 2
        return points

    def _priced(self, offsets: np.ndarray, near: np.ndarray | None = None) -> TriedRule:
        market = self._shifted(offsets)
        prices = find_prices(market, near)
        priced = self._point(Place(offsets, prices))
        if not 0 < priced.violation < NEAR_MISS * len(self.goal.constraints):
            return priced
        nudged = offsets + nudges(market.outcome(prices).priced, self.problem)
        return best([priced, self._point(Place(nudged, prices))])

    def bounds(self) -> dict[str, tuple[float, float]]:
        return {f"action {action}": (-0.25, 0.25) for action in range(1, len(self.problem.actions.names))}

    def near(self, start: TriedRule, steps: dict[str, float]) -> TriedRule:
        """What a trial uses of each constraint is charged at its price, so the trial need not meet them itself."""
        place = replace(
            start.at, offsets=start.at.offsets + self.unit * np.array([0.0, *(steps[name] for name in self.bounds())])
        )
        if not place.prices.any():
            return self._point(place)
        confusion, excess = self._smoothed(place)
        if start.at is not self._origin[0]:
            self._origin = start.at, self._smoothed(start.at)[1]
        loss = self.problem.loss(confusion) + place.prices @ (excess - self._origin[1])
        return TriedRule(place, start.violation, float(loss))

    def settled(self, point: TriedRule) -> TriedRule:
        return self._priced(point.at.offsets, point.at.prices) if point.at.prices.any() else point

    def rule(self, point: TriedRule) -> Rule:
        return self._rule(point.at)

    def _rule(self, place: Place) -> Rule:
        offsets = place.offsets + self.market.offsets(place.prices) + (0 if self.uses_costs else self.costs.fixed)
        return Rule(frozen_matrix(offsets), self.uses_costs, price=self.market.price_of_money(place.prices))
