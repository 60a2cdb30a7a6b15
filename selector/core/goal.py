"""What the user wants of a rule: a metric to optimise, and constraints to meet."""

from dataclasses import dataclass

import numpy as np

from selector.core.constraints import Constraint
from selector.core.tally import Tally


def for_ranking(loss: float) -> float:
    """Without rounding noise, so that equal losses tie."""
    return float(f"{loss:.12g}")


@dataclass(frozen=True)
class Goal:
    metric: str = "cost"
    beta: float = 1.0
    average: str = "positive"
    constraints: tuple[Constraint, ...] = ()
    confidence: float | None = None  # with which each constraint must hold on new data

    @property
    def sign(self) -> int:
        """Turns the metric into a loss, and back."""
        return 1 if self.metric == "cost" else -1

    def loss(self, tally: Tally) -> np.ndarray:
        return tally.cost() if self.metric == "cost" else -tally.score(self.metric, self.beta, self.average)
