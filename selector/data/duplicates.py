"""Rows with identical features, which flatter a model if they land on both sides of a split."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from selector.tables.features import Features


def _column_hashes(features: Features) -> Iterator[np.ndarray]:
    yield from (pd.util.hash_array(block[:, 0] + 0.0) for _, block in features.blocks())
    if features.frame is not None:  # a model that takes the DataFrame also sees free text
        text = (features.frame[column.name] for column in features.columns if column.kind == "unused")
        yield from (pd.util.hash_array(each.astype("str").to_numpy(object)) for each in text)


def row_hashes(features: Features, shuffle: np.random.Generator | None = None) -> np.ndarray:
    hashes = np.zeros(len(features), np.uint64)
    for column in _column_hashes(features):
        hashes = hashes * np.uint64(1_000_003) + (column if shuffle is None else shuffle.permutation(column))
    return hashes


def copies(features: Features, folds: int) -> np.ndarray | None:
    """An id that copies of a row share. None if there are none, or if repeats are natural in such coarse features."""
    ids, distinct = pd.factorize(row_hashes(features))
    repeats = len(ids) - len(distinct)
    if repeats == 0 or len(distinct) < 4 * folds:
        return None
    if len(distinct) > len(ids) / 4 and any(len(pd.unique(each)) == len(distinct) for each in _column_hashes(features)):
        return ids  # one column tells the rows apart, and shuffling it alone would change nothing
    by_chance = len(ids) - len(pd.unique(row_hashes(features, np.random.default_rng(0))))
    return None if by_chance >= 0.75 * repeats else ids
