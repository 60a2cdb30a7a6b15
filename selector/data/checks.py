"""Named checks for data and costs that would mislead."""

from collections.abc import Iterator

import numpy as np

from selector.config.schema import Validation
from selector.data.dataset import Dataset
from selector.data.leaks import leaking_columns
from selector.errors import InputError, listing
from selector.metrics.tally import FEW_ROWS, confusion_matrix, ratio
from selector.records import REVIEW, Folds, Notice


def check_data(dataset: Dataset, folds: Folds, validation: Validation) -> list[Notice]:
    notices = [*_leaks(dataset), *_rare_classes(dataset, folds), *_foregone_decision(dataset)]
    return notices if validation.columns else [*notices, *_row_order(dataset)]


def _leaks(dataset: Dataset) -> Iterator[Notice]:
    if columns := leaking_columns(dataset.features, dataset.truth):
        yield Notice(
            "target_leak",
            f"These columns give the target away: {listing(columns)}. If they are not known at the time of "
            "deciding, the results are too good to be true; list them under `data.drop`.",
            "serious",
        )


def _rare_classes(dataset: Dataset, folds: Folds) -> Iterator[Notice]:
    support, names = dataset.problem.support, np.array(dataset.classes.names)
    if np.sum(support >= 2) < 2:
        rarest = support.argmin()
        raise InputError(
            f"class {str(names[rarest])!r} has {support[rarest]} row(s), too few to both learn from and test on. "
            "Collect more.",
            ("data", "target"),
        )
    count = len(folds.judged) // folds.repeats
    if (rare := support < count).any():
        yield Notice(
            "rare_class",
            f"Fewer rows than the {count} folds in class {listing(names[rare])}, so some folds cannot test it. "
            "Merge it with another class, or collect more.",
        )
    absent = np.any([np.bincount(dataset.truth[fold.train], minlength=len(names)) == 0 for fold in folds.folds], 0)
    if absent.any():
        yield Notice(
            "class_missing_from_fold",
            f"Some training folds have no row of class {listing(names[absent])}; their models give it probability 0.",
        )
    if len(names) == 2 and support.min() < FEW_ROWS:
        yield Notice(
            "few_positives",
            f"Only {support.min()} rows are {str(names[support.argmin()])!r}: too few to trust a threshold. Go by "
            "the interval, and collect more.",
            "serious",
        )


def _foregone_decision(dataset: Dataset) -> Iterator[Notice]:
    matrix = dataset.problem.costs.mean(dataset.truth)
    always_best = np.flatnonzero((matrix <= matrix.min(1, keepdims=True)).all(0))
    if len(always_best) and not dataset.cost_columns:
        action = (*dataset.classes.names, REVIEW)[always_best[0]]
        yield Notice(
            "one_decision_always_wins",
            f"Under these costs, deciding {action!r} is never dearer than anything else, whatever the truth, so "
            "no model can help. Check the costs.",
            "serious",
        )


def _row_order(dataset: Dataset, parts: int = 10) -> Iterator[Notice]:
    rows, classes = len(dataset), dataset.problem.classes
    counts = confusion_matrix(np.arange(rows) * parts // rows, dataset.truth, (parts, classes))
    expected = np.outer(counts.sum(1), counts.sum(0)) / rows
    chi_square, freedom = ratio((counts - expected) ** 2, expected).sum(), (parts - 1) * (classes - 1)
    # Both far beyond chance and large enough to matter.
    if chi_square > freedom + 8 * np.sqrt(2 * freedom) and chi_square / rows > 0.04:
        yield Notice(
            "ordered_target",
            "The target clusters by row order. If the rows run in time, shuffled folds see the future: name the "
            "time column in `validation.time`.",
        )
