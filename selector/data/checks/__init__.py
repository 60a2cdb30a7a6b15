"""Named checks for data and costs that would mislead.

Each file has `check(subject)` or, if it needs no data, `of_costs(problem, config)`. Both yield notices.
"""

from dataclasses import dataclass

from selector.config.schema import Config, Validation
from selector.core.folds import Folds
from selector.core.notices import Notice
from selector.core.plugins import modules_of
from selector.core.problem import Problem
from selector.data.dataset import Dataset
from selector.tables.table import Table

COST_CODES = {"one_decision_always_wins", "never_cheapest", "unused_assumption"}


@dataclass(frozen=True)
class Subject:
    """What a check may look at."""

    table: Table  # as read
    dataset: Dataset
    folds: Folds
    validation: Validation
    holdout: Table | None


def run_checks(subject: Subject) -> list[Notice]:
    modules = [module for module in modules_of(__name__) if hasattr(module, "check")]
    return [notice for module in modules for notice in module.check(subject)]


def check_costs(problem: Problem, config: Config) -> list[Notice]:
    modules = [module for module in modules_of(__name__) if hasattr(module, "of_costs")]
    return [notice for module in modules for notice in module.of_costs(problem, config)]
