"""Quick measures of how much rows that share a level have in common."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

MOST_CLASSES = 6
SURE = 4.5  # standard errors; many columns are tried, and a false find costs a pessimistic answer
KNOTS = 8


@dataclass(frozen=True)
class Persistence:
    share: float  # of the variance that two rows of one level have in common: the intraclass correlation
    errors: float  # how many standard errors that is above 0

    def at_least(self, share: float, errors: float = SURE) -> bool:
        return self.share >= share and self.errors >= errors


def merged_classes(truth: np.ndarray) -> np.ndarray:
    """Numbered from the commonest, with the rare ones of many as one, so that the work does not grow with them."""
    places = np.argsort(np.argsort(-np.bincount(truth), kind="stable"))
    return np.minimum(places, MOST_CLASSES - 1)[truth]


def indicators(classes: np.ndarray) -> np.ndarray:
    """A column for each class. Of two, one says it all."""
    columns = np.eye(classes.max() + 1)[classes]
    return columns[:, 1:] if classes.max() == 1 else columns


def persistence(levels: np.ndarray, values: np.ndarray) -> Persistence:
    """`levels` are numbered from 0, and `values` are shaped (rows, columns). Each level weighs as its rows do."""
    sizes = np.bincount(levels)
    centred = values - values.mean(0)
    squares = np.einsum("ij,ij->i", centred, centred)
    own = np.bincount(levels, squares)
    products = sum(np.bincount(levels, column) ** 2 for column in centred.T) - own  # over pairs of different rows
    weights = 1 / np.maximum(sizes, 1)
    noise = np.sqrt(2 * weights**2 @ np.maximum(own**2 - np.bincount(levels, squares**2), 0))
    if noise <= 1e-9 * squares.mean() or squares.mean() < 1e-20:
        return Persistence(0.0, 0.0)
    common, pairs = weights @ products, np.maximum(sizes - 1, 0).sum()
    return Persistence(float(common / pairs / squares.mean()), float(common / noise))


def numbered(values: np.ndarray) -> np.ndarray:
    """Each value's place among the distinct ones."""
    return np.unique(values, return_inverse=True)[1]


def shares_below(places: np.ndarray) -> np.ndarray:
    """Each row's rank, from 0 to 1. Ties get the same."""
    sizes = np.bincount(places)
    return ((np.cumsum(sizes) - sizes / 2) / len(places))[places]


def stretches(places: np.ndarray, count: int) -> np.ndarray:
    """Which of `count` runs of about equally many rows each row lies in."""
    return (shares_below(places) * count).astype(int)


def beyond_trend(places: np.ndarray, values: np.ndarray, *causes: np.ndarray) -> np.ndarray:
    """What is left of `values` once a smooth curve over the places, and any other `causes`, are taken away."""
    knots = int(np.clip(places.max() // 4, 3, KNOTS))  # too many would follow every place
    hats = np.maximum(1 - np.abs(shares_below(places)[:, None] * (knots - 1) - np.arange(knots)), 0)
    design = np.column_stack([hats, *causes])
    return values - design @ np.linalg.solve(design.T @ design + 1e-6 * np.eye(len(design.T)), design.T @ values)


def means_by(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`levels` are numbered from 0 without gaps."""
    return np.column_stack([np.bincount(levels, column) for column in values.T]) / np.bincount(levels)[:, None]


def unevenness(values: np.ndarray) -> float:
    """How far values are from being spread evenly over their range, from 0 to 1 (Kolmogorov's distance)."""
    ordered = np.sort(values)
    if ordered[0] == ordered[-1]:
        return 1.0
    return float(np.abs((ordered - ordered[0]) / (ordered[-1] - ordered[0]) - np.linspace(0, 1, len(ordered))).max())


@lru_cache(maxsize=4)
def some_rows(count: int, most: int) -> np.ndarray:
    """A seeded sample, in order. Callers must not change it."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
