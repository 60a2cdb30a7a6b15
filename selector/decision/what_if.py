"""The thresholds and flags that there would be if a miss cost more or less than stated."""

from dataclasses import dataclass

import numpy as np

from selector.core.costs import regrets
from selector.core.problem import Problem
from selector.core.sweep import sweep
from selector.decision.methods import Method
from selector.decision.policy import Decisions, TunedPolicy
from selector.decision.thresholds import ThresholdSpace

MISS_FACTORS = 2.0 ** (np.arange(-16, 17) / 4)  # from 1/16 to 16 times
STATED = len(MISS_FACTORS) // 2


@dataclass(frozen=True)
class WhatIf:
    """For each of MISS_FACTORS: the threshold that would be stored, and the held-out flags by class, as sampled."""

    thresholds: np.ndarray
    flagged: np.ndarray


def has_what_ifs(problem: Problem) -> bool:
    """One ratio describes the costs only with two actions, constant amounts and two real mistakes."""
    simple = problem.is_one_cut and not problem.costs.formulas and problem.goal.metric == "cost"
    return simple and min(regrets(problem.costs.fixed)) > 0


def thresholds_if(tuned: TunedPolicy, method: Method) -> np.ndarray:
    stated = np.nan if tuned.policy.threshold is None else tuned.policy.threshold
    if tuned.tuning is None or not isinstance(space := tuned.tuning.space, ThresholdSpace):
        return np.full(len(MISS_FACTORS), stated)
    thresholds = np.clip(space.thresholds_if_misses_cost(MISS_FACTORS, method.tuner != "formula"), 0, 1)
    thresholds[STATED] = stated
    return thresholds


def flags_if(tuned: TunedPolicy, method: Method, decisions: Decisions, rows: Problem) -> np.ndarray:
    if tuned.tuning is None:
        return rows.as_sampled().counts(decisions.actions)[:, 1]
    swept = sweep(decisions.probabilities[:, 1], rows.truth, rows.costs, rows.given_weights)
    cuts = swept.cut(thresholds_if(tuned, method))
    return np.column_stack([counts[cuts] for counts in swept.flagged])
