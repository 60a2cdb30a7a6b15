"""The levels of a category. Spellings that differ only in case count as one, unless they are kept apart."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from selector.core.errors import InputError, listing
from selector.core.labels import fold, plain, tidy
from selector.core.notices import Note, Notice
from selector.tables.table import Table

MOST_SHOWN = 6  # columns in one message


@dataclass(frozen=True)
class Spellings:
    """A column's distinct values in order of appearance, as written but for spacing; '' is no value."""

    codes: np.ndarray  # each row's
    written: list[str]

    @classmethod
    def of(cls, table: Table, name: str) -> "Spellings":
        try:
            codes, values = table.column(name).array.factorize(use_na_sentinel=False)
        except TypeError:
            raise InputError(
                f"{table.cell(name, 0)}, but a cell must hold one number, word or date. Drop the column."
            ) from None
        written = ["" if blank else tidy(value) for value, blank in zip(values.tolist(), pd.isna(values), strict=True)]
        if missing := set(map(plain, table.spelling.missing)):
            written = ["" if fold(each) in missing else each for each in written]
        return cls(*_merged(codes, written))

    @cached_property
    def variants(self) -> dict[str, list[int]]:
        """For each level in plain spelling that is written in several ways: the codes of those ways."""
        by_level = defaultdict(list)
        for code, each in enumerate(self.written):
            by_level[fold(each)].append(code)
        return {level: codes for level, codes in by_level.items() if len(codes) > 1}

    def levels(self, apart: Collection[str] = ()) -> tuple[np.ndarray, list[str]]:
        return _merged(self.codes, [fold(each, apart) for each in self.written])

    def merged_example(self, apart: Collection[str]) -> list[str]:
        """The spellings of one level that count as one, if there is any."""
        codes = next((codes for level, codes in self.variants.items() if level not in apart), [])
        return [self.written[code] for code in codes]


def category_levels(table: Table, name: str, apart: Collection[str] = ()) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's levels. They are in plain spelling, but for those of `apart`."""
    return Spellings.of(table, name).levels(apart)


def _merged(codes: np.ndarray, keys: list[str]) -> tuple[np.ndarray, list[str]]:
    places: dict[str, int] = {}
    merged = np.array([places.setdefault(key, len(places)) for key in keys], np.int32)
    return (merged[codes] if len(places) < len(keys) else codes.astype(np.int32, copy=False)), list(places)


def merged_note(examples: dict[str, list[str]], remedy: str) -> Notice:
    """`examples` are by column."""
    shown = [f"{listing(spellings, 4)} in {name!r}" for name, spellings in examples.items()]
    rest = f"; and in {len(shown) - MOST_SHOWN:,} more columns" if len(shown) > MOST_SHOWN else ""
    return Note(
        "merged_spellings",
        f"Spellings that differ only in case count as one: {'; '.join(shown[:MOST_SHOWN])}{rest}. {remedy}",
    )
