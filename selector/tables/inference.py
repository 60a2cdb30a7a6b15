"""Works out each training column's type, and which columns are no features at all."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.labels import plain
from selector.core.notices import Notice
from selector.tables.dates import PARTS, date_part, look_like_dates, parse_dates
from selector.tables.features import Column, Features, category_levels, stray_notice
from selector.tables.numbers import FALSE, TRUE, among, distinct, no_value, parse_numbers
from selector.tables.table import Table, as_text, is_text, matches

ID_LIKE, CONSTANT, FREE_TEXT = "id_like", "constant", "free_text"
_ID_NAME = re.compile(r"(?i:(^|[\W_])(u?id|uuid|guid|key|index|rownames?)$|^id[\W_]|^unnamed)|[a-z]I[Dd]$")
_SAMPLE = 2000


def infer_features(
    table: Table, names: Sequence[str], types: Mapping[str, str], keep: Collection[str]
) -> tuple[Features, dict[str, str], list[Notice]]:
    """The features, the columns left out with the reason for each, and notices about stray values."""
    typed, left_out, notices = [], {}, []
    for name in names:
        column, values, strays = _read(table, name, types.get(name))
        reason = None if name in keep else _reason_to_leave_out(column, values)
        if reason is None:
            if column.kind != "category":
                column = replace(column, had_blanks=bool(np.isnan(values).any()))
            typed.append((column, values))
            notices += [stray_notice(table, column, strays)] if len(strays) else []
            continue
        left_out[name] = reason
        if reason != ID_LIKE:
            typed.append((Column(name, "unused"), values[:0]))
    features = Features.allocate([column for column, _ in typed], len(table))
    for _, block in reversed(features.blocks()):
        while (entry := typed.pop())[0].kind == "unused":  # popping frees each column once it is copied
            pass
        block[:] = entry[1].reshape(block.shape)
    return features, left_out, notices


def _read(table: Table, name: str, stated: str | None) -> tuple[Column, np.ndarray, np.ndarray]:
    kind = stated or likely_kind(table, name)
    if kind == "date":
        dates, strays, order = parse_dates(table, name)
        parts = {part: date_part(dates, part) for part in PARTS}
        parts = {part: values for part, values in parts.items() if part == "days" or _varies(values)}
        column = Column(name, "date", parts=tuple(parts), date_order=order)
        return column, np.column_stack(list(parts.values())), strays
    if kind != "category":
        numbers, strays = parse_numbers(table, name)
        words = tuple(table.column(name).iloc[strays].map(plain).unique()) if len(strays) else ()
        if stated or not len(strays) or _are_slips(numbers, len(strays), len(words)):
            column = Column(name, "boolean" if kind == "boolean" else "number")
            return replace(column, missing=words[:20]), numbers, strays
    codes, levels = category_levels(table, name)
    return Column(name, "category", tuple(levels)), codes, np.array([], int)


def likely_kind(table: Table, name: str) -> str:
    column = table.column(name)
    if not is_text(column):
        return {"M": "date", "b": "boolean"}.get(column.dtype.kind, "number")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    text = as_text(column)
    if _has_codes(text):
        return "category"
    filled = text.filter(pc.not_equal(text, "")) if len(text) > _SAMPLE else text
    codes, words = distinct(filled[:: max(1, len(filled) // _SAMPLE)])
    codes = codes[~no_value(words, table)[codes]]
    if not len(codes):
        return "number"
    if among(words, TRUE + FALSE)[codes].all():
        return "boolean"
    if look_like_dates(words)[codes].mean() >= 0.8:
        return "date"
    return "number" if matches(words, r"^[^a-z]*\d[^a-z]*(e[-+]?\d+)?$")[codes].mean() >= 0.5 else "category"


def _has_codes(text: pa.Array) -> bool:
    """Whether a value such as 007 is among them. The pattern is slow, so it sees only cells that could match."""
    trimmed = pc.utf8_ltrim_whitespace(text)
    suspects = trimmed.filter(pc.and_not(pc.starts_with(trimmed, "0"), pc.starts_with(trimmed, "0.")))
    return bool(len(suspects) and matches(suspects.unique(), r"^0\d+\s*$").any())


def _are_slips(numbers: np.ndarray, cells: int, words: int) -> bool:
    """Whether words among numbers are slips or stand for no value, unlike the `3+` of 0, 1, 2, 3+."""
    present = numbers[~np.isnan(numbers)]
    if len(present) <= cells:
        return False
    return cells <= max(1, 0.02 * len(present)) or (words <= 3 and len(np.unique(present)) > 10)


def _varies(values: np.ndarray) -> bool:
    gaps = np.isnan(values)
    return bool(not gaps.all() if gaps.any() else values.min() < values.max())


def is_named_like_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def _reason_to_leave_out(column: Column, values: np.ndarray) -> str | None:
    if not _varies(values[:, 0] if column.kind == "date" else values):
        return CONSTANT
    named_like_id = is_named_like_id(column.name)
    if column.kind == "category":
        filled = len(values) - (np.sum(values == column.levels.index("")) if "" in column.levels else 0)
        share = len(column.levels) / filled if filled >= 20 else 0.0
        if share > 0.3 and np.mean([level.count(" ") for level in column.levels[:_SAMPLE]]) >= 3:
            return FREE_TEXT
        return ID_LIKE if share > (0.3 if named_like_id else 0.9) else None
    if column.kind != "number" or len(values) < 20 or (values[:_SAMPLE] % 1 > 0).any():
        return None
    whole = np.unique(values[~np.isnan(values)])
    if named_like_id:
        return ID_LIKE if len(whole) > 0.3 * len(values) else None
    if len(whole) < 0.9 * len(values):
        return None
    # Measurements that are all different leave gaps between them; a counter hardly does.
    return ID_LIKE if np.mean(np.diff(whole) == 1) > 0.6 or (np.diff(values) > 0).all() else None
