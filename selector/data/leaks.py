"""Finds columns that only record the outcome. A measurement that merely separates well is none of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from selector.core.tally import confusion_matrix
from selector.tables.features import Column, Features
from selector.tables.table import Table, as_text

MOST_ROWS = 50_000
LOG_CHANCE = np.log(1e-10)
STRAYS = 0.03  # other classes may be this common under a mark, relative to their share of all rows
SMALL_CLASS, LARGE_CLASS = 0.35, 0.65  # shares of the rows
FEW_VALUES = 12
MANY_CLASSES = 10  # among more, as among species, a trait that one class alone has is ordinary
MOST_PAIRED = 300  # columns
_PAIRED_ROWS = 200


@dataclass(frozen=True)
class _Labels:
    """A sample of rows, in random order."""

    rows: np.ndarray
    truth: np.ndarray
    support: np.ndarray
    log_chances: np.ndarray  # of each row's having its class; they add up over rows that are marked at random

    @classmethod
    def of(cls, all_truth: np.ndarray, groups: np.ndarray | None) -> "_Labels":
        rows = np.random.default_rng(0).choice(len(all_truth), min(len(all_truth), MOST_ROWS), replace=False)
        truth = all_truth[rows]
        support = np.bincount(truth)
        log_chances = np.log(support[truth] / len(rows))
        if groups is not None:
            # A group's class is one piece of evidence. Each of its rows adds only as much as it could have differed.
            _, cells, sizes = np.unique(groups[rows] * len(support) + truth, return_inverse=True, return_counts=True)
            alike = sizes[cells]
            log_chances = log_chances / alike + np.log(alike / np.bincount(groups[rows])[groups[rows]])
        return cls(rows, truth, support, log_chances)

    @property
    def shares(self) -> np.ndarray:
        return self.support / len(self.rows)

    def _sure_rows(self, codes: np.ndarray) -> np.ndarray:
        """For each level and class: its rows, if they are so many, and those of others so few, that it is no chance."""
        shape = (int(codes.max()) + 1, len(self.support))
        counts = confusion_matrix(codes, self.truth, shape)
        rows = counts.sum(1, keepdims=True)
        pure = rows - counts <= STRAYS * (1 - self.shares) * rows
        if not pure.any():
            return 0 * counts
        return counts * (pure & (confusion_matrix(codes, self.truth, shape, self.log_chances) < LOG_CHANCE))

    def marks_a_class(self, marked: np.ndarray, coverage: np.ndarray | float) -> bool:
        """Whether the marked rows are of one class alone, and at least this share of it."""
        return bool(marked.any() and (self._sure_rows(marked)[1] >= np.maximum(coverage * self.support, 1)).any())

    def levels_mark_a_class(self, codes: np.ndarray) -> bool:
        """A level that only rules a rare class out is ordinary, so a common class must be nearly all covered."""
        if len(self.support) > MANY_CLASSES:
            return False
        coverage = np.where(self.shares < 1 / (2 * len(self.support)), 0.1, 0.95)
        return bool((self._sure_rows(codes).sum(0) >= np.maximum(coverage * self.support, 1)).any())

    def recoded_by(self, codes: np.ndarray) -> bool:
        """Whether the other rows of its level tell nearly every row's class."""
        counts = confusion_matrix(codes, self.truth, (int(codes.max()) + 1, len(self.support)))
        told = counts.max(1)[counts.sum(1) > 1].sum()
        wrong_by_guessing = len(self.rows) - self.support.max()
        first_rows = np.unique(codes, return_index=True)[1]  # these may be of any class
        no_chance = self.log_chances.sum() - self.log_chances[first_rows].sum() < LOG_CHANCE
        return bool(no_chance and len(self.rows) - told <= 0.02 * wrong_by_guessing)


def find_leaks(features: Features, table: Table, truth: np.ndarray, groups: np.ndarray | None) -> dict[str, str]:
    """The leaking columns, each with the reason in words."""
    labels, found = _Labels.of(truth, groups), {}
    for column, block in features.blocks():
        values = block[labels.rows, 0]
        if reason := (
            _of_category(column, values, labels) if column.kind == "category" else _of_number(values, labels)
        ):
            found[column.name] = reason
    for column in features.columns:
        if column.kind in ("text", "unused"):  # a user's own pipeline sees both
            blank = np.asarray(as_text(table.column(column.name).iloc[labels.rows])) == ""
            if reason := _by_presence(blank, labels):
                found[column.name] = reason
    for first, second in _leaking_pairs(features.without(found), labels):
        found.setdefault(first, f"equal to {second!r}, or not, by class")
        found.setdefault(second, f"equal to {first!r}, or not, by class")
    return found


