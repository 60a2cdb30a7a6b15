"""SPSS data files."""

from collections.abc import Iterator

from selector.core.errors import InputError
from selector.tables.files import TableFile
from selector.tables.table import Table
from selector.tables.typed import numbered, with_value_labels, with_whole_numbers

NAME, SUFFIXES, START, IS_TEXT = "an SPSS file", (".sav", ".zsav"), rb"\$FL[23]@", False


def read(file: TableFile) -> Iterator[Table]:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(f"{file.name} is an SPSS file, which needs a reader. Run `pip install pyreadstat`.") from None

    with file.on_disk() as path:
        file.refuse_over_limit(path.stat().st_size)
        frame, about = pyreadstat.read_sav(str(path), dates_as_pandas_datetime=True)
    for table in numbered([with_whole_numbers(frame)], file.name):
        yield with_value_labels(table, about.variable_value_labels)
