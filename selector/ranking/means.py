"""Weighted means by level, with standard errors that allow for rows which depend on each other."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from selector.core.tally import ratio

IMAGINED_ROWS = 2  # dear ones, in a cost's interval: a level that happens to have none is not known to be free


@dataclass(frozen=True)
class Cells:
    """The rows that share a level and a unit, which count as one observation."""

    of_row: np.ndarray
    levels: np.ndarray  # of each cell
    count: int  # of levels

    @classmethod
    def of(cls, codes: np.ndarray, count: int, units: np.ndarray | None) -> "Cells":
        if units is None:
            return cls(np.arange(len(codes)), codes.astype(np.intp), count)
        pairs, of_row = np.unique(units.astype(np.int64) * count + codes, return_inverse=True)
        return cls(of_row, pairs % count, count)


@dataclass(frozen=True)
class Means:
    """By level. `spread` is the variance of a mean by its own rows, and `usual_spread` that by all rows."""

    values: np.ndarray
    weights: np.ndarray
    observations: np.ndarray
    spread: np.ndarray
    usual_spread: np.ndarray
    dear_row: float  # the square of what a row above the mean typically adds

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray, cells: Cells) -> "Means":
        """A row of weight 0 takes no part."""
        sums, sizes = (np.bincount(cells.of_row, each) for each in (values * weights, weights))

        def by_level(amounts: np.ndarray) -> np.ndarray:
            return np.bincount(cells.levels, amounts, cells.count)

        totals, observations = by_level(sizes), by_level(sizes > 0)
        means = ratio(by_level(sums), totals)
        own = by_level((sums - sizes * means[cells.levels]) ** 2) * ratio(observations, observations - 1)
        apart = sums - sizes * ratio(sums.sum(), sizes.sum())
        usual = ratio(apart @ apart, sizes @ sizes) * by_level(sizes**2)
        dear_row = float(ratio(apart @ apart, np.sum(apart > 0)))
        return cls(means, totals, observations, ratio(own, totals**2), ratio(usual, totals**2), dear_row)

    @property
    def cautious_spread(self) -> np.ndarray:
        """Under skew, each of the two understates the chance of one side, so tests take the larger."""
        return np.maximum(self.spread, self.usual_spread)

    def intervals(self) -> np.ndarray:
        """Shaped (levels, 2)."""
        reach = stdtrit(np.maximum(self.observations - 1, 1), 0.975)
        above = self.spread + ratio(np.array(IMAGINED_ROWS * self.dear_row), self.weights**2)
        return np.column_stack([self.values - reach * np.sqrt(self.spread), self.values + reach * np.sqrt(above)])

    def share_intervals(self) -> np.ndarray:
        """Wilson's, for as many independent rows as would vary so much."""
        shares, z = self.values.clip(0, 1), ndtri(0.975)
        rows = np.where(self.spread > 1e-18, ratio(shares * (1 - shares), self.spread) + 1, self.observations).clip(1)
        middle = (shares + z**2 / (2 * rows)) / (1 + z**2 / rows)
        reach = z * np.sqrt(shares * (1 - shares) / rows + z**2 / (4 * rows**2)) / (1 + z**2 / rows)
        return np.column_stack([np.minimum(middle - reach, shares), np.maximum(middle + reach, shares)]).clip(0, 1)

    def of_the_rest(self) -> tuple[np.ndarray, np.ndarray]:
        """For each level, the mean of all the others and its variance."""
        sums, squares = self.values * self.weights, self.cautious_spread * self.weights**2
        others = self.weights.sum() - self.weights
        return ratio(sums.sum() - sums, others), ratio(squares.sum() - squares, others**2)

    def chance_of(self, gaps: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """That a mean lies so far above what it is measured against; 1 where too little is known."""
        free = np.minimum(self.observations - 1, np.maximum(self.observations.sum() - 2, 1))
        is_known = (free >= 1) & (variances > 0)
        return np.where(is_known, stdtr(np.maximum(free, 1), -ratio(gaps, np.sqrt(variances.clip(0)))), 1.0)
