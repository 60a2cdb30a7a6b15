"""How labels, yardsticks and counts are put into sentences."""

from collections.abc import Sequence

import numpy as np

from selector.core.results.figures import NamedMatrix
from selector.report.text import short

FEWEST_WHOLE = 20  # weights that add up to less are shares of some kind, not rows


def quoted(label: object) -> str:
    """So that a label such as 1 or Yes cannot be read as part of the sentence."""
    return f"“{label}”"


def without_model(name: str) -> str:
    """The name of a baseline, as a thing that one does."""
    return f"deciding {quoted(name.removeprefix('always '))} for every row" if name.startswith("always ") else name


def in_words(names: Sequence[str], most: int = 3) -> str:
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def whole_rows(counts: Sequence[Sequence[float]]) -> list[list[str]]:
    """A mean over repeats has fractions of rows. Each class is rounded so that its cells still add up."""
    matrix = np.array(counts, float)
    if matrix.sum() < FEWEST_WHOLE and (matrix % 1).any():
        return [list(map(short, row)) for row in matrix.tolist()]
    rounded = np.floor(matrix + 1e-9)
    lacking = matrix.sum(1).round() - rounded.sum(1)
    rounded += np.argsort(np.argsort(rounded - matrix, axis=1, kind="stable"), axis=1) < lacking[:, None]
    return [[f"{cell:,.0f}" for cell in row] for row in rounded.tolist()]


def whole_matrix(confusion: NamedMatrix) -> dict[str, dict[str, str]]:
    cells = whole_rows([list(row.values()) for row in confusion.values()])
    return {
        actual: dict(zip(row, own, strict=True)) for (actual, row), own in zip(confusion.items(), cells, strict=True)
    }
