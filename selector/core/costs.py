"""What each action costs for each actual class. Rows of a matrix are classes and columns are actions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class CostColumn:
    """A column of the table, `times` which is added to one cell of the cost matrix."""

    actual: int
    action: int
    column: str
    times: float = 1.0
    known: bool = True  # when deciding; if not, decisions use its mean


@dataclass(frozen=True)
class Costs:
    fixed: np.ndarray
    columns: tuple[CostColumn, ...] = ()
    values: Mapping[str, np.ndarray] = field(default_factory=dict)  # of each column, by name

    @cached_property
    def per_row(self) -> tuple[tuple[CostColumn, np.ndarray], ...]:
        """Each cost column with the amount that it adds in each row."""
        return tuple((each, each.times * self.values[each.column]) for each in self.columns)

    def take(self, rows: np.ndarray | slice) -> "Costs":
        return Costs(self.fixed, self.columns, {each.column: self.values[each.column][rows] for each in self.columns})

    def incurred(self, truth: np.ndarray, actions: np.ndarray | int) -> np.ndarray:
        """Each row's cost."""
        cost = self.fixed[truth, actions]
        for cell, amounts in self.per_row:
            cost = cost + np.where((truth == cell.actual) & (actions == cell.action), amounts, 0.0)
        return cost

    def mean(self, truth: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """The matrix with each cost column averaged over the rows it can apply to."""
        matrix = self.fixed.copy()
        for cell, amounts in self.per_row:
            applies = truth == cell.actual
            shares = None if weights is None else weights[applies]
            if applies.any() and (shares is None or shares.any()):
                matrix[cell.actual, cell.action] += np.average(amounts[applies], weights=shares)
        return matrix

    def unknown(self) -> "Costs":
        """Without the columns that are known when deciding."""
        return Costs(self.fixed, tuple(each for each in self.columns if not each.known), self.values)

    def known(self, fixed: np.ndarray) -> "Costs":
        """The columns that are known when deciding, on top of another fixed matrix."""
        return Costs(fixed, tuple(each for each in self.columns if each.known), self.values)

    def expected(self, probabilities: np.ndarray) -> np.ndarray:
        """Expected cost of each action, shaped (rows, actions)."""
        expected = probabilities @ self.fixed
        for cell, amounts in self.per_row:
            expected[:, cell.action] += probabilities[:, cell.actual] * amounts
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
