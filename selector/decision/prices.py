"""Prices on the constraints that make a rule meet them all, as low as can be found.

This works like an auction. In each round, every constraint that is missed raises its own price just enough to be met
if the others stood still. Floors for different classes compete for rows, so they close in from below.
"""

from dataclasses import dataclass

import numpy as np

from selector.core.problem import Problem
from selector.decision.rule import cheapest

MOST_ROUNDS = 150
PATIENCE = 24  # rounds without getting closer
DOUBLING = 8  # rounds; where floors are tight, prices must dwarf the costs, and bidding alone gets there slowly
RELAXING_STEPS = 6
NEAR_MISS = 0.02  # mean shortfall under which more effort is worth its time


@dataclass(frozen=True)
class Auction:
    probabilities: np.ndarray
    expected: np.ndarray  # cost of each action for each row, before any price
    problem: Problem
    directions: np.ndarray  # as in `Limits`, for the bounds that tuning aims at

    @classmethod
    def of(cls, probabilities: np.ndarray, expected: np.ndarray, problem: Problem) -> "Auction":
        directions = problem.limits.directions(problem.tuning_bounds)
        return cls(probabilities, expected, problem, directions)

    def offsets(self, prices: np.ndarray) -> np.ndarray:
        return np.tensordot(prices, self.directions, 1)

    def _outcome(self, prices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The priced costs, the actions that they lead to, and the confusion matrix."""
        priced = self.expected + self.probabilities @ self.offsets(prices)
        actions = cheapest(priced, self.problem.classes)
        return priced, actions, self.problem.counts(actions)

    def _is_met(self, prices: np.ndarray) -> bool:
        return not self.problem.violation(self._outcome(prices)[2])

    def prices(self) -> np.ndarray:
        """Those that come closest, if none meet every constraint."""
        bidders = [_Bidder.of(direction, self.probabilities, self.problem) for direction in self.directions]
        prices = np.zeros(len(bidders))
        closest, least, when = prices, np.inf, 0
        for number in range(MOST_ROUNDS):
            priced, actions, counts = self._outcome(prices)
            shortfalls = self.problem.shortfalls(counts)
            if not shortfalls.any():
                return self._relaxed(prices)
            if shortfalls.sum() < least:
                closest, least, when = prices, shortfalls.sum(), number
            excess = np.tensordot(self.directions, counts, 2)
            rises = np.zeros(len(bidders))
            for index in np.flatnonzero(shortfalls):
                rises[index] = bidders[index].rise(priced, actions, excess[index])
            is_hopeless = number > 2 * DOUBLING and least > 2 * NEAR_MISS * len(bidders) and number > when + DOUBLING
            if not rises.any() or is_hopeless or number > when + PATIENCE:
                break
            prices = prices + rises
            if number >= 2 * DOUBLING and number % DOUBLING == 0:
                prices = 2 * prices
        return closest

    def _relaxed(self, prices: np.ndarray) -> np.ndarray:
        """Constraints that pull the same way overshoot together. Those with room to spare give some of it back."""
        problem, counts = self.problem, self._outcome(prices)[2]
        spare_rows = -np.tensordot(self.directions, counts, 2) * len(problem.truth) / counts.sum() / problem.copies
        roomy = np.flatnonzero((prices > 0) & (spare_rows > 2))
        for index in roomy[np.argsort(-spare_rows[roomy], kind="stable")[:RELAXING_STEPS]]:
            low, trial = 0.0, prices.copy()
            for step in range(RELAXING_STEPS + 1):
                trial[index] = (low + prices[index]) / 2 if step else 0.0
                if self._is_met(trial):
                    prices = trial.copy()
                else:
                    low = trial[index]
                if not prices[index]:
                    break
        return prices


@dataclass(frozen=True)
class _Bidder:
    """One constraint, and the rows whose decisions count for it."""

    direction: np.ndarray  # less each class's usual value, which changes no decision
    touched: np.ndarray  # a mask of the actions whose cost the price changes
    rows: np.ndarray
    effects: np.ndarray  # of a price of 1 on those actions, for those rows
    is_drawn: np.ndarray  # for each of those rows, whether the price makes some action cheaper
    truth: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, direction: np.ndarray, probabilities: np.ndarray, problem: Problem) -> "_Bidder":
        direction = direction - np.sort(direction, axis=1)[:, [len(direction.T) // 2]]
        touched = direction.any(0)
        rows = np.flatnonzero(direction.any(1)[problem.truth])
        weights = np.ones(len(rows)) if problem.weights is None else problem.weights[rows]
        effects = (probabilities @ direction[:, touched])[rows]
        return cls(direction, touched, rows, effects, (effects < 0).any(1), problem.truth[rows], weights)

    def rise(self, priced: np.ndarray, actions: np.ndarray, excess: float) -> float:
        """The smallest rise in price whose changed decisions remove `excess`, or else the one that removes most."""
        can_move = np.flatnonzero(self.touched[actions[self.rows]] | self.is_drawn)
        rows, each = self.rows[can_move], np.arange(len(can_move))
        costs, now = priced[rows], actions[rows]
        effects = np.zeros(costs.shape)
        effects[:, self.touched] = self.effects[can_move]

        # The rise at which each other action overtakes the present one.
        closing = effects[each, now][:, None] - effects
        gaps = costs - costs[each, now][:, None]
        overtakes = np.divide(gaps, closing, out=np.full(costs.shape, np.inf), where=closing > 1e-12)
        then = overtakes.argmin(1)
        at, truth = overtakes[each, then], self.truth[can_move]
        gains = self.weights[can_move] * (self.direction[truth, now] - self.direction[truth, then])

        order = np.argsort(at)[: np.count_nonzero(np.isfinite(at))]
        at, gained = at[order], np.cumsum(gains[order])
        if not len(at) or gained.max() <= 0:
            return 0.0
        last = int(np.argmax(gained >= min(max(excess - 1e-9, 1e-9), gained.max())))
        following = at[np.searchsorted(at, at[last], "right") :]
        # Just past the last row that must change: that is what the bound on recall is worked out for.
        room = following[0] - at[last] if len(following) else at[last]
        return float(at[last] + 1e-3 * room + 1e-9 * np.abs(costs[order[last]]).max())
