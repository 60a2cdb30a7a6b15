"""Figures for each level of a column."""

from collections.abc import Mapping
from dataclasses import dataclass

DIFFERS, WORSE, MISSES = "differs", "worse_than_yardstick", "misses_constraint"


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that chance does not explain, allowing for all the levels and figures that were looked at."""

    kind: str  # one of the three above
    metric: str  # a field of `Segment`, or a kind of constraint
    value: float
    against: float  # the figure of the other rows, the yardstick's cost here, or the bound


@dataclass(frozen=True, kw_only=True)
class Segment:
    """A figure is None where the level has none of the rows that it is a share of."""

    level: str
    rows: int
    share: float  # of all rows, by weight; the costs times these add up to the whole cost
    cost: float
    total_cost: float
    interval: tuple[float, float]  # of the cost
    recall: float | None
    precision: float | None
    false_positive_rate: float | None
    flagged: float | None
    intervals: Mapping[str, tuple[float, float]]  # of those four, with two classes
    yardstick: float | None  # what it costs on these rows
    findings: tuple[Finding, ...]


Segments = Mapping[str, tuple[Segment, ...]]  # by column
