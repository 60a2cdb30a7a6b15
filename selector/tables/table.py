"""A table as read, before its columns have types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core import limits
from selector.core.errors import InputError, Key, listing, suggestion
from selector.core.labels import plain
from selector.core.notices import Notice
from selector.tables.text_dtype import TEXT, as_text_dtype

GIVEN = "the data"  # the origin of rows that were passed in Python
# Numbers that only make sense with one decimal mark (D); T is the other mark.
_TELLING = r"^[-+]?(\d+D(\d{1,2}|\d{4,})|(0|\d{4,})D\d+|\d{1,3}(T\d{3})+D\d+|\d{1,3}(T\d{3}){2,})$"
_MONTH_AND_YEAR = r"^(0?[1-9]|1[0-2])\.(19|20)\d\d$"
_TELLING_CELLS = 50_000


@dataclass(frozen=True)
class Spelling:
    """What the user said about values that could be read in two ways."""

    decimal: str | None = None
    dates: str | None = None
    missing: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # as written -> as meant


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    lines: np.ndarray  # where each row stands in its source, for messages
    origin: str = GIVEN
    line_word: str = "row"
    separator: str | None = None  # of a text file, whose cells are all text
    spelling: Spelling = Spelling()
    row_origins: pd.Categorical | None = None  # if the rows come from several files
    sparse: Any = None  # a SciPy matrix of further columns, which have no names
    is_untyped: bool = False  # a single row from Python, whose columns get their dtypes only when they are asked for

    # What reading found.
    blank_rows: int = 0  # skipped between the others
    notices: tuple[Notice, ...] = ()
    label_values: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # column -> label -> its number
    unusable: Mapping[str, str] = field(default_factory=dict)  # column -> why using it is an error

    # What settles a spelling that these rows leave open.
    earlier_decimal: str | None = None  # the mark seen in earlier batches of the same file
    usual_decimal: str | None = None  # the mark in training, for a file with training's separator
    date_orders: dict[str, str] = field(default_factory=dict)  # by column; the batches of a file fill in one dict

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self.part(rows), earlier_decimal=self.shown_decimal)

    def part(self, rows: np.ndarray | slice) -> "Table":
        """Like `take`, but it forgets what the other rows show."""
        return replace(
            self,
            frame=self.frame.iloc[rows],
            lines=self.lines[rows],
            row_origins=None if self.row_origins is None else self.row_origins[rows],
            sparse=None if self.sparse is None else self.sparse[rows],
        )

    @cached_property
    def headers(self) -> dict[str, int]:
        """With their positions."""
        return {header: position for position, header in enumerate(self.frame.columns.tolist())}

    @cached_property
    def _by_plain_name(self) -> dict[str, str | None]:
        """None where several headers are alike."""
        found: dict[str, str | None] = {}
        for header in self.headers:
            found[plain(header)] = None if plain(header) in found else header
        return found

    @cached_property
    def only_row(self) -> dict[str, object]:
        """The cells by header, if this is a single row from Python. Taking them by column would be far slower."""
        if not self.is_untyped or len(self) != 1:
            return {}
        return dict(zip(self.headers, self.frame.iloc[0].tolist(), strict=True))

    def find(self, name: str) -> str | None:
        """The header that stands for `name`: the same, or the same but for case and spaces."""
        return name if name in self.headers else self._by_plain_name.get(plain(name))

    def header(self, name: str, key: Key = ()) -> str:
        if (found := self.find(name)) is None:
            raise InputError(f"{self.origin} has no column {name!r}. {suggestion(name, self.frame.columns)}", key)
        return found

    def column(self, name: str) -> pd.Series:
        header = self.header(name)
        if header in self.unusable:
            raise InputError(self.unusable[header])
        return as_text_dtype(self.frame[header].infer_objects()) if self.is_untyped else self.frame[header]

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
        found = "a blank" if pd.isna(value) is True or not str(value).strip() else repr(str(value)[:60])
        return f"{self.place(row)}, column {name!r}: found {found}"

    def place(self, row: int) -> str:
        origin = self.origin if self.row_origins is None else self.row_origins[row]
        return f"{origin}, {self.line_word} {self.lines[row]}"

    @cached_property
    def shown_decimal(self) -> str | None:
        """The decimal mark, if numbers anywhere in the first rows show it."""
        if self.earlier_decimal:
            return self.earlier_decimal
        head = self.frame.iloc[: max(20, _TELLING_CELLS // max(self.frame.shape[1], 1))]
        head = head.infer_objects() if self.is_untyped else head
        text = [as_text(column) for _, column in head.items() if is_text(column)]
        cells = pc.utf8_trim_whitespace(pa.chunked_array(text, pa.large_string()))
        numbers = ~matches(cells, _MONTH_AND_YEAR)
        seen = [
            mark
            for mark, other in (".,", ",.")
            if (matches(cells, _TELLING.replace("D", f"[{mark}]").replace("T", f"[{other}]")) & numbers).any()
        ]
        return seen[0] if len(seen) == 1 else None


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


def unmistakable(cell: object) -> str:
    """A cell as text. A number with three decimals gets a fourth, so that its point cannot mark off thousands."""
    text = str(cell)
    return f"{text}0" if isinstance(cell, float) and text[-4:-3] == "." and text[-3:].isdigit() else text


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufMm"


def as_chunks(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    """Any column as Arrow strings, with '' for no value. Text from a file is not copied."""
    text = pa.array(column.astype(TEXT), pa.large_string())
    return text.fill_null("") if text.null_count else text


def as_text(column: pd.Series) -> pa.Array:
    """The same in one piece."""
    text = as_chunks(column)
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def matches(text: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern), bool)
