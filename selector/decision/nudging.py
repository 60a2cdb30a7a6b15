"""Closes a near miss of the constraints by moving the few rows that lie nearest to a boundary.

Precision does not rise steadily with its price on a finite sample, so prices alone can end a row or two short.
"""

import numpy as np

from selector.core.problem import Problem

REACH = 40  # rows that one nudge may move
MOST_SWEEPS = 10


def nudges(priced: np.ndarray, problem: Problem) -> np.ndarray:
    """What to add to the cost of each action, given its cost for each row."""
    priced, added = priced.copy(), np.zeros(len(priced.T))
    actions = priced.argmin(1)
    violation = float(problem.violation(problem.achieved(actions)))
    for _ in range(MOST_SWEEPS):
        before = violation
        for action in range(len(added)):
            for sign in (1, -1):
                if violation and (found := _best_nudge(priced, actions, problem, action, sign))[0] < violation:
                    priced[:, action] += found[1]
                    added[action] += found[1]
                    actions = priced.argmin(1)
                    violation = float(problem.violation(problem.achieved(actions)))
        if violation in (0, before):
            break
    return added


def _best_nudge(
    priced: np.ndarray, actions: np.ndarray, problem: Problem, action: int, sign: int
) -> tuple[float, float]:
    """The lowest violation from making one action dearer (`sign` 1) or cheaper (-1), and the amount that gives it."""
    rows = np.flatnonzero(actions == action if sign > 0 else actions != action)
    if sign > 0:
        others = priced[rows]
        others[:, action] = np.inf
        then = others.argmin(1)
    else:
        then = np.full(len(rows), action)
    gaps = priced[rows, then] - priced[rows, actions[rows]]
    if len(rows) < 2:
        return np.inf, 0.0
    nearest = np.argpartition(gaps, min(REACH, len(rows) - 1))[: REACH + 1]
    nearest = nearest[np.argsort(gaps[nearest])]
    rows, then, gaps = rows[nearest[:-1]], then[nearest[:-1]], gaps[nearest]

    counts = problem.counts(actions)
    changes = np.zeros((len(rows), *counts.shape))
    steps, weights = np.arange(len(rows)), 1.0 if problem.weights is None else problem.weights[rows]
    changes[steps, problem.truth[rows], actions[rows]] -= weights
    changes[steps, problem.truth[rows], then] += weights
    moved = problem.costs.take(rows)
    spent = problem.spent(actions) + np.cumsum(weights * (moved.spent(then) - moved.spent(actions[rows])))
    violations = problem.violation(problem.limits.achieved(counts + changes.cumsum(0), spent))
    violations[gaps[1:] == gaps[:-1]] = np.inf  # tied rows move together
    best = int(violations.argmin())
    return float(violations[best]), sign * float(gaps[best] + gaps[best + 1]) / 2
