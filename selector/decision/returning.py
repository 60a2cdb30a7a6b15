"""What a group's earlier rows say about its later ones, beyond what the model says.

Each class's probability is multiplied by how much more often the group had that class than the model expected,
shrunk towards 1. The model itself never sees the group, so it serves new groups as before.
"""

from dataclasses import dataclass

import numpy as np

from selector.core.problem import Problem
from selector.core.tally import confusion_matrix
from selector.decision.calibration import adjusted, at_sample_rates

PRIOR_ROWS = 2.0 ** np.arange(-2, 9)  # the strengths of shrinking that are tried


@dataclass(frozen=True)
class GroupEffects:
    factors: np.ndarray  # (groups, classes), from all of a group's rows
    held_out: np.ndarray  # (rows, classes), from the other rows of each row's group


def group_effects(probabilities: np.ndarray, groups: np.ndarray, problem: Problem) -> GroupEffects:
    """`probabilities` come from models that saw none of a row's group."""
    believed = at_sample_rates(probabilities, problem)
    count, rows = int(groups.max()) + 1, np.arange(len(groups))
    observed = confusion_matrix(groups, problem.truth, (count, problem.classes)) / problem.copies
    expected = np.column_stack([np.bincount(groups, column) for column in believed.T]) / problem.copies
    others_observed = observed[groups] - np.eye(problem.classes)[problem.truth]
    others_expected = np.maximum(expected[groups] - believed, 0)
    shares = (problem.class_rows + 1) / (len(groups) + problem.classes)

    def held_out(prior_rows: float) -> np.ndarray:
        return (others_observed + prior_rows * shares) / (others_expected + prior_rows * shares)

    def log_loss(prior_rows: float) -> float:
        return float(-np.log(adjusted(believed, held_out(prior_rows))[rows, problem.truth] + 1e-15).sum())

    best = min(PRIOR_ROWS, key=log_loss)
    return GroupEffects((observed + best * shares) / (expected + best * shares), held_out(best))