def gives_target_away(values: np.ndarray, truth: np.ndarray) -> bool:
    """For a cost column. Decisions follow it directly, so there even one that merely separates is refused."""
    labels = _Labels.of(truth, None)
    if _of_number(values[labels.rows], labels):
        return True
    # Rows that share a value and a class, as those of one entity do, count once.
    in_order = np.unique(np.column_stack([np.nan_to_num(values[labels.rows], nan=np.inf), labels.truth]), axis=0)[:, 1]
    by_chance = len(in_order) * (1 - np.sum((np.bincount(in_order.astype(int)) / len(in_order)) ** 2))
    return bool(by_chance >= 20 and np.sum(in_order[1:] != in_order[:-1]) <= 0.05 * by_chance)


def _needed(labels: _Labels, marked: np.ndarray, of_large_class: float) -> np.ndarray:
    """How much of a class a mark must cover. Marks that hold for some of a large class are common and harmless."""
    without_exception = np.count_nonzero(np.bincount(labels.truth[marked])) == 1
    of_middling_class = 0.05 if without_exception else 0.3
    sizes = [labels.shares < SMALL_CLASS, labels.shares < LARGE_CLASS]
    return np.select(sizes, [0.05, of_middling_class], of_large_class)


def _by_presence(blank: np.ndarray, labels: _Labels) -> str | None:
    if not blank.any():
        return None
    if labels.marks_a_class(~blank, _needed(labels, ~blank, 0.3)):
        return "filled for one class alone"
    return (
        "blank for one class alone"
        if labels.marks_a_class(blank, np.maximum(_needed(labels, blank, 0.9), 0.3))
        else None
    )


def _by_usual_value(usual: np.ndarray, blank: np.ndarray, is_flag: bool, labels: _Labels) -> bool:
    """The usual value, such as 0 or 'none', stands for nothing having happened."""
    marked = ~usual & ~blank
    if labels.marks_a_class(marked, _needed(labels, marked, 0.9 if is_flag else 0.5)):
        return True
    return labels.marks_a_class(usual, 0.95)


def _of_category(column: Column, codes: np.ndarray, labels: _Labels) -> str | None:
    blank = column.blank_levels[codes]
    if reason := _by_presence(blank, labels):
        return reason
    if labels.recoded_by(codes):
        return "a recoding of the label"
    usual = codes == np.bincount(codes).argmax()
    if _by_usual_value(usual, blank, len(column.levels) <= 2, labels) or labels.levels_mark_a_class(codes):
        return "some of its values occur for one class alone"
    return None


def _of_number(values: np.ndarray, labels: _Labels) -> str | None:
    blank = np.isnan(values)
    if reason := _by_presence(blank, labels):
        return reason
    levels, sizes = np.unique(values, return_counts=True)
    if len(levels) <= 2 * len(labels.support) and labels.recoded_by(np.searchsorted(levels, values)):
        return "a recoding of the label"
    is_flag = len(levels[~np.isnan(levels)]) <= 2
    if (values == 0).any() and _by_usual_value(values == 0, blank, is_flag, labels):
        return "zero, or not, for one class alone"
    commonest = levels[sizes.argmax()]
    stands_out = commonest != 0 and sizes.max() >= 0.2 * len(values) and (is_flag or len(levels) > FEW_VALUES)
    if stands_out and _by_usual_value(values == commonest, blank, is_flag, labels):
        return "at its usual value, or not, for one class alone"
    return None


def _leaking_pairs(features: Features, labels: _Labels) -> Iterator[tuple[str, str]]:
    """Such as an amount due and an amount paid. Only columns of many values are equal by more than chance."""
    columns: dict[str, np.ndarray] = {}
    for column, block in features.blocks():
        head = block[labels.rows[:_PAIRED_ROWS], 0]
        if column.kind in ("number", "date") and len(columns) < MOST_PAIRED and len(np.unique(head)) > FEW_VALUES:
            columns[column.name] = block[:, 0]
    names = list(columns)
    heads = np.array([values[labels.rows[:_PAIRED_ROWS]] for values in columns.values()])
    for index, first in enumerate(names):
        often_equal = ((heads[index + 1 :] == heads[index]) & (heads[index] != 0)).mean(1) >= 0.03
        for second in np.array(names[index + 1 :])[often_equal].tolist():
            one, other = columns[first][labels.rows], columns[second][labels.rows]
            equal, blank = one == other, np.isnan(one) | np.isnan(other)
            needed = _needed(labels, ~equal & ~blank, 0.9)
            if labels.marks_a_class(~equal & ~blank, needed) or labels.marks_a_class(equal, np.maximum(needed, 0.5)):
                yield first, second
