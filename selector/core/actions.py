"""What can be done with a row, and what each action makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

REVIEW = "review"
TRUE_CLASS = -1  # the outcome of an action that gets every row right


@dataclass(frozen=True)
class Actions:
    """The columns of the cost matrix and of the confusion matrix; the classes are their rows.

    With two classes, class 1 is the positive one. Action 0 passes a row, and every other action flags it.
    """

    classes: tuple[str, ...]
    names: tuple[str, ...]
    outcomes: tuple[int, ...]  # the class that each action takes a row for

    @classmethod
    def of_classes(cls, classes: Sequence[str]) -> "Actions":
        """One action for each class: to decide on it."""
        return cls(tuple(classes), tuple(classes), tuple(range(len(classes))))

    def adding(self, name: str, outcome: int) -> "Actions":
        return Actions(self.classes, (*self.names, name), (*self.outcomes, outcome))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.classes), len(self.names)

    @cached_property
    def actual(self) -> np.ndarray:
        """The actual class of each cell."""
        return np.indices(self.shape)[0]

    @cached_property
    def decided(self) -> np.ndarray:
        """The class that the rows of each cell end up taken for."""
        outcomes = np.array(self.outcomes)
        return np.where(outcomes == TRUE_CLASS, self.actual, outcomes)

    @cached_property
    def right(self) -> np.ndarray:
        """The cells whose rows end up decided correctly."""
        return self.decided == self.actual

    @cached_property
    def flags(self) -> np.ndarray:
        """The cells whose rows are flagged."""
        return np.indices(self.shape)[1] > 0

    @cached_property
    def for_class(self) -> np.ndarray:
        """For each class, the action that someone who knew the truth would take."""
        return np.array([self.outcomes.index(index) for index in range(len(self.classes))])
