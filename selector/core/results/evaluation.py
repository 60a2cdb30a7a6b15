"""The stored model's figures on new labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from selector.core.notices import Notice
from selector.core.results.figures import Baseline, CalibrationCurve, Figures, Heading, Interval, ScoreFigures
from selector.core.results.segments import Segments


@dataclass(frozen=True, kw_only=True)
class PromisedCost:
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class IncumbentCost:
    name: str
    cost: float
    saving: Interval


@dataclass(frozen=True, kw_only=True)
class Drift:
    feature: str
    psi: float
    drifted: bool


@dataclass(frozen=True, kw_only=True)
class Evaluation(ScoreFigures, Figures, Heading):
    name: str
    rows: int
    threshold: float | None
    interval: tuple[float, float]
    promised: PromisedCost
    at_prevalence: Figures | None = None  # the same decisions, reweighted to `prevalence`
    baselines: tuple[Baseline, ...]
    incumbent: IncumbentCost | None
    calibration: CalibrationCurve
    drift: tuple[Drift, ...]
    warnings: tuple[Notice, ...]
    segments: Segments = field(default_factory=dict)
    advice: str | None = None
    actions: tuple[str, ...] = ()
    right_actions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    has_costs: bool = True
    unit: str | None = None
    origin: str = ""  # of the rows
    date: str = ""
