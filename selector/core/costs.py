"""What each action costs for each actual class. Rows of a matrix are classes and columns are actions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from selector.core.formula_parser import Input
from selector.core.formulas import parse_formula


@dataclass(frozen=True)
class CostFormula:
    """A formula over columns, whose value is added to one cell of the cost matrix."""

    actual: int
    action: int
    text: str  # with the assumptions filled in
    known: bool = True  # when deciding; if not, decisions use its mean

    @property
    def inputs(self) -> tuple[Input, ...]:
        return parse_formula(self.text).inputs


@dataclass(frozen=True)
class Costs:
    fixed: np.ndarray
    formulas: tuple[CostFormula, ...] = ()
    amounts: Mapping[str, np.ndarray] = field(default_factory=dict)  # of each formula in each row, by its text
    prices: "Costs | None" = None  # what each action takes from a budget: a matrix of one row, for all classes

    @property
    def all_formulas(self) -> tuple[CostFormula, ...]:
        return self.formulas + (self.prices.formulas if self.prices else ())

    @property
    def per_row(self) -> list[tuple[CostFormula, np.ndarray]]:
        """Each formula with the amount that it adds in each row."""
        return [(each, self.amounts[each.text]) for each in self.formulas]

    @property
    def floor(self) -> float:
        """No mean cost lies under this: 0 unless there are gains."""
        return -np.inf if any(each.min(initial=0) < 0 for each in (self.fixed, *self.amounts.values())) else 0.0

    def on(self, columns: Mapping[str, np.ndarray]) -> "Costs":
        """With the formulas worked out. An undefined amount is 0: only rows that never incur it may have one."""
        texts = {each.text for each in self.formulas}
        amounts = {text: np.nan_to_num(parse_formula(text).evaluate(columns), posinf=0, neginf=0) for text in texts}
        return replace(self, amounts=amounts, prices=self.prices and self.prices.on(columns))

    def take(self, rows: np.ndarray | slice) -> "Costs":
        amounts = {text: self.amounts[text][rows] for text in {each.text for each in self.formulas}}
        return Costs(self.fixed, self.formulas, amounts, self.prices and self.prices.take(rows))

    def spending(self, rows: int) -> np.ndarray:
        """The price of each action for each row."""
        return self.prices.expected(np.ones((rows, 1))) if self.prices else np.zeros((rows, self.fixed.shape[1]))

    def spent(self, actions: np.ndarray) -> np.ndarray:
        """The price of each row's action."""
        return self.prices.incurred(0, actions) if self.prices else np.zeros(len(actions))

    def incurred(self, truth: np.ndarray | int, actions: np.ndarray | int) -> np.ndarray:
        """Each row's cost."""
        cost = self.fixed[truth, actions]
        for cell, amounts in self.per_row:
            cost = cost + np.where((truth == cell.actual) & (actions == cell.action), amounts, 0.0)
        return cost

    def mean(self, truth: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """The matrix with each formula averaged over the rows it can apply to."""
        matrix = self.fixed.copy()
        for cell, amounts in self.per_row:
            applies = truth == cell.actual
            shares = None if weights is None else weights[applies]
            if applies.any() and (shares is None or shares.any()):
                matrix[cell.actual, cell.action] += np.average(amounts[applies], weights=shares)
        return matrix

    def unknown(self) -> "Costs":
        """Without the formulas that are known when deciding."""
        return replace(self, formulas=tuple(each for each in self.formulas if not each.known))

    def known(self, fixed: np.ndarray) -> "Costs":
        """The formulas that are known when deciding, on top of another fixed matrix."""
        return replace(self, fixed=fixed, formulas=tuple(each for each in self.formulas if each.known))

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
