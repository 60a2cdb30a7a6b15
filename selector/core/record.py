"""The out-of-fold record: everything that deciding needs, and none of the features.

Rules, metrics, uncertainty and the ranking are functions of this record and a config.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from selector.core.documents import Params
from selector.core.folds import Folds
from selector.core.labels import Classes
from selector.core.results.search import SearchHistory
from selector.core.scores import Outside
from selector.core.segments import Segmenting
from selector.core.split import Split


@dataclass(frozen=True)
class Rows:
    """What is known of each training row beside its features."""

    classes: Classes
    positions: np.ndarray  # in the table as given, counted from 0
    truth: np.ndarray
    weights: np.ndarray | None = None
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # the inputs of the costs' formulas, by key
    scoring_only: tuple[str, ...] = ()  # the keys of those that are not known when deciding
    segments: Mapping[str, Segmenting] = field(default_factory=dict)  # by column


@dataclass(frozen=True)
class TrialScores:
    """One setting of a candidate, and its score in each slot."""

    scores: np.ndarray
    params: Params = field(default_factory=dict)
    number: int | None = None  # in the search, if there was one


@dataclass(frozen=True)
class CandidateScores:
    """A candidate with scores of its own, as a blend has not. A search leaves each of its complete trials."""

    name: str
    trials: tuple[TrialScores, ...]
    seconds: float = 0.0
    outside: Outside | None = None
    search: SearchHistory | None = None
    stored_trial: int | None = None  # the one that a model has already been fitted with

    @property
    def kind(self) -> str:
        if self.outside is None:
            return "fitted"
        return "labels" if self.outside.is_labels else "scores"


@dataclass(frozen=True)
class ShuffledScores:
    """Scores of some held-out rows as they are, then with each feature shuffled in turn."""

    rows: np.ndarray  # positions within the fold's test rows
    scores: np.ndarray  # 1 + features blocks of len(rows)


@dataclass(frozen=True)
class Record:
    rows: Rows
    folds: Folds
    candidates: Mapping[str, CandidateScores]
    failed: Mapping[str, str] = field(default_factory=dict)  # candidate -> error
    features: tuple[str, ...] = ()  # their names, in the order in which they were shuffled
    # For the first judged folds, by fitted member of the stored model.
    shuffled: tuple[Mapping[str, ShuffledScores], ...] = ()
    split: Split = field(default_factory=Split)
    dropped: Mapping[str, str] = field(default_factory=dict)  # candidate -> why it was not finished
