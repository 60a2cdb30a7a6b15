"""An amount in a config: a number, a formula, or a multiple of a column."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, Discriminator, Tag

from selector.config.fields import LARGEST, Name, Number, Section, shape
from selector.core.costs import CostFormula, Costs
from selector.core.errors import InputError, Key
from selector.core.formulas import Formula, parse_formula, times_column


class ColumnAmount(Section):
    column: Name
    """The column that holds each row's amount."""
    times: Number = 1.0
    """A factor on that amount."""


def _checked(formula: str) -> str:
    parse_formula(formula)
    return formula


def _form(value: Any) -> str:
    return "<formula>" if isinstance(value, str) else shape(value)


Amount = Annotated[
    Annotated[Number, Tag("<single>")]
    | Annotated[str, AfterValidator(_checked), Tag("<formula>")]
    | Annotated[ColumnAmount, Tag("<mapping>")],
    Discriminator(_form),
]
StatedAmount = float | str | ColumnAmount
Cell = tuple[int, int]


def formula_of(amount: str | ColumnAmount) -> Formula:
    return parse_formula(amount if isinstance(amount, str) else times_column(amount.times, amount.column))


def formulas_in(section: object, key: Key) -> Iterator[tuple[Key, Formula]]:
    """Those of a section that holds only amounts, each with its place in the config."""
    if isinstance(section, str | ColumnAmount):
        yield key, formula_of(section)
    elif isinstance(section, BaseModel | dict):
        for name, value in dict(section).items():
            yield from formulas_in(value, (*key, name))


def as_costs(
    amounts: Iterable[tuple[Cell, StatedAmount]], shape: tuple[int, int], assumptions: Mapping[str, float], key: Key
) -> Costs:
    """The amounts of a cell add up. The formulas that name columns are still to be worked out."""
    fixed, formulas = np.zeros(shape), []
    for cell, amount in amounts:
        if isinstance(amount, int | float):
            fixed[cell] += amount
            continue
        formula = formula_of(amount).assuming(assumptions if isinstance(amount, str) else {})
        if formula.inputs:
            formulas.append(CostFormula(*cell, formula.text))
        elif math.isfinite(value := float(formula.evaluate({}))) and abs(value) <= LARGEST:
            fixed[cell] += value
        else:
            raise InputError(f"the formula {amount!r} gives {value:g}. Does it divide by zero?", key)
    return Costs(fixed, tuple(formulas))
