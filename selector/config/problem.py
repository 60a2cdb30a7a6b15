"""A config and some labelled rows make a problem."""

from dataclasses import replace

from selector.config.constraints import read_constraints
from selector.config.costs import read_cost_section
from selector.config.schema import Config, Ranked
from selector.core.costs import Costs, default_beta
from selector.core.errors import InputError, listing
from selector.core.goal import Goal
from selector.core.problem import Problem
from selector.core.record import Rows


def build_problem(config: Ranked, rows: Rows) -> Problem:
    actions, stated = read_cost_section(config.costs, rows.classes)
    if absent := sorted({each.column for each in stated.columns} - set(rows.columns)):
        raise InputError(f"there is no column {listing(absent)} to take costs from. Give numbers.", ("costs",))
    columns = tuple(replace(each, known=each.column not in rows.scoring_only) for each in stated.columns)
    costs = Costs(stated.fixed, columns, rows.columns)
    goal = Goal(
        metric=config.rank_by,
        beta=config.beta or default_beta(costs.mean(rows.truth, rows.weights)),
        average=config.average if rows.classes.positive is None else "positive",
        constraints=read_constraints(config.constraints, rows.classes) if isinstance(config, Config) else (),
    )
    share = config.costs.prevalence if config.costs else None
    return Problem(
        truth=rows.truth,
        actions=actions,
        costs=costs,
        goal=goal,
        given_weights=rows.weights,
        prevalence=None if share is None else (1 - share, share),
    )
