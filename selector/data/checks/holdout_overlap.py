"""Checks a holdout file before any fit: that it can be scored, and that it is really new."""

from collections.abc import Iterator

import numpy as np

from selector.core.notices import Notice
from selector.data.checks import Subject
from selector.data.cost_columns import inputs_of
from selector.data.fingerprints import Fingerprints
from selector.data.split_column import read_times
from selector.data.target import labelled_rows
from selector.tables.categories import category_levels
from selector.tables.frames import with_frame
from selector.tables.new_rows import Oddities, read_features


def check(subject: Subject) -> Iterator[Notice]:
    rows, training, dataset, validation = subject.holdout, subject.table, subject.dataset, subject.validation
    if rows is None or not isinstance(validation.holdout, str):
        return
    as_read = dataset.features.frame is not None
    columns = [column for column in dataset.features.columns if as_read or column.kind != "unused"]
    outside = [name for source, _ in dataset.outside.values() for name in source.columns]
    costs = [source.name for source in inputs_of(dataset.problem.costs.all_formulas)]
    weight = [name for name, job in dataset.left_out.items() if job == "weight"]
    rows.require([dataset.target, *(column.name for column in columns), *costs, *outside, *weight])
    labelled, truth, _ = labelled_rows(rows, dataset.target, dataset.classes)
    rows = rows.take(labelled)

    def overlap(what: str) -> Notice:
        return Notice("holdout_overlap", f"{what}, which flatters the holdout result.", serious=True)

    features = read_features(rows, columns, Oddities())
    features = with_frame(features, rows) if as_read else features
    if seen := Fingerprints.of(dataset.features, dataset.truth).overlap(features, truth):
        yield overlap(f"{seen:.0%} of the holdout rows duplicate training rows")
    if (group := dataset.split.group) and rows.find(group):
        shared = set(category_levels(rows, group)[1]) & set(category_levels(training, group)[1]) - {""}
        if shared:
            yield overlap(f"{len(shared):,} group(s) of the holdout also stand in the training rows")
    if (time := dataset.split.time) and rows.find(time):
        early = np.sum(read_times(rows, time) < np.nanmax(read_times(training, time)))
        if early:
            yield overlap(f"{early:,} holdout row(s) are earlier than the last training row")
