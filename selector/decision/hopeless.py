"""Which candidates one fold already shows to be of no use, alone or in a blend."""

from collections.abc import Collection, Mapping

import numpy as np

from selector.core.numbering import renumbered
from selector.core.problem import Problem
from selector.decision.blending import fit_blend
from selector.decision.calibration import calibrate
from selector.decision.guides import row_log_losses, standing
from selector.decision.methods import Method

# In standard errors. So far behind, a candidate would not have been picked, and dropping it flatters no estimate.
BEHIND = 4.0
NEGLIGIBLE = 0.001  # of the blend's log loss


def promising(
    scores: Mapping[str, np.ndarray], problem: Problem, droppable: Collection[str], blended: Collection[str]
) -> list[str]:
    """Best first, without those that are clearly behind by log loss, behind by the ranking metric, and not missed by
    the blend.
    """
    losses = {name: _log_losses(each, problem) for name, each in scores.items()}
    best_first = sorted(scores, key=lambda name: losses[name].sum())
    standings = {name: standing(each, problem, Method("quick"), "smoothed") for name, each in scores.items()}
    best, members, dropped = best_first[0], [name for name in scores if name in blended], []

    def blend_loss(names: list[str]) -> float:
        given = [scores[name] for name in names]
        return float(_log_losses(fit_blend(given, problem).scores(given), problem).sum())

    bearable = blend_loss(members) * (1 + NEGLIGIBLE) if members else np.inf
    for name in reversed(best_first):
        is_behind = _is_clearly_above_zero(losses[name] - losses[best], problem) and standings[name] > standings[best]
        if name not in droppable or not is_behind:
            continue
        others = [each for each in members if each != name]
        if name not in members or (len(others) >= 2 and blend_loss(others) <= bearable):
            members = others
            dropped.append(name)
    return [name for name in best_first if name not in dropped]


def _log_losses(scores: np.ndarray, problem: Problem) -> np.ndarray:
    """Of each row, times its weight."""
    probabilities = calibrate(scores, problem).probabilities(scores)
    return row_log_losses(probabilities, problem) * (1 if problem.weights is None else problem.weights)


def _is_clearly_above_zero(differences: np.ndarray, problem: Problem) -> bool:
    if problem.units is not None:
        differences = np.bincount(renumbered(problem.units), differences)
    count = len(differences)
    return bool(count >= 30 and differences.mean() > BEHIND * differences.std() / np.sqrt(count))
