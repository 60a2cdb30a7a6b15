"""A column of dates, and the features that it becomes."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.tables.date_text import NO_DATE, Readings, read_dates
from selector.tables.numbers import distinct, no_value, parse_numbers
from selector.tables.spans import Span
from selector.tables.table import Table, as_chunks, as_text, is_text, matches

PARTS = ("days", "month", "day", "day_of_week", "hour")
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day_first", "month_first", "year_first"
# Databases write "never" and "since ever" as the first or the last year that they have.
_REAL = (np.datetime64("0002-01-01", "us"), np.datetime64("9000-01-01", "us"))
_EPOCH = np.datetime64(0, "us")
_SPREADSHEET_EPOCH = -25_569  # in days
_FURTHEST = 20 * 365  # days by which a bare number may lie outside training's dates


def look_like_dates(words: pa.Array) -> np.ndarray:
    """Plain digits are numbers, although they could be read as dates."""
    return read_dates(words).are_dates & ~matches(words, r"^\d+$")


def are_months(numbers: np.ndarray) -> bool:
    """Whether these are 03.2024 and the like, which another program has taken for numbers."""
    return len(np.unique(numbers // 1)) > 2 and not np.isnat(_of_month_numbers(numbers)).any()


def parse_dates(
    table: Table, name: str, usual: str | None = None, span: Span | None = None
) -> tuple[pd.DatetimeIndex, np.ndarray, str | None]:
    """The dates, the rows that hold something else, and the order of day and month if they are numbers.

    `usual` and `span` are the order and the range of days in training.
    """
    column, strays, order = table.column(name), np.array([], int), None
    if column.dtype.kind == "M":
        dates = pd.DatetimeIndex(column)
        moments = (dates.tz_convert(None) if dates.tz else dates).as_unit("us").to_numpy()
    elif not is_text(column):
        moments, strays = np.full(len(table), NO_DATE), np.flatnonzero(column.notna())
    elif (moments := _of_iso(as_chunks(column))) is None:
        moments, strays, order = _of_text(table, name, usual, span)
    if len(strays):
        with suppress(InputError):  # an unclear number is no date either
            moments[strays] = _of_numbers(parse_numbers(table.part(strays), name)[0], span)
        strays = strays[np.isnat(moments[strays])]
    is_never = (moments < _REAL[0]) | (moments >= _REAL[1])
    return pd.DatetimeIndex(np.where(is_never, NO_DATE, moments)), strays, order


def _of_iso(text: pa.Array | pa.ChunkedArray) -> np.ndarray | None:
    """The usual spelling, which Arrow reads far faster."""
    cells = pc.if_else(pc.equal(text, ""), None, text)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            cells[:100].cast(pa.timestamp("us", zone))  # failing is slow, so fail on a few
            return cells.cast(pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)
    return None


def _of_text(
    table: Table, name: str, usual: str | None, span: Span | None
) -> tuple[np.ndarray, np.ndarray, str | None]:
    codes, words = distinct(as_text(table.column(name)))
    readings = read_dates(words)
    order, stated = None, table.spelling.dates or usual or table.date_orders.get(name)
    if readings.has_order.any():
        is_year_first = stated == YEAR_FIRST or (stated is None and _seem_year_first(readings, span))
        order = YEAR_FIRST if is_year_first else _order(table, name, readings, codes, usual)
        table.date_orders.update({name: order} if order else {})
    moments = getattr(readings, order or DAY_FIRST)
    is_stray = np.isnat(moments) & ~readings.is_never & ~no_value(words, table)
    return moments[codes], np.flatnonzero(is_stray[codes]), order


def _seem_year_first(readings: Readings, span: Span | None) -> bool:
    """Whether 21/03/15 is in 2021. Read the other way, its days would scatter the column over thirty years."""
    by_year = (readings.year_first[readings.has_order] - _EPOCH) / np.timedelta64(1, "D")
    others = np.where(np.isnat(readings.day_first), readings.month_first, readings.day_first)[readings.has_order]
    by_other = (others - _EPOCH) / np.timedelta64(1, "D")
    if np.isnan(by_year).any() or np.isnan(by_other).any():
        return not np.isnan(by_year).any()
    if span is None:
        return bool(np.ptp(by_year) < np.ptp(by_other) / 3)
    off_by_year, off_by_other = (np.abs(days - days.clip(span.low, span.high)).mean() for days in (by_year, by_other))
    return bool(off_by_year + 365 < off_by_other / 2)


def _order(table: Table, name: str, readings: Readings, codes: np.ndarray, usual: str | None) -> str | None:
    """The user's, training's, or the one that the file's dates show. A date that goes against it is an error."""

    def first_row(words: np.ndarray) -> int:
        return int(words[codes].argmax())

    day_first, month_first = ~np.isnat(readings.day_first), ~np.isnat(readings.month_first)
    proofs = {DAY_FIRST: day_first & ~month_first, MONTH_FIRST: month_first & ~day_first}
    shown = {order: first_row(words) for order, words in proofs.items() if words.any()}
    order = (
        table.spelling.dates or usual or table.date_orders.get(name) or min(shown, key=shown.__getitem__, default=None)
    )
    if order is None:
        if (unclear := day_first & (readings.day_first != readings.month_first)).any():
            raise InputError(
                f"{table.cell(name, first_row(unclear))}, and no date there shows whether the day or the month comes "
                "first. Set `data.dates` (or --dates) to day_first or month_first."
            )
        return None
    for other, row in shown.items():
        if other != order and usual and not table.spelling.dates:
            raise InputError(
                f"{table.cell(name, row)}, but in training this column's dates were {order}. If all of these rows "
                f"are {other}, say so with --dates {other}; otherwise write them all one way."
            )
        if other != order:
            raise InputError(
                f"{table.cell(name, row)}, but the column's dates are {order} (by `data.dates`, or by its other "
                "values). Write them all one way."
            )
    return order


def _of_numbers(numbers: np.ndarray, span: Span | None) -> np.ndarray:
    """Dates that arrive as bare numbers. Their size tells what they count."""
    size = np.abs(numbers)
    days = np.select(
        [(numbers >= 3000) & (numbers < 100_000), (size >= 1e8) & (size < 1e10), (size >= 1e10) & (size < 1e13)],
        [numbers + _SPREADSHEET_EPOCH, numbers / 86_400, numbers / 86_400_000],
        np.nan,
    )
    if span:  # R and Stata count days too, from other years
        days[(days < span.low - _FURTHEST) | (days > span.high + _FURTHEST)] = np.nan
    counted = _EPOCH + (days * 86_400_000).round().astype("m8[ms]")
    moments = np.where(np.isnat(counted), _of_month_numbers(numbers), counted)
    if len(compact := np.flatnonzero((numbers >= 1.9e7) & (numbers < 2.1e13) & np.isnat(moments))):
        moments[compact] = read_dates(pa.array(numbers[compact].astype(np.int64)).cast(pa.large_string())).day_first
    return moments


def _of_month_numbers(numbers: np.ndarray) -> np.ndarray:
    month, year = numbers // 1, numbers % 1 * 10_000
    fits = (month >= 1) & (month <= 12) & (np.abs(year - year.round()) < 0.02) & (year > 1900) & (year < 2100)
    return np.where(fits, (year.round() - 1970) * 12 + month - 1, np.nan).astype("M8[M]").astype("M8[us]")


def date_part(dates: pd.DatetimeIndex, part: str) -> np.ndarray:
    if part == "days":
        return (dates.to_numpy() - _EPOCH) / np.timedelta64(1, "D")
    return np.asarray(getattr(dates, part), float)
