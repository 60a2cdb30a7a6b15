"""Any column becomes a few levels: numbers and dates are binned, and rare categories pooled."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from selector.core.errors import Key
from selector.core.segments import Segmenting
from selector.data.split_column import read_times
from selector.tables.affixes import without_affixes
from selector.tables.categories import Spellings
from selector.tables.kinds import find_affixes, likely_kind
from selector.tables.numbers import parse_numbers
from selector.tables.periods import period_numbers
from selector.tables.table import Table

BLANK, OTHER = "(blank)", "(other)"
MOST_LEVELS = 50
FEW_ROWS = 30  # in a level that is pooled; fewer in a small table
BINS, FEW_VALUES = 5, 12
MOST_PERIODS = 16
_CALENDAR = ("D", "W", "M", "Q", "Y")


def segmentings(table: Table, names: Sequence[str], time: str | None, key: Key = ()) -> dict[str, Segmenting]:
    headers = [table.header(name, (*key, place) if key else ()) for place, name in enumerate(names)]
    found = {name: _of_column(table, name, name == time) for name in dict.fromkeys(headers)}
    if time is not None and time not in found and table.find(time):
        of_time = _of_column(table, time, is_ordered=True)
        found[time] = Segmenting(of_time.levels, of_time.codes, is_time=True)
    return found


def _of_column(table: Table, name: str, is_ordered: bool) -> Segmenting:
    kind = likely_kind(table, name)
    if kind == "date":
        return _of_days(read_times(table, name))
    if kind == "number":
        numbers = parse_numbers(without_affixes(table, name, find_affixes(table, name)), name)[0]
        return _binned(numbers, lambda row: f"{numbers[row]:.15g}", 2 * BINS if is_ordered else BINS)
    spellings = Spellings.of(table, name)
    if kind == "duration" or is_ordered or period_numbers(spellings.levels()[1]) is not None:
        return _binned(read_times(table, name), lambda row: spellings.written[spellings.codes[row]], 2 * BINS)
    return _pooled(spellings)


def _pooled(spellings: Spellings) -> Segmenting:
    """The commonest first, each in the spelling of its first row."""
    codes, _ = spellings.levels()
    first_rows, sizes = np.unique(codes, return_index=True, return_counts=True)[1:]
    order = np.argsort(-sizes, kind="stable")
    count = min(int(np.sum(sizes >= np.clip(len(codes) // 100, 5, FEW_ROWS))), MOST_LEVELS)
    names = [spellings.written[spellings.codes[row]] or BLANK for row in first_rows[order[:count]]]
    places = np.minimum(np.argsort(order), count)
    return Segmenting((*names, *[OTHER] * (count < len(sizes))), places[codes].astype(np.int16))


def _binned(values: np.ndarray, written: Callable[[int], str], bins: int) -> Segmenting:
    """Into bins of about equally many rows, each named by the values at its ends."""
    filled = np.flatnonzero(~np.isnan(values))
    distinct, rows, sizes = np.unique(values[filled], return_index=True, return_counts=True)
    starts = np.arange(len(distinct))
    if len(distinct) > FEW_VALUES:
        middles = np.cumsum(sizes) - sizes / 2
        starts = np.unique(middles * bins // len(filled), return_index=True)[1]
    ends = [
        (written(filled[rows[a]]), written(filled[rows[b - 1]]))
        for a, b in zip(starts, [*starts[1:], len(distinct)], strict=False)
    ]
    names = [low if low == high else f"{low} to {high}" for low, high in ends]
    return _with_blanks(names, np.searchsorted(distinct[starts], values[filled], "right") - 1, filled, len(values))


def _of_days(days: np.ndarray) -> Segmenting:
    """By the shortest period of the calendar that gives few enough."""
    filled = np.flatnonzero(~np.isnan(days))
    distinct, which = np.unique(np.floor(days[filled]).astype("int64"), return_inverse=True)
    dates = pd.DatetimeIndex(distinct.astype("datetime64[D]").astype("datetime64[s]"))
    for period in _CALENDAR:
        codes, periods = pd.factorize(dates.to_period(period))
        if len(periods) <= MOST_PERIODS:
            names = [f"week of {each.start_time.date()}" if period == "W" else str(each) for each in periods]
            return _with_blanks(names, codes[which], filled, len(days))
    years = np.full(len(days), np.nan)
    years[filled] = dates.year.to_numpy()[which]
    return _binned(years, lambda row: f"{years[row]:.0f}", BINS)


def _with_blanks(names: list[str], codes: np.ndarray, filled: np.ndarray, rows: int) -> Segmenting:
    all_codes = np.full(rows, len(names), np.int16)
    all_codes[filled] = codes
    return Segmenting((*names, *[BLANK] * (len(filled) < rows)), all_codes)
