"""`top`: a limit on how many rows of a batch get a scarce action."""

from numbers import Integral

import numpy as np

from selector.core.actions import TRUE_CLASS, Actions
from selector.core.errors import InputError


def scarce_actions(actions: Actions, top: int) -> np.ndarray:
    """With two classes, every flag or review counts. With more there is no passing, so only reviews do."""
    if isinstance(top, bool) or not isinstance(top, Integral) or top < 0:
        raise InputError(f"`top` is a number of rows: expected a whole number, 0 or more, found {top!r}.")
    scarce = actions.flags[0] if len(actions.classes) == 2 else np.equal(actions.outcomes, TRUE_CLASS)
    if not scarce.any():
        raise InputError(
            f"`top` limits flags, which takes two classes, or reviews; this model has {len(actions.classes)} classes "
            "and no `review`."
        )
    return scarce


def fallbacks(expected: np.ndarray, scarce: np.ndarray) -> np.ndarray:
    """For each row, the cheapest action that is not scarce."""
    return np.where(scarce, np.inf, expected).argmin(1)


def claims(expected: np.ndarray, actions: np.ndarray, scarce: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that want a scarce action, and what it saves each of them."""
    rows = np.flatnonzero(scarce[actions])
    return rows, expected[rows][:, ~scarce].min(1) - expected[rows, actions[rows]]


def most_saving(savings: np.ndarray, top: int) -> np.ndarray:
    """The positions of the `top` largest savings, in order; among equals, the earliest."""
    return np.sort(np.argsort(-savings, kind="stable")[:top])


def granted(expected: np.ndarray, actions: np.ndarray, scarce: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The actions, if only the rows in `chosen` get a scarce one."""
    keeps = ~scarce[actions] | np.isin(np.arange(len(actions)), chosen)
    return np.where(keeps, actions, fallbacks(expected, scarce))
