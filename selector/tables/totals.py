"""Closing rows that sum up a table, and notes under it."""

import re
from dataclasses import dataclass

import numpy as np

from selector.core.errors import InputError
from selector.core.labels import plain
from selector.tables.numbers import NO_VALUE, parse_numbers
from selector.tables.table import Table
from selector.tables.text_dtype import TEXT

MOST_ROWS = 6  # as in total, average and count
MOST_COLUMNS = 60
GLANCE = 200  # rows
_TOTAL = re.compile(
    r"((grand|overall|sub)[ -]?)?(totals?|sums?|averages?|means?|avg)\b.{0,40}|.{0,20}\btotals?|count|overall|all|"
    r"median|m(in|ax)(imum)?|summe|(ins)?gesamt\w*|somme|totale|totaal|suma|итого|合计|合計"
)
_NOTE = re.compile(r"(sources?|notes?|quelle|copyright)\b.*|[©*†#].*|\(\d+ rows?( affected)?\)|\x1a|(\S+ ){4,}\S+")


@dataclass(frozen=True)
class _Verdict:
    """On one number of the row, against those above it."""

    is_sum: bool
    is_mean: bool  # or their count
    stands_out: bool


def may_close_table(cell: str) -> bool:
    """Whether a row that starts with this cell may be one of totals or a note."""
    return bool(_TOTAL.fullmatch(plain(cell).strip(":.*= ")) or _NOTE.fullmatch(plain(cell)))


def closing_notes(table: Table) -> int:
    """How many of the last rows hold only a remark, such as the source, in their first cell."""
    count = 0
    while count < min(len(table) - 1, MOST_ROWS) and table.frame.shape[1] > 1:
        first, *others = _cells(table, len(table) - count - 1)
        if any(others) or not _NOTE.fullmatch(first) or _is_usual_text(table):
            break
        count += 1
    return count


def _is_usual_text(table: Table) -> bool:
    """Whether the first column holds sentences anyway."""
    head = table.frame.iloc[: min(GLANCE, len(table) - 1), 0].astype(TEXT).fillna("")
    return bool(head.str.strip().str.count(" ").median() >= 2)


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
    return [plain(cell) for cell in table.frame.iloc[row : row + 1, :MOST_COLUMNS].astype(TEXT).fillna("").iloc[0]]


def _is_named(table: Table, row: int) -> bool:
    """Whether a short cell such as 'Grand total:' stands in this row, and in none before it."""
    for position, cell in enumerate(_cells(table, row)):
        if _TOTAL.fullmatch(cell.strip(":.*= ")):
            column = table.frame.iloc[:, position]
            if not (column.iloc[:row] == column.iloc[row]).any():
                return True
    return False


def _sums_up_named(table: Table, count: int, is_whole: bool) -> bool:
    """A customer may be called Total, so the numbers must agree, or the row must have nothing else."""
    first = len(table) - count
    filled = [cell for cell in _cells(table, first) if cell not in NO_VALUE]
    if len(filled) == 1:
        return table.frame.shape[1] > 2 and filled[0].strip(":").removeprefix("grand ") in ("total", "totals", "sum")
    verdicts = _verdicts(table, first, is_whole)
    agreeing = sum(each.is_sum or each.is_mean for each in verdicts)
    has_only_numbers = len(filled) == len(verdicts) + 1
    is_sure = any(each.is_sum for each in verdicts) and (has_only_numbers or len(table) > 10)
    return is_sure or 2 * agreeing > len(verdicts)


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
    rounding += 0.5 * (value % 1 == 0)  # and so may the sum
    is_sum = abs(value - total) <= min(rounding, 0.01 * abs(total)) + 1e-9 * abs(total)
    is_mean = abs(value - above.mean()) <= 0.01 * above.std() or value == len(above)
    return _Verdict(bool(is_sum), bool(is_mean), bool(abs(value) > 1.2 * largest))
