"""The column that gives each row its group, time or fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from selector.core.errors import InputError
from selector.core.split import Split
from selector.tables.categories import category_levels
from selector.tables.dates import date_part, parse_dates
from selector.tables.durations import first_part_of, parse_durations
from selector.tables.kinds import likely_kind
from selector.tables.numbers import NO_VALUE, parse_numbers
from selector.tables.periods import period_numbers
from selector.tables.table import Table

ORDER_STRETCHES = 30


@dataclass(frozen=True)
class SplitValues:
    """Each row's group, moment and given fold, as far as the split has them."""

    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    folds: np.ndarray | None = None
    group_names: Mapping[int, str] = field(default_factory=dict)  # only of groups that might return


def read_split(table: Table, split: Split) -> SplitValues:
    if split.by_order:
        return SplitValues(groups=np.arange(len(table)) * min(ORDER_STRETCHES, len(table)) // len(table))
    found = {role: split_values(table, role, name, lenient=split.automatic) for role, name in split.columns.items()}
    names = {}
    if split.mixed and split.group:
        codes, levels = category_levels(table, split.group)
        groups, first_rows = np.unique(found["group"], return_index=True)
        named = zip(groups.tolist(), np.array(levels, object)[codes[first_rows]], strict=True)
        names = {group: name for group, name in named if name not in NO_VALUE}
    return SplitValues(found.get("group"), found.get("time"), found.get("fold"), names)


def split_values(table: Table, role: str, name: str, lenient: bool = False) -> np.ndarray:
    """Numbered from 0 without gaps; times keep their order.

    If `lenient`, a row with no group is one of its own, and a row with no time comes first, so that it only trains.
    """
    if role == "time":
        values = read_times(table, name)
    else:
        codes, levels = category_levels(table, name)
        order = sorted(range(len(levels)), key=lambda code: (len(levels[code]), levels[code]))
        blank = [level in NO_VALUE if lenient else not level for level in levels]
        values = np.where(blank, np.nan, np.argsort(order))[codes]
    gaps = np.flatnonzero(np.isnan(values))
    if gaps.size and not lenient:
        expected = "a date or a number" if role == "time" else f"a {role}"
        raise InputError(
            f"{table.cell(name, gaps[0])}, but every row needs {expected}. Fill it in or remove the row.",
            ("validation", role),
        )
    values = values.copy()
    values[gaps] = -np.inf if role == "time" else -1 - np.arange(len(gaps))
    return np.unique(values, return_inverse=True)[1]


def read_times(table: Table, name: str) -> np.ndarray:
    kind = likely_kind(table, name)
    if kind == "duration":
        return parse_durations(table, name, first_part_of(table, name))[0]
    if kind != "date":
        numbers, strays = parse_numbers(table, name)
        if 2 * len(strays) < len(table):
            return numbers
        codes, levels = category_levels(table, name)
        if (periods := period_numbers(levels)) is not None:
            return periods[codes]
    return date_part(parse_dates(table, name)[0], "days")
