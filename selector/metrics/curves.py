"""Metrics of scores rather than decisions: ROC AUC, average precision, Brier score, calibration."""

import numpy as np

from selector.metrics.costs import Costs, zero_one
from selector.metrics.problem import Problem
from selector.metrics.sweep import sweep
from selector.metrics.tally import ratio
from selector.records import Json


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and scores.max() <= 1)


def areas(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """ROC AUC and average precision. `weights` are those of a negative and of a positive row."""
    false, true = sweep(scores, positive, Costs(zero_one(2))).flagged
    precision = ratio(true * weights[1], true * weights[1] + false * weights[0])
    recall = true / true[0]
    return float(-np.trapezoid(recall, false / false[0])), float(-np.diff(recall) @ precision[:-1])


def score_metrics(scores: np.ndarray, probabilities: np.ndarray, problem: Problem) -> Json:
    """With many classes, the areas are means of one class against the rest, and Brier sums over classes."""
    truth, weights = problem.truth, problem.class_weights
    binary = problem.classes == 2
    columns = {1: scores} if binary else dict(enumerate(scores.T))
    found = [
        areas(column, truth == label, weights if binary else np.ones(2))
        for label, column in columns.items()
        if 0 < problem.support[label] < len(truth)
    ]
    roc_auc, average_precision = np.mean(found, axis=0).tolist() if found else (None, None)
    squared = np.einsum("ij,ij->i", probabilities, probabilities)
    squared += 1 - 2 * probabilities[np.arange(len(truth)), truth]
    brier = float(np.average(squared, weights=weights[truth])) / (2 if binary else 1)
    return {"roc_auc": roc_auc, "average_precision": average_precision, "brier": brier}


def calibration_curve(probabilities: np.ndarray, problem: Problem, bins: int = 10) -> Json:
    """Predicted against observed rates in equal-sized bins: of the positive, or of the likeliest class."""
    label = 1 if problem.classes == 2 else probabilities.argmax(1)
    predicted = probabilities[np.arange(len(probabilities)), label]
    weights = problem.class_weights[problem.truth]
    which = np.searchsorted(np.quantile(predicted, np.arange(1, bins) / bins), predicted)
    total = np.bincount(which, weights)

    def means(values: np.ndarray) -> list[float]:
        return ratio(np.bincount(which, weights * values), total)[total > 0].tolist()

    return {"predicted": means(predicted), "observed": means(problem.truth == label)}
