"""Whether 1.234 is just over one, or over a thousand."""

import numpy as np

from selector.core.errors import InputError
from selector.tables.spans import FINE, Span
from selector.tables.table import Table

AMBIGUOUS = r"(^|[^\d.,])[1-9]\d{0,2}[.,]\d{3}([^\d.,]|$)"


def unprompted_mark(table: Table, has_comma: bool) -> str | None:
    """For a row that comes alone: training's mark, or the one that goes with the separator."""
    return table.usual_decimal or (None if has_comma or table.separator == ";" else ".")


def points_are_decimal(table: Table, values: np.ndarray, span: Span | None) -> bool:
    """A quick way to be sure, for a column that has no commas. `values` are read with decimal points."""
    if table.spelling.decimal:
        return table.spelling.decimal == "."
    if unprompted_mark(table, has_comma=False) != "." or table.shown_decimal == ",":
        return False
    small = values[(np.abs(values) >= 1) & (np.abs(values) < 1000)] if span else values
    return span is None or not _misfits(small, small * 1000, span).any()


def choose_readings(
    table: Table, name: str, with_point: np.ndarray, with_comma: np.ndarray, span: Span | None
) -> np.ndarray:
    """Each row's number. Most cells can be read with one mark only; the others follow the column, or the file."""
    either = np.where(np.isnan(with_point), with_comma, with_point)
    unclear = np.flatnonzero((with_point < with_comma) | (with_point > with_comma))
    lead = int(np.isnan(with_comma).sum() - np.isnan(with_point).sum())
    by_column = None if lead == 0 else "." if lead > 0 else ","
    have_comma = np.abs(with_comma[unclear]) < np.abs(with_point[unclear])
    for has_comma in np.unique(have_comma):
        rows, alone = unclear[have_comma == has_comma], unprompted_mark(table, has_comma)
        mark = table.spelling.decimal or by_column or table.shown_decimal or alone
        chosen, other = (with_comma[rows], with_point[rows]) if mark == "," else (with_point[rows], with_comma[rows])
        doubtful = np.full(len(rows), mark is None)
        if span and not table.spelling.decimal:
            if by_column == alone == mark:
                doubtful |= ~span.is_near(chosen) & span.is_near(other)
            else:
                doubtful |= _misfits(chosen, other, span)
            if alone not in (None, mark):  # among other neighbours, the row would be read the other way
                doubtful |= span.is_near(other) | ~span.is_near(chosen)
        if doubtful.any():
            row = rows[doubtful.argmax()]
            raise InputError(
                f"{table.cell(name, row)}, which could be {with_point[row]:g} or {with_comma[row]:g}. Name the decimal "
                "mark with `data.decimal` (or --decimal): '.' or ','."
            )
        either[rows] = chosen
    return either


def _misfits(chosen: np.ndarray, other: np.ndarray, span: Span) -> np.ndarray:
    """Whether training had numbers like the other reading only. The smaller of the two has three decimals."""
    is_too_fine = (span.decimals < FINE) & (np.abs(chosen) < np.abs(other))
    return (~span.is_near(chosen) | is_too_fine) & span.is_near(other)
