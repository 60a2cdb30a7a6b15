"""Periods that are written as text and are no dates, such as 2024-W07, Q3 2024 or week 12."""

import re
from collections.abc import Sequence

import numpy as np

from selector.tables.numbers import NO_VALUE

_UNIT = r"[\W_]?(?:week|wk|w|quarter|q|month|m|period|p|h)[\W_]?"
_SPELLINGS = (
    re.compile(rf"(?:fy)?(?P<year>(?:19|20)\d\d){_UNIT}(?P<number>\d\d?)"),
    re.compile(rf"{_UNIT}(?P<number>\d\d?)[\W_](?P<year>(?:19|20)\d\d)"),
    re.compile(r"(?P<year>)(?:day|week|wk|month|quarter|period)[\W_]?(?P<number>\d{1,6})"),
)


def period_numbers(levels: Sequence[str]) -> np.ndarray | None:
    """Numbers in order of time, with NaN for no value; None unless all are periods. `levels` are in plain spelling."""
    for spelling in _SPELLINGS:
        numbers = []
        for level in levels:
            if level in NO_VALUE:
                numbers.append(np.nan)
            elif found := spelling.fullmatch(level):
                numbers.append(100 * int(found["year"] or 0) + int(found["number"]))
            else:
                break
        else:
            return np.array(numbers, float)
    return None
