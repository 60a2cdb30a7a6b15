"""A table as read, before its columns have types."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core import limits
from selector.core.errors import InputError, Key, listing, suggestion
from selector.core.labels import plain

# Numbers that only make sense with one decimal mark (D); T is the other mark.
_TELLING = r"^[-+]?(\d+D(\d{1,2}|\d{4,})|(0|\d{4,})D\d+|\d{1,3}(T\d{3})+D\d+|\d{1,3}(T\d{3}){2,})$"


@dataclass(frozen=True)
class Spelling:
    """What the user said about values that could be read in two ways."""

    decimal: str | None = None
    dates: str | None = None
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableFile:
    """A file to read, and what is known before it is opened."""

    path: Path
    keys: frozenset[str]  # names of columns that it should have, in plain spelling
    sheet: str | None = None

    def refuse_sheet(self) -> None:
        if self.sheet is not None:
            raise InputError(f"{self.path} is no spreadsheet, so it has no sheet {self.sheet!r}. Remove `sheet`.")


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    lines: np.ndarray  # where each row stands in its source, for messages
    origin: str = "the data"
    line_word: str = "row"
    separator: str | None = None
    blank_rows: int = 0  # skipped between the others
    spelling: Spelling = Spelling()
    earlier_decimal: str | None = None  # the mark seen in earlier batches of the same file
    usual_decimal: str | None = None  # the mark in training, for a file that does not show its own

    @classmethod
    def of(cls, data: object, spelling: Spelling) -> "Table":
        """From a DataFrame, or anything that makes one."""
        try:
            frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
        except (ValueError, TypeError):
            raise InputError(f"expected a DataFrame, found {repr(data)[:60]}. A file goes in `data.path`.") from None
        names = header_names(frame.columns, "the data")
        if names != list(frame.columns):
            frame = frame.set_axis(names, axis=1)
        return cls(frame, np.arange(len(frame)), spelling=spelling)

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, frame=self.frame.iloc[rows], lines=self.lines[rows], earlier_decimal=self.decimal)

    def find(self, name: str) -> str | None:
        """The header that stands for `name`: the same, or the same but for case and spaces."""
        if name in self.frame.columns:
            return name
        alike = [header for header in self.frame.columns if plain(header) == plain(name)]
        return alike[0] if len(alike) == 1 else None

    def header(self, name: str, key: Key = ()) -> str:
        if (found := self.find(name)) is None:
            raise InputError(f"{self.origin} has no column {name!r}. {suggestion(name, self.frame.columns)}", key)
        return found

    def column(self, name: str) -> pd.Series:
        return self.frame[self.header(name)]

    def require(self, names: Iterable[str]) -> None:
        wanted = list(dict.fromkeys(names))
        if absent := [name for name in wanted if self.find(name) is None]:
            spare = [header for header in self.frame.columns if header not in wanted]
            hint = suggestion(absent[0], spare)
            raise InputError(
                f"{self.origin} lacks {listing(absent)}, which the model needs. "
                + (hint if hint.startswith("Did") else "Add the missing columns; their order does not matter.")
            )

    def cell(self, name: str, row: int) -> str:
        """A place and what stands there, to open a message with."""
        value = self.column(name).iloc[row]
        found = "a blank" if pd.isna(value) or not str(value).strip() else repr(str(value)[:60])
        return f"{self.place(row)}, column {name!r}: found {found}"

    def place(self, row: int) -> str:
        return f"{self.origin}, {self.line_word} {self.lines[row]}"

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark: as the user gave it, or as numbers anywhere in the first rows show it."""
        if known := self.spelling.decimal or self.earlier_decimal:
            return known
        head = self.frame.iloc[: max(20, 200_000 // max(self.frame.shape[1], 1))]
        text = [as_text(column) for _, column in head.items() if is_text(column)]
        cells = pc.utf8_trim_whitespace(pa.chunked_array(text, pa.large_string()))
        seen = [
            mark
            for mark, other in (".,", ",.")
            if matches(cells, _TELLING.replace("D", f"[{mark}]").replace("T", f"[{other}]")).any()
        ]
        return seen[0] if len(seen) == 1 else self.usual_decimal


def header_names(cells: Iterable[object], origin: str) -> list[str]:
    names = [str(cell).strip() or f"Unnamed: {position}" for position, cell in enumerate(cells)]
    if len(names) > limits.TABLE_COLUMNS:
        raise too_many_columns(origin, len(names))
    if len(set(names)) < len(names):
        twice = pd.Index(names)[pd.Index(names).duplicated()].unique()
        raise InputError(f"{origin} has more than one column called {listing(twice)}. Give each its own name.")
    return names


def too_many_columns(origin: str, count: int) -> InputError:
    return InputError(
        f"{origin} has {count:,} columns, over the limit of {limits.TABLE_COLUMNS:,}. Select fewer first."
    )


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufMm"


def as_text(column: pd.Series) -> pa.Array:
    """Any column as Arrow strings, with '' for no value."""
    text = pa.array(column.astype("str"), pa.large_string())
    return (text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text).fill_null("")


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern), bool)
