"""Costs that come from columns."""

from collections.abc import Collection, Sequence

import numpy as np

from selector.core.costs import CostColumn
from selector.data.leaks import gives_target_away
from selector.tables.numbers import required_numbers
from selector.tables.table import Table


def read_cost_columns(
    table: Table, columns: Sequence[CostColumn], truth: np.ndarray | None = None, scoring_only: Collection[str] = ()
) -> dict[str, np.ndarray]:
    """A `scoring_only` column may be blank in rows whose class never incurs it."""
    values = {}
    for name in dict.fromkeys(each.column for each in columns):
        needed = _applies(name, columns, truth) if truth is not None and name in scoring_only else True
        values[name] = np.nan_to_num(required_numbers(table, name, "a cost", needed))
    return values


def telling_costs(table: Table, columns: Sequence[CostColumn], truth: np.ndarray) -> list[str]:
    """The cost columns that are filled in only once the answer is known."""
    telling = []
    for name in dict.fromkeys(each.column for each in columns):
        applies = _applies(name, columns, truth)
        values = required_numbers(table, name, "a cost", applies)
        unfilled = np.nan_to_num(values) == 0
        only_afterwards = not applies.all() and unfilled[~applies].all() and not unfilled[applies].all()
        if only_afterwards or gives_target_away(values, truth):
            telling.append(name)
    return telling


def _applies(name: str, columns: Sequence[CostColumn], truth: np.ndarray) -> np.ndarray:
    return np.isin(truth, [each.actual for each in columns if each.column == name])
