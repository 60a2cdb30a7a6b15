"""Frozen records that pass between the parts."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Json = dict[str, Any]
Matrix = tuple[tuple[float, ...], ...]

FORMAT_VERSION = 1
REVIEW = "review"


def frozen_matrix(values: np.ndarray) -> Matrix:
    return tuple(map(tuple, values.tolist()))


@dataclass(frozen=True)
class Notice:
    """A note only informs, a warning fails `--strict`, and a serious one also stands in the verdict."""

    code: str
    message: str
    level: Literal["note", "warning", "serious"] = "warning"

    def as_json(self) -> Json:
        return {"code": self.code, "message": self.message, "serious": self.level == "serious"}


@dataclass(frozen=True)
class Fold:
    """One fit. `train` and `test` are data rows; `slots` and `tuning` index the out-of-fold record."""

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray
    slots: slice
    tuning: tuple[slice, ...]  # empty for the block of a time split that only tunes

    def tuning_slots(self) -> np.ndarray:
        return np.r_[self.tuning]


@dataclass(frozen=True)
class Folds:
    """The splits all candidates share. The out-of-fold record has one slot for each test row of each fold."""

    folds: tuple[Fold, ...]
    rows: np.ndarray  # the data row in each slot
    units: np.ndarray  # per data row; rows of one unit are never split, and are resampled together
    repeats: int
    by_time: bool
    by_group: bool = False

    @property
    def judged(self) -> tuple[Fold, ...]:
        return tuple(fold for fold in self.folds if fold.tuning)

    @property
    def judged_slots(self) -> slice:
        return slice(self.judged[0].slots.start, len(self.rows))


@dataclass(frozen=True)
class Probe:
    """Scores of some held-out rows as they are, then with each feature shuffled in turn."""

    rows: np.ndarray  # positions within the fold's test rows
    scores: np.ndarray  # (1 + features) blocks of len(rows)


@dataclass(frozen=True)
class Variant:
    """One setting of a candidate and its out-of-fold scores: (slots,) with two classes, else (slots, classes)."""

    scores: np.ndarray
    params: Json
    trial: int | None = None


@dataclass(frozen=True)
class Scored:
    """A candidate with scores of its own. A search leaves one variant for each complete trial."""

    name: str
    kind: Literal["fitted", "scores", "labels"]
    variants: tuple[Variant, ...]
    seconds: float = 0.0
