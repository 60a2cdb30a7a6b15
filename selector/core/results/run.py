"""The results of a whole run: the content of results.json."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from selector.core.documents import Json
from selector.core.notices import Notice
from selector.core.results.evaluation import Evaluation
from selector.core.results.ranking import Ranking
from selector.core.results.retuning import Retuning


@dataclass(frozen=True, kw_only=True)
class DataSummary:
    target: str
    rows: int
    judged_rows: int
    class_counts: Mapping[str, int]
    folds: int
    repeats: int
    features: Mapping[str, str]  # column -> kind
    left_out: Mapping[str, str]  # column -> reason
    fingerprint: str
    weight: str | None = None  # the column
    monotone: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class FitCounts:
    computed: int
    reused: int


@dataclass(frozen=True, kw_only=True)
class Importance:
    feature: str
    cost: float  # added to each row when the feature is shuffled


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    input: str
    values: tuple[float, ...]  # one, or one for each class


@dataclass(frozen=True, kw_only=True)
class TellingWord:
    feature: str
    word: str
    class_: str  # that it points to
    rows: int  # of training that hold it
    share: float  # of those rows that are of the class


@dataclass(frozen=True, kw_only=True)
class Explanation:
    importances: tuple[Importance, ...]
    coefficients: tuple[Coefficient, ...]
    words: tuple[TellingWord, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Provenance:
    started: str  # in UTC, as ISO 8601 writes it
    seconds: float  # until the results were ready to write
    command: str  # that made it
    commit: str | None  # of the git repository that holds the config
    folder: str | None
    repeat: str | None  # a command that makes it again, whatever has become of the config since
    needs: tuple[str, ...]  # what must be done before that command


@dataclass(frozen=True, kw_only=True)
class Results(Ranking):
    warnings: tuple[Notice, ...]
    notes: tuple[str, ...]
    holdout: Evaluation | None
    explanation: Explanation
    fits: FitCounts
    data: DataSummary
    config: Json  # as in config.yaml
    inputs: tuple[str, ...]  # the files that the run read: absolute, and relative to the run folder
    versions: Mapping[str, str]
    run: Provenance | None = None  # format version 1 has none
    retuned: Retuning | None = None

    @property
    def has_costs(self) -> bool:
        """If not, every mistake counts 1, which is no money."""
        return "costs" in self.config
