"""What every portable form has in common."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

THREADED_ROWS = 1000  # under this, starting threads takes longer than scoring
State = Mapping[str, Any]  # a fitted estimator's attributes


class NotPortable(Exception):
    """The estimator uses a setting that its portable form does not cover."""


@dataclass(frozen=True)
class Saved:
    """An object of an archive, read as plain data without building it."""

    path: str
    state: Any


def state_of(fitted: Any) -> State:
    """The same for a live object and for one read from an archive, so that one conversion serves both."""
    return fitted.state if isinstance(fitted, Saved) else fitted.__getstate__()


def require(holds: object, what: str) -> None:
    """For files, which may have been damaged or edited."""
    if not holds:
        raise ValueError(f"{what} is out of order")


def within(indices: np.ndarray, size: int) -> bool:
    return bool(indices.dtype.kind in "iu" and ((indices >= 0) & (indices < size)).all())


def check_children(left: np.ndarray, right: np.ndarray, splits: np.ndarray) -> None:
    """Each split must lead to later nodes, so that every walk stays among the nodes and ends at a leaf."""
    own = np.flatnonzero(splits)
    require(len(splits) and left.shape == right.shape == splits.shape, "the size of a tree")
    for children in (left[splits], right[splits]):
        require(within(children, len(splits)) and (children > own).all(), "a node of a tree")


def for_labels(contributions: np.ndarray, labels: np.ndarray, width: int) -> np.ndarray:
    """From a library's table of `width` columns and a constant for each output: a class's against the rest."""
    by_output = contributions.reshape(len(labels), -1, width + 1)[..., :width]
    if (outputs := by_output.shape[1]) == 1:
        return by_output[:, 0]
    own = by_output[np.arange(len(labels)), labels]
    return own - (by_output.sum(1) - own) / (outputs - 1)


def with_negative(positive: np.ndarray) -> np.ndarray:
    """A column for each class, from a library that gives two classes as one column."""
    if positive.ndim == 2 and positive.shape[1] > 1:
        return positive
    positive = positive.ravel()
    return np.array([1 - positive, positive]).T


@dataclass(frozen=True)
class Form:
    """Scores like a scikit-learn classifier. Its fields are arrays, tuples of arrays, bytes, text or numbers."""

    # Whether a library's compiled code reads it before `check` can. If so, it is first tried in another process.
    is_opaque: ClassVar[bool] = False
    adds_up_to_probability: ClassVar[bool] = False  # of its contributions; otherwise they add up to log-odds

    def contributions(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
        """What each input adds for each row's class in `labels`, if the model can say that exactly."""
        return None

    def check(self, width: int) -> None:
        """Raises ValueError if scoring rows of `width` columns could crash or hang. numpy's own checks do the rest."""

    def arrays(self) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, tuple):
                found |= {f"{field.name}.{index}": part for index, part in enumerate(value)}
            else:
                found[field.name] = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else np.asarray(value)
        return found

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        values: dict[str, Any] = {}
        for field in fields(cls):
            if field.name not in arrays:
                count = sum(name.startswith(f"{field.name}.") for name in arrays)
                values[field.name] = tuple(arrays[f"{field.name}.{index}"] for index in range(count))
            elif field.type is bytes:
                values[field.name] = arrays[field.name].tobytes()
            else:
                values[field.name] = arrays[field.name] if arrays[field.name].ndim else arrays[field.name].item()
        return cls(**values)
