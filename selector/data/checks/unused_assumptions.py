"""Assumptions that no formula names."""

from collections.abc import Iterator

from selector.config.problem import assumptions_of, formulas_of
from selector.config.schema import Config
from selector.core.errors import listing
from selector.core.notices import Notice
from selector.core.problem import Problem


def of_costs(_: Problem, config: Config) -> Iterator[Notice]:
    used = {word.meant for _, formula in formulas_of(config) for word in formula.names}
    if unused := [name for name in assumptions_of(config) if name not in used]:
        message = f"No formula uses the assumption {listing(unused)}. Check its spelling, or remove it."
        yield Notice("unused_assumption", message)
