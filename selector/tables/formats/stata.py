"""Stata's data files."""

from collections.abc import Iterator

import pandas as pd

from selector.tables.files import BATCH_ROWS, TableFile
from selector.tables.table import Table
from selector.tables.typed import numbered, with_value_labels

NAME, SUFFIXES, START, IS_TEXT = "a Stata file", (".dta",), rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0", False


def read(file: TableFile) -> Iterator[Table]:
    """Values go by their labels. pandas could apply them too, but refuses two values with one label."""
    with file.on_disk() as path, pd.read_stata(path, convert_categoricals=False, chunksize=BATCH_ROWS) as reader:
        label_sets = reader.value_labels()
        by_column = dict(zip(reader.variable_labels(), reader._lbllist, strict=True))
        labels = {name: label_sets[key] for name, key in by_column.items() if key in label_sets}
        yield from (with_value_labels(table, labels) for table in numbered(reader, file.name))
