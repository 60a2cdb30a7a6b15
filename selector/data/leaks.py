"""Finds columns that give the target away."""

import numpy as np

from selector.core.tally import confusion_matrix
from selector.tables.features import Features

MOST_ROWS = 50_000
FEW_VALUES = 12
LOG_CHANCE = np.log(1e-10)


def leaking_columns(features: Features, truth: np.ndarray) -> list[str]:
    rows = _sample(truth)
    return [
        column.name
        for column, block in features.blocks()
        if (_tells if column.kind == "category" else _number_tells)(block[rows, 0], truth[rows])
    ]


def gives_target_away(values: np.ndarray, truth: np.ndarray) -> bool:
    rows = _sample(truth)
    return _number_tells(values[rows], truth[rows])


def _sample(truth: np.ndarray) -> np.ndarray:
    """In random order, so that tied values say nothing through the order of the file."""
    return np.random.default_rng(0).choice(len(truth), min(len(truth), MOST_ROWS), replace=False)


def _number_tells(values: np.ndarray, truth: np.ndarray) -> bool:
    levels = np.unique(values)
    if len(levels) <= FEW_VALUES:
        return _tells(np.searchsorted(levels, values), truth)
    filled = np.where(np.isnan(values), 0, np.where(values == 0, 1, 2))
    if _tells(filled, truth):
        return True
    in_order = truth[np.argsort(values)]
    by_chance = len(truth) * (1 - np.sum((np.bincount(truth) / len(truth)) ** 2))
    return bool(by_chance >= 20 and np.sum(in_order[1:] != in_order[:-1]) <= 0.05 * by_chance)


def _tells(codes: np.ndarray, truth: np.ndarray) -> bool:
    """Whether some values mean one class all but surely, far more often than chance would have it.

    A value that only rules the rare class out is ordinary, so the largest class must be nearly all covered.
    """
    support = np.bincount(truth)
    _, codes = np.unique(codes, return_inverse=True)
    counts = confusion_matrix(codes, truth, (int(codes.max()) + 1, len(support)))
    log_share = np.log(np.maximum(support, 1) / len(truth))
    sure = (counts >= 0.99 * counts.sum(1, keepdims=True)) & (counts * log_share < LOG_CHANCE)
    covered = (counts * sure).sum(0) / np.maximum(support, 1)
    rare = support < len(truth) / (2 * len(support))
    return bool((covered >= np.where(rare, 0.1, 0.9)).any())
