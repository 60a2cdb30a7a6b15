"""The target column, and other columns of labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from selector.core.errors import InputError, suggestion
from selector.core.labels import Classes, plain, without_mark
from selector.core.notices import Notice
from selector.tables.categories import category_levels
from selector.tables.numbers import NO_VALUE
from selector.tables.table import Table

NO_LABEL = -1


def respelled(table: Table, name: str) -> Table:
    """With `data.labels` applied to this column."""
    if not table.spelling.labels:
        return table
    written, meant = Classes(tuple(table.spelling.labels)), list(table.spelling.labels.values())
    codes, values = table.column(name).array.factorize(use_na_sentinel=False)
    found = [(value, written.index(value)) for value in values.tolist()]
    labels = np.array([value if index is None else meant[index] for value, index in found], object)
    return replace(
        table, frame=table.frame.assign(**{table.header(name): pd.Series(labels[codes], table.frame.index, object)})
    )


def class_indices(table: Table, name: str, classes: Classes, blanks_allowed: bool, what: str = "classes") -> np.ndarray:
    codes, levels = category_levels(respelled(table, name), name, classes.apart)
    indices = [classes.index(level) if level else None for level in levels]
    for code, (level, index) in enumerate(zip(levels, indices, strict=True)):
        if index is None and not (blanks_allowed and plain(level) in NO_VALUE):
            is_marked = classes.index(without_mark(level)) is not None
            raise InputError(
                f"{table.cell(name, int(np.argmax(codes == code)))}, which is not one of the {what}. "
                + suggestion(level, classes.names)
                + " If so, list it under `data.labels` in the config." * is_marked
            )
    return np.array([NO_LABEL if index is None else index for index in indices], np.intp)[codes]


def labelled_rows(table: Table, target: str, classes: Classes) -> tuple[np.ndarray, np.ndarray, list[Notice]]:
    """The positions of the rows that have a label, and their classes."""
    truth = class_indices(table, target, classes, blanks_allowed=True)
    rows, blank = np.flatnonzero(truth != NO_LABEL), np.flatnonzero(truth == NO_LABEL)
    if not len(rows):
        raise InputError(f"no row of {table.origin} has a label in {target!r}. Fill the column in.")
    if not len(blank):
        return rows, truth, []
    message = f"Left out {len(blank):,} row(s) with no label in {target!r}, the first at {table.place(blank[0])}."
    return rows, truth[rows], [Notice("unlabelled_rows", message)]
