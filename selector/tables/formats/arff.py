"""ARFF, the format of Weka and OpenML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa

from selector.core.errors import InputError
from selector.core.labels import as_number
from selector.tables.files import BATCH_ROWS, TableFile, whole_lines
from selector.tables.table import Table
from selector.tables.typed import arrow_column, numbered, with_whole_numbers

NAME, SUFFIXES, IS_TEXT = "ARFF", (".arff",), True
START = rb"(\xef\xbb\xbf)?(\s*+%[^\n]*+)*+\s*+(?i:@relation)\s"
# The library knows no dates, and cuts the decimals off what is declared an integer.
_DATE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""")
_NUMBER = re.compile(r"(?im)^(\s*@attribute\s.*\s)(?:integer|real)[ \t]*(?:\[.*\][ \t]*)?$")
_KEEL = re.compile(r"(?im)^@(?:in|out)puts?\b.*$")  # lines of a dialect, which also gives numbers a range


def read(file: TableFile) -> Iterator[Table]:
    import arff

    lines = _Lines(file)
    try:
        loaded = arff.load(iter(lines), return_type=arff.DENSE_GEN)
        for table in numbered(_parts(loaded["data"], loaded["attributes"]), file.name):
            yield replace(table, frame=with_whole_numbers(table.frame), separator=",")
    except arff.ArffException as error:
        error.line = lines.number  # the library loses count among the rows
        raise InputError(f"{file.name} is not valid ARFF: {error} Correct that line.") from None


class _Lines:
    def __init__(self, file: TableFile) -> None:
        self._file, self.number = file, 0

    def __iter__(self) -> Iterator[str]:
        for text in whole_lines(self._file.text_blocks(), self._file.name):
            if self.number == 0:
                text = _NUMBER.sub(r"\1numeric", _DATE.sub(r"\1string", _KEEL.sub("", text)))
            for line in text.removesuffix("\n").split("\n"):
                self.number += 1
                yield line.rstrip(", \t")


def _parts(rows: Iterator[list[Any]], attributes: list[tuple[str, Any]]) -> Iterator[pa.Table]:
    while batch := list(islice(rows, BATCH_ROWS)):
        by_column = zip(zip(*batch, strict=True), attributes, strict=True)
        columns = [_typed(arrow_column(values), kind) for values, (_, kind) in by_column]
        yield pa.Table.from_arrays(columns, [name for name, _ in attributes])


def _typed(column: pa.Array, kind: str | list[str]) -> pa.Array:
    """Three or more numbers that are declared as names stay names."""
    are_codes = isinstance(kind, list) and len(kind) > 2 and all(as_number(str(each)) is not None for each in kind)
    return column.cast(pa.string()).dictionary_encode() if are_codes else column
