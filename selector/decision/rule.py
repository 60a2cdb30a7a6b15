"""The one decision rule. Cross-validation, the stored model and its evaluation all call `Rule.decide`."""

from dataclasses import dataclass

import numpy as np

from selector.core.costs import Costs
from selector.core.documents import Matrix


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

    def decide(self, scores: np.ndarray, probabilities: np.ndarray, costs: Costs) -> np.ndarray:
        if self.threshold is not None:
            return (probabilities[:, 1] >= self.threshold).astype(np.int16)
        if self.offsets is None:
            return (scores.argmax(1) if self.cutoff is None else scores >= self.cutoff).astype(np.int16)
        expected = probabilities @ np.array(self.offsets)
        if self.uses_costs:
            expected += costs.expected(probabilities)
        return cheapest(expected, len(costs.fixed))


def cheapest(expected: np.ndarray, classes: int) -> np.ndarray:
    """With two classes a tie flags; otherwise it goes to the first action."""
    actions = expected.argmin(1).astype(np.int16)
    if classes == 2:
        actions[(actions == 0) & (expected[:, 1] == expected[:, 0])] = 1
    return actions
