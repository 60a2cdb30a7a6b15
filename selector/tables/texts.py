"""Columns of free text: how one is told from a category, and its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.tables.categories import Spellings
from selector.tables.numbers import NO_VALUE

LONGEST = 10_000  # characters of a cell that are used
FEWEST_ROWS = 20
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters: scripts with no spaces between words.
SPACELESS = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(f"[{SPACELESS}]{{1,2}}|[^\\s{SPACELESS}]+")
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")  # word processors curl these
_SAMPLE = 500


@dataclass(frozen=True)
class Texts:
    codes: np.ndarray  # each row's place in `distinct`
    distinct: tuple[str, ...]  # '' is no value

    @classmethod
    def of(cls, spellings: Spellings) -> "Texts":
        # pandas turns NA into a blank on reading, so the same file can arrive with either.
        cells = ("" if cell.lower() in NO_VALUE else cell[:LONGEST].translate(_STRAIGHT) for cell in spellings.written)
        return cls(spellings.codes, tuple(cells))

    @property
    def blank(self) -> np.ndarray:
        return np.array([not cell for cell in self.distinct])[self.codes]

    def take(self, rows: np.ndarray) -> "Texts":
        return Texts(self.codes[rows], self.distinct)


def is_free_text(spellings: Spellings) -> bool:
    """The more often its values recur, the longer they must be not to count as the levels of a category."""
    cells = spellings.written
    filled = len(spellings.codes) - (np.sum(spellings.codes == cells.index("")) if "" in cells else 0)
    if filled < FEWEST_ROWS:
        return False
    words, share = _mean_words(cells), len(cells) / filled
    return bool((share > 0.9 and words >= 2.5) or (share > 0.3 and words >= 4) or (len(cells) > 100 and words >= 7))


def could_be_text(levels: Sequence[str], rows: int) -> bool:
    """Of a category: whether so many short phrases may well say more by their words, as job titles do."""
    return len(levels) > max(0.3 * rows, 100) and _mean_words(levels) >= 1.5


def _mean_words(cells: Sequence[str]) -> float:
    sample = [cell for cell in cells[:: len(cells) // _SAMPLE + 1] if cell]
    return sum(len(_WORD.findall(cell[:LONGEST])) for cell in sample) / max(len(sample), 1)
