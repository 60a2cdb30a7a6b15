"""Labelled rows together with their costs and the goal: all it takes to judge decisions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selector.metrics.costs import Costs
from selector.metrics.goal import Goal
from selector.metrics.tally import Tally, class_weights, confusion_matrix


@dataclass(frozen=True)
class Problem:
    truth: np.ndarray
    costs: Costs
    goal: Goal
    copies: int = 1  # how often each data row stands here, when repeats are pooled

    @property
    def classes(self) -> int:
        return self.costs.classes

    @cached_property
    def support(self) -> np.ndarray:
        return np.bincount(self.truth, minlength=self.classes)

    @property
    def class_weights(self) -> np.ndarray:
        return class_weights(self.support, self.goal.prevalence)

    def take(self, rows: np.ndarray | slice, copies: int = 1) -> "Problem":
        return replace(self, truth=self.truth[rows], costs=self.costs.take(rows), copies=copies)

    def confusion(self, actions: np.ndarray) -> np.ndarray:
        return confusion_matrix(self.truth, actions, self.costs.fixed.shape)

    def cell_costs(self, actions: np.ndarray) -> np.ndarray:
        incurred = self.costs.incurred(self.truth, actions)
        return confusion_matrix(self.truth, actions, self.costs.fixed.shape, incurred)

    def tally(self, actions: np.ndarray) -> Tally:
        counts = self.confusion(actions)
        cell_costs = self.cell_costs(actions) if self.costs.per_row else counts * self.costs.fixed
        return Tally.of_confusion(counts, cell_costs.sum(1))

    def block_tallies(self, actions: np.ndarray, blocks: np.ndarray) -> Tally:
        cost = self.costs.incurred(self.truth, actions)
        return Tally.by_block(self.truth, actions, cost, blocks, self.classes)

    def cost(self, actions: np.ndarray) -> float:
        return float(self.tally(actions).at_prevalence(self.goal.prevalence).cost())
