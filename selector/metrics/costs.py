"""What each action costs for each actual class.

Rows of a matrix are actual classes and columns are actions: the classes, then `review` if there is one.
With two classes, 0 is the negative and 1 the positive.
"""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class RowCost:
    """A per-row amount added to one cell. One that is not `known` when deciding is used for scoring only."""

    actual: int
    action: int
    values: np.ndarray
    known: bool = True


@dataclass(frozen=True)
class Costs:
    fixed: np.ndarray
    per_row: tuple[RowCost, ...] = ()

    @property
    def classes(self) -> int:
        return self.fixed.shape[0]

    @property
    def actions(self) -> int:
        return self.fixed.shape[1]

    def take(self, rows: np.ndarray | slice) -> "Costs":
        return Costs(self.fixed, tuple(replace(cell, values=cell.values[rows]) for cell in self.per_row))

    def incurred(self, truth: np.ndarray, actions: np.ndarray | int) -> np.ndarray:
        """Each row's cost."""
        cost = self.fixed[truth, actions]
        for cell in self.per_row:
            cost = cost + np.where((truth == cell.actual) & (actions == cell.action), cell.values, 0.0)
        return cost

    def mean(self, truth: np.ndarray) -> np.ndarray:
        """The matrix with each per-row amount averaged over the rows it can apply to."""
        matrix = self.fixed.copy()
        for cell in self.per_row:
            applies = cell.values[truth == cell.actual]
            matrix[cell.actual, cell.action] += applies.mean() if len(applies) else 0.0
        return matrix

    def when_deciding(self, truth: np.ndarray) -> "Costs":
        """These costs with amounts that are unknown at decision time replaced by their means."""
        unknown = Costs(self.fixed, tuple(cell for cell in self.per_row if not cell.known))
        return self.known(unknown.mean(truth))

    def known(self, fixed: np.ndarray) -> "Costs":
        """The per-row amounts known at decision time, on top of another fixed matrix."""
        return Costs(fixed, tuple(cell for cell in self.per_row if cell.known))

    def expected(self, probabilities: np.ndarray) -> np.ndarray:
        """Expected cost of each action, shaped (rows, actions)."""
        expected = probabilities @ self.fixed
        for cell in self.per_row:
            expected[:, cell.action] += probabilities[:, cell.actual] * cell.values
        return expected


def zero_one(classes: int) -> np.ndarray:
    return 1.0 - np.eye(classes)


def regrets(matrix: np.ndarray) -> tuple[float, float]:
    """How much more a miss and a false alarm cost than the right decision."""
    return float(matrix[1, 0] - matrix[1, 1]), float(matrix[0, 1] - matrix[0, 0])


def default_beta(matrix: np.ndarray) -> float:
    if len(matrix) > 2:
        return 1.0
    miss, alarm = regrets(matrix)
    return float(np.sqrt(miss / alarm)) if miss > 0 and alarm > 0 else 1.0


def savings(cost: float, best_constant: float, perfect: float) -> float | None:
    """The share of the avoidable cost that was avoided; None where there was none to avoid."""
    avoidable = best_constant - perfect
    if avoidable <= 1e-12 * max(abs(best_constant), abs(perfect)):
        return None
    return (best_constant - cost) / avoidable
