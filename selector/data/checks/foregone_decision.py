"""Costs that leave nothing to decide."""

from collections.abc import Iterator

import numpy as np

from selector.config.schema import Config
from selector.core.notices import Notice
from selector.core.problem import Problem


def of_costs(problem: Problem, _: Config) -> Iterator[Notice]:
    matrix = problem.mean_costs
    always_best = np.flatnonzero((matrix <= matrix.min(1, keepdims=True)).all(0))
    if len(always_best) and not problem.costs.formulas:
        action = problem.actions.names[always_best[0]]
        yield Notice(
            "one_decision_always_wins",
            f"Under these costs, deciding {action!r} is never dearer than anything else, whatever the truth, so "
            "no model can help. Check the costs.",
            serious=True,
        )
