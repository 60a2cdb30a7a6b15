"""The columns that might name an entity or tell the time. Those that are no features can do so too."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from selector.core.errors import InputError
from selector.data.dependence.statistics import some_rows
from selector.tables.dates import date_part, parse_dates
from selector.tables.durations import DAY
from selector.tables.features import Features
from selector.tables.kinds import likely_kind
from selector.tables.numbers import NO_VALUE, parse_numbers
from selector.tables.periods import period_numbers
from selector.tables.table import Table
from selector.tables.text_dtype import TEXT

_HEAD = 200


@dataclass(frozen=True)
class Key:
    """A column as numbers, with NaN for no value. Those of a category have no order."""

    name: str
    kind: str  # number, category, date or period
    values: np.ndarray
    is_feature: bool

    @cached_property
    def filled(self) -> np.ndarray:
        blank = np.isnan(self.values)
        return np.flatnonzero(~blank) if blank.any() else some_rows(len(blank), len(blank))  # one for all full columns

    @property
    def is_whole(self) -> bool:
        return not (self.values[:: max(len(self.values) // _HEAD, 1)] % 1 > 0).any()


def keys_of(table: Table, features: Features, skipped: Collection[str]) -> Iterator[Key]:
    blocks = {column.name: (column, block[:, 0]) for column, block in features.blocks()}
    unused = {column.name for column in features.columns if column.kind == "unused"}
    for name in table.frame.columns:
        if name in skipped or name in unused:
            continue
        if name not in blocks:
            yield from _read_key(table, name)
            continue
        column, values = blocks[name]
        if column.kind == "category" and (periods := period_numbers(column.levels)) is not None:
            yield Key(name, "period", periods[values], is_feature=True)
            continue
        if column.kind == "category":
            values = np.where(column.blank_levels[values], np.nan, values)
        is_time_of_day = bool(column.first_part and column.span and column.span.high <= DAY)
        if column.kind != "boolean" and not is_time_of_day:
            yield Key(name, column.kind, values, is_feature=True)


def _read_key(table: Table, name: str) -> Iterator[Key]:
    """A column that is no feature may be unreadable, and that must not stop the run."""
    try:
        kind = likely_kind(table, name)
        if kind == "date":
            yield Key(name, kind, date_part(parse_dates(table, name)[0], "days"), is_feature=False)
        elif kind == "number":
            head = parse_numbers(table.take(np.arange(min(len(table), _HEAD))), name)[0]
            if not (head % 1 > 0).any():
                yield Key(name, kind, parse_numbers(table, name)[0], is_feature=False)
        elif kind == "category":
            codes, levels = pd.factorize(table.column(name))
            blank = np.append(pd.Index(levels).astype(TEXT).str.strip().str.lower().isin(NO_VALUE), True)
            yield Key(name, kind, np.where(blank[codes], np.nan, codes), is_feature=False)
    except (InputError, TypeError):
        return
