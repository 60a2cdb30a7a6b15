"""Bounded samples of the tuning rows, so that the slow steps do not grow with the data."""

import numpy as np

from selector.core.problem import Problem

MOST_ROWS = 50_000


def relative_weights(problem: Problem) -> np.ndarray | None:
    """The given weights, scaled to add up to the rows that they are worth. Priors are counted in rows."""
    weights = problem.given_weights
    return None if weights is None else weights * weights.sum() / (weights @ weights)


def thinned(problem: Problem, most: int = MOST_ROWS) -> tuple[np.ndarray, np.ndarray]:
    """An evenly spaced sample that spares rare classes, and the weight that each of its rows stands for."""
    truth, given = problem.truth, relative_weights(problem)
    rows, weights = np.arange(len(truth)), np.ones(len(truth))
    if len(truth) > most:
        sizes = np.bincount(truth)
        steps = np.maximum(sizes * len(sizes) // most, 1)
        order = np.argsort(truth.astype(np.uint8), kind="stable")
        by_class = np.split(order, np.cumsum(sizes)[:-1])
        rows = np.concatenate([members[::step] for members, step in zip(by_class, steps, strict=True)])
        weights = sizes[truth[rows]] / np.bincount(truth[rows])[truth[rows]]
    return rows, weights if given is None else weights * given[rows]
