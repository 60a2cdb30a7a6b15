"""Tables in text files. The separator is the one that makes a known column name a cell."""

import gzip
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.core import limits
from selector.core.errors import InputError
from selector.core.text_files import decode
from selector.tables.cells import RowGroup, TooWide, as_lists, first_lines, misplaced_quote, split_rows
from selector.tables.header import HEAD_ROWS, find_header, unreadable
from selector.tables.table import Table, TableFile, header_names, too_many_columns

SUFFIXES = (".csv", ".tsv", ".gz")
SEPARATORS = ",;\t|"
BATCH_CHARACTERS = 8_000_000


def read(file: TableFile) -> Iterator[Table]:
    file.refuse_sheet()
    try:
        yield from _batches(file.path, file.keys)
    except TooWide as error:
        raise too_many_columns(str(file.path), error.width) from None


def _batches(path: Path, keys: frozenset[str]) -> Iterator[Table]:
    with io.TextIOWrapper(_open(path), _encoding(path)) as file:
        head = "".join(islice(io.StringIO(file.read(limits.LINE_BYTES // 8) + _line(file, path)), HEAD_ROWS))
        rows = {mark: as_lists(head, mark) for mark in SEPARATORS}
        headers = {mark: find_header(rows[mark], keys) for mark in SEPARATORS}
        separator = max(SEPARATORS, key=lambda mark: headers[mark][:2])
        _, filled, position = headers[separator]
        if not filled:
            return
        names = header_names(_named(rows[separator][position]), str(path))
        line = 1 + sum(1 + "".join(row).count("\n") for row in rows[separator][: position + 1])
        file.seek(0)
        for _ in range(line - 1):
            file.readline()
        while text := _next_rows(file, path):
            yield _without_blank_rows(_table(text, separator, names, path, line))
            line += text.count("\n")


def _line(file: IO[str], path: Path) -> str:
    line = file.readline(limits.LINE_BYTES)
    if len(line) == limits.LINE_BYTES:
        raise InputError(f"{path} has a line over the limit of {limits.LINE_BYTES:,} characters. Is it a table?")
    return line


def _next_rows(file: IO[str], path: Path) -> str:
    """Whole rows: a quoted cell may hold line breaks, so the text runs on until its quotes are closed."""
    parts = [file.read(BATCH_CHARACTERS), _line(file, path)]
    quotes = sum(part.count('"') for part in parts)
    while quotes % 2 and parts[-1] and len(parts) < 10_000:
        parts.append(_line(file, path))
        quotes += parts[-1].count('"')
    return "".join(parts)


def _table(text: str, separator: str, names: list[str], path: Path, line: int) -> Table:
    """The cells as text. `line` is the one on which `text` starts."""
    ends_in_separator = len(as_lists(text[: text.find("\n") + 1] or text, separator)[0]) == len(names) + 1
    groups = split_rows(text, separator, len(names) + ends_in_separator)
    lines = line + np.arange(sum(len(group.numbers) for group in groups))
    if len(lines) != text.count("\n") + (not text.endswith("\n")) or text.count('"') % 2:
        if (offset := misplaced_quote(text, separator)) is not None:
            raise InputError(f"{path}, line {line + offset}: a quote is out of place. Close it, or double it.")
        lines = line + first_lines(groups)

    if misfits := [found for group in groups if (found := _first_misfit(group, len(names)))]:
        number, cells = min(misfits)
        raise InputError(
            f"{path}, line {lines[number]}: expected {len(names)} cells like the header, found {len(cells)} in "
            f"{separator.join(cells)[:60]!r}. Quote cells that hold {separator!r}, fill in the row, or remove it if "
            "it is a note."
        )
    parts = [_at_width(group.cells, names) for group in groups]
    table = parts[0]
    if len(parts) > 1:
        table = pa.concat_tables(parts).take(np.argsort(np.concatenate([group.numbers for group in groups])))
    return Table(table.to_pandas(), lines, str(path), "line", separator)


def _first_misfit(group: RowGroup, width: int) -> tuple[int, list[str]] | None:
    """The number and the cells of a row that is too short without being blank, or that has too many filled cells."""
    columns = group.cells.columns
    filled = np.zeros(len(group.numbers), bool)
    for column in columns if len(columns) < width else columns[width:]:
        filled |= pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()
    if not filled.any():
        return None
    row = int(filled.argmax())
    return int(group.numbers[row]), [column[row].as_py() for column in columns]


def _at_width(cells: pa.Table, names: list[str]) -> pa.Table:
    """A row that is too short is blank by now, so its first cell serves for the rest."""
    columns = cells.columns
    return pa.table((columns + columns[:1] * len(names))[: len(names)], names)


def _without_blank_rows(table: Table) -> Table:
    blank = np.ones(len(table), bool)
    for _, column in table.frame.items():
        blank &= (column.str.strip() == "").to_numpy()
        if not blank.any():
            return table
    kept = np.flatnonzero(~blank)
    between = int(np.sum(np.diff(kept) - 1))
    return replace(table, frame=table.frame.iloc[kept], lines=table.lines[kept], blank_rows=between)


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _encoding(path: Path) -> str:
    """Judged on the first stretch that is not plain ASCII, which may lie deep in the file."""
    with _open(path) as file:
        while block := file.read(1 << 18):
            if b"\0" not in block:
                block += file.readline(limits.LINE_BYTES)
            if b"\0" in block or not block.isascii():
                if (match := decode(block)) is None or "\0" in str(match):
                    raise unreadable(path, "it is not UTF-8, UTF-16 or Windows-1252 text")
                return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
    return "utf-8"


def _named(cells: Sequence[object]) -> list[object]:
    last = max((position for position, cell in enumerate(cells) if str(cell).strip()), default=-1)
    return list(cells[: last + 1])
