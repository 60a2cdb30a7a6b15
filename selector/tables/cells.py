"""Splits separated text into cells, with Arrow's parser."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from selector.core import limits

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'


@dataclass(frozen=True)
class RowGroup:
    """The rows of a text that have the same number of cells."""

    numbers: np.ndarray  # of each row within the text, counted from 0
    cells: pa.Table


class TooWide(Exception):
    """A row has more cells than any table may."""

    def __init__(self, width: int) -> None:
        self.width = width


def split_rows(text: str, separator: str, usual_width: int) -> list[RowGroup]:
    """Arrow takes one width at a time, so the rows of other widths are set aside and parsed after the usual ones."""
    if f'{separator} "' in text or text.startswith(' "'):  # Arrow sees a quote only at the very start of a cell
        text = re.sub(f"(?m)(^|{re.escape(separator)}) *({_QUOTED})", r"\1\2", text)
    aside: dict[int, dict[int, str]] = defaultdict(dict)
    usual = _parse(text, separator, usual_width, aside)
    if (widest := max(aside, default=0)) > limits.TABLE_COLUMNS + 1:  # one more for a separator that ends a row
        raise TooWide(widest)
    numbers = np.arange(usual.num_rows + sum(map(len, aside.values())))
    groups = [RowGroup(np.delete(numbers, [number for rows in aside.values() for number in rows]), usual)]
    for width, rows in aside.items():
        groups.append(RowGroup(np.array(list(rows)), _parse("\n".join(rows.values()), separator, width, {})))
    return groups


def _parse(text: str, separator: str, width: int, aside: dict[int, dict[int, str]]) -> pa.Table:
    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        aside[row.actual_columns][row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    return pyarrow.csv.read_csv(
        pa.py_buffer(text.encode()),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**30),
        pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )


def as_lists(text: str, separator: str) -> list[list[str]]:
    """For a few lines of any widths."""
    rows = {
        number: cells
        for group in (split_rows(text, separator, 1) if text else [])
        for number, *cells in zip(group.numbers, *group.cells.to_pydict().values(), strict=True)
    }
    return [rows[number] for number in sorted(rows)]


def first_lines(groups: list[RowGroup]) -> np.ndarray:
    """The line on which each row starts, counted from 0. A quoted cell may hold line breaks."""
    heights = np.ones(sum(len(group.numbers) for group in groups), int)
    for group in groups:
        for column in group.cells.columns:
            heights[group.numbers] += pc.count_substring(column, "\n").to_numpy()
    return np.cumsum(heights) - heights


def misplaced_quote(text: str, separator: str) -> int | None:
    """The line of the first quote that opens a cell and does not end it. Arrow would run rows together there."""
    mark = re.escape(separator)
    sound = re.match(f'(?:(?: *+{_QUOTED} *+|(?! *")[^{mark}\\n]*+)(?:[{mark}\\n]|\\Z))*+', text)
    assert sound is not None  # it may match nothing
    return None if sound.end() == len(text) else text.count("\n", 0, sound.end())
