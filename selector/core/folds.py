"""The splits that all candidates share."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fold:
    """One fit, and the slots that its held-out scores take in the record."""

    repeat: int
    number: int
    start: int
    stop: int
    tuning: tuple[tuple[int, int], ...]  # the ranges of slots that its rule is tuned on; none if it is not judged

    @property
    def slots(self) -> slice:
        return slice(self.start, self.stop)

    def tuning_slots(self) -> np.ndarray:
        return np.concatenate([np.arange(start, stop) for start, stop in self.tuning])


@dataclass(frozen=True)
class Folds:
    """The record has one slot for each test row of each fold, so a data row has one in each repeat."""

    folds: tuple[Fold, ...]
    rows: np.ndarray  # the data row in each slot
    units: np.ndarray  # of each data row; rows of one unit are never split, and are resampled together
    repeats: int = 1
    by_time: bool = False  # if so, units are moments, in order
    groups: np.ndarray | None = None  # of each data row, where the split has groups
    has_near_copies: bool = False  # whether some units hold rows that are merely alike in their text

    @property
    def judged(self) -> tuple[Fold, ...]:
        """All folds but the block of a time split that only tunes."""
        return tuple(fold for fold in self.folds if fold.tuning)

    @property
    def count(self) -> int:
        """The judged folds of one repeat. A block of time is one, even if it is fitted a part at a time."""
        return len({fold.number for fold in self.judged})

    @property
    def inner_units(self) -> np.ndarray:
        """What a split within a fold's training rows keeps together."""
        return self.groups if self.by_time and self.groups is not None else self.units

    @property
    def judged_slots(self) -> slice:
        return slice(self.judged[0].start, len(self.rows))

    def test(self, fold: Fold) -> np.ndarray:
        return self.rows[fold.slots]

    def train(self, fold: Fold) -> np.ndarray:
        if self.by_time:
            test = self.test(fold)
            earlier = np.argsort(self.units, kind="stable")[: np.sum(self.units < self.units[test].min())]
            return earlier if self.groups is None else earlier[~np.isin(self.groups[earlier], self.groups[test])]
        kept = np.ones(len(self.units), bool)
        kept[self.test(fold)] = False
        return np.flatnonzero(kept)
