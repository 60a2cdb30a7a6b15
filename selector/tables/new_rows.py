"""New rows under the types of training, and a count of the cells that training did not prepare the model for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from selector.core.errors import InputError
from selector.core.labels import plain
from selector.core.notices import Notice
from selector.tables.affixes import without_affixes
from selector.tables.categories import Spellings, category_levels
from selector.tables.dates import date_part, parse_dates
from selector.tables.durations import parse_durations
from selector.tables.features import UNSEEN, Column, Features
from selector.tables.numbers import ERRORS, INFINITIES, NO_VALUE, among, distinct, parse_numbers
from selector.tables.plain_cells import plain_cell
from selector.tables.table import Table, as_text, is_text
from selector.tables.texts import Texts

FEWEST_TO_REFUSE = 5  # stray values; under this, the column cannot be said to hold another type
MOST_COLUMNS = 12  # in one message
# code -> what such cells are, and what becomes of them
_WORDS = {
    "error_cells": ("Error cells", "They count as missing."),
    "infinite_values": ("Infinite values", "They count as missing."),
    "stray_values": ("Values of another type", "They count as missing. List the words under `data.missing`."),
    "new_blanks": ("Blanks in columns that had none in training", "The model has not learnt what they mean."),
    "unseen_categories": ("Categories that training did not have", "The model knows nothing of them."),
}
NO_FEATURES = "no_features"
ODD_CELLS = frozenset([*_WORDS, NO_FEATURES]) - {"stray_values"}


@dataclass
class Oddities:
    """Adds up over batches, so that one row, a batch and a long file are told alike."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by code and column
    first: dict[str, str] = field(default_factory=dict)  # code -> where it was first seen

    def add(self, code: str, table: Table, name: str, rows: np.ndarray) -> None:
        if len(rows):
            self.counts[code, name] += len(rows)
            if code not in self.first:
                self.first[code] = table.cell(name, rows[0]) if name else table.place(rows[0])

    def notices(self) -> Iterator[Notice]:
        for code, (what, outcome) in _WORDS.items():
            if found := [f"{count:,} in {name!r}" for (kind, name), count in self.counts.items() if kind == code]:
                rest = f" and in {len(found) - MOST_COLUMNS:,} more columns" if len(found) > MOST_COLUMNS else ""
                yield Notice(code, f"{what}: {', '.join(found[:MOST_COLUMNS])}{rest} ({self.first[code]}). {outcome}")
        if count := self.counts[NO_FEATURES, ""]:
            yield Notice(
                NO_FEATURES,
                f"{count:,} row(s) have no value in any feature ({self.first[NO_FEATURES]}), so their decisions say "
                "nothing about them. Fill them in, or decide them another way.",
            )


def read_features(table: Table, columns: Sequence[Column], oddities: Oddities) -> Features:
    features = Features.allocate(columns, len(table))
    is_empty = np.full(len(table), all(column.kind != "unused" for column in columns) and bool(columns))
    blocks, texts = {column.name: block for column, block in features.blocks()}, {}
    cells, has_a_value = {} if table.spelling.missing else table.only_row, False
    for column in features.used:
        if column.name in cells and (found := plain_cell(cells[column.name], column)):
            blocks[column.name][0, 0], is_blank = found
            has_a_value = has_a_value or not is_blank
            continue
        if column.kind == "text":
            texts[column.name] = Texts.of(Spellings.of(table, column.name))
            blank = texts[column.name].blank
        else:
            read = _read_category if column.kind == "category" else _read_number
            blank = read(table, column, blocks[column.name], oddities)
        if blank.any():
            _count_blanks(table, column, np.flatnonzero(blank), oddities)
        is_empty &= blank
    is_empty &= not has_a_value
    oddities.add(NO_FEATURES, table, "", np.flatnonzero(is_empty))
    return replace(features, sparse=table.sparse, texts=texts)


def _read_category(table: Table, column: Column, block: np.ndarray, oddities: Oddities) -> np.ndarray:
    """Fills `block`, and gives the rows that have no value."""
    codes, levels = category_levels(table, column.name, frozenset(column.apart))
    was_text = is_text(table.column(column.name))
    block[:, 0] = np.array([column.code(level, was_text) for level in levels], np.int32)[codes]
    blank = np.array([level in NO_VALUE for level in levels])[codes]
    oddities.add("unseen_categories", table, column.name, np.flatnonzero((block[:, 0] == UNSEEN) & ~blank))
    return blank


def _read_number(table: Table, column: Column, block: np.ndarray, oddities: Oddities) -> np.ndarray:
    """Fills `block`, and gives the rows that have no value."""
    if column.kind == "date":
        dates, strays, _ = parse_dates(table, column.name, column.date_order, column.span)
        block[:] = np.column_stack([date_part(dates, part) for part in column.parts])
    elif column.first_part:
        block[:, 0], strays = parse_durations(table, column.name, column.first_part, column.span)
    else:
        bare = without_affixes(table, column.name, column.affixes)
        is_flag = column.kind == "boolean" or column.span is None or (column.span.low >= 0 and column.span.high <= 1)
        block[:, 0], strays = parse_numbers(bare, column.name, column.span, truth_words=is_flag)
    if len(strays):
        strays = strays[~table.column(column.name).iloc[strays].map(plain).isin(column.missing)]
    if 2 * len(strays) > len(table) and len(strays) >= FEWEST_TO_REFUSE:
        raise InputError(
            f"{table.cell(column.name, strays[0])}, but in training this column held a {column.kind}. "
            "Correct it, or leave it blank."
        )
    oddities.add("stray_values", table, column.name, strays)
    return np.isnan(block[:, 0])


def _count_blanks(table: Table, column: Column, rows: np.ndarray, oddities: Oddities) -> None:
    """Tells error cells and infinities from plain blanks. Words that the user has listed as missing are plain."""
    codes, words = distinct(as_text(table.column(column.name).iloc[rows]))
    listed = frozenset(map(plain, table.spelling.missing))
    is_error, is_infinite = (among(words, kind - listed)[codes] for kind in (ERRORS, INFINITIES))
    oddities.add("error_cells", table, column.name, rows[is_error])
    oddities.add("infinite_values", table, column.name, rows[is_infinite])
    had_blanks = column.code("", was_text=True) != UNSEEN if column.kind == "category" else column.had_blanks
    if not had_blanks:
        is_plain = among(words, NO_VALUE | listed)[codes] & ~is_error & ~is_infinite
        oddities.add("new_blanks", table, column.name, rows[is_plain])
