"""Finds a table's header among title rows.

The caller knows some column names before the file is opened. The header is the first row that holds one
of them as a cell.
"""

from collections.abc import Sequence
from pathlib import Path

from selector.core.errors import InputError
from selector.core.labels import plain

HEAD_ROWS = 100


def unreadable(path: Path, why: str) -> InputError:
    return InputError(f"cannot read {path} ({why}). Expected CSV or TSV text, gzipped or not, Parquet or xlsx.")


def find_header(rows: Sequence[Sequence[object]], keys: frozenset[str]) -> tuple[bool, int, int]:
    """Whether a row names a known column, how many cells that row fills, and its position."""
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    widest = max(filled, default=0)
    # A title can mention a column too, but it is much narrower than the table.
    wide = [position for position, count in enumerate(filled) if 2 * count > widest or count == widest - 1 > 0]
    for position in wide:
        if keys.intersection(map(plain, rows[position])):
            return True, filled[position], position
    return (False, filled[wide[0]], wide[0]) if wide else (False, 0, 0)
