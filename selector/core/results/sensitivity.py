"""How the ranking would change if a miss cost more or less than stated. Sequences have one entry for each ratio."""

from dataclasses import dataclass

from selector.core.documents import Matrix


@dataclass(frozen=True, kw_only=True)
class NearlyBest:
    """The ratios over which the stored model's savings are `within` so much of the best."""

    within: float
    from_: float
    to: float


@dataclass(frozen=True, kw_only=True)
class KeptThreshold:
    ratio: float
    cost: float
    retuned: float


@dataclass(frozen=True, kw_only=True)
class CandidateOverRatios:
    name: str
    eligible: bool
    cost: tuple[float, ...]
    threshold: tuple[float | None, ...]
    matrix: tuple[Matrix, ...]


@dataclass(frozen=True, kw_only=True)
class Sensitivity:
    ratios: tuple[float, ...]
    stated: int  # the position of the user's own ratio
    leaders: tuple[str, ...]
    holds_from: float
    holds_to: float
    below: str | None
    above: str | None
    close: NearlyBest
    keeping_threshold: tuple[KeptThreshold, ...]
    constant: tuple[float | None, ...]  # the yardstick
    candidates: tuple[CandidateOverRatios, ...]
