"""Parquet files."""

from collections.abc import Iterator

import numpy as np

from selector.tables.table import Table, TableFile, header_names

SUFFIXES = (".parquet", ".pq")
BATCH_ROWS = 100_000


def read(file: TableFile) -> Iterator[Table]:
    import pyarrow.parquet

    file.refuse_sheet()
    start = 1
    with pyarrow.parquet.ParquetFile(file.path) as opened:
        for batch in opened.iter_batches(BATCH_ROWS):
            frame = batch.to_pandas(date_as_object=False)
            frame = frame.reset_index(drop=not any(frame.index.names))
            frame.columns = header_names(frame.columns, str(file.path))
            yield Table(frame, np.arange(start, start + len(frame)), str(file.path))
            start += len(frame)
