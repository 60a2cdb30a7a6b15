"""Column types as plain data, and the arrays that a table becomes under them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from selector.core.labels import Label, as_number
from selector.core.notices import Notice
from selector.tables.affixes import Affixes
from selector.tables.numbers import NO_VALUE
from selector.tables.spans import Span
from selector.tables.table import Table
from selector.tables.texts import Texts

UNSEEN = -1
Parts = Mapping[str, np.ndarray]  # the numbers that stand for a text, by name


@dataclass(frozen=True)
class Column:
    """`unused` columns (constants, lists) reach only models that take the DataFrame as read."""

    name: str
    kind: Literal["number", "boolean", "category", "date", "text", "unused"]
    levels: tuple[str, ...] = ()  # a category's values; '' stands for no value
    parts: tuple[str, ...] = ()  # the numbers that a date becomes, or a text once it is scored
    date_order: str | None = None
    missing: tuple[str, ...] = ()  # words that stood among the numbers in training
    apart: tuple[str, ...] = ()  # levels, in plain spelling, that keep their case
    span: Span | None = None  # of a number, or of a date in days
    affixes: Affixes | None = None
    first_part: str | None = None  # of a time or duration, which is in seconds: what the 12 of 12:30 counts
    had_blanks: bool = True  # in training, of a column that is no category
    tells_time: bool = False  # a date, or a number that counts time: new rows will lie beyond training's range
    direction: int = 0  # 1 or -1, if the positive class's probability may only rise or fall with it
    # Only for models that take the DataFrame: training's dtype, and its spelling of each level or truth value.
    dtype: str = ""
    written: tuple[Label | None, ...] = ()

    @cached_property
    def number_names(self) -> list[str]:
        if self.kind in ("date", "text"):
            return [f"{self.name} ({part})" for part in self.parts]
        return [self.name] if self.kind in ("number", "boolean") else []

    @cached_property
    def blank_levels(self) -> np.ndarray:
        """For each level, whether it stands for no value."""
        return np.array([level in NO_VALUE for level in self.levels], bool)

    @cached_property
    def _codes(self) -> dict[str, int]:
        codes = {level: code for code, level in enumerate(self.levels)}
        # pandas turns NA into a blank on reading, so the same file can arrive with either.
        gap = next((code for level, code in codes.items() if level in NO_VALUE), UNSEEN)
        return dict.fromkeys(NO_VALUE, gap) | codes

    @cached_property
    def _codes_by_number(self) -> dict[float | None, int]:
        return {as_number(level): code for code, level in enumerate(self.levels)} | {None: UNSEEN}

    def code(self, level: str, was_text: bool) -> int:
        code = self._codes.get(level, UNSEEN)
        # A reader that made 7 of 007 has lost the spelling, not the meaning.
        return code if code != UNSEEN or was_text else self._codes_by_number.get(as_number(level), UNSEEN)


@dataclass(frozen=True)
class Features:
    """Numbers (NaN for none) and category codes, each shaped (rows, columns), in the order of `columns`."""

    columns: tuple[Column, ...]
    numbers: np.ndarray
    codes: np.ndarray
    frame: pd.DataFrame | None = None  # as read; kept only if a candidate asks for it
    sparse: Any = None  # a SciPy matrix that stands in for the columns
    texts: Mapping[str, Texts] = field(default_factory=dict)  # by column

    @classmethod
    def allocate(cls, columns: Sequence[Column], rows: int) -> "Features":
        numbers = sum(len(column.number_names) for column in columns)
        categories = sum(column.kind == "category" for column in columns)
        return cls(
            tuple(columns), np.empty((rows, numbers), order="F"), np.empty((rows, categories), np.int32, order="F")
        )

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.kind != "unused"]

    @property
    def categories(self) -> list[Column]:
        return [column for column in self.columns if column.kind == "category"]

    @property
    def has_directions(self) -> bool:
        return any(column.direction for column in self.columns)

    @property
    def number_owners(self) -> list[Column]:
        """The column that each of `numbers` comes from."""
        return [column for column in self.columns for _ in column.number_names]

    @property
    def number_names(self) -> list[str]:
        return [name for column in self.columns for name in column.number_names]

    def blocks(self) -> list[tuple[Column, np.ndarray]]:
        """Each column that has a part of `numbers` or `codes`, with a view of it."""
        found, number, category = [], 0, 0
        for column in self.columns:
            if column.kind == "category":
                found.append((column, self.codes[:, category : (category := category + 1)]))
            elif column.number_names:
                found.append((column, self.numbers[:, number : (number := number + len(column.number_names))]))
        return found

    def without(self, names: Collection[str]) -> "Features":
        if not any(column.name in names for column in self.columns):
            return self
        kept = Features.allocate([column for column in self.columns if column.name not in names], len(self))
        blocks = {column.name: block for column, block in self.blocks()}
        for column, block in kept.blocks():
            block[:] = blocks[column.name]
        return replace(kept, texts={name: texts for name, texts in self.texts.items() if name not in names})

    def with_parts(self, by_column: Mapping[str, Parts]) -> "Features":
        """With numbers for these text columns."""
        if not any(by_column.values()):
            return self
        columns = [replace(each, parts=tuple(by_column.get(each.name, each.parts))) for each in self.columns]
        blocks = {column.name: block for column, block in self.blocks()}
        blocks |= {name: np.column_stack(list(parts.values())) for name, parts in by_column.items() if parts}
        scored = Features.allocate(columns, len(self))
        for column, block in scored.blocks():
            block[:] = blocks[column.name]
        return replace(scored, frame=self.frame, texts=self.texts)

    def take(self, rows: np.ndarray) -> "Features":
        frame = None if self.frame is None else self.frame.iloc[rows].reset_index(drop=True)
        sparse = None if self.sparse is None else self.sparse[rows]
        texts = {name: each.take(rows) for name, each in self.texts.items()}
        return Features(self.columns, self.numbers[rows], self.codes[rows], frame, sparse, texts)


def stray_notice(table: Table, column: Column, strays: np.ndarray) -> Notice:
    return Notice(
        "stray_values",
        f"{table.cell(column.name, strays[0])} where a {column.kind} was expected; {len(strays):,} such cell(s) "
        "count as missing. List the words under `data.missing`, or set the column's type under `data.types`.",
    )
