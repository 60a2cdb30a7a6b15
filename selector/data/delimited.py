"""Tables in text files. The separator is the one that makes a known column name a cell."""

import csv
import gzip
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from selector import limits
from selector.config.yaml_file import decode
from selector.data.header import HEAD_ROWS, find_header, unreadable
from selector.data.table import Table, header_names
from selector.errors import InputError

SEPARATORS = ",;\t|"
BATCH_CHARACTERS = 8_000_000


def read_delimited(path: Path, keys: set[str]) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    with io.TextIOWrapper(_open(path), _encoding(path)) as file:
        head = io.StringIO(file.read(limits.LINE_BYTES // 8) + _line(file, path))
        lines = list(islice(head, HEAD_ROWS))
        _, separator = max(
            ((find_header(list(_split(lines, mark)), keys), mark) for mark in SEPARATORS),
            key=lambda found: found[0][:2],
        )
        _, filled, position = find_header(list(_split(lines, separator)), keys)
        if not filled:
            return
        file.seek(0)
        above = _split(iter(file.readline, ""), separator)
        names = header_names(_named(next(islice(above, position, None))), str(path))
        line = above.line_num + 1
        while text := _next_rows(file, path):
            frame, offsets = _parse(text, separator, names, path, line)
            yield _without_blank_rows(Table(frame, offsets + line, str(path), "line", separator))
            line += text.count("\n")


def _split(lines: Iterator[str] | list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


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


def _parse(text: str, separator: str, names: list[str], path: Path, line: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Cells as text, and each row's line within `text`."""
    cells = _parse_regular(text, separator, names)
    if cells is None:
        cells, offsets = _parse_irregular(text, separator, names, path, line)
    else:
        offsets = np.arange(cells.num_rows)
    return cells.to_pandas(), offsets


def _without_blank_rows(table: Table) -> Table:
    blank = np.ones(len(table), bool)
    for _, column in table.frame.items():
        blank &= (column.str.strip() == "").to_numpy()
        if not blank.any():
            return table
    kept = np.flatnonzero(~blank)
    between = int(np.sum(np.diff(kept) - 1))
    return replace(table, frame=table.frame.iloc[kept], lines=table.lines[kept], blank_rows=between)


def _parse_regular(text: str, separator: str, names: list[str]) -> pa.Table | None:
    """Arrow is many times faster than the csv module, but takes only one full row to a line."""
    if '"' in text and (text.count('"') % 2 or f'{separator} "' in text):
        return None
    try:
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**30),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return cells if cells.num_rows == text.count("\n") + (not text.endswith("\n")) else None


def _parse_irregular(text: str, separator: str, names: list[str], path: Path, line: int) -> tuple[pa.Table, np.ndarray]:
    reader, width = _split(io.StringIO(text), separator, strict=True), len(names)
    rows, offsets, start = [], [], 0
    try:
        for row in reader:
            row = row if any(map(str.strip, row)) else [""] * width
            if len(row) < width or any(map(str.strip, row[width:])):
                raise InputError(
                    f"{path}, line {line + start}: expected {width} cells like the header, found {len(row)} in "
                    f"{separator.join(row)[:60]!r}. Quote cells that hold {separator!r}, fill in the row, or remove "
                    "it if it is a note."
                )
            rows.append(row[:width])
            offsets.append(start)
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line + start}: a quote is out of place ({error}). Close it, or double it."
        ) from None
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table([pa.array(column, pa.large_string()) for column in columns], names), np.array(offsets, int)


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
