"""Bounded samples of the tuning rows, so that the slow steps do not grow with the data."""

from dataclasses import replace

import numpy as np

from selector.core.folds import Folds
from selector.core.problem import Problem

MOST_ROWS = 50_000
QUANTILES = 25_000  # of each class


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


def binned(
    scores: np.ndarray, weights: np.ndarray | None, rows: np.ndarray, most: int, place: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """A bounded number of the scores of `rows`, each with the weight of the neighbours that it stands for.

    Each lies at this `place` among them: 0.5 is the middle.
    """
    scores = scores.compress(rows)
    if len(scores) <= most:
        return scores, np.ones(len(scores)) if weights is None else weights[rows]
    edges = np.linspace(0, len(scores), most + 1).astype(int)
    sums = np.diff(edges) if weights is None else np.add.reduceat(weights[rows][np.argsort(scores)], edges[:-1])
    scores.sort()  # in place, as it is a copy
    return scores[(edges[:-1] + place * np.diff(edges)).astype(int)], sums


def may_condense(scores: np.ndarray, problem: Problem) -> bool:
    """Where only a row's score and class matter, fine quantiles of each class tune a threshold as well as all rows."""
    is_simple = problem.is_one_cut and not problem.costs.formulas and not problem.goal.constraints
    return is_simple and len(scores) > 4 * QUANTILES and scores.dtype.kind == "f" and problem.copies == 1


def condensed(
    scores: np.ndarray, problem: Problem, most: int = QUANTILES, place: float = 0.5
) -> tuple[np.ndarray, Problem]:
    by_class = [binned(scores, problem.given_weights, problem.truth == label, most, place) for label in (0, 1)]
    values, weights = (np.concatenate(each, dtype=float) for each in zip(*by_class, strict=True))
    truth = np.repeat([0, 1], [len(each) for each, _ in by_class])
    return values, replace(problem, truth=truth, given_weights=weights, units=None)


def condensed_by_fold(scores: np.ndarray, problem: Problem, folds: Folds) -> tuple[np.ndarray, Problem, Folds]:
    """Each fold by itself, so that its slots are sorted once, and not again for each other fold that they tune."""
    count = len(folds.folds)
    # Staggered, so that the quantiles of the folds fall between each other.
    parts = [
        condensed(scores[fold.slots], problem.take(fold.slots), QUANTILES // min(count - 1, 4), (index + 0.5) / count)
        for index, fold in enumerate(folds.folds)
    ]
    stops = np.cumsum([len(values) for values, _ in parts]).tolist()
    moved = {0: 0} | {fold.stop: stop for fold, stop in zip(folds.folds, stops, strict=True)}
    smaller = tuple(
        replace(
            fold,
            start=moved[fold.start],
            stop=moved[fold.stop],
            tuning=tuple((moved[start], moved[stop]) for start, stop in fold.tuning),
        )
        for fold in folds.folds
    )
    truth = np.concatenate([rows.truth for _, rows in parts])
    weights = np.concatenate([np.asarray(rows.given_weights) for _, rows in parts])
    rows = replace(problem, truth=truth, given_weights=weights, units=None)
    return np.concatenate([values for values, _ in parts]), rows, replace(folds, folds=smaller)
