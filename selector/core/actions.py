"""What can be done with a row, and what each action makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selector.core.errors import InputError, Key, suggestion
from selector.core.labels import Classes

REVIEW = "review"
TRUE_CLASS = -1  # the outcome of an action that gets every row right
NO_CLASS = -2  # of one that says nothing of the class


@dataclass(frozen=True)
class Actions:
    """The columns of the cost matrix and of the confusion matrix; the classes are their rows.

    With two classes, class 1 is the positive one. Action 0 passes a row, and every other action flags it.
    """

    classes: tuple[str, ...]
    names: tuple[str, ...]
    outcomes: tuple[int, ...]  # the class that each action takes a row for
    ideal: tuple[int, ...] = ()  # the right action for each class, if the user has named the actions

    @classmethod
    def of_classes(cls, classes: Sequence[str]) -> "Actions":
        """One action for each class: to decide on it."""
        return cls(tuple(classes), tuple(classes), tuple(range(len(classes))))

    @classmethod
    def named(cls, classes: Sequence[str], names: Sequence[str], costs: np.ndarray) -> "Actions":
        """The user's own, which get their meaning from their mean `costs`. With two classes, the first passes."""
        if len(classes) == 2:
            outcomes = [0] + [1] * (len(names) - 1)
            return cls(tuple(classes), tuple(names), tuple(outcomes), (0, 1 + int(costs[1, 1:].argmin())))
        namesakes = [Classes(tuple(classes)).index(name) for name in names]
        # A class with no action of its name is rightly given the one that is cheapest for it.
        ideal = [namesakes.index(label) if label in namesakes else int(row.argmin()) for label, row in enumerate(costs)]
        by_cost = [ideal.index(action) if action in ideal else NO_CLASS for action in range(len(names))]
        outcomes = [other if label is None else label for label, other in zip(namesakes, by_cost, strict=True)]
        return cls(tuple(classes), tuple(names), tuple(outcomes), tuple(ideal))

    def adding(self, name: str, outcome: int) -> "Actions":
        return replace(self, names=(*self.names, name), outcomes=(*self.outcomes, outcome))

    @property
    def are_named(self) -> bool:
        return bool(self.ideal)

    @property
    def are_classes(self) -> bool:
        return not self.are_named and len(self.names) == len(self.classes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.classes), len(self.names)

    def index(self, name: object) -> int | None:
        return Classes(self.names).index(name)

    def find(self, name: str, key: Key) -> int:
        if (index := self.index(name)) is None:
            raise InputError(f"there is no action {name!r}. {suggestion(name, self.names)}", key)
        return index

    @cached_property
    def actual(self) -> np.ndarray:
        """The actual class of each cell."""
        return np.indices(self.shape)[0]

    @cached_property
    def taken(self) -> np.ndarray:
        """The action of each cell."""
        return np.indices(self.shape)[1]

    @cached_property
    def decided(self) -> np.ndarray:
        """The class that the rows of each cell end up taken for."""
        outcomes = np.array(self.outcomes)
        return np.where((outcomes == TRUE_CLASS) | (self.taken == self.for_class[:, None]), self.actual, outcomes)

    @cached_property
    def right(self) -> np.ndarray:
        """The cells whose rows end up decided correctly."""
        return self.decided == self.actual

    @cached_property
    def flags(self) -> np.ndarray:
        """The cells whose rows are flagged."""
        return self.taken > 0

    @cached_property
    def for_class(self) -> np.ndarray:
        """For each class, the action that someone who knew the truth would take."""
        return np.array(self.ideal or range(len(self.classes)))
