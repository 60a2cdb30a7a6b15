"""The one problem that covers every case: classes, actions, costs, row weights and constraints."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selector.core.actions import Actions
from selector.core.constraints import Limits, limits_of
from selector.core.costs import Costs
from selector.core.goal import Goal
from selector.core.tally import Confusion, Tally, confusion_matrix, ratio


@dataclass(frozen=True)
class Problem:
    """Labelled rows, and all it takes to judge decisions on them.

    A row's weight is its `given_weights`, times the factor that brings its class to its share in `prevalence`.
    """

    truth: np.ndarray
    actions: Actions
    costs: Costs
    goal: Goal
    given_weights: np.ndarray | None = None
    prevalence: tuple[float, ...] | None = None
    copies: int = 1  # how often each data row stands here, when repeats are pooled
    units: np.ndarray | None = None  # of each row, where rows that share one depend on each other
    aims: np.ndarray | None = None  # the bounds that tuning aims at, if not those of `Limits.tuning_bounds`

    @property
    def classes(self) -> int:
        return len(self.actions.classes)

    @property
    def is_one_cut(self) -> bool:
        """Whether the only choice is to pass or to flag, so that a rule is one cut through sorted rows."""
        return self.actions.shape == (2, 2)

    def take(self, rows: np.ndarray | slice, copies: int = 1) -> "Problem":
        weights, units = (None if each is None else each[rows] for each in (self.given_weights, self.units))
        costs = self.costs.take(rows)
        return replace(self, truth=self.truth[rows], costs=costs, given_weights=weights, units=units, copies=copies)

    def as_sampled(self) -> "Problem":
        """With the classes at their shares in these rows."""
        return self if self.prevalence is None else replace(self, prevalence=None)

    @cached_property
    def class_rows(self) -> np.ndarray:
        return np.bincount(self.truth, minlength=self.classes)

    @cached_property
    def _given_by_class(self) -> np.ndarray:
        if self.given_weights is None:
            return self.class_rows
        return np.bincount(self.truth, self.given_weights, self.classes)

    @cached_property
    def class_factors(self) -> np.ndarray:
        if self.prevalence is None:
            return np.ones(self.classes)
        return ratio(np.array(self.prevalence) * self._given_by_class.sum(), self._given_by_class)

    @cached_property
    def weights(self) -> np.ndarray | None:
        """None if every row counts once."""
        if self.prevalence is None:
            return self.given_weights
        factors = self.class_factors[self.truth]
        return factors if self.given_weights is None else factors * self.given_weights

    @property
    def support(self) -> np.ndarray:
        """The weight of each class."""
        return self._given_by_class * self.class_factors

    @cached_property
    def effective_rows(self) -> np.ndarray:
        """How many independent, equally weighted rows each class is worth (Kish's formula)."""
        if self.given_weights is None:
            return self.class_rows / self.copies
        squares = np.bincount(self.truth, self.given_weights**2, self.classes)
        return ratio(self._given_by_class**2, squares) / self.copies

    @cached_property
    def mean_costs(self) -> np.ndarray:
        return self.costs.mean(self.truth, self.given_weights)

    @cached_property
    def deciding_costs(self) -> Costs:
        """The costs that a rule may see: formulas that are not known when deciding count as their means."""
        return self.costs.known(self.costs.unknown().mean(self.truth, self.given_weights))

    def counts(self, actions: np.ndarray) -> np.ndarray:
        return confusion_matrix(self.truth, actions, self.actions.shape, self.weights)

    def weighted_costs(self, actions: np.ndarray) -> np.ndarray:
        """What each row adds to the total cost."""
        incurred = self.costs.incurred(self.truth, actions)
        return incurred if self.weights is None else incurred * self.weights

    def cell_costs(self, actions: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        """`counts` are those of these actions, if they are at hand."""
        if self.costs.formulas:
            return confusion_matrix(self.truth, actions, self.actions.shape, self.weighted_costs(actions))
        return (self.counts(actions) if counts is None else counts) * self.costs.fixed + 0.0  # with no -0

    def confusion(self, actions: np.ndarray) -> Confusion:
        counts = self.counts(actions)
        return Confusion(counts, self.cell_costs(actions, counts).sum(1))

    def constants(self) -> Confusion:
        """For each action, what comes of taking it on every row."""
        counts = self.support[:, None] * np.eye(len(self.actions.names))[:, None, :]
        return Confusion(counts, (self.support[:, None] * self.mean_costs).T)

    def tally(self, confusion: Confusion) -> Tally:
        return Tally.of(confusion, self.actions)

    def loss(self, confusion: Confusion) -> np.ndarray:
        return confusion.cost() if self.goal.metric == "cost" else self.goal.loss(self.tally(confusion))

    @cached_property
    def limits(self) -> Limits:
        return limits_of(self.goal.constraints, self.actions)

    @cached_property
    def tuning_bounds(self) -> np.ndarray:
        return self.limits.tuning_bounds(self.effective_rows) if self.aims is None else self.aims

    @cached_property
    def mean_prices(self) -> np.ndarray:
        """Of each action."""
        if self.costs.prices is None:
            return np.zeros(len(self.actions.names))
        return self.costs.prices.mean(np.zeros(len(self.truth), int), self.weights)[0]

    @property
    def has_row_prices(self) -> bool:
        return bool(self.limits.is_money.any() and self.costs.prices and self.costs.prices.formulas)

    def spent(self, actions: np.ndarray) -> float:
        if not self.limits.is_money.any():
            return 0.0
        prices = self.costs.spent(actions)
        return float(prices.sum() if self.weights is None else prices @ self.weights)

    def achieved(self, actions: np.ndarray) -> np.ndarray:
        """What each constraint bounds."""
        return self.limits.achieved(self.counts(actions), self.spent(actions))

    def achieved_by(self, counts: np.ndarray) -> np.ndarray:
        """The same from confusion matrices. It needs prices that all rows share, or decisions that ignore the row."""
        return self.limits.achieved(counts, np.einsum("...ca,a->...", counts, self.mean_prices))

    def shortfalls(self, achieved: np.ndarray) -> np.ndarray:
        """How far a rule that is tuned on these rows falls short of each constraint."""
        return self.limits.shortfalls(achieved, self.tuning_bounds)

    def violation(self, achieved: np.ndarray) -> np.ndarray:
        return self.shortfalls(achieved).sum(-1)
