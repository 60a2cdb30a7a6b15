"""The one decision rule. Cross-validation, the stored model and its evaluation all call `Rule.decide`."""

from dataclasses import dataclass

import numpy as np

from selector.core.costs import Costs
from selector.core.documents import Matrix
from selector.core.scores import are_actions


@dataclass(frozen=True)
class Rule:
    """Takes the action with the lowest expected cost, after `offsets` are added to the cost matrix.

    Where that comes to one number, the number is stored instead, so that decisions equal
    `p >= threshold` to the last bit. An untuned rule goes by the raw score: at or above `cutoff`
    with two classes, the highest with more.
    """

    offsets: Matrix | None = None
    uses_costs: bool = True  # false when ranking by F, recall or precision: the offsets are the whole matrix
    threshold: float | None = None
    cutoff: float | None = None
    price: float = 0.0  # what each unit of money from the budget counts as
    for_class: tuple[int, ...] = ()  # the action that an untuned rule takes for each class, if not that class

    @property
    def is_given(self) -> bool:
        """Whether it goes by the raw score, and so ignores the costs."""
        return self.offsets is None and self.threshold is None

    def decide(self, scores: np.ndarray, probabilities: np.ndarray, costs: Costs) -> np.ndarray:
        if self.threshold is not None:
            return (probabilities[:, 1] >= self.threshold).astype(np.int16)
        if self.offsets is not None:
            return cheapest(self.priced(probabilities, costs), len(costs.fixed))
        if are_actions(scores):
            return scores
        decided = (scores.argmax(1) if self.cutoff is None else scores >= self.cutoff).astype(np.int16)
        return np.array(self.for_class, np.int16)[decided] if self.for_class else decided

    def priced(self, probabilities: np.ndarray, costs: Costs) -> np.ndarray:
        """What a rule with offsets takes each action to cost."""
        priced = probabilities @ np.array(self.offsets)
        if self.uses_costs:
            priced += costs.expected(probabilities)
        if self.price:
            priced += self.price * costs.spending(len(priced))
        return priced


def cheapest(expected: np.ndarray, classes: int) -> np.ndarray:
    """With two classes a tie flags; otherwise it goes to the first action."""
    actions = expected.argmin(1).astype(np.int16)
    if classes == 2:
        actions[(actions == 0) & (expected[:, 1] == expected[:, 0])] = 1
    return actions
