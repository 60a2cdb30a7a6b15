"""The column that gives each row its group, time or fold."""

import numpy as np

from selector.core.errors import InputError
from selector.tables.dates import date_part, parse_dates
from selector.tables.features import category_levels
from selector.tables.numbers import parse_numbers
from selector.tables.table import Table


def split_values(table: Table, role: str, name: str) -> np.ndarray:
    """Numbered from 0 without gaps; times keep their order."""
    if role == "time":
        values = read_times(table, name)
    else:
        codes, levels = category_levels(table, name)
        order = sorted(range(len(levels)), key=lambda code: (len(levels[code]), levels[code]))
        values = np.where([bool(level) for level in levels], np.argsort(order), np.nan)[codes]
    if (gaps := np.flatnonzero(np.isnan(values))).size:
        expected = "a date or a number" if role == "time" else f"a {role}"
        raise InputError(
            f"{table.cell(name, gaps[0])}, but every row needs {expected}. Fill it in or remove the row.",
            ("validation", role),
        )
    return np.unique(values, return_inverse=True)[1]


def read_times(table: Table, name: str) -> np.ndarray:
    if table.column(name).dtype.kind != "M":
        numbers, strays = parse_numbers(table, name)
        if 2 * len(strays) < len(table):
            return numbers
    return date_part(parse_dates(table, name)[0], "days")
