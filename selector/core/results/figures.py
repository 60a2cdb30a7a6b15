"""The figures of one set of decisions, whether from a run, an evaluation or a ready-made matrix."""

from collections.abc import Mapping
from dataclasses import dataclass

from selector.core.notices import Notice

Count = int | float  # weighted rows, and means over repeats, need not be whole
NamedMatrix = Mapping[str, Mapping[str, Count]]  # actual class -> action -> value


@dataclass(frozen=True)
class Interval:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class ClassFigures:
    precision: float
    recall: float
    f1: float
    f_beta: float
    support: Count


@dataclass(frozen=True, kw_only=True)
class ConstraintFigures:
    name: str
    class_: str | None
    bound: float
    achieved: float
    met: bool
    action: str | None = None
    chance: float | None = None  # that it holds on new data


@dataclass(frozen=True, kw_only=True)
class Figures:
    """All that follows from a confusion matrix and the cost in each of its cells."""

    cost: float
    total_cost: float
    savings: float | None
    accuracy: float
    precision: float
    recall: float
    f1: float
    f_beta: float
    specificity: float | None
    flagged: float | None
    mcc: float
    per_class: Mapping[str, ClassFigures]
    averages: Mapping[str, ClassFigures]
    confusion: NamedMatrix
    cell_costs: NamedMatrix
    constraints: tuple[ConstraintFigures, ...]

    def metric(self, name: str) -> float:
        """One of the metrics that candidates can be ranked by, or accuracy."""
        return float(getattr(self, name))


@dataclass(frozen=True, kw_only=True)
class ScoreFigures:
    """Of the scores rather than the decisions. None where there are no scores, or rows of one class only."""

    roc_auc: float | None = None
    average_precision: float | None = None
    brier: float | None = None


@dataclass(frozen=True, kw_only=True)
class CalibrationCurve:
    predicted: tuple[float, ...]
    observed: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """A way to decide without a model."""

    name: str
    cost: float
    value: float  # of the ranking metric
    feasible: bool


@dataclass(frozen=True, kw_only=True)
class Place:
    name: str
    rank: int


@dataclass(frozen=True, kw_only=True)
class RankedFigures(Figures, Place):
    """One row of a leaderboard."""


@dataclass(frozen=True, kw_only=True)
class Heading:
    """What every result opens with."""

    format_version: int
    classes: tuple[str, ...]
    positive: str | None
    beta: float


@dataclass(frozen=True, kw_only=True)
class MatrixRanking(Heading):
    """What `selector score` gives."""

    rank_by: str
    winner: str
    ranking: tuple[RankedFigures, ...]
    baselines: tuple[Baseline, ...]
    warnings: tuple[Notice, ...]
