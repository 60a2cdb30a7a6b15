"""Groups, units and moments go by whole numbers from 0."""

import numpy as np


def renumbered(ids: np.ndarray) -> np.ndarray:
    """In the same order, without the numbers that no row has. It takes no sort, as `np.unique` would."""
    return (np.cumsum(np.bincount(ids) > 0) - 1)[ids]
