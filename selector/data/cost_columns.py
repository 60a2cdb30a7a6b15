"""The columns that the formulas of costs and prices take their values from."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from selector.config.fields import LARGEST
from selector.core.costs import CostFormula, Costs
from selector.core.errors import InputError, suggestion
from selector.core.formula_parser import Input
from selector.core.formulas import parse_formula
from selector.core.labels import plain
from selector.data.leaks import gives_target_away
from selector.tables.categories import category_levels
from selector.tables.features import Column
from selector.tables.numbers import required_numbers
from selector.tables.table import Table

Needed = np.ndarray | bool  # the rows that must have a value
_NOT_FINITE = "Correct the row, or guard against it, as in where(x > 0, 1 / x, 0)."


def inputs_of(formulas: Sequence[CostFormula]) -> list[Input]:
    return list(dict.fromkeys(source for each in formulas for source in each.inputs))


def read_inputs(table: Table, needed: Mapping[Input, Needed]) -> dict[str, np.ndarray]:
    """By key. A blank is 0."""
    return {source.key: np.nan_to_num(_read(table, source, rows)) for source, rows in needed.items()}


def needed_rows(formulas: Sequence[CostFormula], truth: np.ndarray | None) -> dict[Input, Needed]:
    """A column that is not known when deciding may be blank in rows whose class never incurs it."""
    known = inputs_of([each for each in formulas if each.known])
    return {
        source: True if source in known or truth is None else _incurring(source, formulas, truth)
        for source in inputs_of(formulas)
    }


def telling_inputs(table: Table, formulas: Sequence[CostFormula], truth: np.ndarray) -> list[Input]:
    """Those that are filled in only once the answer is known."""
    telling = []
    for source in inputs_of(formulas):
        applies = _incurring(source, formulas, truth)
        values = _read(table, source, applies)
        unfilled = np.nan_to_num(values) == 0
        only_afterwards = not applies.all() and unfilled[~applies].all() and not unfilled[applies].all()
        if only_afterwards or gives_target_away(values, truth):
            telling.append(source)
    return telling


def costs_on(table: Table, costs: Costs, truth: np.ndarray | None = None) -> Costs:
    """With the formulas worked out on this table. `truth` is needed for those that are not known when deciding."""
    values = read_inputs(table, needed_rows(costs.all_formulas, truth))
    check_amounts(table, costs, values, truth)
    return costs.on(values)


def check_amounts(table: Table, costs: Costs, values: Mapping[str, np.ndarray], truth: np.ndarray | None) -> None:
    prices = costs.prices.formulas if costs.prices else ()
    for each, is_price in [*((each, False) for each in costs.formulas), *((each, True) for each in prices)]:
        amounts = parse_formula(each.text).evaluate(values)
        is_wrong = ~(np.abs(amounts) <= LARGEST) | (is_price & (amounts < 0))
        if truth is not None and not each.known:
            is_wrong &= truth == each.actual
        if is_wrong.any():
            row = int(is_wrong.argmax())
            fix = "A price must be 0 or more." if np.isfinite(amounts[row]) and is_price else _NOT_FINITE
            raise InputError(f"{table.cell(each.inputs[-1].name, row)}, so {each.text!r} gives {amounts[row]:g}. {fix}")


def check_texts(table: Table, sources: Collection[Input]) -> None:
    """A text that no training row holds is a slip."""
    for source in sources:
        if source.equals is not None and not _read(table, source, False).any():
            levels = category_levels(table, source.name)[1]
            hint = suggestion(source.equals, levels)
            raise InputError(f"no row has {source.equals!r} in column {source.name!r}. {hint}", ("costs",))


def _read(table: Table, source: Input, needed: Needed) -> np.ndarray:
    if source.equals is None:
        return required_numbers(table, source.name, "a cost", needed)
    codes, levels = category_levels(table, source.name)
    wanted = Column(source.name, "category", (plain(source.equals),))
    return np.array([wanted.code(level, was_text=False) == 0 for level in levels], float)[codes]


def _incurring(source: Input, formulas: Sequence[CostFormula], truth: np.ndarray) -> np.ndarray:
    return np.isin(truth, [each.actual for each in formulas if source in each.inputs])
