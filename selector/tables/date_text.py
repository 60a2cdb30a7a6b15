"""Dates and timestamps as people and programs spell them. Each cell is read by itself."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.tables.numbers import field_numbers

NO_DATE = np.datetime64("NaT", "us")
FIRST_OF_THE_1900S = 69  # among years of two digits

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PARTS = {
    "YEAR": r"(?P<year>\d{4})",
    "RECENT": r"(?P<year>(?:19|20)\d\d)",
    "SHORT": r"'?(?P<year>\d{4}|\d\d)",
    "MONTH": r"(?P<month>\d\d?)",
    "NAME": rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?",
    "DAY": r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?",
}
_DAYS = [
    re.compile(re.sub("|".join(_PARTS), lambda name: _PARTS[name[0]], spelling))
    for spelling in (
        r"YEAR[-/._年] ?MONTH[-/._月] ?DAY日?",
        r"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?YEAR",
        r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d\d)",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        r"DAY[- /]?(?:of )?NAME,?[- /]?SHORT",
        r"NAME[- /]DAY(?:,[- /]?|[- /])SHORT",
        r"YEAR[- /]NAME(?:[- /]DAY)?",
        r"NAME,?[- /]?YEAR",
        r"NAME(?:[-/]| ?')?(?P<year>\d\d)",
        r"RECENT[-/m年]MONTH月?",
        r"MONTH[-/.]RECENT",
        r"RECENT(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | (at|um)$")
_NEVER = re.compile(r"0000-00-00|-?infinity")

# Hours east of UTC. Another abbreviation, or a place, leaves the time as it is written.
_ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"bst": 1, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9, "aest": 10, "aedt": 11}
_AFTER_TIME = (
    r"(?:[.,:](?P<fraction>\d+))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|msk|uhr|[a-z]{2,3}t\b|[a-z]+/[a-z_/]+)?"
    r" ?(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?(?: ?[(\[].*[)\]]| [a-z]{2,3}[tc]\b)?"
    r"(?:,? (?P<after>.+))?$"
)
_HOUR, _SIXTY = r"(?P<hour>[01]?\d|2[0-4])", r"[0-5]\d"
_TIMES = (
    rf"^(?:(?P<before>.+?)(?:,? +| - |[t_:-]))??{_HOUR}:(?P<minute>{_SIXTY})(?::(?P<second>{_SIXTY}))?{_AFTER_TIME}",
    # Without colons, a time is known only by following a date whose year has four digits.
    rf"^(?P<before>\d{{4}}[-/._]?\d\d[-/._]?\d\d|\d\d[-/.]\d\d[-/.]\d{{4}}|\d\d-[a-z]{{3}}-\d+ )"
    r"[ t_-]?(?P<hour>[01]\d|2[0-3])[._h-]?"
    rf"(?P<minute>{_SIXTY})(?:[._-]?(?P<second>{_SIXTY}))?{_AFTER_TIME}",
    rf"^(?P<before>\d{{4}}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{{4}})[ t]{_HOUR}(?P<minute>)(?P<second>){_AFTER_TIME}",
)


@dataclass(frozen=True)
class Readings:
    """Each cell as a moment in UTC, or NaT. They differ only for dates such as 03/04/2024 and 21/03/15."""

    day_first: np.ndarray
    month_first: np.ndarray
    year_first: np.ndarray
    has_order: np.ndarray  # whether day and month are both numbers that come before the year
    is_never: np.ndarray  # a word for no date at all

    @property
    def are_dates(self) -> np.ndarray:
        return ~np.isnat(self.day_first) | ~np.isnat(self.month_first) | ~np.isnat(self.year_first) | self.is_never


def read_dates(words: pa.Array) -> Readings:
    """`words` are trimmed and in lower case."""
    days, microseconds = _without_times(words)
    encoded = days.dictionary_encode()  # timestamps are many, but their days are few
    codes, spelled = np.asarray(encoded.indices), encoded.dictionary.to_pylist()
    found = [_read_day(text) for text in spelled]
    day_first, month_first, year_first = (
        np.array([each[order] for each in found], "M8[D]")[codes] for order in range(3)
    )
    return Readings(
        day_first=day_first + microseconds,
        month_first=month_first + microseconds,
        year_first=year_first + microseconds,
        has_order=np.array([each[3] for each in found], bool)[codes],
        is_never=np.array([bool(_NEVER.fullmatch(text)) for text in spelled], bool)[codes],
    )


def _without_times(words: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """What is left of each cell, and its time since midnight in UTC."""
    days, seconds = words, np.zeros(len(words))
    rest = np.arange(len(words))
    for pattern in _TIMES:
        parts = pc.extract_regex(words.take(rest), pattern)
        has_time = np.asarray(parts.is_valid())
        if has_time.any():
            parts, rows = parts.filter(has_time), rest[has_time]
            seconds[rows] = _seconds(parts)
            around = pc.binary_join_element_wise(
                parts.field("before"), parts.field("after"), pa.scalar(" ", words.type)
            )
            days = pc.replace_with_mask(days, np.isin(np.arange(len(words)), rows), pc.utf8_trim(around, " "))
        rest = rest[~has_time]
    return days, (seconds * 1e6).round().astype("m8[us]")


def _seconds(parts: pa.StructArray) -> np.ndarray:
    def number(name: str) -> np.ndarray:
        return np.nan_to_num(field_numbers(parts.field(name)))

    def equals(name: str, text: str) -> np.ndarray:
        return np.asarray(pc.equal(parts.field(name), text))

    hour = np.where(equals("half", ""), number("hour"), number("hour") % 12 + 12 * equals("half", "p"))
    fraction = number("fraction") / 10.0 ** np.minimum(np.asarray(pc.binary_length(parts.field("fraction"))), 300)
    zones = parts.field("zone").dictionary_encode()
    by_name = np.array([_ZONES.get(zone, 0) for zone in zones.dictionary.to_pylist()])[np.asarray(zones.indices)]
    by_offset = (number("zone_hours") + number("zone_minutes") / 60) * np.where(equals("sign", "-"), -1, 1)
    east = np.where(equals("sign", ""), by_name, by_offset)
    return 3600 * (hour - east) + 60 * number("minute") + number("second") + fraction


def _read_day(text: str) -> tuple[date | None, date | None, date | None, bool]:
    """With the day, the month and the year first; and whether that is a question."""
    text = _WEEKDAY.sub("", " ".join(text[:60].split()))
    parts = next((found.groupdict() for spelling in _DAYS if (found := spelling.fullmatch(text))), None)
    if parts is None:
        return None, None, None, False
    year = _whole_year(parts["year"])
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        is_short = len(parts["year"]) == len(parts["first"]) == 2
        year_first = _day(_whole_year(parts["first"]), second, int(parts["year"])) if is_short else None
        return _day(year, second, first), _day(year, first, second), year_first, True
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"]) + 1
    day = _day(year, month, int(parts.get("day") or 1))
    return day, day, day, False


def _whole_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= FIRST_OF_THE_1900S else 2000)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
