"""What the user wants of a rule: a metric to optimise, and constraints to meet."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from selector.metrics.tally import Tally, ratio

ConstraintKind = Literal["min_recall", "min_precision", "max_false_positive_rate", "max_flagged"]
ROUNDING = 1e-12


def for_ranking(loss: float) -> float:
    """Without rounding noise, so that equal losses tie."""
    return float(f"{loss:.12g}")


@dataclass(frozen=True)
class Constraint:
    kind: ConstraintKind
    bound: float
    of_class: int = 1

    def achieved(self, tally: Tally) -> np.ndarray:
        if self.kind == "max_flagged":
            return tally.flagged()
        if self.kind == "max_false_positive_rate":
            return tally.false_positive_rate()
        return tally.score(self.kind.removeprefix("min_"))[..., self.of_class]

    def clearly_missed(self, tally: Tally, prevalence: float | None) -> bool:
        """By more than two standard errors, since a constraint holds only on average."""
        rows = {
            "min_recall": tally.support[self.of_class],
            "min_precision": tally.chosen[self.of_class],
            "max_false_positive_rate": tally.support[0],
            "max_flagged": tally.support.sum(),
        }[self.kind]
        shortfall = self.shortfall(self.achieved(tally.at_prevalence(prevalence)))
        return bool(shortfall**2 * rows > 4 * self.bound * (1 - self.bound))

    def shortfall(self, achieved: np.ndarray, bound: np.ndarray | float | None = None) -> np.ndarray:
        gap = (self.bound if bound is None else bound) - achieved
        gap = gap if self.kind.startswith("min") else -gap
        return np.where(gap > ROUNDING, gap, 0.0)


@dataclass(frozen=True)
class Goal:
    """Methods take tallies of the rows as sampled, and apply `prevalence` themselves."""

    metric: str = "cost"
    beta: float = 1.0
    average: str = "positive"
    constraints: tuple[Constraint, ...] = ()
    prevalence: float | None = None

    @property
    def sign(self) -> int:
        """Turns the metric into a loss, and back."""
        return 1 if self.metric == "cost" else -1

    def value(self, tally: Tally) -> np.ndarray:
        tally = tally.at_prevalence(self.prevalence)
        return tally.cost() if self.metric == "cost" else tally.score(self.metric, self.beta, self.average)

    def loss(self, tally: Tally) -> np.ndarray:
        return self.sign * self.value(tally)

    def shortfalls(self, tally: Tally, copies: int = 1) -> list[np.ndarray]:
        """How far tuning rows, each counted `copies` times, fall short of each constraint."""
        weighted = tally.at_prevalence(self.prevalence)
        gaps = []
        for constraint in self.constraints:
            bound: np.ndarray | float = constraint.bound
            if constraint.kind == "min_recall":
                # A new positive is one of n + 1, so catching just r of these n would fall short on average.
                n = tally.support[..., constraint.of_class] / copies
                bound = ratio(np.minimum(np.ceil(bound * (n + 1) - 1e-9), n), n)
            gaps.append(constraint.shortfall(constraint.achieved(weighted), bound))
        return gaps

    def violation(self, tally: Tally, copies: int = 1) -> np.ndarray:
        return sum(self.shortfalls(tally, copies), np.zeros(tally.sums.shape[:-2]))
