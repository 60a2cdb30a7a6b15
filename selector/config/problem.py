"""A config and some labelled rows make a problem."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from selector.config.amounts import formulas_in
from selector.config.constraints import Constraints, read_constraints, read_prices
from selector.config.cost_cells import check_direction, choose_actions, costs_of
from selector.config.schema import Config, Ranked
from selector.core.actions import Actions
from selector.core.costs import Costs, default_beta
from selector.core.errors import InputError, Key, suggestion
from selector.core.formula_words import quoted, slip
from selector.core.formulas import Formula
from selector.core.goal import Goal
from selector.core.labels import plain
from selector.core.problem import Problem
from selector.core.record import Rows


def build_problem(config: Ranked, rows: Rows) -> Problem:
    """Raises InputError if the costs leave no mistake to avoid."""
    if not rows.columns:
        check_names(config, ())
    actions = choose_actions(config.costs, rows)
    if actions.are_named and config.rank_by != "cost" and actions.shape != (2, 2):
        raise InputError(f"{config.rank_by} cannot tell these actions apart. Rank by cost.", ("rank_by",))
    costs, section = worked_out_costs(config, rows, actions), _constraints(config)
    means = costs.mean(rows.truth, rows.weights)
    if not actions.are_named:
        check_direction(means)
    goal = Goal(
        metric=config.rank_by,
        beta=config.beta or default_beta(means[:, actions.for_class]),
        average=config.average if rows.classes.positive is None else "positive",
        constraints=read_constraints(section, rows.classes, actions),
        confidence=section.confidence,
    )
    return Problem(rows.truth, actions, costs, goal, rows.weights, _prevalence(config, rows))


def worked_out_costs(config: Ranked, rows: Rows, actions: Actions) -> Costs:
    stated = costs_of(config.costs, rows.classes, actions)
    formulas = tuple(
        replace(each, known=not any(source.key in rows.scoring_only for source in each.inputs))
        for each in stated.formulas
    )
    prices = read_prices(_constraints(config), actions, assumptions_of(config))
    return Costs(stated.fixed, formulas, prices=prices).on(rows.columns)


def assumptions_of(config: Ranked) -> dict[str, float]:
    return config.costs.assumptions if config.costs else {}


def formulas_of(config: Ranked) -> Iterator[tuple[Key, Formula]]:
    """Of costs and prices, as they are written."""
    yield from formulas_in(config.costs, ("costs",))
    yield from formulas_in(_constraints(config).budget, ("constraints", "budget"))


def check_names(config: Ranked, columns: Collection[str]) -> None:
    """Each name in a formula must be an assumption or a column, and not both."""
    assumptions, headers = assumptions_of(config), set(map(plain, columns))
    for key, formula in formulas_of(config):
        for word in formula.names:
            name = word.meant
            if name in assumptions and name in columns:
                problem = f"{name!r} is both an assumption and a column. Rename the assumption."
            elif name not in assumptions and plain(name) not in headers:
                fix = _likely_name(formula, word.start, name, [*assumptions, *columns])
                problem = f"there is no column or assumption {name!r}. {fix}"
            else:
                continue
            raise InputError(str(slip(formula.text, word.start, problem)), key)


def _likely_name(formula: Formula, start: int, name: str, known: list[str]) -> str:
    if whole := [each for each in known if formula.text.startswith(each, start) and len(each) > len(name)]:
        return f"Did you mean {quoted(max(whole, key=len))}?"
    return suggestion(name, known) if known else "There are no columns here, so give a number or an assumption."


def _constraints(config: Ranked) -> Constraints:
    return config.constraints if isinstance(config, Config) else Constraints()


def _prevalence(config: Ranked, rows: Rows) -> tuple[float, ...] | None:
    """The classes that are not named share the rest as they do in the data."""
    stated, classes, key = config.costs and config.costs.prevalence, rows.classes, ("costs", "prevalence")
    if not stated:
        return None
    if not isinstance(stated, dict):
        if classes.positive is None:
            raise InputError(f"with {len(classes.names)} classes, name each one's share, as in {{CLASS: 0.1}}.", key)
        return 1 - stated, stated
    shares = np.full(len(classes.names), np.nan)
    for name, share in stated.items():
        shares[classes.find(name, (*key, name))] = share
    total, is_open = np.nansum(shares), np.isnan(shares)
    if (total >= 1) if is_open.any() else (abs(total - 1) > 0.011):
        expected = "less than 1, to leave some for the other classes" if is_open.any() else "1"
        raise InputError(f"expected shares that add up to {expected}, found {total:g}.", key)
    sampled = np.bincount(rows.truth, rows.weights, len(shares))[is_open]
    shares[is_open] = (1 - total) * sampled / max(sampled.sum(), 1e-300)
    return tuple((shares / shares.sum()).tolist())
