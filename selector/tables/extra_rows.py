"""Rows that people leave among the data of a text file or spreadsheet: the header again, and closing totals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from selector.core.errors import InputError
from selector.core.labels import plain
from selector.core.notices import Note, Notice
from selector.tables.header import Header
from selector.tables.joining import joined
from selector.tables.table import Table, header_names
from selector.tables.totals import closing_notes, closing_totals


def without_extra_rows(batches: Iterable[Table], header: Header, in_batches: bool) -> Iterator[Table]:
    """The last batches are held back, since they may end in totals. They carry the notices."""
    recent, repeats, is_whole = [], [], True
    for batch in batches:
        if len(found := _repeated_header(batch, header)):
            repeats += [batch.place(row) for row in found]
            batch = batch.part(np.delete(np.arange(len(batch)), found))
        recent.append(batch)
        if in_batches and len(recent) > 2:  # the very last may be too short to tell totals by
            is_whole = False
            yield recent.pop(0)
    if not recent:
        return
    held = joined(recent, recent[0].origin)
    notices = [*header.notices, *held.notices]
    if repeats:
        notices.append(Note("repeated_header", f"Skipped {len(repeats):,} repeat(s) of the header ({repeats[0]})."))
    if notes := closing_notes(held):
        message = f"{held.place(len(held) - notes)}: took the last {notes} row(s) for notes, and skipped them."
        notices.append(Note("closing_notes", message))
        held = held.part(slice(-notes))
    if totals := closing_totals(held, is_whole):
        message = (
            f"{held.place(len(held) - totals)}: left out {totals} row(s) from here on, as they sum up those above."
        )
        notices.append(Notice("totals_row", message))
        held = held.part(slice(-totals))
    yield replace(held, notices=tuple(notices))


def _repeated_header(table: Table, header: Header) -> np.ndarray:
    """The rows that are a row of the header again, as when two exports are pasted together."""
    if table.frame.shape[1] < 2:
        return np.array([], int)
    names = header_names(header.names, table.origin)
    positions = [position for position, name in enumerate(names) if name in table.frame.columns]
    found: list[int] = []
    for row in header.rows:
        cells = {names[position]: row[position] for position in positions if position < len(row)}
        for candidate in _holding_only(table, cells):
            written = [plain(cell) for cell in table.frame[list(cells)].iloc[candidate].fillna("")]
            expected = list(map(plain, cells.values()))
            if written == expected:
                found.append(candidate)
            elif sorted(written) == sorted(expected):
                raise InputError(
                    f"{table.place(candidate)}: the header comes again with the columns in another order. Keep the "
                    "parts as separate files and list them in `data.path`, which matches columns by name."
                )
    return np.unique(np.array(found, int))


def _holding_only(table: Table, cells: dict[str, object]) -> Sequence[int]:
    """The rows whose first two named columns hold cells of this header row. Each step leaves fewer to look at."""
    written = [str(cell) for cell in cells.values()]
    words = {change(each) for each in written for change in (str, str.strip, str.lower, str.upper, str.title)}
    rows = np.arange(len(table))
    for name in [name for name, cell in cells.items() if str(cell).strip()][:2]:
        if len(rows):
            column = table.frame[name]
            rows = rows[(column if len(rows) == len(table) else column.iloc[rows]).isin(words - {""}).to_numpy()]
    return rows.tolist()
