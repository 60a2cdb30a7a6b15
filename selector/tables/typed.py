"""Tables whose cells come with types: DataFrames, and Arrow data from Python, a file or a database."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.tables.table import GIVEN, Spelling, Table, header_names, unmistakable
from selector.tables.text_dtype import TEXT, text_for_arrow, with_text_dtype

_UNNAMED_INDEX = "__index_level_"


def given_table(data: object, spelling: Spelling) -> Table:
    """From a pandas, Polars or Arrow table, or anything that makes a DataFrame."""
    if isinstance(data, Table):
        return replace(data, spelling=spelling)
    try:
        frame = as_frame(data)
    except InputError:
        raise
    except (ValueError, TypeError, pa.ArrowException):
        raise InputError(f"expected a DataFrame, found {repr(data)[:60]}. A file goes in `data.path`.") from None
    if len(frame) == 1:  # giving each column its dtype would take longer than deciding the row
        row = Table(_named(frame, GIVEN), np.arange(1), spelling=spelling, is_untyped=True)
        if not any(isinstance(cell, bytes | memoryview) for cell in row.only_row.values()):
            return row
    return Table(_ready(frame, GIVEN), np.arange(len(frame)), spelling=spelling)


def as_one_row(cells: Mapping[Any, Any]) -> pd.DataFrame | None:
    """Of Python objects, which is quick. None if the mapping holds columns rather than single values."""
    if any(np.ndim(cell) for cell in cells.values() if not isinstance(cell, str | int | float)):
        return None
    row = np.array([list(map(_bytes_as_text, cells.values()))], object)
    return pd.DataFrame(row, columns=pd.Index(list(cells), object), dtype=object, copy=False)


def has_named_columns(data: object) -> bool:
    return isinstance(data, pd.DataFrame) or (hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"))


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    return frame_of_arrow(pa.table(data)) if hasattr(data, "__arrow_c_stream__") else pd.DataFrame(data)


def numbered(parts: Iterable[pd.DataFrame | pa.Table], origin: str) -> Iterator[Table]:
    """The successive batches of one source as tables."""
    done = 0
    for part in parts:
        frame = part if isinstance(part, pd.DataFrame) else frame_of_arrow(part, done)
        yield Table(_ready(frame, origin), np.arange(done + 1, done + 1 + len(frame)), origin)
        done += len(frame)


def arrow_column(values: Sequence[object]) -> pa.Array:
    """Python values of mixed types become text, which is then read like a CSV file's."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if value is None else unmistakable(value) for value in values], pa.large_string())


def with_whole_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """For formats that have no integers, whose users see 1 and not 1.0."""

    def are_whole(numbers: np.ndarray) -> bool:
        return not ((np.floor(numbers) < numbers) | (np.abs(numbers) >= 2**53)).any()

    floats = {name: column.to_numpy() for name, column in frame.items() if column.dtype.kind == "f"}
    whole = [name for name, numbers in floats.items() if are_whole(numbers[:100]) and are_whole(numbers)]
    frame = frame.copy(deep=False)
    for name in whole:
        frame[name] = frame[name].astype("Int64" if np.isnan(floats[name]).any() else "int64")
    return frame


def with_value_labels(table: Table, labels: Mapping[str, Mapping[Any, str]]) -> Table:
    """Each value by its label, as statistics programs show it. One that has none stays, as text."""
    frame = table.frame.copy(deep=False)
    for name, by_value in labels.items():
        codes, values = pd.factorize(frame[name])
        shown = [by_value.get(value, unmistakable(value).removesuffix(".0")) for value in values.tolist()]
        frame[name] = pd.array([*shown, None], TEXT)[codes]
    numbers = {name: {label: value for value, label in by_value.items()} for name, by_value in labels.items()}
    return replace(table, frame=frame, label_values=numbers)


def frame_of_arrow(table: pa.Table, first_row: int = 0) -> pd.DataFrame:
    """`first_row` is where these rows start, for an index that pandas stored as a range."""
    table = _with_index_as_columns(table, first_row).replace_schema_metadata()
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    table = pa.Table.from_arrays([_plain_type(column) for column in table.columns], table.column_names)
    frame = table.to_pandas(date_as_object=False, split_blocks=True, types_mapper=text_for_arrow)
    for position, column in enumerate(table.columns):
        if column.null_count and pa.types.is_integer(column.type):  # as floats, long ids would lose digits
            gaps = column.is_null().to_numpy()
            frame.isetitem(position, pd.arrays.IntegerArray(column.fill_null(0).to_numpy().copy(), gaps))
    return frame


def _with_index_as_columns(table: pa.Table, first_row: int) -> pa.Table:
    """A named index of pandas comes first, like any column. One without a name of its own is no data."""
    for index in reversed((table.schema.pandas_metadata or {}).get("index_columns", [])):
        if isinstance(index, dict):
            name, rows = index["name"], np.arange(first_row, first_row + table.num_rows)
            values = pa.array(index["start"] + index["step"] * rows)
        elif index in table.column_names:
            name, values, table = index, table[index], table.drop_columns([index])
        else:
            continue
        if name is not None and str(name) not in table.column_names and not str(name).startswith(_UNNAMED_INDEX):
            table = table.add_column(0, str(name), values)
    return table


def _plain_type(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_decimal(kind):
        text = column.cast(pa.large_string())  # a direct cast can be off in the last digit
        if kind.scale > 0:
            return text.cast(pa.float64())
        return text if (pc.max(pc.binary_length(text)).as_py() or 0) > 18 else column.cast(pa.int64())
    if pa.types.is_dictionary(kind):  # Polars' differ from those that pandas takes
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        plain = pa.dictionary(pa.int32(), values, kind.ordered)
        return pa.chunked_array([_as_dictionary(chunk, plain) for chunk in column.chunks], plain)
    return column


def _as_dictionary(chunk: pa.DictionaryArray, kind: pa.DictionaryType) -> pa.DictionaryArray:
    levels = chunk.dictionary
    if levels.type != kind.value_type:  # pyarrow 17 cannot cast string views
        levels = pa.array(levels.to_pylist(), kind.value_type)
    return pa.DictionaryArray.from_arrays(chunk.indices.cast(kind.index_type), levels, ordered=kind.ordered)


def _named(frame: pd.DataFrame, origin: str) -> pd.DataFrame:
    written = frame.columns.tolist()
    names = header_names(written, origin)
    return frame if names == written else frame.set_axis(names, axis=1)


def _ready(frame: pd.DataFrame, origin: str) -> pd.DataFrame:
    frame = _named(frame, origin)
    for name, dtype in frame.dtypes.items():
        if dtype == np.dtype(object) and isinstance(first_value(frame[name]), bytes | memoryview):
            frame = frame.copy(deep=False)
            frame[name] = frame[name].map(_bytes_as_text, na_action="ignore")
    return with_text_dtype(frame)


def first_value(column: pd.Series) -> object:
    return next((value for value in column.array if pd.isna(value) is not True), None)


def _bytes_as_text(value: object) -> object:
    if not isinstance(value, bytes | memoryview):
        return value
    text = bytes(value).decode(errors="replace")
    return text if text.isprintable() and "\ufffd" not in text else value.hex()
