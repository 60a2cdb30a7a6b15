"""The target column, and other columns of labels."""

import numpy as np
import pandas as pd

from selector.core import limits
from selector.core.errors import InputError, listing, suggestion
from selector.core.labels import Classes, Label, as_number, plain
from selector.core.notices import Notice
from selector.tables.features import category_levels
from selector.tables.numbers import NO_VALUE
from selector.tables.table import Table

NO_LABEL = -1
_KEY = ("data", "target")


def find_classes(table: Table, target: str) -> Classes:
    """The classes, sorted, each in its most common spelling."""
    codes, levels = category_levels(table, target)
    levels = _without_gaps(levels)
    present = [level for level in levels if level]
    numbers = [as_number(level.replace(",", ".")) for level in present]
    numeric = None not in numbers
    if numeric and len(present) > 10 and (any(n % 1 for n in numbers if n) or len(present) > max(20, len(codes) / 5)):
        raise InputError(
            f"{target!r} looks continuous: it has {len(present):,} different numbers. Classification needs "
            "classes; make a column such as 'above 100' and use that.",
            _KEY,
        )
    if len(present) > limits.CLASSES:
        raise InputError(
            f"{target!r} has {len(present):,} classes, over the limit of {limits.CLASSES}. Check that it is the "
            "right column, or merge rare classes.",
            _KEY,
        )
    if len(present) < 2:
        raise InputError(f"expected two or more classes in {target!r}, found {listing(present) or 'none'}.", _KEY)
    written = pd.Series(table.column(target).array).groupby(codes)
    labels = [written.get_group(code).value_counts().index.tolist()[0] for code, key in enumerate(levels) if key]
    order = np.argsort(np.array(numbers if numeric else present), kind="stable")
    return Classes(_as_values([labels[index] for index in order], from_text=table.separator is not None))


def _without_gaps(levels: list[str]) -> list[str]:
    """NA is a class like any other, except beside classes that are all numbers."""
    others = [level for level in levels if level not in NO_VALUE]
    numeric = len(others) > 1 and all(as_number(level) is not None for level in others)
    return ["" if numeric and level in NO_VALUE else level for level in levels]


def _as_values(labels: list[Label], from_text: bool) -> tuple[Label, ...]:
    """Text such as 0 and 1 becomes numbers again, where that keeps the spelling."""
    labels = [label if isinstance(label, bool | int | float) else str(label).strip() for label in labels]
    if from_text:
        for convert in (int, float, {"True": True, "False": False}.get):
            try:
                values = tuple(convert(str(label)) for label in labels)
            except ValueError:
                continue
            if list(map(str, values)) == labels and None not in values:
                return tuple(value for value in values if value is not None)
    return tuple(labels)


def class_indices(table: Table, name: str, classes: Classes, blanks_allowed: bool) -> np.ndarray:
    codes, levels = category_levels(table, name)
    indices = [classes.index(level) if level else None for level in levels]
    for code, (level, index) in enumerate(zip(levels, indices, strict=True)):
        if index is None and not (blanks_allowed and plain(level) in NO_VALUE):
            raise InputError(
                f"{table.cell(name, int(np.argmax(codes == code)))}, which is not one of the classes. "
                f"{suggestion(level, classes.names)}"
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
    message = (
        f"Left out {len(blank):,} row(s) with no label in {target!r}, the first at {table.line_word} "
        f"{table.lines[blank[0]]}."
    )
    return rows, truth[rows], [Notice("unlabelled_rows", message)]
