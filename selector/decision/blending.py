"""A blend: non-negative weights on its members' calibrated log-odds, by log loss, shrunk to equal weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, softmax

from selector.core.costs import regrets
from selector.core.problem import Problem
from selector.decision.calibration import Calibration, calibrate
from selector.decision.sampling import thinned

SHRINKAGE = 3.0
FOCUS = 2.0  # in log-odds


@dataclass(frozen=True)
class Blend:
    calibrations: tuple[Calibration, ...]
    weights: tuple[float, ...]
    bias: float = 0.0

    def scores(self, members: Sequence[np.ndarray]) -> np.ndarray:
        parts = zip(self.weights, self.calibrations, members, strict=True)
        logits = np.asarray(sum(weight * calibration.logits(scores) for weight, calibration, scores in parts))
        return expit(logits + self.bias) if logits.ndim == 1 else softmax(logits, axis=1)


def fit_blend(members: Sequence[np.ndarray], problem: Problem) -> Blend:
    as_sampled = problem.as_sampled()  # the shift to the prevalence comes once, after the blend
    calibrations = tuple(calibrate(scores, as_sampled) for scores in members)
    rows, weights = thinned(problem)
    weights, truth = weights / problem.copies, problem.truth[rows]
    logits = np.array([each.logits(scores[rows]) for each, scores in zip(calibrations, members, strict=True)])
    fit = _lowest_log_loss(logits, truth, weights)
    if (boundary := _boundary(problem)) is not None:
        # Rows far from the threshold are decided alike by any blend, so those near it count for more.
        away = (fit[:-1] @ logits + fit[-1] - boundary) / FOCUS
        fit = _lowest_log_loss(logits, truth, weights * (np.exp(-(away**2) / 2) + 0.02))
    return Blend(calibrations, tuple(fit[:-1].tolist()), float(fit[-1]))


def _boundary(problem: Problem) -> float | None:
    """The log-odds, at the sample's rates, where flagging starts to pay; if the costs alone settle that."""
    if not problem.is_one_cut or problem.costs.formulas or problem.goal.metric != "cost" or problem.goal.constraints:
        return None
    miss, alarm = regrets(problem.costs.fixed) * problem.class_factors[::-1]
    return float(np.log(alarm / miss)) if miss > 0 and alarm > 0 else None


def _lowest_log_loss(logits: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The members' weights, then a bias."""
    from scipy.optimize import minimize

    count = len(logits)
    flat = logits.reshape(count, -1)

    def loss(at: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = (at[:-1] @ flat).reshape(logits.shape[1:]) + at[-1]
        if mixed.ndim == 1:
            value, residual = (weights @ (np.logaddexp(0, mixed) - truth * mixed), weights * (expit(mixed) - truth))
        else:
            logs, right = log_softmax(mixed, axis=1), (np.arange(len(truth)), truth)
            value, residual = -weights @ logs[right], np.exp(logs) * weights[:, None]
            residual[right] -= weights
        uneven = at[:-1] - 1 / count
        gradient = np.append(flat @ residual.ravel() + 2 * SHRINKAGE * uneven, residual.sum())
        return value + SHRINKAGE * uneven @ uneven, gradient

    start, bounds = np.append(np.full(count, 1 / count), 0.0), [(0, None)] * count + [(None, None)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-8}).x
