"""Batches, from one file or many, become one table. Columns are matched by name."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from selector.core import limits
from selector.core.errors import InputError
from selector.tables.table import Table


def joined(batches: Iterable[Table], origin: str) -> Table:
    """`origin` names the whole, if there are several files."""
    parts = _within_limit(batches, origin)
    first = parts[0]
    if len(parts) == 1:
        return first
    parts = [_named_like(part, first) for part in parts]
    has_several_files = any(part.origin != first.origin for part in parts)
    parts = _with_one_mark(parts) if has_several_files and not first.spelling.decimal else parts
    whole = replace(
        first,
        frame=_stacked([part.frame for part in parts]),
        lines=np.concatenate([part.lines for part in parts]),
        blank_rows=sum(part.blank_rows for part in parts),
        notices=tuple(notice for part in parts for notice in part.notices),
        unusable={name: why for part in parts for name, why in part.unusable.items()},
    )
    if not has_several_files:
        return whole
    origins = pd.Categorical([part.origin for part in parts]).repeat(list(map(len, parts)))
    unusable = {**whole.unusable, **_unshared_columns(parts, whole)}
    return replace(whole, origin=origin, row_origins=origins, unusable=unusable)


def _within_limit(batches: Iterable[Table], origin: str) -> list[Table]:
    parts, cells = [], 0
    for batch in batches:
        parts.append(batch)
        if (cells := cells + batch.frame.size) > limits.TABLE_CELLS:
            raise InputError(f"{origin} has over {limits.TABLE_CELLS:,} cells, the limit. Use fewer rows or columns.")
    return parts


def _named_like(part: Table, first: Table) -> Table:
    """With the first batch's spelling of the names that differ from it only in case or spaces."""
    own = part.frame.columns
    if own.equals(first.frame.columns):
        return part
    names = {name: found for name in own if (found := first.find(name)) and found not in own and part.find(found)}
    unusable = {names.get(name, name): why for name, why in part.unusable.items()}
    return replace(part, frame=part.frame.rename(columns=names), unusable=unusable)


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A batch in which a column is all blank has no say in its type."""
    if all(frame.dtypes.equals(frames[0].dtypes) for frame in frames):
        return pd.concat(frames, ignore_index=True)
    names = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    stacked = pd.concat([frame.dropna(axis=1, how="all") for frame in frames], ignore_index=True).reindex(columns=names)
    for name in names:
        if all(isinstance(frame[name].dtype, pd.CategoricalDtype) for frame in frames if name in frame):
            stacked[name] = stacked[name].astype("category")
    return stacked


def _unshared_columns(parts: Sequence[Table], whole: Table) -> dict[str, str]:
    """Blanks in their place would tell a model which file a row is from."""
    by_file: dict[str, set[str]] = {}
    for part in parts:
        by_file.setdefault(part.origin, set()).update(part.frame.columns)
    found = {}
    for name in whole.frame.columns:
        if lacking := [origin for origin, names in by_file.items() if name not in names]:
            having = next(origin for origin, names in by_file.items() if name in names)
            found[name] = (
                f"{lacking[0]} has no column {name!r}, which {having} has. Give every file the same columns, or list "
                "this one under `data.drop`."
            )
    return found


def _with_one_mark(parts: Sequence[Table]) -> list[Table]:
    """A table has one decimal mark, so the numbers of files that show the other one are rewritten."""
    first_batches = {part.origin: part for part in reversed(parts)}
    marks = {origin: part.shown_decimal for origin, part in reversed(first_batches.items())}
    common = next(filter(None, marks.values()), None)
    return [
        replace(part, frame=part.frame.apply(_marks_swapped, mark=marks[part.origin]))
        if marks[part.origin] not in (None, common) and part.separator
        else part
        for part in parts
    ]


def _marks_swapped(column: pd.Series, mark: str) -> pd.Series:
    other = "," if mark == "." else "."
    is_number = column.str.fullmatch(rf"[\s$€£(+-]*\d[\d ]*([{other}]\d{{3}})*([{mark}]\d+)?[\s%$€£)]*")
    return column.mask(is_number, column.str.replace(other, "").str.replace(mark, other))
