"""Tables from files as people save them, whole or in batches. `known` are column names to look for."""

import csv
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from selector.config.labels import plain
from selector.data.delimited import read_delimited
from selector.data.header import unreadable
from selector.data.spreadsheet import read_spreadsheet
from selector.data.table import Spelling, Table, header_names
from selector.errors import InputError, describe, suggestion

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
BATCH_ROWS = 100_000


def read_table(path: Path, known: Sequence[str], spelling: Spelling, sheet: str | None = None) -> Table:
    batches = list(read_batches(path, known, spelling, sheet))
    frame = pd.concat([batch.frame for batch in batches], ignore_index=True)
    return replace(batches[0], frame=frame, lines=np.concatenate([batch.lines for batch in batches]))


def read_batches(path: Path, known: Sequence[str], spelling: Spelling, sheet: str | None = None) -> Iterator[Table]:
    """At least one batch, each with at least one row."""
    suffix, keys = path.suffix.lower(), {plain(name) for name in known}
    if suffix in SPREADSHEETS:
        batches = read_spreadsheet(path, keys, sheet)
    elif sheet is not None:
        raise InputError(f"{path} is no spreadsheet, so it has no sheet {sheet!r}. Remove `sheet`.")
    else:
        batches = _parquet(path) if suffix in (".parquet", ".pq") else read_delimited(path, keys)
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
        raise unreadable(path, describe(error)) from None
    if previous is None:
        raise InputError(f"{path} has no data rows. Expected a header and at least one row under it.")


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
