"""What kind of values a column holds, judged on a sample of its cells."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.tables.dates import are_months, look_like_dates
from selector.tables.durations import look_like_durations
from selector.tables.numbers import FALSE, TRUE, among, distinct, no_value
from selector.tables.table import Table, as_chunks, is_text, matches

SAMPLE = 2000
_CLEARLY = 0.8  # of the cells that have a value


def likely_kind(table: Table, name: str) -> str:
    """number, boolean, date, duration or category."""
    column = table.column(name)
    if column.dtype.kind == "f":
        return _of_numbers(column.iloc[:: max(1, len(column) // SAMPLE)].to_numpy(float, na_value=np.nan))
    if not is_text(column):
        return {"M": "date", "m": "duration", "b": "boolean"}.get(column.dtype.kind, "number")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    text = as_chunks(column)
    kind = _of_words(table, *distinct(sample_of(text)))
    return "category" if kind == "number" and _has_codes(text) else kind


def sample_of(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Evenly spread over the cells that are not empty."""
    rows = np.flatnonzero(pc.binary_length(text)) if len(text) > SAMPLE else np.arange(len(text))
    rows = rows[:: max(1, len(rows) // SAMPLE)]
    chunks = text.chunks if isinstance(text, pa.ChunkedArray) else [text]
    starts = np.cumsum([0, *map(len, chunks)])
    by_chunk = np.split(rows, np.searchsorted(rows, starts[1:-1]))  # Arrow would join the chunks to take from them
    return pa.concat_arrays(
        [chunk.take(own - start) for chunk, own, start in zip(chunks, by_chunk, starts, strict=False)]
    )


def _of_numbers(numbers: np.ndarray) -> str:
    return "date" if are_months(numbers[np.isfinite(numbers)]) else "number"


def _of_words(table: Table, codes: np.ndarray, words: pa.Array) -> str:
    counts = np.bincount(codes, minlength=len(words))
    has_value = ~no_value(words, table)
    words, shares = words.filter(has_value), counts[has_value] / max(counts[has_value].sum(), 1)
    with suppress(pa.ArrowInvalid):
        numbers = words.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return (
            "date"
            if len(words) and matches(words, r"^0\d\.\d{4}$").any() and look_like_dates(words).all()
            else _of_numbers(numbers)
        )
    if among(words, TRUE + FALSE).all():
        return "boolean"
    if shares @ matches(words, r"\d") < 0.5:
        return "category"
    if shares @ look_like_dates(words) >= _CLEARLY:
        return "date"
    are_durations = look_like_durations(words)
    if are_durations.all() or (shares @ are_durations >= _CLEARLY and are_durations.sum() > 10):
        return "duration"
    return "number" if shares @ matches(words, r"^[^a-z]*\d[^a-z]*(e[-+]?\d+)?$") >= 0.5 else "category"


def _has_codes(text: pa.Array | pa.ChunkedArray) -> bool:
    """Whether a value such as 007 is among them. The pattern is slow, so it sees only cells that could match."""
    # In the order of the alphabet, only spaces and a few signs come before the digits.
    could = pc.or_(pc.and_(pc.greater_equal(text, "00"), pc.less(text, "1")), pc.starts_with(text, " "))
    return bool(pc.any(could).as_py() and matches(text.filter(could).unique(), r"^\s*0\d+\s*$").any())
