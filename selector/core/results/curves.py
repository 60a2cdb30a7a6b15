"""The points of the report's charts."""

from dataclasses import dataclass

from selector.core.results.figures import CalibrationCurve


@dataclass(frozen=True, kw_only=True)
class ScoreCurve:
    name: str
    recall: tuple[float, ...]
    precision: tuple[float, ...]
    false_positive_rate: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class ThresholdCurve:
    threshold: tuple[float, ...]
    cost: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class FlagsCurve:
    flagged: tuple[float, ...]
    savings: tuple[float | None, ...]


@dataclass(frozen=True, kw_only=True)
class Curves:
    calibration: CalibrationCurve
    by_score: tuple[ScoreCurve, ...] = ()
    by_threshold: ThresholdCurve | None = None
    by_flags: FlagsCurve | None = None
