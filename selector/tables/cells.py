"""Splits separated text into cells, with Arrow's parser."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from selector.core import limits

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_UNESCAPED = "\t|"  # exports with these separators often leave quotes as they are
_THREAD_BYTES = 1 << 20
_MOST_BLOCKS = 8  # each leaves every column in one more piece


@dataclass(frozen=True)
class RowGroup:
    """The rows of a text that have the same number of cells."""

    numbers: np.ndarray  # of each row within the text, counted from 0
    cells: pa.Table
    is_by_line: bool = False  # whether quotes were taken to end with their cell, so that each line is a row


class TooWide(Exception):
    """A row has more cells than any table may."""

    def __init__(self, width: int) -> None:
        self.width = width


def split_rows(text: str, separator: str, usual_width: int) -> list[RowGroup]:
    has_quotes = '"' in text
    if has_quotes and separator in _UNESCAPED:
        groups = _split(text, separator, usual_width, quoted=False)
        # If every line is a row, no quote is needed to hold a cell together.
        if _all_fit(groups) or misplaced_quote(text, separator) is not None:
            return [RowGroup(group.numbers, _unquoted(group.cells), is_by_line=True) for group in groups]
    if has_quotes and (f'{separator} "' in text or text.startswith(' "')):  # Arrow sees only a cell's first character
        text = re.sub(f"(?m)(^|{re.escape(separator)}) *({_QUOTED})", r"\1\2", text)
    return _split(text, separator, usual_width, has_quotes)


def _split(text: str, separator: str, usual_width: int, quoted: bool) -> list[RowGroup]:
    """Arrow takes one width at a time, so the rows of other widths are set aside and parsed after the usual ones."""
    data = text.encode()
    if len(data) > _THREAD_BYTES:
        with suppress(pa.ArrowInvalid):  # on several threads, Arrow cannot say which rows do not fit
            usual = _parse(data, separator, usual_width, quoted, None)
            return [RowGroup(np.arange(usual.num_rows), usual)]
    aside: dict[int, dict[int, str]] = defaultdict(dict)
    usual = _parse(data, separator, usual_width, quoted, aside)
    if (widest := max(aside, default=0)) > limits.TABLE_COLUMNS + 1:  # one more for a separator that ends a row
        raise TooWide(widest)
    numbers = np.arange(usual.num_rows + sum(map(len, aside.values())))
    groups = [RowGroup(np.delete(numbers, [number for rows in aside.values() for number in rows]), usual)]
    for width, rows in aside.items():
        cells = _parse("\n".join(rows.values()).encode(), separator, width, quoted, {})
        groups.append(RowGroup(np.array(list(rows)), cells))
    return groups


def _parse(data: bytes, separator: str, width: int, quoted: bool, aside: dict[int, dict[int, str]] | None) -> pa.Table:
    """Without `aside` it uses all cores, and raises at a row of another width."""

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        assert aside is not None
        aside[row.actual_columns][row.number - 1] = row.text
        return "skip"

    names, threaded = [str(position) for position in range(width)], aside is None
    block = max(_THREAD_BYTES, len(data) // _MOST_BLOCKS) if threaded else 2**30
    return pyarrow.csv.read_csv(
        pa.py_buffer(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=threaded, block_size=block),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=None if threaded else set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )


def _all_fit(groups: list[RowGroup]) -> bool:
    widths = [group.cells.num_columns for group in groups if len(group.numbers)]
    return len(widths) == 1 and widths[0] > 1


def _unquoted(cells: pa.Table) -> pa.Table:
    """A cell that is properly quoted loses its quotes. Any other quote is a character like the rest."""
    columns = []
    for column in cells.columns:
        is_quoted = pc.match_substring_regex(column, r'^ *"([^"]|"")*" *$')
        if pc.any(is_quoted).as_py():
            inner = pc.utf8_slice_codeunits(pc.utf8_trim(column, " "), 1, -1)
            column = pc.if_else(is_quoted, pc.replace_substring(inner, '""', '"'), column)
        columns.append(column)
    return pa.table(columns, cells.column_names)


def as_lists(text: str, separator: str) -> list[list[str]]:
    """For a few lines of any widths."""
    rows = {
        number: cells
        for group in (split_rows(text, separator, 1) if text else [])
        for number, *cells in zip(group.numbers, *group.cells.to_pydict().values(), strict=True)
    }
    return [rows[number] for number in sorted(rows)]


def first_lines(groups: list[RowGroup]) -> np.ndarray:
    """The line on which each row starts, counted from 0. A quoted cell may hold line breaks."""
    heights = np.ones(sum(len(group.numbers) for group in groups), int)
    for group in groups:
        for column in group.cells.columns:
            heights[group.numbers] += pc.count_substring(column, "\n").to_numpy()
    return np.cumsum(heights) - heights


def misplaced_quote(text: str, separator: str) -> int | None:
    """The line of the first quote that opens a cell and does not end it. Arrow would run rows together there."""
    mark = re.escape(separator)
    sound = re.match(f'(?:(?: *+{_QUOTED} *+|(?! *")[^{mark}\\n]*+)(?:[{mark}\\n]|\\Z))*+', text)
    assert sound is not None  # it may match nothing
    return None if sound.end() == len(text) else text.count("\n", 0, sound.end())
