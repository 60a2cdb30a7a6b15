"""The DataFrame for models with `preprocess: false`. New rows get the types and spellings of training."""

from dataclasses import replace

import numpy as np
import pandas as pd

from selector.core.labels import Label
from selector.tables.features import Column, Features
from selector.tables.table import GIVEN, Table, is_text
from selector.tables.text_dtype import TEXT, USUAL_TEXT


def remember_spellings(features: Features, table: Table) -> Features:
    """Notes how training wrote each category and truth value, and each column's dtype."""
    codes = {column.name: _codes(column, block) for column, block in features.blocks()}
    columns = []
    for column in features.columns:
        values = _tidied(table, column)
        if (found := codes.get(column.name)) is not None:
            first = values.groupby(found).first().reindex(range(len(column.levels) or 2))
            column = replace(column, written=tuple(_as_label(value, column) for value in first.tolist()))
        columns.append(replace(column, dtype=str(values.dtype)))
    return with_frame(replace(features, columns=tuple(columns)), table)


def with_frame(features: Features, table: Table) -> Features:
    blocks = {column.name: block for column, block in features.blocks()}
    frame = {column.name: _as_in_training(column, table, blocks.get(column.name)) for column in features.columns}
    return replace(features, frame=pd.DataFrame(frame))


def _codes(column: Column, block: np.ndarray) -> np.ndarray | None:
    """-1 stands for a value that training did not have."""
    return np.nan_to_num(block[:, 0], nan=-1).astype(int) if column.kind in ("category", "boolean") else None


def _tidied(table: Table, column: Column) -> pd.Series:
    values = table.column(column.name).reset_index(drop=True)
    if table.origin != GIVEN and values.dtype == "Int64" and values.hasnans:
        return values.astype(float)  # as pandas reads a file; few estimators take its own kind of blank
    if values.dtype != TEXT:
        return values
    trimmed = values.str.strip()
    return trimmed.mask(trimmed == "").astype(USUAL_TEXT)


def _as_label(value: object, column: Column) -> Label | None:
    if pd.isna(value):
        return None
    if column.kind == "boolean" and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    return value if isinstance(value, bool | int | float) else str(value)


def _as_in_training(column: Column, table: Table, block: np.ndarray | None) -> pd.Series:
    values = _tidied(table, column)
    if column.kind == "text":
        return values.astype(TEXT).fillna("").astype(USUAL_TEXT)  # scikit-learn's vectorisers refuse any other blank
    if block is None:
        return values
    if column.first_part and column.dtype.startswith("timedelta"):
        return pd.Series(pd.to_timedelta(block[:, 0], unit="s").round("us")).astype(column.dtype)
    if column.kind == "number":
        as_read = not (is_text(values) or table.spelling.missing or column.first_part)
        return values if as_read else pd.Series(block[:, 0])
    if (codes := _codes(column, block)) is None:
        as_dates = column.dtype.startswith("datetime") and values.dtype.kind != "M"
        return pd.Series(pd.to_datetime(block[:, 0], unit="D").round("ms")) if as_dates else values
    known = [np.nan if value is None else value for value in column.written]
    spelled = pd.Series(np.array([*known, np.nan], dtype=object)[codes], dtype=object)
    if column.kind == "category":
        unseen = values.astype(TEXT) if any(isinstance(value, str) for value in known) else values
        spelled = spelled.mask(codes < 0, unseen.astype(object))
    if column.dtype == "category":
        levels = pd.Index([value for value in column.written if value is not None])
        return pd.Series(pd.Categorical(spelled.where(spelled.isin(levels)), levels))
    return spelled.infer_objects()
