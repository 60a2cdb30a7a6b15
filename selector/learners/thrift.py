"""How a preset saves time and size on large data. The plain built-in models do none of this."""

from dataclasses import dataclass

import numpy as np

from selector.core.documents import Params, frozen_list

# The commonest class keeps this many rows for each row of the others, and fewer once those are plenty.
WHILE_FEW, ONCE_PLENTY, PLENTY = 8, 2, 10_000
FEWEST_KEPT = 1500
SPARED = 0.05  # of `most_rows`, shared among the classes, so that a rare one is not thinned with the rest


@dataclass(frozen=True)
class Growth:
    """A whole-number parameter that grows with the training rows, from its preset value."""

    parameter: str
    from_rows: int
    power: float
    most: int


@dataclass(frozen=True)
class Thrift:
    thins: bool = False  # whether it does without most rows of a class that dwarfs the others
    most_rows: int | None = None
    rows_per_tree: int | None = None
    growth: tuple[Growth, ...] = ()
    fewest_columns: int = 0  # that `colsample_bytree` leaves a tree
    is_rough: bool = False  # it fits in single precision, and is meant to stop before it converges

    def grown(self, params: Params, rows: int, columns: int) -> Params:
        share = {"colsample_bytree": min(self.fewest_columns / columns, 1.0)}
        is_too_few = self.fewest_columns and share["colsample_bytree"] > params["colsample_bytree"]
        return (share if is_too_few else {}) | {
            each.parameter: min(round(params[each.parameter] * max(rows / each.from_rows, 1) ** each.power), each.most)
            for each in self.growth
        }

    def sample(self, truth: np.ndarray, classes: int, seed: int) -> tuple[np.ndarray, tuple[float, ...]]:
        """The rows to fit on and, unless those are all, for each class how many rows a kept one stands for."""
        counts = np.bincount(truth, minlength=classes)
        kept = counts.copy()
        if self.thins:
            others = counts.sum() - counts.max()
            enough = max(min(WHILE_FEW * others, PLENTY + ONCE_PLENTY * others), FEWEST_KEPT)
            kept[counts.argmax()] = min(counts.max(), enough)
        if self.most_rows and kept.sum() > self.most_rows:
            spared = np.minimum(kept, int(SPARED * self.most_rows) // classes)
            kept = np.maximum(kept * self.most_rows // kept.sum(), spared)
        if kept.sum() > 0.9 * counts.sum():
            return np.arange(len(truth)), ()
        rng = np.random.default_rng(seed)
        rows = [rng.permutation(np.flatnonzero(truth == label))[:count] for label, count in enumerate(kept)]
        return np.sort(np.concatenate(rows)), frozen_list(np.maximum(counts, 1) / np.maximum(kept, 1))
