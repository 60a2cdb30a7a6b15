"""Scores become probabilities.

Scores in [0, 1] are taken as log-odds and others as margins. Two classes get a slope and an intercept;
more get one temperature and a shrunk bias for each class. The slope is never negative.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax, softmax

from selector.metrics.problem import Problem
from selector.metrics.tally import class_weights

BINS = 2000
MOST_ROWS = 50_000
LARGEST_LOGIT = 30.0  # keeps probabilities below 1, so that a threshold of 1 flags nobody
BIAS_SHRINKAGE = 1.0


@dataclass(frozen=True)
class Calibration:
    floor: float | None  # probabilities are clipped at this before the logarithm; None for margins
    slope: float = 1.0
    biases: tuple[float, ...] = (0.0,)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * _margins(scores, self.floor) + self.biases

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Shaped (rows, classes)."""
        logits = self.logits(scores)
        if logits.ndim == 2:
            return softmax(logits, axis=1)
        positive = expit(np.clip(logits, -LARGEST_LOGIT, LARGEST_LOGIT))
        return np.column_stack([1 - positive, positive])

    def raw(self, probability: float) -> float | None:
        """The uncalibrated score that gives this probability of the positive class, if one does."""
        if self.slope <= 0 or not 0 < probability < 1:
            return None
        margin = (np.log(probability / (1 - probability)) - self.biases[0]) / self.slope
        return float(margin if self.floor is None else expit(margin))

    def at_prevalence(self, support: np.ndarray, prevalence: float | None) -> "Calibration":
        weights = class_weights(support, prevalence)
        if prevalence is None or not weights.all():
            return self
        return replace(self, biases=(self.biases[0] + float(np.log(weights[1] / weights[0])),))


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and scores.max() <= 1)


def calibrate(scores: np.ndarray, problem: Problem) -> Calibration:
    floor = _floor(scores)
    margins = _margins(scores, floor)
    if scores.ndim == 1:
        slope, bias = _sigmoid(margins, problem.truth == 1)
        return Calibration(floor, slope, (bias,)).at_prevalence(problem.support, problem.goal.prevalence)
    rows, weights = thinned(problem.truth)
    return Calibration(floor, *_temperature(margins[rows], problem.truth[rows], weights))


def thinned(truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A bounded, evenly spaced sample that spares rare classes, and the weights that undo the sampling."""
    support = np.bincount(truth)
    if len(truth) <= MOST_ROWS:
        return np.arange(len(truth)), np.ones(len(truth))
    steps = np.maximum(support * len(support) // MOST_ROWS, 1)
    order = np.argsort(truth.astype(np.uint8), kind="stable")
    by_class = np.split(order, np.cumsum(support)[:-1])
    rows = np.concatenate([members[::step] for members, step in zip(by_class, steps, strict=True)])
    return rows, support[truth[rows]] / np.bincount(truth[rows])[truth[rows]]


def _floor(scores: np.ndarray) -> float | None:
    """A forest's 0 means 'less than one tree', not 'impossible': it goes just below the smallest other value."""
    if not are_probabilities(scores):
        return None
    distance = np.minimum(scores, 1 - scores) if scores.ndim == 1 else scores
    if distance.min() > 0:
        return 1e-15
    return float(np.clip(distance.min(where=distance > 0, initial=1.0) / 2, 1e-15, 0.01))


def _margins(scores: np.ndarray, floor: float | None) -> np.ndarray:
    if floor is None:
        return scores
    logs = np.log(np.maximum(scores, floor))
    return logs if scores.ndim == 2 else logs - np.log(np.maximum(1 - scores, floor))


def _binned(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(values) <= BINS:
        return values, np.ones(len(values))
    edges = np.linspace(0, len(values), BINS + 1).astype(int)
    sizes = np.diff(edges)
    return np.add.reduceat(np.sort(values), edges[:-1]) / sizes, sizes


def _sigmoid(margins: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """Platt's fit by Newton's method. His softened targets keep it finite when the classes separate."""
    (high, high_weights), (low, low_weights) = _binned(margins[positive]), _binned(margins[~positive])
    values, weights = np.concatenate([high, low]), np.concatenate([high_weights, low_weights])
    targets = np.repeat([1 - 1 / (high_weights.sum() + 2), 1 / (low_weights.sum() + 2)], [len(high), len(low)])
    rate, centre = np.average(targets, weights=weights), np.average(values, weights=weights)
    spread = np.sqrt(np.average((values - centre) ** 2, weights=weights))
    fit = np.array([0.0, np.log(rate / (1 - rate))])
    if spread <= 1e-14 * abs(centre) or (weights * (targets - rate)) @ (values - centre) <= 1e-12 * spread:
        return 0.0, float(fit[1])
    design = np.column_stack([(values - centre) / spread, np.ones(len(values))])

    def loss(at: np.ndarray) -> float:
        logits = design @ at
        return float(weights @ (np.logaddexp(0, logits) - targets * logits))

    lowest = loss(fit)
    for _ in range(50):
        p = expit(design @ fit)
        curvature = (design.T * (weights * p * (1 - p))) @ design + 1e-9 * np.eye(2)
        step = np.linalg.solve(curvature, design.T @ (weights * (p - targets)))
        while (after := loss(fit - step)) > lowest + 1e-9:
            step /= 2
        fit, lowest = fit - step, after
        if np.abs(step).max() < 1e-5:
            break
    return float(fit[0] / spread), float(fit[1] - fit[0] * centre / spread)


def _temperature(margins: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[float, tuple[float, ...]]:
    from scipy.optimize import minimize

    classes = margins.shape[1]
    margins = margins - margins.mean(1, keepdims=True)
    spread = margins.std() or 1.0
    margins = margins / spread
    doubt = 1 / (weights.sum() + classes)  # as Platt's targets: one imagined row of each class
    targets = np.full(margins.shape, doubt)
    targets[np.arange(len(truth)), truth] = 1 - (classes - 1) * doubt
    targets *= weights[:, None]

    def loss(at: np.ndarray) -> tuple[float, np.ndarray]:
        logs, biases = log_softmax(at[0] * margins + at[1:], axis=1), at[1:]
        residual = np.exp(logs) * weights[:, None] - targets
        gradient = np.append(np.vdot(residual, margins), residual.sum(0) + BIAS_SHRINKAGE * biases)
        return -np.vdot(targets, logs) + BIAS_SHRINKAGE * biases @ biases / 2, gradient

    bounds = [(0, None)] + [(None, None)] * classes
    start = np.append(1.0, np.zeros(classes))
    fit = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7, "maxiter": 60}).x
    return float(fit[0] / spread), tuple(fit[1:].tolist())
