"""SAS data sets and transport files."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from selector.core.text_files import decode
from selector.tables.files import BATCH_ROWS, NotText, TableFile
from selector.tables.table import Table
from selector.tables.text_dtype import TEXT
from selector.tables.typed import first_value, numbered, with_whole_numbers

_TRANSPORT = b"HEADER RECORD"
NAME, SUFFIXES, IS_TEXT = "a SAS file", (".sas7bdat", ".xpt"), False
START = rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIBRARY"
_CARD = 80
_TRANSPORT_ZERO = 2.0**-260  # what pandas makes of a zero in a transport file


def read(file: TableFile) -> Iterator[Table]:
    kind = "xport" if file.head.startswith(_TRANSPORT) else "sas7bdat"
    encoding = None if kind == "xport" else file.layout.encoding or "infer"  # a transport file does not name its own
    with file.on_disk() as path, pd.read_sas(path, format=kind, encoding=encoding, chunksize=BATCH_ROWS) as reader:
        formats = {}
        if kind == "xport":
            formats = {each["name"].decode("latin_1"): each["nform"].decode("latin_1") for each in reader.fields}
            reader.nobs = _count_rows(path, reader.record_start, reader.record_length)
        yield from numbered((_with_dates(_tidied(frame, file), formats) for frame in reader), file.name)


def _with_dates(frame: pd.DataFrame, formats: dict[str, str]) -> pd.DataFrame:
    """pandas leaves those of a transport file as days or seconds since 1960."""
    from pandas.io.sas.sas_constants import sas_date_formats, sas_datetime_formats

    for name, shown_as in formats.items():
        if shown_as in (*sas_date_formats, *sas_datetime_formats):
            seconds = frame[name].astype(float) * (86_400 if shown_as in sas_date_formats else 1)
            frame[name] = np.datetime64("1960-01-01") + (seconds * 1000).round().to_numpy().astype("m8[ms]")
    return frame


def _count_rows(path: Path, start: int, length: int) -> int:
    """Spaces pad a transport file to 80 bytes. pandas takes those inside the last rows for padding too."""
    with path.open("rb") as stream:
        last_card = stream.seek(-_CARD, io.SEEK_END)
        end = last_card + len(stream.read().rstrip(b" "))
    return max(-(-(end - start) // length), 0)


def _tidied(frame: pd.DataFrame, file: TableFile) -> pd.DataFrame:
    for name, column in frame.items():
        if column.dtype.kind == "f" and (column == _TRANSPORT_ZERO).any():
            frame[name] = column.mask(column == _TRANSPORT_ZERO, 0.0)
        elif isinstance(first_value(column), bytes):
            codes, values = pd.factorize(column)
            if (text := decode(b"\0".join([*values, b""]), file.layout.encodings)) is None:
                raise NotText
            frame[name] = pd.array(text.split("\0"), TEXT)[codes]  # a blank's code is -1, and the last text is ''
    return with_whole_numbers(frame)
