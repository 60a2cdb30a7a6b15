"""Classes with too few rows to learn from or to test on."""

from collections.abc import Iterator

import numpy as np

from selector.core.errors import InputError, listing
from selector.core.notices import Notice
from selector.core.tally import FEW_ROWS
from selector.data.checks import Subject


def check(subject: Subject) -> Iterator[Notice]:
    dataset, folds = subject.dataset, subject.folds
    support, names = dataset.problem.class_rows, np.array(dataset.classes.names)
    if np.sum(support >= 2) < 2:
        rarest = support.argmin()
        raise InputError(
            f"class {str(names[rarest])!r} has {support[rarest]} row(s), too few to both learn from and test on. "
            "Collect more.",
            ("data", "target"),
        )
    count = folds.count
    if (rare := support < count).any():
        yield Notice(
            "rare_class",
            f"Fewer rows than the {count} folds in class {listing(names[rare])}, so some folds cannot test it. "
            "Merge it with another class, or collect more.",
        )
    absent = np.any(
        [np.bincount(dataset.truth[folds.train(fold)], minlength=len(names)) == 0 for fold in folds.folds], 0
    )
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
            serious=True,
        )
