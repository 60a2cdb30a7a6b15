"""What a tuner needs to know about a space of rules, and the smoothing that the spaces share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from selector.core.problem import Problem
from selector.decision.calibration import at_sample_rates
from selector.decision.rule import Rule

KERNEL_WIDTH = 0.15  # in calibrated log-odds
PRIOR_ROWS = 100


@dataclass(frozen=True)
class TriedRule:
    """A rule's place in its space, with how it did on the tuning rows."""

    at: Any
    violation: float  # of the constraints, by hard counts
    loss: float  # the objective being tuned

    @property
    def standing(self) -> tuple[float, float]:
        return self.violation, self.loss


def best(points: Sequence[TriedRule]) -> TriedRule:
    """Feasible first, then lowest loss; the earliest wins a tie."""
    return min(points, key=lambda point: point.standing)


class RuleSpace(Protocol):
    trials: int

    def formula(self) -> TriedRule:
        """The untuned rule: lowest expected cost."""

    def start(self) -> TriedRule:
        """The best of the points known to be good."""

    def bounds(self) -> dict[str, tuple[float, float]]:
        """Ranges for the steps that `near` takes."""

    def near(self, start: TriedRule, steps: dict[str, float]) -> TriedRule:
        """A trial. Its standing may be an estimate."""

    def settled(self, point: TriedRule) -> TriedRule:
        """A trial, adjusted to meet the constraints, with its real standing."""

    def rule(self, point: TriedRule) -> Rule: ...


def trust_in_probabilities(problem: Problem) -> float:
    """The smoothed objective counts each row partly as its label and partly as its probabilities.

    By probabilities alone the untuned rule is best, so this shrinks the offsets to zero when rows are few.
    """
    outside_largest_class = problem.effective_rows.sum() - problem.effective_rows.max()
    return PRIOR_ROWS / (PRIOR_ROWS + outside_largest_class / (problem.classes - 1))


def softened_labels(probabilities: np.ndarray, truth: np.ndarray, problem: Problem) -> np.ndarray:
    """For some or all of the problem's rows, how much each counts as each class, its given weight aside."""
    trust = trust_in_probabilities(problem)
    believed = at_sample_rates(probabilities, problem).T
    labels = np.empty(believed.shape)
    for label, factor in enumerate(problem.class_factors):  # numpy is slow along so short an axis as the classes
        labels[label] = (trust * believed[label] + (1 - trust) * (truth == label)) * factor
    return labels.T
