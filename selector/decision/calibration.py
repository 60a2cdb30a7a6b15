"""Scores become probabilities.

Scores in [0, 1] are taken as log-odds and others as margins. Two classes get a slope and an intercept;
more get one temperature and a shrunk bias for each class. The slope is never negative. Where skew or outliers
would flatten it, two-class scores go by their ranks instead.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax, ndtr, ndtri, softmax

from selector.core.documents import Matrix, frozen_matrix
from selector.core.problem import Problem
from selector.core.scores import are_actions, are_probabilities
from selector.core.tally import confusion_matrix
from selector.core.wild_values import tame_range
from selector.decision.sampling import binned, relative_weights, thinned

BINS = 2000
LARGEST_LOGIT = 30.0  # keeps probabilities below 1, so that a threshold of 1 flags nobody
BIAS_SHRINKAGE = 1.0
RANK_EVIDENCE = 5.0  # by how much log-likelihood ranks must fit better to be used


@dataclass(frozen=True)
class Calibration:
    floor: float | None  # probabilities are clipped at this before the logarithm; None for margins
    slope: float = 1.0
    biases: tuple[float, ...] = (0.0,)
    ranks: Matrix = ()  # some scores and the normal quantiles of their ranks, which then stand for the margins
    tame: tuple[float, float] | None = None  # scores are clipped to this, if there were wild ones
    by_action: Matrix = ()  # for decisions made elsewhere: the logits that go with each action

    def logits(self, scores: np.ndarray) -> np.ndarray:
        if self.by_action:
            logits = np.array(self.by_action)[scores] + self.biases
            return logits if len(self.biases) > 1 else logits[:, 0]
        scores = scores if self.tame is None else np.clip(scores, *self.tame)
        margins = np.interp(scores, self.ranks[0], self.ranks[1]) if self.ranks else _margins(scores, self.floor)
        return self.slope * margins + self.biases

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Shaped (rows, classes)."""
        logits = self.logits(scores)
        if logits.ndim == 2:
            return softmax(logits, axis=1)
        by_class = np.empty((2, len(logits)))  # so that each class's column is one run of memory
        np.divide(1, 1 + np.exp(-np.clip(logits, -LARGEST_LOGIT, LARGEST_LOGIT)), out=by_class[1])
        np.subtract(1, by_class[1], out=by_class[0])
        return by_class.T

    def raw(self, probability: float) -> float | None:
        """The uncalibrated score that gives this probability of the positive class, if one does."""
        if self.slope <= 0 or not 0 < probability < 1:
            return None
        margin = (np.log(probability / (1 - probability)) - self.biases[0]) / self.slope
        if self.ranks:
            at, normal = self.ranks
            return float(np.interp(margin, normal, at)) if normal[0] < margin <= normal[-1] else None
        return float(margin if self.floor is None else expit(margin))

    def shifted(self, class_factors: np.ndarray) -> "Calibration":
        """For rows among which each class is so many times as common."""
        if not class_factors.all():
            return self
        shifts = np.log(class_factors)
        biases = np.add(self.biases, shifts if len(self.biases) > 1 else shifts[1] - shifts[0])
        return replace(self, biases=tuple(biases.tolist()))


def calibrate(scores: np.ndarray, problem: Problem) -> Calibration:
    """Fitted at the rates of the sample, which wastes no rows, and then shifted to the problem's prevalence."""
    if are_actions(scores):
        return _for_actions(scores, problem).shifted(problem.class_factors)
    tame = None if are_probabilities(scores) else tame_range(scores)
    scores = scores if tame is None else np.clip(scores, *tame)
    floor = _floor(scores)
    if scores.ndim == 1:
        fitted = _for_two_classes(scores, problem, floor)
    else:
        rows, weights = thinned(problem)
        fitted = Calibration(floor, *_temperature(_margins(scores[rows], floor), problem.truth[rows], weights))
    return replace(fitted, tame=tame).shifted(problem.class_factors)


def adjusted(probabilities: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """If each class were so many times as likely."""
    scaled = probabilities * factors
    return scaled / scaled.sum(1, keepdims=True)


def at_sample_rates(probabilities: np.ndarray, problem: Problem) -> np.ndarray:
    """Without the shift to the problem's prevalence."""
    if problem.prevalence is None:
        return probabilities
    return adjusted(probabilities, 1 / np.maximum(problem.class_factors, 1e-12))


def _for_actions(actions: np.ndarray, problem: Problem) -> Calibration:
    """Each action's rows have the classes that they have, and one imagined row at the overall rates."""
    counts = (
        confusion_matrix(problem.truth, actions, problem.actions.shape, relative_weights(problem)).T / problem.copies
    )
    logs = np.log(counts + (counts.sum(0) + 1) / (counts.sum() + problem.classes))
    logs = logs[:, 1:] - logs[:, :1] if problem.classes == 2 else logs
    return Calibration(None, biases=(0.0,) * len(logs.T), by_action=frozen_matrix(logs))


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


def _for_two_classes(scores: np.ndarray, problem: Problem, floor: float | None) -> Calibration:
    negatives, positives = problem.effective_rows
    given = relative_weights(problem)
    high, high_weights = binned(scores, given, problem.truth == 1, BINS)
    low, low_weights = binned(scores, given, problem.truth == 0, BINS)
    values, weights = np.concatenate([high, low]), np.concatenate([high_weights, low_weights]) / problem.copies
    # Platt's softened targets keep the fit finite when the classes separate.
    targets = np.repeat([1 - 1 / (positives + 2), 1 / (negatives + 2)], [len(high), len(low)])
    slope, bias, loss = _sigmoid(_margins(values, floor), targets, weights)

    levels, which = np.unique(values, return_inverse=True)
    shares = np.bincount(which, weights) / weights.sum()
    middles = np.cumsum(shares) - shares / 2
    knots = np.unique(np.searchsorted(middles, ndtr(np.linspace(-5, 5, 41))).clip(max=len(levels) - 1))
    ranks = np.array([levels[knots], ndtri(middles[knots])])
    rank_slope, rank_bias, rank_loss = _sigmoid(np.interp(values, ranks[0], ranks[1]), targets, weights)
    if rank_loss < loss - RANK_EVIDENCE:
        return Calibration(floor, rank_slope, (rank_bias,), frozen_matrix(ranks))
    return Calibration(floor, slope, (bias,))


def _sigmoid(values: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Slope, intercept and log loss, by Newton's method."""
    rate, centre = np.average(targets, weights=weights), np.average(values, weights=weights)
    spread = np.sqrt(np.average((values - centre) ** 2, weights=weights))
    fit = np.array([0.0, np.log(rate / (1 - rate))])
    if spread <= 1e-14 * abs(centre) or (weights * (targets - rate)) @ (values - centre) <= 1e-12 * spread:
        return 0.0, float(fit[1]), float(weights @ (np.logaddexp(0, fit[1]) - targets * fit[1]))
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
        if np.abs(step).max() < 1e-3:
            break
    return float(fit[0] / spread), float(fit[1] - fit[0] * centre / spread), lowest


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
