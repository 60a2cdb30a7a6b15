"""Finds a table's header among its first rows.

The caller knows some column names before the file is opened. The header is the first row that holds one
of them as a cell.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.core.errors import InputError, listing
from selector.core.labels import plain
from selector.core.notices import Note, Notice
from selector.tables.files import TableFile
from selector.tables.numbers import NO_VALUE

HEAD_ROWS = 100
MOST_SUBHEADERS = 3
FEWEST_BELOW = 3  # rows, to tell a further header by
_REMARKS = ("unknown", "pending", "refused", "tbd")
_COMPARED_COLUMNS = 200
_RULE = re.compile(r"[-=+:\s]*---[-=+:\s]*")  # under the header of a database's output
_COUNTERS = ("id", "index", "n", "no", "nr", "row", "#")  # names that a column of row numbers may have
_MEASURE = re.compile(r"[^a-z]*\d[^a-z]*(e[-+]?\d+)?")  # a number, or a date in digits
Rows = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Found:
    """The row that is most like a header."""

    names_a_key: bool
    filled: int  # cells
    position: int


@dataclass(frozen=True)
class Header:
    names: tuple[object, ...]  # up to the last one that is not blank
    unnamed: int  # columns after those
    body: int  # the position of the first row of data
    rows: Rows = ()  # the header and any rows of long names or units, which may come again further down
    notices: tuple[Notice, ...] = ()


def find_header(rows: Rows, keys: frozenset[str]) -> Found:
    filled = [len(_filled(row)) for row in rows]
    widest = max(filled, default=0)
    # A title can mention a column too, but it is much narrower than the table.
    wide = [position for position, count in enumerate(filled) if 2 * count > widest or count == widest - 1 > 0]
    keyed = [position for position in wide if keys.intersection(map(plain, _uncommented(rows[position])))]
    if not keyed:
        return Found(False, filled[wide[0]], wide[0]) if wide else Found(False, 0, 0)
    position = keyed[0]
    for later in keyed[1:]:  # a comment, or a list of the columns, may name one before the table starts
        is_apart = str(rows[position][0]).startswith("#") or not all(filled[position:later])
        if is_apart and rows[later] != rows[position] and not _has_measures(rows[position + 1 : later]):
            position = later
    while position + 1 in keyed and _distinct(rows[position + 1]) > _distinct(rows[position]) < widest:
        if any(map(_is_measure, rows[position + 1])):
            break
        position += 1  # the row above only groups the columns
    return Found(True, filled[position], position)


def read_header(rows: Rows, file: TableFile) -> Header | None:
    """None if the rows are all blank."""
    found, layout = find_header(rows, file.keys), file.layout
    if not found.filled:
        return None
    if layout.header is False or isinstance(layout.header, tuple):
        return _without_header(rows, file, layout.header or ())
    first, below = rows[found.position], rows[found.position + 1 :]
    is_data = layout.header is None and _is_data(first, below, file.keys)
    if layout.usual_names and layout.header is None and (is_data or not found.names_a_key):
        return _without_header(rows, file, layout.usual_names)
    if is_data:
        raise InputError(
            f"{file.name} seems to have no header: its first row, {listing(first, 4)}, is like the rows under it. Add "
            "a row of names, or set `data.header` (or --header) to false or to the names. If that row does name the "
            "columns, set it to true."
        )
    names = _up_to_last_filled(_uncommented(first))
    if _have_row_names(first, below):
        return Header(("", *names), 0, found.position + 1, [("", *first)])
    if below and _RULE.fullmatch("".join(map(str, below[0]))):
        return Header(names, len(first) - len(names), found.position + 2, [first])
    return _with_subheaders(rows, Header(names, len(first) - len(names), found.position + 1, [first]), file)


def _uncommented(row: Sequence[object]) -> Sequence[object]:
    """NumPy and others write a header as a comment. A name such as `# of rooms` keeps its sign."""
    return [str(row[0])[2:], *row[1:]] if row and re.match(r"# (?!of )\S+$", str(row[0])) else row


def _have_row_names(header: Sequence[object], below: Rows) -> bool:
    """Whether each row starts with its number, for which the header has no cell, as R writes it."""
    rows = [row for row in below if _filled(row)]
    are_longer = bool(rows) and all(len(row) == len(header) + 1 for row in rows) and any(str(row[-1]) for row in rows)
    return (
        are_longer
        and [str(row[0]) for row in rows] == [str(number + 1) for number in range(len(rows))]
        and plain(header[0]) not in _COUNTERS
    )


def _has_measures(rows: Rows) -> bool:
    return any(_is_measure(cell) for row in rows for cell in row)


def _without_header(rows: Rows, file: TableFile, given: Sequence[str]) -> Header:
    start = next(position for position, row in enumerate(rows) if _filled(row))
    cells, width = len(rows[start]), max(len(_up_to_last_filled(row)) for row in rows)
    choices = [given, [name for name in given if name != file.layout.target]]
    if not given:
        choices = [[f"column_{number + 1}" for number in range(min(width, cells))]]
    if (names := next((each for each in choices if min(width, cells) <= len(each) <= cells), None)) is None:
        raise InputError(
            f"{file.name} has no header, and {min(width, cells)} columns where {len(given)} are expected: "
            f"{listing(given)}. Add a row of names, or give them all with `data.header` (or --header)."
        )
    if list(map(plain, rows[start][: len(names)])) == list(map(plain, names)):
        start += 1
    return _with_subheaders(rows, Header(tuple(names), cells - len(names), start, [names]), file)


def _with_subheaders(rows: Rows, header: Header, file: TableFile) -> Header:
    """Rows of long names, questions or units stand under some headers."""
    under = rows[header.body :]
    repeats = [list(row) for row in under].count(list(header.rows[0]))
    for count in range(MOST_SUBHEADERS, 0, -1):
        if under[count:] and all(
            _is_subheader(row, under[count:], repeats, file.layout.usual_values) for row in under[:count]
        ):
            message = (
                f"{file.name}: took {listing(_filled(under[0]), 4)} for a further row of the header, and skipped it."
            )
            notices = (Note("second_header", message),)
            return Header(header.names, header.unnamed, header.body + count, [*header.rows, *under[:count]], notices)
    return header


def _beside_their_columns(row: Sequence[object], below: Rows) -> list[tuple[str, list[str]]]:
    """Each cell that has a value, with the values under it, in plain spelling. Repeats of the row say nothing."""
    below = [each for each in below if len(each) >= len(row) and list(each) != list(row)]
    pairs = (
        (plain(cell), [value for each in below if (value := plain(each[position])) not in NO_VALUE])
        for position, cell in enumerate(row[:_COMPARED_COLUMNS])
    )
    return [(cell, values) for cell, values in pairs if cell not in NO_VALUE and values]


def _is_subheader(row: Sequence[object], below: Rows, header_repeats: int, usual: frozenset[str]) -> bool:
    """Words where numbers follow, and nothing that comes again. One word alone may be a remark in a row of data."""
    if list(below).count(row) > header_repeats or len(below) < FEWEST_BELOW:
        return False
    pairs = _beside_their_columns(row, below)
    if any(cell in usual or _is_like(cell, values) for cell, values in pairs):
        return False
    over_numbers = sum(_are_measures(values) for _, values in pairs)
    over_categories = sum(len(set(values)) <= len(values) / 5 and not _are_measures(values) for _, values in pairs)
    holds_only_units = 0 < over_numbers == len(pairs) and len(row) > 2 * over_numbers
    return holds_only_units or over_numbers + over_categories >= (2 if over_numbers else 3)


def _is_like(cell: str, values: Sequence[str]) -> bool:
    """Whether it is one of a column's values, a number among numbers, or an id such as c1 among others."""
    if _are_measures(values):
        return _is_measure(cell) or cell in _REMARKS
    if len(set(values)) < len(values):
        return cell in values
    return any(map(str.isdigit, cell)) and re.sub(r"\d+", "0", cell) == re.sub(r"\d+", "0", values[0])


