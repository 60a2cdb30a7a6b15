"""Actions that are never the cheapest, whatever the chances of the classes."""

from collections.abc import Iterator

import numpy as np

from selector.config.schema import Config
from selector.core.costs import Costs
from selector.core.errors import listing
from selector.core.notices import Note, Notice
from selector.core.problem import Problem
from selector.data.dependence.statistics import some_rows

ROWS = 12  # spread over each formula's range
CHANCES = 200


def of_costs(problem: Problem, _: Config) -> Iterator[Notice]:
    actions = problem.actions
    if actions.are_classes:
        return
    matrices = _some_matrices(problem.deciding_costs, len(problem.truth))
    # Most actions show themselves at a glance. A linear program settles the rest.
    chances = np.vstack([np.eye(problem.classes), np.random.default_rng(0).dirichlet([0.5] * problem.classes, CHANCES)])
    seen = {action for matrix in matrices for action in (chances @ matrix).argmin(1).tolist()}
    idle = [
        name
        for action, name in enumerate(actions.names)
        if action not in seen and not any(_can_be_cheapest(matrix, action) for matrix in matrices)
    ]
    if idle:
        unless = " Only a constraint can bring it into use." if problem.goal.constraints else ""
        message = f"{listing(idle)} is never the cheapest action, whatever the chances of the classes.{unless}"
        yield (Notice if actions.are_named else Note)("never_cheapest", f"{message} Check its costs.")


def _some_matrices(costs: Costs, count: int) -> list[np.ndarray]:
    """The cost matrices of some rows, those at the ends of each formula's range among them."""
    rows = set(some_rows(count, ROWS).tolist()) if costs.formulas else {0}
    for amounts in list(costs.amounts.values())[:ROWS]:
        rows.update(np.argsort(amounts)[np.linspace(0, count - 1, ROWS).astype(int)].tolist())
    classes = np.eye(len(costs.fixed))
    return [costs.take(np.full(len(classes), row)).expected(classes) for row in sorted(rows)]


def _can_be_cheapest(matrix: np.ndarray, action: int) -> bool:
    """Whether some chances of the classes put it ahead of all other actions by a margin above 0."""
    from scipy.optimize import linprog

    dearer_by = (matrix[:, [action]] - np.delete(matrix, action, 1)).T / (np.ptp(matrix) or 1)
    if (dearer_by >= 0).all(1).any():
        return False
    classes = len(matrix)
    found = linprog(
        np.append(np.zeros(classes), -1),
        A_ub=np.column_stack([dearer_by, np.ones(len(dearer_by))]),
        b_ub=np.zeros(len(dearer_by)),
        A_eq=[np.append(np.ones(classes), 0)],
        b_eq=[1],
    )
    return bool(found.success and found.x[-1] > 1e-9)
