"""Rows with identical features, which flatter a model if they land on both sides of a split."""

import numpy as np
import pandas as pd

from selector.data.features import Features


def row_hashes(features: Features, shuffle: np.random.Generator | None = None) -> np.ndarray:
    hashes = np.zeros(len(features), np.uint64)
    for _, block in features.blocks():
        column = pd.util.hash_array(block[:, 0] + 0.0)
        hashes = hashes * np.uint64(1_000_003) + (column if shuffle is None else shuffle.permutation(column))
    return hashes


def copies(features: Features, folds: int) -> np.ndarray | None:
    """An id that copies of a row share. None if there are none, or if repeats are natural in such coarse features."""
    if not features.blocks():
        return None
    ids, distinct = pd.factorize(row_hashes(features))
    repeats = len(ids) - len(distinct)
    if repeats == 0 or len(distinct) < 4 * folds:
        return None
    by_chance = len(ids) - len(pd.unique(row_hashes(features, np.random.default_rng(0))))
    return None if by_chance >= 0.75 * repeats else ids
