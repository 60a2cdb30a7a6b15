"""Prices on the constraints that make a rule meet them all, as low as can be found.

They start from the convex solution, and an auction settles the last rows. In each round, every constraint that is
missed raises its own price just enough to be met if the others stood still. Where that fails, the auction starts again
from nothing: floors for different classes compete for rows, so tight ones are best closed in on from below.
"""

from dataclasses import dataclass

import numpy as np

from selector.decision.convex import Dual
from selector.decision.market import Market, Outcome

MOST_ROUNDS = 150
PATIENCE = 24  # rounds without getting closer
DOUBLING = 8  # rounds; where floors are tight, prices must dwarf the costs, and bidding alone gets there slowly
MOST_RELAXED = 6
RELAXING_STEPS = 8
NO_ROOM = 3e-4  # a share of a constraint's rows that is not worth giving back
NEAR_MISS = 0.02  # mean shortfall under which more effort is worth its time


def find_prices(market: Market, near: np.ndarray | None = None) -> np.ndarray:
    """Those that come closest, if none meet every constraint. `near` are prices that should be about right."""
    found = []
    for start in (Dual.of(market).corrected(near), np.zeros(len(market.directions))):
        if start is not None:
            prices, outcome = _auction(market, start)
            if not outcome.shortfalls.any():
                return _relaxed(market, prices, outcome)
            found.append((outcome.shortfalls.sum(), prices))
    return min(found, key=lambda each: each[0])[1]


def _auction(market: Market, prices: np.ndarray) -> tuple[np.ndarray, Outcome]:
    bidders: dict[int, _Bidder] = {}
    closest, when = (prices, market.outcome(prices)), 0
    outcome = closest[1]
    for number in range(MOST_ROUNDS):
        if outcome.shortfalls.sum() < closest[1].shortfalls.sum():
            closest, when = (prices, outcome), number
        rises = np.zeros(len(prices))
        for index in np.flatnonzero(outcome.shortfalls).tolist():
            bidders[index] = bidders.get(index) or _Bidder.of(market, index)
            rises[index] = bidders[index].rise(outcome.priced, outcome.actions, outcome.excess[index])
        is_far = closest[1].shortfalls.sum() > 2 * NEAR_MISS * len(prices)
        is_hopeless = number > 2 * DOUBLING and is_far and number > when + DOUBLING
        if not rises.any() or is_hopeless or number > when + PATIENCE:
            break
        prices = prices + rises
        if number >= 2 * DOUBLING and number % DOUBLING == 0:
            prices = 2 * prices
        outcome = market.outcome(prices)
    return closest


def _relaxed(market: Market, prices: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Constraints that pull the same way overshoot together. Those with room to spare give some of it back."""
    problem = market.problem
    rows = len(problem.truth) / problem.copies
    per_row = np.where(problem.limits.is_money, max(problem.mean_prices.max(), 1e-300), 1.0)
    spare_rows = -outcome.excess / per_row / problem.support.sum() * rows
    base_rows = problem.limits.base(problem.counts(outcome.actions)) / problem.support.sum() * rows
    roomy = np.flatnonzero((prices > 0) & (spare_rows > np.maximum(0.9, NO_ROOM * base_rows)))
    for index in roomy[np.argsort(-spare_rows[roomy], kind="stable")[:MOST_RELAXED]]:
        low, trial = 0.0, prices.copy()
        for step in range(RELAXING_STEPS + 1):
            trial[index] = (low + prices[index]) / 2 if step else 0.0
            if market.outcome(trial).shortfalls.any():
                low = trial[index]
            else:
                prices = trial.copy()
            if not prices[index]:
                break
    return prices


@dataclass(frozen=True)
class _Bidder:
    """One constraint, and the rows whose decisions count for it."""

    touched: np.ndarray  # a mask of the actions whose cost the price changes
    rows: np.ndarray
    effects: np.ndarray  # of a price of 1 on those actions, for those rows
    uses: np.ndarray  # how much of the constraint each of them would really use up, weighted
    is_drawn: np.ndarray  # for each of those rows, whether the price makes some action cheaper

    @classmethod
    def of(cls, market: Market, index: int) -> "_Bidder":
        problem, direction = market.problem, market.directions[index]
        if problem.limits.is_money[index]:
            touched, rows = market.spending.max(0) > 0, np.arange(len(problem.truth))
            effects = uses = market.spending[:, touched]
        else:
            # Less each class's usual value, which changes no decision.
            direction = direction - np.sort(direction, axis=1)[:, [len(direction.T) // 2]]
            touched, rows = np.abs(direction).max(0) > 0, np.flatnonzero(direction.any(1)[problem.truth])
            effects, uses = (
                market.probabilities[rows] @ direction[:, touched],
                direction[:, touched][problem.truth[rows]],
            )
        uses = uses if problem.weights is None else uses * problem.weights[rows, None]
        return cls(touched, rows, effects, uses, effects.min(1, initial=0) < 0)

    def rise(self, priced: np.ndarray, actions: np.ndarray, excess: float) -> float:
        """The smallest rise in price whose changed decisions remove `excess`, or else the one that removes most."""
        can_move = np.flatnonzero(self.touched[actions[self.rows]] | self.is_drawn)
        rows, each = self.rows[can_move], np.arange(len(can_move))
        costs, now = priced[rows], actions[rows]
        effects, uses = np.zeros((2, *costs.shape))
        effects[:, self.touched], uses[:, self.touched] = self.effects[can_move], self.uses[can_move]

        # The rise at which each other action overtakes the present one.
        closing = effects[each, now][:, None] - effects
        gaps = costs - costs[each, now][:, None]
        overtakes = np.divide(gaps, closing, out=np.full(costs.shape, np.inf), where=closing > 1e-12)
        then = overtakes.argmin(1)
        at, gains = overtakes[each, then], uses[each, now] - uses[each, then]

        order = np.argsort(at)[: np.count_nonzero(np.isfinite(at))]
        at, gained = at[order], np.cumsum(gains[order])
        if not len(at) or gained.max() <= 0:
            return 0.0
        last = int(np.argmax(gained >= min(max(excess - 1e-9, 1e-9), gained.max())))
        following = at[np.searchsorted(at, at[last], "right") :]
        # Just past the last row that must change: that is what the bound on recall is worked out for.
        room = following[0] - at[last] if len(following) else at[last]
        return float(at[last] + 1e-3 * room + 1e-9 * np.abs(costs[order[last]]).max())
