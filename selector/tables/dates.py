"""Dates in their usual spellings, and the features they become."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.tables.numbers import distinct, no_value
from selector.tables.table import Table, as_text, matches

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(,? ?[ t]\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?)?$"
_YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_DATE = (
    r"^((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|(19|20)\d\d-(0[1-9]|1[0-2])|\d{1,2}[-/.] ?\d{1,2}[-/.] ?\d{4}"
    r"|\d{1,2}[-/]\d{1,2}[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|{_DAY}[- /]?{_MONTH},?[- /]?(\d\d|\d{{4}})|{_MONTH}[- ]{_DAY},?[- ]\d{{4}}|{_MONTH}[- ]\d{{4}}){_TIME}"
)
PARTS = ("days", "month", "day", "day_of_week", "hour")


def look_like_dates(words: pa.Array) -> np.ndarray:
    return matches(words, _DATE)


def parse_dates(table: Table, name: str, usual: str | None = None) -> tuple[pd.DatetimeIndex, np.ndarray, str | None]:
    """The dates, the rows that hold something else, and the order of day and month if they are numbers.

    `usual` is the order to assume if neither the values nor the user settle it.
    """
    column = table.column(name)
    if column.dtype.kind == "M":
        dates = pd.DatetimeIndex(column)
        return dates.tz_convert(None) if dates.tz else dates, np.array([], int), None
    codes, words = distinct(as_text(column))
    blank = no_value(words, table)
    text = pc.if_else(look_like_dates(words), words, None).to_pandas().astype("str")
    numeric = text.str.extract(_YEAR_LAST).dropna().astype(int)
    order = None
    if len(numeric):
        order = _order(table, name, numeric, codes, usual)
        text = text.str.replace(_YEAR_LAST, lambda found: _iso(found, order), regex=True)
    text = text.str.upper()
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    if (rest := dates.isna() & text.notna() & ~_impossible_month(text)).any():
        dates[rest] = pd.to_datetime(text[rest], format="mixed", errors="coerce", utc=True).dt.as_unit("us")
    strays = np.flatnonzero((dates.isna().to_numpy() & ~blank)[codes])
    return pd.DatetimeIndex(dates).tz_convert(None)[codes], strays, order


def _impossible_month(text: pd.Series) -> pd.Series:
    """The lenient parser would swap these with the day."""
    return text.str.contains(r"^\d{4}[-/.](?:1[3-9]|[2-9]\d)")


def _iso(found: re.Match[str], order: str | None) -> str:
    first, second, year = map(int, found.groups())
    month, day = (second, first) if order == "day_first" else (first, second)
    return f"{year if year > 99 else year + (2000 if year < 69 else 1900):04}-{month:02}-{day:02}"


def _order(table: Table, name: str, numeric: pd.DataFrame, codes: np.ndarray, usual: str | None) -> str:
    def cell(word: int) -> str:
        return table.cell(name, int(np.argmax(codes == word)))

    proofs = {
        order: numeric.index[numeric[position] > 12][0]
        for position, order in enumerate(("day_first", "month_first"))
        if (numeric[position] > 12).any()
    }
    order = table.spelling.dates or next(iter(proofs), usual)
    if order is None:
        raise InputError(
            f"{cell(numeric.index[0])}, and no date there shows whether the day or the month comes first. Set "
            "`data.dates` (or --dates) to day_first or month_first."
        )
    for other, word in proofs.items():
        if other != order:
            raise InputError(
                f"{cell(word)}, but the column's dates are {order} (by `data.dates`, or by its other values). "
                "Write them all one way."
            )
    return order


def date_part(dates: pd.DatetimeIndex, part: str) -> np.ndarray:
    if part == "days":
        return np.asarray((dates - pd.Timestamp(0)) / pd.Timedelta(days=1), float)
    return np.asarray(getattr(dates, part), float)
