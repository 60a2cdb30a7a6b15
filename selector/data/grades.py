"""Ordered grades, such as A to G or low to high, as scores."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from selector.core.errors import InputError, Key, listing, suggestion
from selector.core.labels import plain
from selector.tables.categories import Spellings, category_levels
from selector.tables.kinds import likely_kind
from selector.tables.numbers import NO_VALUE
from selector.tables.table import Table

_LETTERS = re.compile(r"([a-z])(\1{0,2})(\d*)([-+]?)")  # as in C, B2 and AA-
_WORDS = ("very low", "low", "medium", "moderate", "high", "very high", "critical")


def find_grades(table: Table, name: str, key: Key) -> tuple[str, ...]:
    """From the lowest score to the highest; none if the column holds numbers."""
    if likely_kind(table, name) != "category":
        return ()
    dtype = table.column(name).dtype
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        return tuple(map(str, dtype.categories))
    written = {plain(each): each for each in Spellings.of(table, name).written if plain(each) not in NO_VALUE}
    if not any(character.isalpha() for grade in written for character in grade):
        return ()
    if not all(map(_LETTERS.fullmatch, written)) and not written.keys() <= set(_WORDS):
        raise InputError(
            f"expected numbers or grades such as A to G in {name!r}, found {listing(written.values(), 6)}. If these "
            "are in an order, list them under `grades`, from the lowest score to the highest.",
            key,
        )
    return tuple(written[grade] for grade in sorted(written, key=_place))


def grade_scores(table: Table, name: str, grades: Sequence[str]) -> np.ndarray:
    codes, levels = category_levels(table, name)
    scores = [grade_score(level, grades) for level in levels]
    if None in scores:
        unknown = scores.index(None)
        raise InputError(
            f"{table.cell(name, int(np.argmax(codes == unknown)))}, but a score must be one of the grades. "
            + suggestion(levels[unknown], grades)
        )
    return np.array(scores, float)[codes]


def grade_score(grade: str, grades: Sequence[str]) -> float | None:
    """A letter that training did not have lies between its neighbours."""
    grade, known = plain(grade), [plain(each) for each in grades]
    if grade in known:
        return known.index(grade) + 1.0
    if all(map(_LETTERS.fullmatch, [grade, *known])) and known == sorted(known, key=_place):
        return sum(_place(each) < _place(grade) for each in known) + 0.5
    return None


def _place(grade: str) -> tuple[int, ...]:
    if found := _LETTERS.fullmatch(grade):
        return ord(found[1]), -len(found[2]), int(found[3] or 0), ("+", "", "-").index(found[4])
    return (_WORDS.index(grade),)
