"""What would change with other limits or other assumptions."""

from dataclasses import dataclass

from selector.core.documents import Matrix


@dataclass(frozen=True, kw_only=True)
class LimitWorth:
    """What loosening one constraint a little would save the stored model. Both figures are 0 unless it binds."""

    name: str
    class_: str | None
    action: str | None
    binding: bool
    worth: float  # of one more row that it allows, or of one more unit of a budget
    per_point: float  # saved on each row scored, if the bound moves by 0.01; for a budget, by 1% of it


@dataclass(frozen=True, kw_only=True)
class AssumptionError:
    """If the true figure is `value`, and the decisions are still those for the stated one."""

    value: float
    cost: float  # of a row
    regret: float  # how much of that deciding for the true figure would avoid


@dataclass(frozen=True, kw_only=True)
class AssumptionSensitivity:
    name: str
    value: float
    values: tuple[float, ...]  # that were tried
    costs: tuple[float, ...]  # of the stored model at each, with its rule chosen again
    leaders: tuple[str, ...]
    # Over this range, the stored model's savings are `within` so much of the best.
    holds_from: float
    holds_to: float
    within: float
    errors: tuple[AssumptionError, ...]  # 20% lower, and 20% higher


@dataclass(frozen=True, kw_only=True)
class DialStep:
    value: float
    override: str | None  # for `--set`, if that can express it
    result: float  # the stored model's ranking metric, as measured
    confusion: Matrix  # as sampled; empty if it is large
    leader: str  # among the stored model and its nearest rivals
    leader_result: float


@dataclass(frozen=True, kw_only=True)
class Dial:
    """One figure at several values."""

    kind: str  # threshold, cost, factor (on a formula), assumption or limit
    path: tuple[str, ...]  # in the config
    stated: int  # the step that holds today
    steps: tuple[DialStep, ...]
