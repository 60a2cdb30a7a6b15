"""What a hyperparameter search tried."""

from collections.abc import Mapping
from dataclasses import dataclass

from selector.core.documents import Params


@dataclass(frozen=True, kw_only=True)
class TrialSummary:
    number: int
    state: str  # complete, pruned or failed
    params: Params  # the searched ones
    folds: int
    value: float | None
    error: str | None


@dataclass(frozen=True, kw_only=True)
class SearchHistory:
    guide: str
    trials: tuple[TrialSummary, ...]
    importances: Mapping[str, float]
    cut_by: str | None = None  # the key of the limit that ended it before its last trial


@dataclass(frozen=True, kw_only=True)
class SearchResult(SearchHistory):
    best_trial: int
    best_params: Params