def _is_data(row: Sequence[object], below: Rows, keys: frozenset[str]) -> bool:
    """Whether the row that should be the header is like those under it."""
    spelled = [plain(cell) for cell in _filled(row)]
    if spelled in ([str(number + start) for number in range(len(spelled))] for start in (0, 1)):
        return False  # as programs number their columns
    pairs = _beside_their_columns(row, below)
    if any(_are_measures(values) and not _is_measure(cell) for cell, values in pairs):
        return False
    alike = [cell for cell, values in pairs if cell in values or (_is_measure(cell) and _are_measures(values))]
    if not (named := keys.intersection(spelled)):
        return 2 * len(alike) >= len(pairs) > 0
    # A name such as 2023 or spam may look like its values, so more is asked of a row that holds a known name.
    comes_again = any(cell in named and cell in values for cell, values in pairs)
    return comes_again and 2 * len(alike) > len(pairs) > 1


def _is_measure(cell: object) -> bool:
    return bool(_MEASURE.fullmatch(str(cell).lower()))


def _are_measures(values: Sequence[str]) -> bool:
    return sum(map(_is_measure, values)) >= 0.8 * len(values)


def _filled(row: Sequence[object]) -> list[object]:
    return [cell for cell in row if str(cell).strip()]


def _distinct(row: Sequence[object]) -> int:
    return len(set(_filled(row)))


def _up_to_last_filled(row: Sequence[object]) -> tuple[object, ...]:
    last = max((position for position, cell in enumerate(row) if str(cell).strip()), default=-1)
    return tuple(row[: last + 1])


def is_few(spilled: int, rows: int) -> bool:
    """Whether so few rows reach into unnamed columns that those are slips, and no columns."""
    return spilled <= max(0.05 * rows, min(3, rows / 2))


def spill_notice(origin: str, line_word: str, lines: np.ndarray) -> Notice:
    return Notice(
        "spilled_cells",
        f"{origin}: {len(lines):,} row(s) spill into columns that have no name, the first at {line_word} {lines[0]}. "
        "Those cells are ignored. Check that the rest of each row stands in the right columns.",
    )
