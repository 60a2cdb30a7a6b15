"""Tables from files as people save them.

The caller knows some column names before the file is opened. The header is the first row that holds one
of them as a cell, and the separator is the one that makes it a cell.
"""

import csv
import gzip
import io
import zlib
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
from selector.config.labels import plain
from selector.config.yaml_file import decode
from selector.data.table import Spelling, Table, header_names
from selector.errors import InputError, describe, listing, suggestion

SEPARATORS = ",;\t|"
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
HEAD_ROWS = 100
BATCH_CHARACTERS = 8_000_000
BATCH_ROWS = 100_000


def read_table(path: Path, known: Sequence[str], spelling: Spelling, sheet: str | None = None) -> Table:
    batches = list(read_batches(path, known, spelling, sheet))
    frame = pd.concat([batch.frame for batch in batches], ignore_index=True)
    return replace(batches[0], frame=frame, lines=np.concatenate([batch.lines for batch in batches]))


def read_batches(path: Path, known: Sequence[str], spelling: Spelling, sheet: str | None = None) -> Iterator[Table]:
    """At least one batch, each with at least one row."""
    suffix, keys = path.suffix.lower(), {plain(name) for name in known}
    if suffix in SPREADSHEETS:
        batches = _spreadsheet(path, keys, sheet)
    elif sheet is not None:
        raise InputError(f"{path} is no spreadsheet, so it has no sheet {sheet!r}. Remove `sheet`.")
    else:
        batches = _parquet(path) if suffix in (".parquet", ".pq") else _delimited(path, keys)
    previous = None
    try:
        for batch in filter(len, batches):
            previous = replace(batch, spelling=spelling, earlier_decimal=previous.decimal if previous else None)
            yield previous
    except FileNotFoundError:
        beside = [file.name for file in path.parent.glob("*.*")]
        hint = suggestion(path.name, beside)
        raise InputError(f"there is no file {path}. {hint if hint.startswith('Did') else 'Check the path.'}") from None
    except (OSError, EOFError, UnicodeError, csv.Error, zlib.error, pa.ArrowException) as error:
        raise _unreadable(path, describe(error)) from None
    if previous is None:
        raise InputError(f"{path} has no data rows. Expected a header and at least one row under it.")


def _unreadable(path: Path, why: str) -> InputError:
    return InputError(f"cannot read {path} ({why}). Expected CSV or TSV text, gzipped or not, Parquet or xlsx.")


def _find_header(rows: Sequence[Sequence[object]], keys: set[str]) -> tuple[bool, int, int]:
    """Whether a row names a known column, how many cells that row fills, and its position."""
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    widest = max(filled, default=0)
    # A title can mention a column too, but it is much narrower than the table.
    wide = [position for position, count in enumerate(filled) if 2 * count > widest or count == widest - 1 > 0]
    for position in wide:
        if keys.intersection(map(plain, rows[position])):
            return True, filled[position], position
    return (False, filled[wide[0]], wide[0]) if wide else (False, 0, 0)


def _named(cells: Sequence[object]) -> list[object]:
    last = max((position for position, cell in enumerate(cells) if str(cell).strip()), default=-1)
    return list(cells[: last + 1])


def _parquet(path: Path) -> Iterator[Table]:
    import pyarrow.parquet

    start = 1
    with pyarrow.parquet.ParquetFile(path) as file:
        for batch in file.iter_batches(BATCH_ROWS):
            frame = batch.to_pandas(date_as_object=False)
            frame = frame.reset_index(drop=not any(frame.index.names))
            frame.columns = header_names(frame.columns, str(path))
            yield Table(frame, np.arange(start, start + len(frame)), str(path))
            start += len(frame)


def _spreadsheet(path: Path, keys: set[str], sheet: str | None) -> Iterator[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if sheet is None or plain(name) == plain(sheet)]
        opened = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        sheets = {name: each.to_python(skip_empty_area=False) for name, each in opened.items()}
    except CalamineError as error:
        raise _unreadable(path, describe(error)) from None
    if not sheets:
        raise InputError(f"{path} has no sheet {sheet!r}. {suggestion(sheet or '', book.sheet_names)}")
    headers = {name: _find_header(rows[:HEAD_ROWS], keys) for name, rows in sheets.items()}
    fitting = [name for name, (found, _, _) in headers.items() if found] or names[:1]
    if len(fitting) > 1:
        raise InputError(f"sheets {listing(fitting)} of {path} all fit. Choose one with `data.sheet` or --sheet.")
    rows, (_, filled, position) = sheets[fitting[0]], headers[fitting[0]]
    if not filled:
        return
    cells = pd.DataFrame(rows[position + 1 :], columns=header_names(rows[position], str(path)), dtype=object)
    blank = cells == ""
    used = [bool(str(name).strip()) or not empty for name, empty in zip(rows[position], blank.all(), strict=True)]
    frame = cells.mask(blank).loc[~blank.all(axis=1), used].infer_objects()
    # A spreadsheet has no integers, but its user sees 1 and not 1.0.
    whole = [name for name, column in frame.items() if column.dtype.kind == "f" and _whole(column.dropna())]
    frame = frame.astype(dict.fromkeys(whole, "Int64"))
    yield Table(frame, frame.index.to_numpy() + position + 2, str(path))


def _whole(numbers: pd.Series) -> bool:
    return bool(((numbers % 1 == 0) & (numbers.abs() < 2**53)).all())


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
                    raise _unreadable(path, "it is not UTF-8, UTF-16 or Windows-1252 text")
                return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
    return "utf-8"


def _delimited(path: Path, keys: set[str]) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    with io.TextIOWrapper(_open(path), _encoding(path)) as file:
        head = io.StringIO(file.read(limits.LINE_BYTES // 8) + _line(file, path))
        lines = list(islice(head, HEAD_ROWS))
        _, separator = max(
            ((_find_header(list(_split(lines, mark)), keys), mark) for mark in SEPARATORS),
            key=lambda found: found[0][:2],
        )
        _, filled, position = _find_header(list(_split(lines, separator)), keys)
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
