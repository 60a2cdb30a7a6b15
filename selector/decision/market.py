"""Constraints as prices. Each is added to the cost of the actions that use it up, and each row takes its cheapest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selector.core.problem import Problem
from selector.decision.rule import cheapest

CHUNK_ROWS = 4096  # so many stay in the processor's cache


@dataclass(frozen=True)
class Outcome:
    """What some prices lead to, by hard counts."""

    priced: np.ndarray  # each row's cost of each action
    actions: np.ndarray
    shortfalls: np.ndarray
    excess: np.ndarray  # by how many weighted rows, or how much money, each constraint is overstepped


@dataclass(frozen=True)
class Market:
    probabilities: np.ndarray
    expected: np.ndarray  # cost of each action for each row, before any price
    problem: Problem

    @cached_property
    def directions(self) -> np.ndarray:
        """As in `Limits`, for the bounds that tuning aims at."""
        return self.problem.limits.directions(self.problem.tuning_bounds)

    @cached_property
    def spending(self) -> np.ndarray:
        return self.problem.costs.spending(len(self.expected))

    def offsets(self, prices: np.ndarray) -> np.ndarray:
        return np.tensordot(prices, self.directions, 1)

    def price_of_money(self, prices: np.ndarray) -> float:
        return float(prices @ self.problem.limits.is_money)

    def excess(self, counts: np.ndarray, spent: float) -> np.ndarray:
        return np.tensordot(self.directions, counts, 2) + spent * self.problem.limits.is_money

    def outcome(self, prices: np.ndarray) -> Outcome:
        problem, offsets, price = self.problem, self.offsets(prices), self.price_of_money(prices)
        priced, actions = np.empty(self.expected.shape), np.empty(len(self.expected), np.int16)
        for start in range(0, len(actions), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            part = np.matmul(self.probabilities[rows], offsets, out=priced[rows])
            part += self.expected[rows]
            if price:
                part += price * self.spending[rows]
            actions[rows] = cheapest(part, problem.classes)
        counts, spent = problem.counts(actions), problem.spent(actions)
        shortfalls = problem.shortfalls(problem.limits.achieved(counts, spent))
        return Outcome(priced, actions, shortfalls, self.excess(counts, spent))
