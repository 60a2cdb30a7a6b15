"""Times of day and lengths of time, which both become seconds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.tables.numbers import distinct, no_value, number_fields, parse_numbers
from selector.tables.spans import Span
from selector.tables.table import Table, as_text, is_text, matches

# What the first part of 12:30 counts.
HOURS, MINUTES = "hours", "minutes"
DAY = 86_400
_CLOCK = (
    r"^(?P<minus>-?)(?:(?P<days>\d+)(?: ?(?:days?|d)[, ]*\+?|[. ]))?"
    r"(?P<first>\d+)[:h](?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|z|uhr|[-+]\d\d(?::?\d\d)?)?$"
)
_UNITS = {
    "weeks?|wks?|w": 7 * DAY,
    "days?|d": DAY,
    "hours?|hrs?|h": 3600,
    "minutes?|mins?|m": 60,
    "seconds?|secs?|s": 1,
}
# As in 1h 30m, 90 minutes, or ISO's P1DT2H.
_IN_WORDS = (
    "^(?P<minus>-?)p?"
    + "".join(rf"t?(?:(?P<n{size}>\d+(?:\.\d+)?) ?(?:{names})\.?[, ]*(?:and )?)?" for names, size in _UNITS.items())
    + "$"
)
_MAY_BE_ANYTHING = r"^-?(p?[\d.]+ ?[a-z])?$"  # 5m may be metres, and 20s an age


def look_like_durations(words: pa.Array) -> np.ndarray:
    in_words = matches(words, _IN_WORDS) & matches(words, r"\d")
    is_clear = matches(words, _CLOCK) | (in_words & ~matches(words, _MAY_BE_ANYTHING))
    return is_clear | (in_words & is_clear.any())


def first_part_of(table: Table, name: str) -> str:
    """59:30 is under an hour where others have fractions of a second, or where longer times are written 1:02:03."""
    if not is_text(column := table.column(name)):
        return HOURS
    parts = number_fields(distinct(as_text(column))[1], _CLOCK, ("first", "second", "third", "fraction"))
    is_long = ~np.isnan(parts["third"])
    is_short = ~np.isnan(parts["second"]) & ~is_long
    if not np.isnan(parts["fraction"][is_short]).all():
        return MINUTES
    hours = parts["first"][is_long]
    # Times of day that have seconds only now and then reach into the afternoon.
    are_races = is_long.any() and is_short.any() and hours.min() > 0 and hours.max() < 10
    return MINUTES if are_races and parts["first"][is_short].max() < 60 else HOURS


def parse_durations(
    table: Table, name: str, first_part: str, span: Span | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The column in seconds, NaN where there are none; and the rows that hold something else."""
    column = table.column(name)
    if column.dtype.kind == "m":
        return parse_numbers(table, name)
    codes, words = distinct(as_text(column))
    seconds = _of_clock(words, first_part)
    if (rest := np.flatnonzero(np.isnan(seconds))).size:
        seconds[rest] = _of_words(words.take(rest))
    values = seconds[codes]
    strays = np.flatnonzero(np.isnan(values) & ~no_value(words, table)[codes])
    if span and len(strays):
        values[strays] = _of_bare_numbers(table.take(strays), name, span)
    return values, strays[np.isnan(values[strays])]


def _of_clock(words: pa.Array, first_part: str) -> np.ndarray:
    parts = number_fields(words, _CLOCK, ("days", "first", "second", "third", "fraction"))
    first, second, fraction = parts["first"], parts["second"], parts["fraction"]
    is_short = np.isnan(parts["third"])
    has_half, is_afternoon = matches(words, r"[ap]\.?m"), matches(words, r"p\.?m")
    first = np.where(has_half, first % 12 + 12 * is_afternoon, first)
    clock = (
        3600 * first + 60 * second + np.nan_to_num(parts["third"]) + np.nan_to_num(fraction) * np.where(is_short, 60, 1)
    )
    if first_part == MINUTES:
        clock = np.where(is_short & ~has_half, clock / 60, clock).round(6)
    # Python writes minus one hour as -1 day, 23:00:00.
    sign = np.where(pc.starts_with(words, "-"), -1, 1)
    return np.where(np.isnan(parts["days"]), sign * clock, sign * DAY * parts["days"] + clock)


def _of_words(words: pa.Array) -> np.ndarray:
    parts = np.array(list(number_fields(words, _IN_WORDS, [f"n{size}" for size in _UNITS.values()]).values()))
    seconds = np.where(np.isnan(parts).all(0), np.nan, np.array(list(_UNITS.values())) @ np.nan_to_num(parts))
    return np.where(pc.starts_with(words, "-"), -seconds, seconds)


def _of_bare_numbers(table: Table, name: str, span: Span) -> np.ndarray:
    """Programs count seconds, and spreadsheets count days. Training's range must show which."""
    numbers = parse_numbers(table, name)[0]
    as_days = (numbers * DAY).round(3)
    fit_seconds, fit_days = (
        span.is_near(values) & ((values % 1 == 0) | (span.decimals > 0)) for values in (numbers, as_days)
    )
    if len(unclear := np.flatnonzero((fit_seconds == fit_days) & (np.abs(numbers) > 0))):
        raise InputError(
            f"{table.cell(name, unclear[0])}, but in training this column held times, and a bare number does not say "
            "what it counts. Write it as 1:30:00 or 90 min."
        )
    return np.where(fit_days, as_days, numbers)
