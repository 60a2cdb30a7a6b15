"""Decisions as CSV that is safe to open in a spreadsheet, written a batch at a time."""

import csv
import io
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from selector.report.text import FORMULA, spreadsheet_text
from selector.tables.table import matches


def write_csv(tables: Iterator[pa.Table], out: IO[bytes]) -> None:
    for number, table in enumerate(tables):
        if number == 0:
            header = io.StringIO()
            csv.writer(header, lineterminator="\n").writerow(map(spreadsheet_text, table.column_names))
            out.write(header.getvalue().encode())
        quoting = "none"
        for position, field in enumerate(table.schema):
            if field.type == pa.large_string():
                text = pc.replace_substring_regex(table[position], FORMULA, r"'\0")
                table = table.set_column(position, field, text)
                quoting = "needed" if matches(text, r'[",\r\n]').any() else quoting
        pyarrow.csv.write_csv(table, out, pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting))
