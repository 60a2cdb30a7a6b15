"""Uncertainty, by resampling held-out decisions.

The winner's figure is corrected for having been picked by repeating the pick in each resample and scoring
it on the rows that the resample left out (Tsamardinos, Greasidou and Borboudakis, 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.metrics.problem import Problem
from selector.metrics.tally import COST, FEW_ROWS, HITS, WRONGLY_CHOSEN, Tally, ratio

RESAMPLES = 1000
MOST_BLOCKS = 500
TIME_BLOCKS = 30


def blocks_of(units: np.ndarray, by_time: bool, seed: int) -> np.ndarray:
    """The block of each row. Blocks are what is resampled; a unit is never split, and times stay contiguous."""
    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    if by_time:
        block = (np.cumsum(sizes) - sizes) * TIME_BLOCKS // len(units)
        return np.unique(block, return_inverse=True)[1][units]
    return (np.random.default_rng(seed).permutation(len(sizes)) % MOST_BLOCKS)[units]


@dataclass(frozen=True)
class Resampled:
    """Losses of one set of decisions: as observed, on each resample, and on the rows each one left out."""

    observed: float
    inside: np.ndarray
    outside: np.ndarray
    inside_doubt: np.ndarray  # what errors that were possible but not seen would add; for intervals only
    outside_doubt: np.ndarray
    cost: float
    outside_cost: np.ndarray

    def interval(self) -> tuple[float, float]:
        return spanning(self.inside + self.inside_doubt, self.observed)


def spanning(draws: np.ndarray, value: float) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return min(low, value), max(high, value)


class Bootstrap:
    """The same resamples for every set of decisions, so that differences are paired."""

    def __init__(self, problem: Problem, blocks: np.ndarray, seed: int) -> None:
        self._problem, self._blocks = problem, blocks
        rng, count = np.random.default_rng(seed), int(blocks.max()) + 1
        drawn = rng.integers(count, size=(RESAMPLES, count)) + count * np.arange(RESAMPLES)[:, None]
        inside = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
        self._inside = inside[(inside == 0).any(1)] if count > 1 else inside
        self._outside = (self._inside == 0).astype(float) if count > 1 else inside
        self._prior = rng.gamma(0.5, size=(2, len(self._inside), problem.classes))
        self._mean_costs = problem.costs.mean(problem.truth)[:, : problem.classes]

    def resample(self, actions: np.ndarray, constant: bool = False) -> Resampled:
        goal = self._problem.goal
        sums = self._problem.block_tallies(actions, self._blocks).sums
        total = Tally(sums.sum(0))
        inside, outside = (Tally(np.tensordot(weights, sums, 1)) for weights in (self._inside, self._outside))
        losses = [goal.loss(inside), goal.loss(outside)]
        doubts = [
            np.zeros(len(loss)) if constant else goal.loss(self._with_prior(tally, total)) - loss
            for tally, loss in zip((inside, outside), losses, strict=True)
        ]
        cost, outside_cost = (tally.at_prevalence(goal.prevalence).cost() for tally in (total, outside))
        return Resampled(float(goal.loss(total)), losses[0], losses[1], doubts[0], doubts[1], float(cost), outside_cost)

    def _with_prior(self, drawn: Tally, total: Tally) -> Tally:
        """A Jeffreys prior on a class's error rate, if it has few rows or no errors: 12 of 12 is no guarantee."""
        rows = total.support / self._problem.copies
        wrong, right = self._prior * ((rows < FEW_ROWS) | (total.hits == total.support))
        errors = drawn.support - drawn.hits
        more = (wrong * drawn.hits - right * errors) / np.maximum(rows + wrong + right, 1e-12)
        others = self._problem.classes - 1
        regret = (self._mean_costs.sum(1) - (others + 1) * self._mean_costs.diagonal()) / others
        sums = drawn.sums.copy()
        sums[:, HITS] -= more
        sums[:, COST] += more * regret
        sums[:, WRONGLY_CHOSEN] += (more.sum(1, keepdims=True) - more) / others
        return Tally(sums)


def shares_of_best(contenders: Sequence[Resampled]) -> np.ndarray:
    """How often each is best in a resample. Tied ones share."""
    losses = np.array([each.inside for each in contenders])
    best = np.isclose(losses, losses.min(0), rtol=1e-12, atol=0)
    return ratio(best, best.sum(0)).mean(1)


def lead(ahead: Resampled, behind: Resampled) -> tuple[float, float, float]:
    """By how much `behind` has the higher loss, and the paired 95% interval of that."""
    gap = behind.observed - ahead.observed
    return gap, *spanning(behind.inside - ahead.inside, gap)


@dataclass(frozen=True)
class Corrected:
    """The loss and the cost to expect from the pick, and draws around the loss."""

    loss: float
    cost: float
    noise: np.ndarray
    doubt: np.ndarray

    def interval(self) -> tuple[float, float]:
        return spanning(self.loss + self.noise + self.doubt, self.loss)

    def gain_over(self, other: Resampled) -> tuple[float, float, float]:
        gain = other.observed - self.loss
        draws = other.outside - other.outside.mean() + other.outside_doubt - self.noise - self.doubt
        return gain, *spanning(gain + draws, gain)


def correct_for_picking(winner: Resampled, contenders: Sequence[Resampled]) -> Corrected:
    picks = np.argmin([each.inside for each in contenders], axis=0)
    draws = np.arange(len(picks))
    picked = np.array([each.outside for each in contenders])[picks, draws]
    doubt = np.array([each.outside_doubt for each in contenders])[picks, draws]
    # Paired with the winner on the same rows, which takes the resampling noise out of the correction.
    optimism = max(float(np.mean(picked - winner.outside)), 0.0)
    picked_cost = np.array([each.outside_cost for each in contenders])[picks, draws]
    cost = winner.cost + max(float(np.mean(picked_cost - winner.outside_cost)), 0.0)
    return Corrected(winner.observed + optimism, cost, picked - picked.mean(), doubt)
