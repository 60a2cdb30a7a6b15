"""Several runs side by side, each against the first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Difference:
    key: str
    first: Any  # None where it is not set
    this: Any


@dataclass(frozen=True, kw_only=True)
class Move:
    first: str  # the first run's decision
    this: str
    rows: int


@dataclass(frozen=True, kw_only=True)
class ChangedDecisions:
    of: int  # rows that both runs judged
    count: int
    moves: tuple[Move, ...]
    rows: tuple[int, ...]  # the first of them, counted from 0


@dataclass(frozen=True, kw_only=True)
class ComparedRun:
    name: str
    model: str
    started: str | None
    cost: float  # its estimate, under its own costs
    cost_interval: tuple[float, float] | None
    savings: float | None
    rank_by: str
    value: float  # its estimate of that
    recall: float
    precision: float
    same_costs: bool
    priced: float | None  # its estimate under the first run's costs
    difference: float | None  # in cost a row under those costs; above 0 is dearer
    interval: tuple[float, float] | None  # of that, if the two judged the same rows
    judged_rows: int
    config: tuple[Difference, ...]
    data: tuple[Difference, ...]
    changed: ChangedDecisions | None
    cautions: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    format_version: int
    target: str
    unit: str | None
    has_costs: bool  # in the first run; if not, a cost is a share of mistakes
    runs: tuple[ComparedRun, ...]
    notes: Mapping[str, str]  # run -> why it has no difference or no interval
