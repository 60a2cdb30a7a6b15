"""What kind of values a column holds, judged on a sample of its cells."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.tables.affixes import Affixes
from selector.tables.dates import are_months, look_like_dates
from selector.tables.durations import look_like_durations
from selector.tables.numbers import FALSE, TRUE, among, distinct, no_value
from selector.tables.table import Table, as_chunks, is_text, matches

SAMPLE = 2000
_CODE = r"^\s*0\d+\s*$"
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
    words, shares = _sampled_words(table, name)
    if labels := table.label_values.get(table.header(name)):
        labelled = among(words, frozenset(label.lower() for label in labels)).sum()
        if len(words) > 2 * labelled:  # as on a scale that is labelled only at its ends
            return "number"
    kind = _of_words(words, shares)
    return "category" if kind == "number" and _has_codes(text, words, shares) else kind


def find_affixes(table: Table, name: str) -> Affixes | None:
    return Affixes.of(*_sampled_words(table, name)) if is_text(table.column(name)) else None


def _sampled_words(table: Table, name: str) -> tuple[pa.Array, np.ndarray]:
    """The distinct values of a sample, in lower case, and their shares of it."""
    codes, words = distinct(_sample_of(as_chunks(table.column(name))))
    has_value = ~no_value(words, table)
    counts = np.bincount(codes, minlength=len(words))[has_value]
    return words.filter(has_value), counts / max(counts.sum(), 1)


def _sample_of(text: pa.Array | pa.ChunkedArray) -> pa.Array:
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


def _of_words(words: pa.Array, shares: np.ndarray) -> str:
    with suppress(pa.ArrowInvalid):
        numbers = words.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return (
            "date"
            if len(words) and matches(words, r"^0\d\.\d{4}$").any() and look_like_dates(words).all()
            else _of_numbers(numbers)
        )
    if among(words, TRUE + FALSE).all():
        return "boolean"
    are_numbers = matches(words, r"^[^a-z]*\d[^a-z]*(e[-+]?\d+)?$")
    is_mostly_remarks = are_numbers.sum() > 10 and (~are_numbers).sum() <= 3
    if shares @ matches(words, r"\d") < 0.5:
        return "number" if is_mostly_remarks else "category"
    if shares @ look_like_dates(words) >= _CLEARLY:
        return "date"
    are_durations = look_like_durations(words)
    if are_durations.all() or (shares @ are_durations >= _CLEARLY and are_durations.sum() > 10):
        return "duration"
    return "number" if shares @ are_numbers >= 0.5 or Affixes.of(words, shares) else "category"


def _has_codes(text: pa.Array | pa.ChunkedArray, words: pa.Array, shares: np.ndarray) -> bool:
    """Whether values such as 007 are among them. A rare one among numbers of many lengths is only a slip."""
    if shares @ matches(words, _CODE) < 0.01 and len(pc.unique(pc.binary_length(words))) > 2:
        return False
    # The pattern is slow, so it sees only cells that could match.
    could = pc.or_(pc.and_(pc.greater_equal(text, "00"), pc.less(text, "1")), pc.starts_with(text, " "))
    return bool(pc.any(could).as_py() and matches(text.filter(could).unique(), _CODE).any())
