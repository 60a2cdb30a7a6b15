"""The part of a run's results that follows from the out-of-fold record alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from selector.core.documents import Matrix, Params
from selector.core.results.curves import Curves
from selector.core.results.figures import Baseline, Heading, Interval, NamedMatrix, RankedFigures, ScoreFigures
from selector.core.results.search import SearchResult
from selector.core.results.segments import Segments
from selector.core.results.sensitivity import Sensitivity
from selector.core.results.what_if import AssumptionSensitivity, Dial, LimitWorth
from selector.core.split import Split


@dataclass(frozen=True, kw_only=True)
class RankedCandidate(ScoreFigures, RankedFigures):
    kind: str  # fitted, blend, scores or labels
    threshold: float | None
    raw_threshold: float | None
    flags_below: bool  # whether rows under the raw threshold are the flagged ones
    grade: str | None = None  # the first that is flagged, if the scores are grades
    params: Params
    fit_seconds: float
    interval: tuple[float, float]
    p_best: float
    feasible: bool
    behind_winner: Interval
    as_good: bool  # as the winner, for all that these rows show
    search: SearchResult | None


@dataclass(frozen=True)
class Estimate(Interval):
    """The stored model's ranking metric, cost and savings, corrected for its having been picked."""

    cost: float
    savings: float | None


@dataclass(frozen=True)
class Gain(Interval):
    """The stored model's corrected gain, in the ranking metric, over another way to decide."""

    name: str
    beaten: bool


@dataclass(frozen=True, kw_only=True)
class Returning:
    """The stored model on new rows of groups that it knows or, with no groups, on rows that are copies as often."""

    cost: float
    savings: float | None


@dataclass(frozen=True, kw_only=True)
class Failed:
    name: str
    error: str


@dataclass(frozen=True, kw_only=True)
class DroppedCandidate:
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class CostSummary:
    matrix: NamedMatrix  # with cost columns at their means
    per_row: bool
    prevalence: float | Mapping[str, float] | None  # of the positives, or by class if there are more than two


@dataclass(frozen=True)
class Saving(Interval):
    name: str  # of what it is measured against


@dataclass(frozen=True, kw_only=True)
class Period:
    """The stored model's figures for one period of the reader's work."""

    volume: float
    per: str | None
    cost: float
    saving: Saving | None
    mistakes: float
    reviewed: float
    caught: float | None = None  # these three need two classes
    missed: float | None = None
    false_alarms: float | None = None


@dataclass(frozen=True, kw_only=True)
class Habit:
    """The model that accuracy would have picked, deciding by the highest score."""

    name: str
    cost: float
    accuracy: float
    precision: float
    recall: float
    f1: float
    f_beta: float


@dataclass(frozen=True, kw_only=True)
class Ranking(Heading):
    actions: tuple[str, ...]
    rank_by: str
    average: str
    unit: str | None
    winner: str
    shipped: str
    incumbent: str | None
    estimate: Estimate
    yardstick: (
        Baseline | None
    )  # what savings are measured against; None if the constraints allow nothing without a model
    versus_constant: Gain | None
    versus_incumbent: Gain | None
    clearly_ahead: bool
    ranking: tuple[RankedCandidate, ...]
    baselines: tuple[Baseline, ...]
    perfect_cost: float
    split: Split
    returning: Returning | None  # where groups or copies might return
    failed: tuple[Failed, ...]
    costs: CostSummary
    period: Period | None
    habit: Habit | None
    best_by: Mapping[str, str]  # metric -> the candidate that it would pick
    sensitivity: Sensitivity | None
    curves: Curves
    right_actions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by class, if the user named actions
    shares: Mapping[str, float] = field(default_factory=dict)  # of the rows that the stored model gives each action
    confidence: float | None = None
    limits: tuple[LimitWorth, ...] = ()
    assumptions: tuple[AssumptionSensitivity, ...] = ()
    segments: Segments = field(default_factory=dict)  # of the stored model
    dials: tuple[Dial, ...] = ()
    per_thousand: Period | None = None
    leads: Matrix = ()  # among the first candidates: by how much at least each row's leads each column's, at 95%
    dropped: tuple[DroppedCandidate, ...] = ()
    blend_by_default: bool = False  # whether the stored model is the portfolio's blend, with no `ship` to ask for it

    @property
    def featured(self) -> RankedCandidate:
        """The one that the estimate, gains, curves and period describe. Format version 1 has them for the winner."""
        return self.row(self.winner if self.format_version == 1 else self.shipped)

    def row(self, name: str) -> RankedCandidate:
        return next(row for row in self.ranking if row.name == name)
