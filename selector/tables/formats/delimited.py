"""Tables in text files. The separator is the one that makes a known column name a cell."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError, listing
from selector.core.notices import Notice
from selector.tables.cells import RowGroup, TooWide, as_lists, first_lines, misplaced_quote, split_rows
from selector.tables.extra_rows import without_extra_rows
from selector.tables.files import TableFile, whole_lines
from selector.tables.header import HEAD_ROWS, Header, Rows, find_header, is_few, read_header, spill_notice
from selector.tables.spaced import find_spacing, with_tabs
from selector.tables.table import Table, header_names, too_many_columns
from selector.tables.text_dtype import text_for_arrow
from selector.tables.threads import read_ahead
from selector.tables.totals import MOST_ROWS, may_close_table

NAME, SUFFIXES, START, IS_TEXT = "text", (".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".psv"), None, True
SEPARATORS = ",;\t|"
HEAD_CHARACTERS = 500_000
COLUMNS_A_BLOCK, MOST_BLOCKS = 400, 8  # in a batch


def read(file: TableFile) -> Iterator[Table]:
    try:
        yield from _tables(file)
    except TooWide as error:
        raise too_many_columns(file.name, error.width) from None


def _tables(file: TableFile) -> Iterator[Table]:
    blocks = whole_lines(file.text_blocks(), file.name, quoted=True)
    first = next(blocks, "")
    separator = _find_separator(first, file.keys)
    if separator is None:
        separator = ","
        if spacing := find_spacing(first[:HEAD_CHARACTERS].rpartition("\n")[0] or first, file.keys):
            blocks = with_tabs(chain([first], blocks), spacing, file.name)
            separator, first = "\t", next(blocks)
    rows = as_lists(_head(first), separator)
    if header := read_header(rows, file):
        skipped = sum(1 + "".join(row).count("\n") for row in rows[: header.body])
        body = chain(["".join(first.split("\n", skipped)[skipped:])], blocks)
        yield from without_extra_rows(
            _batches(read_ahead(body), separator, header, file.name, skipped + 1), header, file.in_batches
        )


def _head(text: str) -> str:
    end = 0
    for _ in range(HEAD_ROWS):
        if end < HEAD_CHARACTERS:
            end = text.find("\n", end) + 1 or len(text)
    return text[:end]


def _find_separator(text: str, keys: frozenset[str]) -> str | None:
    """None if no separator makes a table of the text."""
    head = _head(text)
    rows = {mark: as_lists(head, mark) for mark in SEPARATORS if mark in head or mark == ","}
    found = {mark: find_header(each, keys) for mark, each in rows.items()}
    if keyed := [mark for mark in found if found[mark].names_a_key]:
        return max(keyed, key=lambda mark: found[mark].filled)
    # Commas come last, since they are also decimal marks and stand in sentences.
    even = [mark for mark in "\t;|," if mark in rows and _is_even(rows[mark][found[mark].position :])]
    return even[0] if even else None


def _is_even(rows: Rows) -> bool:
    widths = [len(row) for row in rows if any(str(cell).strip() for cell in row)]
    return bool(widths) and sum(width >= widths[0] > 1 for width in widths) >= 0.8 * len(widths)


def _batches(blocks: Iterator[str], separator: str, header: Header, origin: str, line: int) -> Iterator[Table]:
    """The cells as text. `line` is the one on which the first block starts."""
    names = header_names(header.names, origin)
    for text in _gathered(filter(None, blocks), min(len(names) // COLUMNS_A_BLOCK + 1, MOST_BLOCKS)):
        trailing = len(as_lists(text[: text.find("\n") + 1] or text, separator)[0]) - len(names)
        groups = split_rows(text, separator, len(names) + max(trailing, 0))
        count = sum(len(group.numbers) for group in groups)
        lines, next_line = line + np.arange(count), line + count
        if '"' in text and not all(group.is_by_line for group in groups):
            next_line = line + text.count("\n")
            if count != next_line - line + (not text.endswith("\n")) or text.count('"') % 2:
                if (offset := misplaced_quote(text, separator)) is not None:
                    raise InputError(
                        f"{origin}, line {line + offset}: a quote is out of place. Close it, or double it."
                    )
                lines = line + first_lines(groups)
        table = Table(_frame(groups, names), lines, origin, "line", separator)
        yield _without_blank_rows(replace(table, notices=_check_widths(groups, header, table)))
        line = next_line


def _gathered(blocks: Iterator[str], count: int) -> Iterator[str]:
    """A batch takes some time for each column, so a wide table comes in larger ones."""
    while text := "".join(islice(blocks, count)):
        yield text


def _frame(groups: list[RowGroup], names: list[str]) -> pd.DataFrame:
    parts = [_at_width(group.cells, names) for group in groups]
    table = parts[0]
    if len(parts) > 1:
        table = pa.concat_tables(parts).take(np.argsort(np.concatenate([group.numbers for group in groups])))
    return table.to_pandas(types_mapper=text_for_arrow)


def _at_width(cells: pa.Table, names: list[str]) -> pa.Table:
    if cells.num_columns >= len(names):
        return pa.table(cells.columns[: len(names)], names)
    blanks = pa.repeat(pa.scalar("", pa.large_string()), cells.num_rows)
    return pa.table(cells.columns + [blanks] * (len(names) - cells.num_columns), names)


def _check_widths(groups: list[RowGroup], header: Header, table: Table) -> tuple[Notice, ...]:
    """Refuses a row that is too short without being blank, or has filled cells that the header has no room for."""
    width = len(header.names)
    short = [_filled(group, 0) for group in groups if group.cells.num_columns < width]
    short = [_before_closing_rows(np.concatenate(short), table)] if any(map(len, short)) else []
    beyond = [_filled(group, width + header.unnamed) for group in groups]
    spilled = np.sort(np.concatenate([_filled(group, width) for group in groups]))
    misfits = np.concatenate([*short, *beyond, *([] if is_few(len(spilled), len(table)) else [spilled])])
    if not len(misfits):
        return (spill_notice(table.origin, "line", table.lines[spilled]),) if len(spilled) else ()
    number = int(misfits.min())
    group = next(group for group in groups if number in group.numbers)
    cells = [column[int(np.argmax(group.numbers == number))].as_py() for column in group.cells.columns]
    raise InputError(
        f"{table.place(number)}: expected {width} cells like the header, found {len(cells)}: "
        f"{listing(cells, 6)}. Quote cells that hold the separator, fill in the row or the header, or remove the row "
        "if it is a note."
    )


def _before_closing_rows(short: np.ndarray, table: Table) -> np.ndarray:
    """Totals and notes under a table are often short. Whether they are such is seen later."""
    cells = table.frame.iloc[-2 * MOST_ROWS :, 0].tolist()
    closing = len(list(takewhile(lambda cell: not cell.strip() or may_close_table(cell), reversed(cells))))
    is_closing = (short >= len(table) - closing) & (table.frame.iloc[short, 0].str.strip() != "").to_numpy()
    return short[~is_closing]


def _filled(group: RowGroup, start: int) -> np.ndarray:
    """The numbers of the rows that have a filled cell from this position on."""
    filled = np.zeros(len(group.numbers), bool)
    for column in group.cells.columns[start:]:
        filled |= pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()
    return group.numbers[filled]


def _without_blank_rows(table: Table) -> Table:
    blank = np.flatnonzero(table.frame.iloc[:, 0] < "!")  # empty, or starting with a space
    for _, column in table.frame.items():
        if not len(blank):
            return table
        blank = blank[(column.iloc[blank].str.strip() == "").to_numpy()]
    kept = np.delete(np.arange(len(table)), blank)
    return replace(table.part(kept), blank_rows=int(np.sum(np.diff(kept) - 1)))
