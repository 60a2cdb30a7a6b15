"""Closing rows that sum up a table."""

from dataclasses import dataclass

import numpy as np

from selector.core.errors import InputError
from selector.core.labels import plain
from selector.tables.numbers import NO_VALUE, parse_numbers
from selector.tables.table import Table

MOST_ROWS = 3  # as in total, average and count
MOST_COLUMNS = 60
GLANCE = 200  # rows
_WORDS = {"total", "totals", "subtotal", "sum", "average", "mean", "avg", "count", "overall", "all"}
_WORDS |= {
    "summe",
    "gesamt",
    "insgesamt",
    "gesamtergebnis",
    "somme",
    "totale",
    "totaal",
    "suma",
    "итого",
    "合计",
    "合計",
}


@dataclass(frozen=True)
class _Verdict:
    """On one number of the row, against those above it."""

    is_sum: bool
    is_mean: bool  # or their count
    stands_out: bool


def closing_totals(table: Table, is_whole: bool) -> int:
    """How many of the last rows are such. If the table is only the file's last batch, a sum is told by its size."""
    if len(table) < 3:
        return 0
    named = [row for row in range(max(len(table) - MOST_ROWS, 2), len(table)) if _is_named(table, row)]
    count = 0
    while len(table) - count - 1 in named:
        count += 1
    if count:
        return count if _sums_up_named(table, count, is_whole) else 0
    return int(_sums_up_unnamed(table, is_whole))


def _cells(table: Table, row: int) -> list[str]:
    return [plain(cell) for cell in table.frame.iloc[row : row + 1, :MOST_COLUMNS].astype("str").fillna("").iloc[0]]


def _is_named(table: Table, row: int) -> bool:
    """Whether a short cell such as 'Grand total:' stands in this row, and in none before it."""
    for position, cell in enumerate(_cells(table, row)):
        words = cell.strip(":.*= ").split()
        if len(words) <= 3 and _WORDS.intersection(words):
            column = table.frame.iloc[:, position]
            if not (column.iloc[:row] == column.iloc[row]).any():
                return True
    return False


def _sums_up_named(table: Table, count: int, is_whole: bool) -> bool:
    """A customer may be called Total, so the numbers must agree, or the row must have nothing else."""
    first = len(table) - count
    if sum(cell not in NO_VALUE for cell in _cells(table, first)) == 1:
        return table.frame.shape[1] > 2
    verdicts = _verdicts(table, first, is_whole)
    means = sum(each.is_mean for each in verdicts)
    return any(each.is_sum for each in verdicts) or 2 * means > len(verdicts)


def _sums_up_unnamed(table: Table, is_whole: bool) -> bool:
    """Most of its numbers are the sums, and they are several, or the row has nothing else."""
    if not _may_be_sums(table):
        return False
    verdicts = _verdicts(table, len(table) - 1, is_whole)
    sums = sum(each.is_sum and each.stands_out for each in verdicts)
    filled = sum(cell not in NO_VALUE for cell in _cells(table, len(table) - 1))
    if sums == filled == 1:
        return len(table) > 10 and table.frame.shape[1] > 1
    return len(table) > 5 and sums >= 2 and 2 * sum(each.is_sum for each in verdicts) > len(verdicts)


def _may_be_sums(table: Table) -> bool:
    """A glance at the last rows, which spares most files the adding up."""
    tail = table.part(slice(-GLANCE, None))
    verdicts = _verdicts(tail, len(tail) - 1, is_whole=True)
    return sum(each.stands_out for each in verdicts) >= min(max(len(verdicts), 1), 2)


def _verdicts(table: Table, row: int, is_whole: bool) -> list[_Verdict]:
    verdicts = []
    for name, cell in zip(table.frame.columns, _cells(table, row), strict=False):
        if not any(map(str.isdigit, cell)) or sum(map(str.isalpha, cell)) > 1:
            continue
        try:
            values = parse_numbers(table, name)[0]
        except InputError:  # an unclear number, which is for the column's own reading to speak of
            continue
        above = values[:row][~np.isnan(values[:row])]
        if not np.isnan(values[row]) and np.count_nonzero(above) > 1:
            verdicts.append(_verdict(values[row], above, is_whole))
    return verdicts


def _verdict(value: float, above: np.ndarray, is_whole: bool) -> _Verdict:
    largest, total = np.abs(above).max(), above.sum()
    if not is_whole:
        is_far_beyond = abs(value) > max(abs(total), 10 * largest) * 0.999
        is_near_mean = abs(value - above.mean()) < 4 * above.std() / np.sqrt(len(above))
        return _Verdict(is_far_beyond, is_near_mean, is_far_beyond)
    rounding = 0.0 if not (above % 1).any() else 0.005 * np.sqrt(len(above))  # the terms may be shown rounded
    is_sum = abs(value - total) <= min(rounding, 0.01 * abs(total)) + 1e-9 * abs(total)
    is_mean = abs(value - above.mean()) <= 0.01 * above.std() or value == len(above)
    return _Verdict(bool(is_sum), bool(is_mean), bool(abs(value) > 1.2 * largest))
