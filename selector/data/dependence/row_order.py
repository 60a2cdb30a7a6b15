"""A target that follows the order of the rows, with no column to say why."""

import numpy as np

from selector.core.tally import confusion_matrix, ratio
from selector.data.dependence.clocks import stretches_cost_more
from selector.data.dependence.columns import Key
from selector.tables.features import Features

PARTS = 10


def target_clusters(truth: np.ndarray) -> bool:
    """Other than in a file that is merely sorted by class."""
    rows, classes = len(truth), int(truth.max()) + 1
    by_chance = rows * (1 - np.sum((np.bincount(truth) / rows) ** 2))
    if np.sum(truth[1:] != truth[:-1]) <= max(3 * classes, 0.03 * by_chance):
        return False
    counts = confusion_matrix(np.arange(rows) * PARTS // rows, truth, (PARTS, classes))
    expected = np.outer(counts.sum(1), counts.sum(0)) / rows
    chi_square, freedom = ratio((counts - expected) ** 2, expected).sum(), (PARTS - 1) * (classes - 1)
    # Both far beyond chance and large enough to matter.
    return bool(chi_square > freedom + 8 * np.sqrt(2 * freedom) and chi_square / rows > 0.04)


def is_sorted_by_a_feature(features: Features) -> bool:
    """Then the order says no more than that feature does."""
    for _, block in features.blocks():
        steps = np.diff(block[:, 0])
        if not (steps < 0).any() or not (steps > 0).any():  # category codes are numbered in order of appearance
            return True
    return False


def order_matters(features: Features, truth: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the features let a model find a row's neighbours in the file, and so their labels."""
    if not features.blocks() or not target_clusters(truth) or is_sorted_by_a_feature(features):
        return False
    # No model gets the order itself, so neither does the quick one.
    order = Key("order", "number", np.arange(len(truth), dtype=float), is_feature=True)
    return stretches_cost_more(order, features, classes, groups=None)
