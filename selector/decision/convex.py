"""Prices from the convex problem: the cheapest decisions if the probabilities are taken at their word.

That is a linear program, with a variable for each row and action. Its dual has one variable for each constraint, which
is that constraint's price. Softening each row's choice a little makes the dual smooth.
"""

from dataclasses import dataclass

import numpy as np

from selector.decision.market import Market
from selector.decision.sampling import thinned

MOST_CELLS = 40_000  # rows times actions
SOFTNESS = 0.03  # of a row's gap between its two cheapest actions, as that usually is
HIGHEST_PRICE = 1e4  # in its scale; prices rise without end where the constraints cannot be met
CORRECTIONS = 8


@dataclass(frozen=True)
class Dual:
    """On a sample of a market's rows. Its arrays have rows last, which makes sums over actions quick."""

    market: Market
    probabilities: np.ndarray
    expected: np.ndarray
    spending: np.ndarray | None
    weights: np.ndarray  # they add up to 1
    softness: float
    scales: np.ndarray  # for each constraint, a price that would change many decisions

    @classmethod
    def of(cls, market: Market) -> "Dual":
        problem = market.problem
        rows, weights = thinned(problem, max(MOST_CELLS // len(problem.actions.names), 2000))
        weights = weights * problem.class_factors[problem.truth[rows]]
        weights = weights / weights.sum()
        probabilities, expected = market.probabilities[rows].T.copy(), market.expected[rows].T.copy()
        spending = market.spending[rows].T.copy() if problem.limits.is_money.any() else None
        gaps = np.diff(np.sort(expected, 0)[:2], axis=0)[0]
        gap = float(np.median(gaps) or gaps.mean() or 1.0)
        reach = np.array([np.ptp(direction, axis=1) @ probabilities for direction in market.directions])
        if spending is not None:
            reach[problem.limits.is_money] = np.ptp(spending, axis=0)
        scales = gap / np.maximum(np.sqrt(reach**2 @ weights), 1e-12)
        return cls(market, probabilities, expected, spending, weights, SOFTNESS * gap, scales)

    def at(self, prices: np.ndarray) -> tuple[float, np.ndarray]:
        """The priced cost of a row, and each constraint's expected excess for a row."""
        # In place, since fresh memory would take longer than the arithmetic.
        chosen = self.market.offsets(prices).T @ self.probabilities
        chosen += self.expected
        if self.spending is not None:
            chosen += self.market.price_of_money(prices) * self.spending
        lowest = chosen.min(0)
        chosen -= lowest
        chosen *= -1 / self.softness
        np.exp(np.maximum(chosen, -40, out=chosen), out=chosen)
        total = chosen.sum(0)
        chosen *= self.weights / total
        spent = 0.0 if self.spending is None else float(np.vdot(self.spending, chosen))
        excess = self.market.excess(self.probabilities @ chosen.T, spent)
        return float(self.weights @ (lowest - self.softness * np.log(total))), excess

    def solve(self, start: np.ndarray | None = None, shifts: np.ndarray | float = 0.0) -> np.ndarray:
        """The prices at which no constraint has an excess, once `shifts` are added to those."""
        from scipy.optimize import minimize

        size = self.softness / SOFTNESS

        def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            prices = scaled * self.scales
            value, excess = self.at(prices)
            return -(value + np.sum(prices * shifts)) / size, -(excess + shifts) * self.scales / size

        first = np.zeros(len(self.scales)) if start is None else start / self.scales
        options = {"maxiter": 60, "maxfun": 120, "gtol": 2e-5, "ftol": 1e-13}
        bounds = [(0, HIGHEST_PRICE)] * len(first)
        return minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x * self.scales

    def corrected(self, start: np.ndarray | None = None) -> np.ndarray | None:
        """Prices that meet the constraints by the rows' labels, or nearly do. None if there seem to be none.

        Each round moves the bounds by how far the labels differ from the probabilities, and solves again. Once the
        prices have had time to settle, a constraint that is still missed also gets a growing margin.
        """
        problem, prices = self.market.problem, self.solve(start)
        total, margins = problem.support.sum(), np.zeros(len(prices))
        closest, least = None, np.inf
        for number in range(CORRECTIONS):
            if (prices >= HIGHEST_PRICE * self.scales / 2).any():
                break
            outcome = self.market.outcome(prices)
            if outcome.shortfalls.sum() <= least:
                closest, least = prices, outcome.shortfalls.sum()
            if number >= 2 and not outcome.shortfalls.any():
                break
            excess = outcome.excess / total
            if number >= 1:
                margins = 1.5 * margins + np.maximum(excess, 0) / 2
            prices = self.solve(prices, excess - self.at(prices)[1] + margins)
        return closest
