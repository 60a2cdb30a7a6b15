"""Placeholders such as -9999, which lie so far from all other values that they would swamp a scale."""

import numpy as np

FAR = 10  # times the range of the other values
FAR_FROM_FEW = 100  # if those are only a few, such as 0 and 1
FEW = 10
MOST_AT_AN_END = 3


def tame_range(values: np.ndarray) -> tuple[float, float] | None:
    """The lowest and highest of the other values, if there are wild ones. `values` has no NaN."""
    if not values.size or not _might_be_wild(values):
        return None
    levels = np.unique(values)
    cuts = [(low, high) for low in range(MOST_AT_AN_END + 1) for high in range(MOST_AT_AN_END + 1) if low or high]
    for low, high in sorted(cuts, key=sum, reverse=True):
        rest = levels[low : max(len(levels) - high, 0)]
        if len(rest) < 2:
            continue
        far = (rest[-1] - rest[0]) * (FAR if len(rest) >= FEW else FAR_FROM_FEW)
        apart_below = not low or rest[0] - levels[low - 1] > far
        apart_above = not high or levels[-high] - rest[-1] > far
        if apart_below and apart_above:
            return float(rest[0]), float(rest[-1])
    return None


def _might_be_wild(values: np.ndarray) -> bool:
    """A look at a sample, which spares most columns the sort."""
    sample = np.unique(values.ravel()[:: max(values.size // 200, 1)])[MOST_AT_AN_END:-MOST_AT_AN_END]
    return len(sample) < 2 or bool(values.max() - values.min() > FAR * (sample[-1] - sample[0]))
