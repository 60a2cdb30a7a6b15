"""A target that follows the order of the rows, where the folds do not."""

from collections.abc import Iterator

from selector.core.notices import Notice
from selector.data.checks import Subject
from selector.data.dependence.row_order import is_sorted_by_a_feature, target_clusters


def check(subject: Subject) -> Iterator[Notice]:
    dataset = subject.dataset
    if dataset.split.columns or dataset.split.by_order or subject.validation.time is not None:
        return
    if target_clusters(dataset.truth) and not is_sorted_by_a_feature(dataset.features):
        yield Notice(
            "ordered_target",
            "The target clusters by row order. If the rows run in time, later ones may have other rates than these: "
            "name the time column in `validation.time`, or confirm shuffled folds with `time: none`.",
        )
