"""Costs that come from columns."""

from collections.abc import Sequence

import numpy as np

from selector.config.costs import CostColumn
from selector.data.leaks import gives_target_away
from selector.data.numbers import required_numbers
from selector.data.table import Table
from selector.metrics.costs import Costs, RowCost


def read_costs(
    table: Table,
    fixed: np.ndarray,
    terms: Sequence[CostColumn],
    truth: np.ndarray | None = None,
    scoring_only: Sequence[str] = (),
) -> Costs:
    """A `scoring_only` column may be blank in rows whose class never incurs it."""
    values = {}
    for name in dict.fromkeys(term.column for term in terms):
        needed = _applies(name, terms, truth) if truth is not None and name in scoring_only else True
        values[name] = np.nan_to_num(required_numbers(table, name, "a cost", needed))
    return Costs(
        fixed,
        tuple(
            RowCost(term.actual, term.action, term.times * values[term.column], term.column not in scoring_only)
            for term in terms
        ),
    )


def telling_costs(table: Table, terms: Sequence[CostColumn], truth: np.ndarray) -> list[str]:
    """The cost columns that are filled in only once the answer is known."""
    telling = []
    for name in dict.fromkeys(term.column for term in terms):
        applies = _applies(name, terms, truth)
        values = required_numbers(table, name, "a cost", applies)
        unfilled = np.nan_to_num(values) == 0
        only_afterwards = not applies.all() and unfilled[~applies].all() and not unfilled[applies].all()
        if only_afterwards or gives_target_away(values, truth):
            telling.append(name)
    return telling


def _applies(name: str, terms: Sequence[CostColumn], truth: np.ndarray) -> np.ndarray:
    return np.isin(truth, [term.actual for term in terms if term.column == name])
