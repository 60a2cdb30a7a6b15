"""Every rule of the form `flag when score >= threshold`, from one sort."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from selector.core.costs import Costs
from selector.core.tally import Confusion


@dataclass(frozen=True)
class Sweep:
    """Cut `i` flags the rows scoring `levels[i]` or more; the last cut, one past the levels, flags nobody."""

    levels: np.ndarray  # the distinct scores, ascending, so that ties stay together
    flagged: tuple[np.ndarray, np.ndarray]  # weighted negatives and positives flagged at each cut
    base_costs: np.ndarray  # of each class, with nobody flagged
    flag_costs: tuple[np.ndarray | float, np.ndarray | float]  # added by flagging: per row, or summed per cut

    @property
    def support(self) -> np.ndarray:
        return np.array([counts[0] for counts in self.flagged])

    def cut(self, thresholds: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.searchsorted(self.levels, thresholds))

    def threshold(self, cuts: np.ndarray, room: float = 0.5) -> np.ndarray:
        """A threshold for each cut: `room` of the way down to the next score, and infinite at the ends."""
        last = len(self.levels) - 1
        upper, lower = self.levels[np.minimum(cuts, last)], self.levels[np.maximum(cuts - 1, 0)]
        between = upper - room * (upper - lower)
        between = np.where(between > lower, between, upper)
        return np.where(cuts == 0, -np.inf, np.where(cuts > last, np.inf, between))

    def added_cost(self, label: int, cuts: np.ndarray | slice = slice(None)) -> np.ndarray:
        added = self.flag_costs[label]
        return added[cuts] if isinstance(added, np.ndarray) else added * self.flagged[label][cuts]

    def confusion(self, cuts: np.ndarray | slice = slice(None)) -> Confusion:
        flagged = np.column_stack([counts[cuts] for counts in self.flagged])
        added = np.column_stack([self.added_cost(0, cuts), self.added_cost(1, cuts)])
        return Confusion(counts_of_flags(flagged, self.support), self.base_costs + added)


def counts_of_flags(flagged: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Confusion matrices, from the flagged rows of each class, shaped (rules, 2)."""
    return np.stack([support - flagged, flagged], axis=-1, dtype=float)


def sweep(scores: np.ndarray, truth: np.ndarray, costs: Costs, weights: np.ndarray | None = None) -> Sweep:
    positive = truth == 1
    ordered = np.sort(scores)
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    levels = ordered if len(edges) > len(ordered) else ordered[edges[:-1]]

    @cache
    def order() -> np.ndarray:
        """Several times slower than sorting the values, and needed only where rows differ in weight or cost."""
        return np.argsort(scores)

    def flagged_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sum of `values` over the negatives, and over the positives, that each cut flags."""
        negatives, positives = (
            np.append(np.cumsum((values * rows)[order()][::-1])[::-1], 0.0)[edges] for rows in (~positive, positive)
        )
        return negatives, positives

    if weights is None:
        positives = np.bincount(np.searchsorted(levels, np.sort(scores.compress(positive))), minlength=len(edges))
        np.cumsum(positives[::-1], out=positives[::-1])
        flagged = (len(scores) - edges - positives, positives)
    else:
        flagged = flagged_sums(weights)

    if not costs.formulas:
        added = costs.fixed[:, 1] - costs.fixed[:, 0]
        base = costs.fixed[:, 0] * [flagged[0][0], flagged[1][0]]
        return Sweep(levels, flagged, base, (float(added[0]), float(added[1])))
    passing, flagging = (costs.incurred(truth, action) * (1 if weights is None else weights) for action in (0, 1))
    return Sweep(levels, flagged, np.bincount(truth, passing, 2), flagged_sums(flagging - passing))
