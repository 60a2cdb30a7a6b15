"""A target that follows the order of the rows."""

from collections.abc import Iterator

import numpy as np

from selector.core.notices import Notice
from selector.core.tally import confusion_matrix, ratio
from selector.data.checks import Subject

PARTS = 10


def check(subject: Subject) -> Iterator[Notice]:
    if subject.validation.columns:
        return
    dataset = subject.dataset
    rows, classes = len(dataset), dataset.problem.classes
    counts = confusion_matrix(np.arange(rows) * PARTS // rows, dataset.truth, (PARTS, classes))
    expected = np.outer(counts.sum(1), counts.sum(0)) / rows
    chi_square, freedom = ratio((counts - expected) ** 2, expected).sum(), (PARTS - 1) * (classes - 1)
    # Both far beyond chance and large enough to matter.
    if chi_square > freedom + 8 * np.sqrt(2 * freedom) and chi_square / rows > 0.04:
        yield Notice(
            "ordered_target",
            "The target clusters by row order. If the rows run in time, shuffled folds see the future: name the "
            "time column in `validation.time`.",
        )
