"""Where the folds keep together what might return, as merchants and copies of rows do: what knowing them is worth."""

from dataclasses import dataclass

import numpy as np

from selector.core.folds import Folds
from selector.core.problem import Problem
from selector.decision.calibration import adjusted
from selector.decision.crossfit import CandidateDecisions
from selector.decision.returning import group_effects

TOLERATED_SHORTFALL = 0.01
FEWEST_COPIES = 0.02  # as a share of the rows


@dataclass(frozen=True)
class ReturningGroups:
    actions: np.ndarray  # over the judged slots
    factors: np.ndarray | None  # by group and class; None if they do not help


def returning_copies(candidate: CandidateDecisions, problem: Problem, folds: Folds) -> ReturningGroups | None:
    """For folds that keep nothing together but copies. None unless their labels clearly say more than the model."""
    if folds.units.max() + 1 > (1 - FEWEST_COPIES) * len(folds.units):
        return None
    found = returning_groups(candidate, problem, folds, folds.units)
    gains = problem.weighted_costs(candidate.held_out.actions) - problem.weighted_costs(found.actions)
    by_unit = np.bincount(folds.units[folds.rows], gains)
    return found if found.factors is not None and by_unit.sum() > 2 * np.linalg.norm(by_unit) else None


def returning_groups(
    candidate: CandidateDecisions, problem: Problem, folds: Folds, groups: np.ndarray
) -> ReturningGroups:
    """`problem` is over the judged slots, and `groups` are by data row."""
    held_out, first = candidate.held_out, folds.judged_slots.start
    effects = group_effects(held_out.probabilities, groups[folds.rows[folds.judged_slots]], problem)
    probabilities, parts = adjusted(held_out.probabilities, effects.held_out), []
    for fold, policy in zip(folds.judged, candidate.fold_policies, strict=True):
        slots = slice(fold.start - first, fold.stop - first)
        parts.append(
            policy.rule.decide(held_out.scores[slots], probabilities[slots], problem.deciding_costs.take(slots))
        )
    actions = np.concatenate(parts)

    before, after = problem.confusion(held_out.actions), problem.confusion(actions)
    shortfalls = [problem.limits.shortfalls(problem.achieved(each)) for each in (held_out.actions, actions)]
    added_shortfall = shortfalls[1] - shortfalls[0]
    if problem.loss(after) < problem.loss(before) and (added_shortfall <= TOLERATED_SHORTFALL).all():
        return ReturningGroups(actions, effects.factors)
    return ReturningGroups(held_out.actions, None)
