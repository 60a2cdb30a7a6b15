"""Whether spellings that differ only in case mean different things, as AA, Aa and aa do. The data can show it."""

import numpy as np
from scipy.special import chdtrc, xlogy

from selector.core.errors import InputError
from selector.core.tally import confusion_matrix
from selector.data.dependence.statistics import merged_classes, numbered, some_rows, stretches
from selector.tables.categories import Spellings
from selector.tables.inference import infer_features
from selector.tables.table import Table

BY_CHANCE = 1e-3  # for a whole column
FEWEST_ROWS = 10  # of a spelling that is compared
MOST_ROWS, MOST_COLUMNS = 5000, 50


def apart_by_label(spellings: Spellings, truth: np.ndarray) -> list[str]:
    """The levels of a feature whose spellings go with different labels."""
    classes = merged_classes(truth)
    counts = confusion_matrix(spellings.codes, classes, (len(spellings.written), classes.max() + 1))
    chances = {level: _chance(counts[codes]) for level, codes in spellings.variants.items()}
    tried = sum(chance < 1 for chance in chances.values())
    return [level for level, chance in chances.items() if chance * tried < BY_CHANCE and chance < 1]


def apart_by_features(spellings: Spellings, table: Table, target: str) -> list[str]:
    """The labels whose spellings go with different features."""
    rows = some_rows(len(table), MOST_ROWS)
    codes, sample = spellings.codes[rows], table.take(rows)
    columns = []
    for name in [name for name in table.frame.columns if name != target][:MOST_COLUMNS]:
        try:
            blocks = infer_features(sample, [name], {}, ())[0].blocks()
        except InputError:  # it may be dropped, and otherwise the error comes later
            continue
        # Habits of typing change with time, so a date shows nothing.
        columns += [_binned(block[:, 0]) for column, block in blocks if column.kind != "date"]
    tables = [confusion_matrix(codes, bins, (len(spellings.written), bins.max() + 1)) for bins in columns]
    tried = len(tables) * len(spellings.variants)
    return [
        level
        for level, variants in spellings.variants.items()
        if any(_chance(counts[variants]) * tried < BY_CHANCE for counts in tables)
    ]


def _binned(values: np.ndarray) -> np.ndarray:
    return stretches(numbered(values), 4) if values.dtype.kind == "f" else merged_classes(values)


def _chance(counts: np.ndarray) -> float:
    """That rows with the same shares would differ as much as these do: the G-test."""
    counts = counts[counts.sum(1) >= FEWEST_ROWS]
    counts = counts[:, counts.any(0)]
    if min(counts.shape) < 2:
        return 1.0
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(chdtrc(freedom, max(2 * xlogy(counts, counts / expected).sum(), 0)))
