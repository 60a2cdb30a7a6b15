"""Rows with identical features, which flatter a model if they land on both sides of a split."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from selector.data.dependence.entities import CONSTANT, Counts
from selector.data.dependence.statistics import indicators, merged_classes, persistence
from selector.tables.features import Features
from selector.tables.text_dtype import TEXT

MOST_COMPARED = 40  # columns
COMPARED_ROWS = 20_000


def _column_hashes(features: Features) -> Iterator[np.ndarray]:
    yield from (
        _scrambled(np.nan_to_num(block[:, 0] + 0.0, nan=np.inf).view(np.uint64)) for _, block in features.blocks()
    )
    if (matrix := features.sparse) is not None:
        cells = _scrambled(_scrambled(matrix.data.view(np.uint64)) + matrix.indices.astype(np.uint64))
        yield np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])[matrix.indptr])
    for texts in features.texts.values():
        sums = [zlib.crc32(text.casefold().encode(errors="replace")) + (len(text) << 32) for text in texts.distinct]
        yield _scrambled(np.array(sums, np.uint64))[texts.codes]
    if features.frame is not None:  # a model that takes the DataFrame sees these too
        text = (features.frame[column.name] for column in features.columns if column.kind == "unused")
        yield from (pd.util.hash_array(each.astype(TEXT).to_numpy(object)) for each in text)


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """The last step of SplitMix64. Stored models hold these hashes, so they must not depend on a library's version."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _combined(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    hashes = np.zeros(rows, np.uint64)
    for column in columns:
        hashes = hashes * np.uint64(1_000_003) + column
    return hashes


def feature_hashes(features: Features) -> np.ndarray:
    return _combined(_column_hashes(features), len(features))


def row_hashes(features: Features, truth: np.ndarray) -> np.ndarray:
    """Of the features and the label."""
    return _scrambled(_combined(chain(_column_hashes(features), [truth.astype(np.uint64)]), len(truth)))


def copies(features: Features, truth: np.ndarray, folds: int) -> np.ndarray | None:
    """An id that copies of a row share. None if there are none, or if equal rows are natural: separate events."""
    # A row that was entered twice may differ in a name or a remark, so texts count only where they are needed.
    bare = _copies(replace(features, texts={}), truth, folds)
    return _copies(features, truth, folds) if bare is None and features.texts else bare


def _copies(features: Features, truth: np.ndarray, folds: int) -> np.ndarray | None:
    ids, distinct = pd.factorize(feature_hashes(features))
    repeats, labels = len(ids) - len(distinct), indicators(merged_classes(truth))
    if repeats == 0 or len(distinct) < 4 * folds or _is_category(ids, labels):
        return None
    if len(distinct) > len(ids) / 4 and any(len(pd.unique(each)) == len(distinct) for each in _column_hashes(features)):
        return ids  # one column tells the rows apart, and shuffling it alone would change nothing
    rng = np.random.default_rng(0)
    shuffled = _combined((rng.permutation(each) for each in _free_columns(features, labels)), len(ids))
    by_chance = len(ids) - len(pd.unique(shuffled))
    return None if by_chance >= 0.75 * repeats else ids


def _is_category(levels: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the levels recur as stores do: often, by chance, and with labels that differ."""
    counts = Counts.of(levels)
    return not counts.few and not counts.even and persistence(levels, labels).share < CONSTANT


def _free_columns(features: Features, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Without those that follow from a category, as its city does from a store. They tell no further rows apart."""
    if len(features.columns) > MOST_COMPARED:
        yield from _column_hashes(features)
        return
    columns = list(_column_hashes(features))
    levels = [pd.factorize(column[:COMPARED_ROWS])[0] for column in columns]
    follows = [False] * len(columns)
    for index in sorted(range(len(columns)), key=lambda index: -levels[index].max()):
        if follows[index] or not _is_category(levels[index], labels[:COMPARED_ROWS]):
            continue
        example = np.unique(levels[index], return_index=True)[1][levels[index]]
        for other, codes in enumerate(levels):
            follows[other] |= other != index and bool((codes == codes[example]).all())
    yield from (column for column, is_bound in zip(columns, follows, strict=True) if not is_bound)
