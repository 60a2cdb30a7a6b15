"""Metrics of scores rather than decisions: ROC AUC, average precision, Brier score, calibration."""

import numpy as np

from selector.core.costs import Costs, zero_one
from selector.core.documents import frozen_list
from selector.core.problem import Problem
from selector.core.results.figures import CalibrationCurve, ScoreFigures
from selector.core.scores import are_actions
from selector.core.sweep import sweep
from selector.core.tally import ratio


def _areas(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray | None) -> tuple[float, float]:
    """ROC AUC and average precision."""
    false, true = sweep(scores, positive, Costs(zero_one(2)), weights).flagged
    cuts = np.flatnonzero(true[:-1] != true[1:])  # only those at the score of a positive add to either area
    caught = (true[cuts] - true[cuts + 1]) / true[0]
    outranked = 1 - (false[cuts] + false[cuts + 1]) / (2 * false[0])  # the share of the negatives; a tie is half
    return float(caught @ outranked), float(caught @ ratio(true[cuts], true[cuts] + false[cuts]))


def score_figures(scores: np.ndarray, probabilities: np.ndarray, problem: Problem) -> ScoreFigures:
    """With many classes, the areas are means of one class against the rest, and Brier sums over classes."""
    truth, support, binary = problem.truth, problem.support, problem.classes == 2
    if are_actions(scores):  # they have no order
        scores = probabilities[:, 1] if binary else probabilities
    columns = {1: scores} if binary else dict(enumerate(scores.T))
    found = [
        _areas(column, truth == label, problem.weights)
        for label, column in columns.items()
        if 0 < support[label] < support.sum()
    ]
    roc_auc, average_precision = np.mean(found, axis=0).tolist() if found else (None, None)
    squared = np.einsum("ij,ij->i", probabilities, probabilities)
    squared += 1 - 2 * probabilities[np.arange(len(truth)), truth]
    brier = float(np.average(squared, weights=problem.weights)) / (2 if binary else 1)
    return ScoreFigures(roc_auc=roc_auc, average_precision=average_precision, brier=brier)


def calibration_curve(probabilities: np.ndarray, problem: Problem, bins: int = 10) -> CalibrationCurve:
    """Predicted against observed rates in equal-sized bins: of the positive, or of the likeliest class."""
    label = 1 if problem.classes == 2 else probabilities.argmax(1)
    predicted = probabilities[np.arange(len(probabilities)), label]
    weights = np.ones(len(predicted)) if problem.weights is None else problem.weights
    which = np.searchsorted(np.quantile(predicted, np.arange(1, bins) / bins), predicted)
    total = np.bincount(which, weights)

    def means(values: np.ndarray) -> tuple[float, ...]:
        return frozen_list(ratio(np.bincount(which, weights * values), total)[total > 0])

    return CalibrationCurve(predicted=means(predicted), observed=means(problem.truth == label))
