"""Row weights."""

import numpy as np

from selector.config.fields import LARGEST
from selector.core.errors import InputError
from selector.core.labels import Classes
from selector.core.notices import Note, Notice
from selector.data.target import labelled_rows
from selector.tables.numbers import required_numbers
from selector.tables.table import Table


def counted_rows(
    table: Table, target: str, classes: Classes, weight: str | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, list[Notice]]:
    """The positions of the rows that have a label and some weight, their classes, and their weights."""
    positions, truth, notices = labelled_rows(table, target, classes)
    if weight is None:
        return positions, truth, None, notices
    labelled = table.take(positions)
    weights = required_numbers(labelled, weight, "a weight")
    if len(wrong := np.flatnonzero((weights < 0) | (weights > LARGEST))):
        raise InputError(f"{labelled.cell(weight, wrong[0])}, but a weight must be from 0 to {LARGEST:g}. Correct it.")
    if not weights.any():
        raise InputError(f"every weight in {weight!r} is zero. Give some rows a weight above zero.")
    counts = weights > 0
    if not counts.all():
        notices.append(Note("weightless_rows", f"Left out {np.sum(~counts):,} row(s) whose weight is 0."))
    return positions[counts], truth[counts], weights[counts], notices
