"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from selector.tables.files import BATCH_ROWS, TableFile
from selector.tables.table import Table
from selector.tables.typed import numbered

NAME, SUFFIXES, START, IS_TEXT = "Parquet", (".parquet", ".pq"), rb"PAR1[\0-\x1f]", False


def read(file: TableFile) -> Iterator[Table]:
    import pyarrow.parquet

    # Microseconds, since Spark's timestamps can lie beyond the years that nanoseconds reach.
    with file.on_disk() as path, pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us") as opened:
        parts = map(pa.table, opened.iter_batches(BATCH_ROWS)) if file.in_batches else [opened.read()]
        yield from numbered(parts, file.name)


def write_parquet(tables: Iterator[pa.Table], out: IO[bytes], **options: object) -> None:
    import pyarrow.parquet

    first = next(tables)
    with pyarrow.parquet.ParquetWriter(out, first.schema, **options) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
