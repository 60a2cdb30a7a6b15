"""Feather, which is Arrow's own format."""

from collections.abc import Iterator

import pyarrow as pa

from selector.tables.files import TableFile
from selector.tables.table import Table
from selector.tables.typed import numbered

NAME, SUFFIXES, START, IS_TEXT = "Feather", (".feather", ".arrow", ".ipc"), rb"ARROW1\0|FEA1\0|\xff{4}..\0\0", False


def read(file: TableFile) -> Iterator[Table]:
    import pyarrow.feather

    with file.on_disk() as path, pa.OSFile(str(path)) as source:
        if file.head.startswith(b"\xff"):  # a stream
            yield from numbered(map(pa.table, pa.ipc.open_stream(source)), file.name)
        elif file.in_batches and file.head.startswith(b"ARROW1"):
            opened = pa.ipc.open_file(source)
            yield from numbered((pa.table(opened.get_batch(n)) for n in range(opened.num_record_batches)), file.name)
        else:
            yield from numbered([pyarrow.feather.read_table(source)], file.name)
