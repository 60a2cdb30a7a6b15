"""How the trials of a search, or the candidates on one fold, compare with each other."""

import numpy as np

from selector.core.problem import Problem
from selector.core.scores import are_probabilities
from selector.decision.calibration import Calibration, adjusted, calibrate
from selector.decision.methods import Method
from selector.decision.policy import tune_policy

Standing = tuple[float, float]  # violation of the constraints, then loss

MISCALIBRATION = 0.05  # the most that it adds to a log loss, as a share


def standing(scores: np.ndarray, problem: Problem, method: Method, guide: str) -> Standing:
    if guide == "log_loss" and not problem.goal.constraints:
        return 0.0, _log_loss(calibrate(scores, problem), scores, problem)
    tuned = tune_policy([scores], problem, method.quickly())
    if guide == "log_loss":
        return tuned.violation, _log_loss(tuned.policy.calibration, scores, problem)
    if guide == "smoothed" and tuned.tuning:
        return tuned.tuning.tried.standing
    actions = tuned.policy.apply([scores], problem.deciding_costs).actions
    return tuned.violation, float(problem.loss(problem.confusion(actions)))


def _log_loss(calibration: Calibration, scores: np.ndarray, problem: Problem) -> float:
    """That of the model's own probabilities, but never much more than that of the calibrated ones.

    Being too sure is the first sign of overfitting, so it counts. But calibration repairs it, so it must not decide
    among models that are all too sure, as naive Bayes is, or that have class weights.
    """
    calibrated = _mean_log_loss(calibration.probabilities(scores), problem)
    if not are_probabilities(scores):
        return (1 + MISCALIBRATION) * calibrated
    own = np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores
    return min(_mean_log_loss(adjusted(own + 1e-15, problem.class_factors), problem), (1 + MISCALIBRATION) * calibrated)


def row_log_losses(probabilities: np.ndarray, problem: Problem) -> np.ndarray:
    right = probabilities[np.arange(len(probabilities)), problem.truth]
    return -np.log(np.maximum(right, 1e-15))


def _mean_log_loss(probabilities: np.ndarray, problem: Problem) -> float:
    return float(np.average(row_log_losses(probabilities, problem), weights=problem.weights))
