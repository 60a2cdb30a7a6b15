"""Constraints. Each bounds a share: the rows in some cells of the confusion matrix, over the rows in others.

To add a kind, add an entry to `KINDS`. The config, the tuner, the results and the report all read it from there.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from selector.core.actions import Actions
from selector.core.tally import ratio

ROUNDING = 1e-12
Cells = Callable[[Actions, int], np.ndarray]  # a mask shaped (classes, actions), given the constraint's class


@dataclass(frozen=True)
class Kind:
    words: str  # what the report calls the share
    at_least: bool
    counted: Cells
    over: Cells
    per_class: bool = False  # whether it can name a class; if not, it takes two classes
    opposes: str | None = None  # the ranking metric that it keeps from being won by a trivial rule
    spare_row: bool = False  # whether tuning must meet it with one row to spare; see `Limits.tuning_bounds`


KINDS = {
    "min_recall": Kind(
        words="recall",
        at_least=True,
        counted=lambda cells, label: cells.right & (cells.actual == label),
        over=lambda cells, label: cells.actual == label,
        per_class=True,
        opposes="precision",
        spare_row=True,
    ),
    "min_precision": Kind(
        words="precision",
        at_least=True,
        counted=lambda cells, label: cells.right & (cells.decided == label),
        over=lambda cells, label: cells.decided == label,
        per_class=True,
        opposes="recall",
    ),
    "max_false_positive_rate": Kind(
        words="false positive rate",
        at_least=False,
        counted=lambda cells, _: ~cells.right & (cells.actual == 0),
        over=lambda cells, _: cells.actual == 0,
        opposes="recall",
    ),
    "max_flagged": Kind(
        words="share flagged",
        at_least=False,
        counted=lambda cells, _: cells.flags,
        over=lambda cells, _: np.ones(cells.shape, bool),
        opposes="recall",
    ),
}


@dataclass(frozen=True)
class Constraint:
    kind: str  # a key of KINDS
    bound: float
    of_class: int = 1


@dataclass(frozen=True)
class Limits:
    """A problem's constraints as arrays, one row for each, so that all are checked at once.

    `counts` are confusion matrices, shaped (..., classes, actions); the answers are shaped (..., constraints).
    """

    counted: np.ndarray  # (constraints, classes, actions)
    over: np.ndarray
    bounds: np.ndarray
    signs: np.ndarray  # 1 for a floor, -1 for a ceiling
    spare_rows: np.ndarray

    def base(self, counts: np.ndarray) -> np.ndarray:
        """The rows that each share is a share of."""
        return np.tensordot(counts, self.over, axes=([-2, -1], [1, 2]))

    def achieved(self, counts: np.ndarray) -> np.ndarray:
        return ratio(np.tensordot(counts, self.counted, axes=([-2, -1], [1, 2])), self.base(counts))

    def shortfalls(self, counts: np.ndarray, bounds: np.ndarray | None = None) -> np.ndarray:
        gaps = self.signs * ((self.bounds if bounds is None else bounds) - self.achieved(counts))
        return np.where(gaps > ROUNDING, gaps, 0.0)

    def tuning_bounds(self, class_rows: np.ndarray) -> np.ndarray:
        """A new positive is one of n + 1, so catching just the asked share of these n falls short on average."""
        rows = self.over.all(2) @ class_rows
        needed = np.minimum(np.ceil(self.bounds * (rows + 1) - 1e-9), rows)
        return np.where(self.spare_rows, ratio(needed, rows), self.bounds)

    def directions(self, bounds: np.ndarray | None = None) -> np.ndarray:
        """For each constraint, the change to the cost matrix that a price of 1 on it amounts to."""
        bounds = self.bounds if bounds is None else bounds
        return self.signs[:, None, None] * (bounds[:, None, None] * self.over - self.counted)


@lru_cache(maxsize=2)
def limits_of(constraints: tuple[Constraint, ...], actions: Actions) -> Limits:
    kinds = [KINDS[each.kind] for each in constraints]
    counted, over = np.zeros((2, len(constraints), *actions.shape))
    for index, (kind, constraint) in enumerate(zip(kinds, constraints, strict=True)):
        counted[index] = kind.counted(actions, constraint.of_class)
        over[index] = kind.over(actions, constraint.of_class)
    return Limits(
        counted=counted,
        over=over,
        bounds=np.array([each.bound for each in constraints], float),
        signs=np.array([1.0 if kind.at_least else -1.0 for kind in kinds]),
        spare_rows=np.array([kind.spare_row for kind in kinds], bool),
    )
