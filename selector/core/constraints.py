"""Constraints. Each bounds a share: the rows in some cells of the confusion matrix, over the rows in others.

To add a kind, add an entry to `KINDS`. The config, the tuner, the results and the report all read it from there.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from selector.core.actions import Actions
from selector.core.tally import ratio

ROUNDING = 1e-12
Cells = Callable[[Actions, "Constraint"], np.ndarray]  # a mask shaped (classes, actions)


@dataclass(frozen=True)
class Kind:
    words: str  # what the report calls the share
    at_least: bool
    counted: Cells
    over: Cells
    # What it is stated for. `positive` takes two classes, and so does `class` unless the config names one.
    subject: Literal["positive", "class", "action", "money"] = "positive"
    opposes: str | None = None  # the ranking metric that it keeps from being won by a trivial rule
    spare_row: bool = False  # whether tuning must meet it with one row to spare; see `Limits.tuning_bounds`


KINDS = {
    "min_recall": Kind(
        words="recall",
        at_least=True,
        counted=lambda cells, each: cells.right & (cells.actual == each.of_class),
        over=lambda cells, each: cells.actual == each.of_class,
        subject="class",
        opposes="precision",
        spare_row=True,
    ),
    "min_precision": Kind(
        words="precision",
        at_least=True,
        counted=lambda cells, each: cells.right & (cells.decided == each.of_class),
        over=lambda cells, each: cells.decided == each.of_class,
        subject="class",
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
    "max_share": Kind(
        words="share",
        at_least=False,
        counted=lambda cells, each: cells.taken == each.of_action,
        over=lambda cells, _: np.ones(cells.shape, bool),
        subject="action",
        opposes="recall",
    ),
    "budget": Kind(
        words="spending a row",
        at_least=False,
        counted=lambda cells, _: np.zeros(cells.shape, bool),  # it counts money, which differs from row to row
        over=lambda cells, _: np.ones(cells.shape, bool),
        subject="money",
        opposes="recall",
    ),
}


@dataclass(frozen=True)
class Constraint:
    kind: str  # a key of KINDS
    bound: float
    of_class: int = 1
    of_action: int = 0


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
    is_money: np.ndarray

    @property
    def has_fixed_base(self) -> np.ndarray:
        """Whether the rows that each share is a share of are the same under any decisions."""
        return (self.over.all(2) == self.over.any(2)).all(1)

    def base(self, counts: np.ndarray) -> np.ndarray:
        """The rows that each share is a share of."""
        return np.tensordot(counts, self.over, axes=([-2, -1], [1, 2]))

    def achieved(self, counts: np.ndarray, spent: np.ndarray | float = 0.0) -> np.ndarray:
        """`spent` is the money that goes with each confusion matrix."""
        counted = np.tensordot(counts, self.counted, axes=([-2, -1], [1, 2]))
        return ratio(counted + np.multiply.outer(spent, self.is_money), self.base(counts))

    def shortfalls(self, achieved: np.ndarray, bounds: np.ndarray | None = None) -> np.ndarray:
        """Those of a budget are shares of it, so that they can be added to the others."""
        gaps = self.signs * ((self.bounds if bounds is None else bounds) - achieved)
        gaps = gaps / np.where(self.is_money & (self.bounds > 0), self.bounds, 1.0)
        return np.where(gaps > ROUNDING, gaps, 0.0)

    def tuning_bounds(self, class_rows: np.ndarray) -> np.ndarray:
        """A new positive is one of n + 1, so catching just the asked share of these n falls short on average."""
        rows = self.over.all(2) @ class_rows
        needed = np.minimum(np.ceil(self.bounds * (rows + 1) - 1e-9), rows)
        return np.where(self.spare_rows, ratio(needed, rows), self.bounds)

    def directions(self, bounds: np.ndarray | None = None) -> np.ndarray:
        """For each constraint, the change to the cost matrix that a price of 1 on it amounts to, spending aside."""
        bounds = self.bounds if bounds is None else bounds
        return self.signs[:, None, None] * (bounds[:, None, None] * self.over - self.counted)


@lru_cache(maxsize=2)
def limits_of(constraints: tuple[Constraint, ...], actions: Actions) -> Limits:
    kinds = [KINDS[each.kind] for each in constraints]
    counted, over = np.zeros((2, len(constraints), *actions.shape))
    for index, (kind, constraint) in enumerate(zip(kinds, constraints, strict=True)):
        counted[index] = kind.counted(actions, constraint)
        over[index] = kind.over(actions, constraint)
    return Limits(
        counted=counted,
        over=over,
        bounds=np.array([each.bound for each in constraints], float),
        signs=np.array([1.0 if kind.at_least else -1.0 for kind in kinds]),
        spare_rows=np.array([kind.spare_row for kind in kinds], bool),
        is_money=np.array([kind.subject == "money" for kind in kinds], bool),
    )
