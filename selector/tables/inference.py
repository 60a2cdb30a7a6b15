"""Works out each training column's type, and reads it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow

from selector.core.errors import InputError, listing
from selector.core.labels import plain
from selector.core.notices import Note, Notice
from selector.core.threads import on_threads
from selector.tables.affixes import without_affixes
from selector.tables.categories import Spellings, merged_note
from selector.tables.dates import PARTS, date_part, parse_dates
from selector.tables.decimal_marks import AMBIGUOUS
from selector.tables.durations import first_part_of, parse_durations
from selector.tables.features import Column, Features, stray_notice
from selector.tables.kinds import SAMPLE, find_affixes, likely_kind
from selector.tables.numbers import parse_numbers
from selector.tables.screening import ID_LIKE, NESTED, reason_to_leave_out, varies
from selector.tables.spans import Span
from selector.tables.table import Table, as_text, is_text, matches
from selector.tables.text_dtype import TEXT
from selector.tables.texts import Texts, could_be_text, is_free_text
from selector.tables.typed import first_value

EXACT = "exact"  # the type of a category in which case matters
RELEASED_BYTES = 4_000_000
MOST_REMARKS = 20  # that a column remembers
ChooseApart = Callable[[Spellings], Collection[str]]  # gives the levels whose spellings mean different things
_CODE = re.compile(r"[a-z]{0,4}[ ./-]{0,2}\d[\d./-]*[a-z]?")  # as in V57, E878.1 and PC 17599


@dataclass(frozen=True)
class _Read:
    column: Column
    values: np.ndarray
    strays: np.ndarray  # rows
    merged: Sequence[str] = ()  # spellings that count as one, as an example
    texts: Texts | None = None


def infer_features(
    table: Table,
    names: Sequence[str],
    types: Mapping[str, str],
    keep: Collection[str],
    choose_apart: ChooseApart = lambda _: (),
) -> tuple[Features, dict[str, str], list[Notice]]:
    """The features, the columns left out with the reason for each, and notices about how cells were read."""
    typed, left_out, notices = [], {}, []
    merged: dict[str, list[str]] = {}
    texts: dict[str, Texts] = {}

    def read_and_screen(name: str) -> tuple[_Read | None, str | None]:
        if name not in keep and _is_nested(table, name):
            return None, NESTED
        read = _read(table, name, types.get(name), choose_apart)
        reason = None if name in keep else reason_to_leave_out(read.column, read.values)
        return None if reason else read, reason

    for name, (read, reason) in zip(names, on_threads(read_and_screen, names, len(table)), strict=True):
        if read is None:
            left_out[name] = str(reason)
            typed += [] if reason == ID_LIKE else [(Column(name, "unused"), np.array([]))]
            continue
        typed.append((read.column, read.values))
        notices += [stray_notice(table, read.column, read.strays)] if len(read.strays) else []
        texts |= {name: read.texts} if read.texts else {}
        merged |= {name: list(read.merged)} if read.merged else {}
    if merged:
        notices.append(merged_note(merged, f"If case matters, give the column the type `{EXACT}` under `data.types`."))
    if phrases := [each.name for each, _ in typed if each.name not in types and could_be_text(each.levels, len(table))]:
        message = (
            f"{listing(phrases)} counts as a category. To learn from its words, give it the type "
            "`text` under `data.types`."
        )
        notices.append(Note("could_be_text", message))
    features = Features.allocate([column for column, _ in typed], len(table))
    for _, block in reversed(features.blocks()):
        while (entry := typed.pop())[0].kind in ("unused", "text"):  # popping frees each column once it is copied
            pass
        block[:] = entry[1].reshape(block.shape)
        if block.nbytes > RELEASED_BYTES:
            pyarrow.default_memory_pool().release_unused()  # Arrow would keep what the earlier columns took
    return replace(features, sparse=table.sparse, texts=texts), left_out, notices


def _is_nested(table: Table, name: str) -> bool:
    column = table.column(name)
    return column.dtype == np.dtype(object) and isinstance(first_value(column), list | dict | set | np.ndarray)


def _read(table: Table, name: str, stated: str | None, choose_apart: ChooseApart) -> _Read:
    kind = stated or likely_kind(table, name)
    if stated == "number" and likely_kind(table, name) == "duration":
        kind = "duration"
    if kind == "date":
        return _unless_unreadable(_read_dates(table, name), table)
    if kind in ("number", "boolean", "duration"):
        read = _read_numbers(table, name, kind)
        if stated or kind != "number" or _are_remarks(table, read):
            return _unless_unreadable(read, table)
    spellings = Spellings.of(table, name)
    if stated == "text" or (stated is None and is_free_text(spellings)):
        texts = Texts.of(spellings)
        column = Column(name, "text", had_blanks="" in texts.distinct)
        return _Read(column, np.where(texts.blank, np.nan, texts.codes), np.array([], int), texts=texts)
    apart = spellings.variants if kind == EXACT else choose_apart(spellings) if spellings.variants else ()
    codes, levels = spellings.levels(apart)
    column = Column(name, "category", tuple(levels), apart=tuple(sorted(apart)))
    return _Read(column, codes, np.array([], int), spellings.merged_example(apart))


def _unless_unreadable(read: _Read, table: Table) -> _Read:
    if len(read.strays) and np.isnan(read.values).all():
        name, kind = read.column.name, read.column.kind
        raise InputError(
            f"{table.cell(name, read.strays[0])}, and no cell there is a {kind}. Correct its type or its cells."
        )
    return read


def _read_dates(table: Table, name: str) -> _Read:
    dates, strays, order = parse_dates(table, name)
    parts = {part: date_part(dates, part) for part in PARTS}
    parts = {part: values for part, values in parts.items() if part == "days" or varies(values)}
    column = Column(
        name,
        "date",
        parts=tuple(parts),
        date_order=order or table.spelling.dates,
        missing=_remarks(table, name, strays),
        had_blanks=bool(dates.hasnans),
        span=Span.of(parts["days"]),
    )
    return _Read(column, np.array(list(parts.values())).T, strays)


def _read_numbers(table: Table, name: str, kind: str) -> _Read:
    first_part = first_part_of(table, name) if kind == "duration" else None
    affixes = find_affixes(table, name) if kind == "number" else None
    table = without_affixes(table, name, affixes)
    numbers, strays = parse_durations(table, name, first_part) if first_part else parse_numbers(table, name)
    column = Column(
        name,
        "boolean" if kind == "boolean" else "number",
        missing=_remarks(table, name, strays),
        had_blanks=bool(np.isnan(numbers.min())),
        span=Span.of(numbers, not first_part and _is_written_finely(table, name, numbers)),
        first_part=first_part,
        affixes=affixes,
    )
    return _Read(column, numbers, strays)


def _is_written_finely(table: Table, name: str, numbers: np.ndarray) -> bool:
    """Whether a cell such as 53.000 stood for fifty-three."""
    column = table.column(name)
    if not is_text(column):
        return False
    return bool((matches(as_text(column.iloc[:SAMPLE]), AMBIGUOUS) & (np.abs(numbers[:SAMPLE]) < 1000)).any())


def _remarks(table: Table, name: str, strays: np.ndarray) -> tuple[str, ...]:
    """The commonest of the words that stand where a value should."""
    return tuple(list(_counted_words(table, name, strays))[:MOST_REMARKS])


def _counted_words(table: Table, name: str, rows: np.ndarray) -> dict[str, int]:
    if not len(rows):
        return {}
    counts = table.column(name).iloc[rows].astype(TEXT).value_counts()
    return counts.groupby(counts.index.map(plain), sort=False).sum().to_dict()


def _are_remarks(table: Table, read: _Read) -> bool:
    """Whether words among numbers are slips and remarks, unlike the `3+` of 0, 1, 2, 3+ and the V57 of a code list."""
    if not (cells := len(read.strays)):
        return True
    present = read.values[~np.isnan(read.values)]
    if cells <= max(1, 0.02 * len(present)) and cells < len(present):
        return True
    words, numbers = _counted_words(table, read.column.name, read.strays), len(np.unique(present))
    if numbers <= 10:
        return False
    are_codes = 2 * sum(bool(_CODE.fullmatch(word)) for word in words) > len(words)
    return len(words) <= 3 or (cells < len(present) and 2 * len(words) <= numbers and not are_codes)
