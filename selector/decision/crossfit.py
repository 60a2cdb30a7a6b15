"""Held-out decisions. A fold's trial, blend weights, calibration and rule all come from other folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.decision.line import Line
from selector.decision.policy import Decisions, Learnt, Method, Policy, learn_policy, quickly, standing
from selector.metrics.costs import regrets
from selector.metrics.problem import Problem
from selector.metrics.sweep import sweep
from selector.records import Fold, Folds, Scored, Variant

MISS_FACTORS = 2.0 ** (np.arange(-16, 17) / 4)  # what-ifs for the cost of a miss: from 1/16 to 16 times
STATED = len(MISS_FACTORS) // 2


@dataclass(frozen=True)
class Choice:
    """The variant of a candidate that each judged fold uses, and the one that is shipped."""

    scored: Scored
    by_fold: tuple[Variant, ...]
    shipped: Variant
    trial_actions: tuple[np.ndarray, ...] = ()  # held-out decisions of each feasible trial, for the bootstrap


@dataclass(frozen=True)
class WhatIf:
    """For each of MISS_FACTORS: the threshold that would be shipped, and the held-out flags by class."""

    thresholds: np.ndarray
    flagged: np.ndarray


@dataclass(frozen=True)
class Judged:
    name: str
    members: tuple[Choice, ...]
    held_out: Decisions  # over the judged slots
    fold_policies: tuple[Policy, ...]
    policy: Policy  # learnt from all folds; the one that is shipped
    violation: float  # the worst over the folds' tuning rows
    what_if: WhatIf | None

    @property
    def kind(self) -> str:
        return "blend" if len(self.members) > 1 else self.members[0].scored.kind


def choose_variants(scored: Scored, problem: Problem, folds: Folds, method: Method, guide: str) -> Choice:
    """`problem` is over the slots of the out-of-fold record, as in `judge`."""
    variants = scored.variants
    if len(variants) == 1:
        return Choice(scored, variants * len(folds.judged), variants[0])

    def best_on(slots: np.ndarray | slice, copies: int = 1) -> Variant:
        rows = problem.take(slots, copies)
        return min(variants, key=lambda variant: standing(variant.scores[slots], rows, method, guide))

    trial_actions = []
    for variant in variants:
        results = [_judge_fold([variant.scores], problem, fold, quickly(method)) for fold in folds.judged]
        if not any(learnt.violation for learnt, _ in results):
            trial_actions.append(np.concatenate([decisions.actions for _, decisions in results]))
    by_fold = tuple(best_on(fold.tuning_slots()) for fold in folds.judged)
    return Choice(scored, by_fold, best_on(slice(None), folds.repeats), tuple(trial_actions))


def judge(name: str, members: Sequence[Choice], problem: Problem, folds: Folds, method: Method) -> Judged:
    parts, policies, violations = [], [], []
    flagged = np.zeros((len(MISS_FACTORS), 2))
    for index, fold in enumerate(folds.judged):
        learnt, decisions = _judge_fold([each.by_fold[index].scores for each in members], problem, fold, method)
        parts.append(decisions)
        policies.append(learnt.policy)
        violations.append(learnt.violation)
        if has_what_ifs(problem):
            flagged += _flags_if(learnt, method, decisions, problem.take(fold.slots))
    final = learn_policy([each.shipped.scores for each in members], problem.take(slice(None), folds.repeats), method)
    held_out = Decisions(
        np.concatenate([part.scores for part in parts]),
        np.concatenate([part.probabilities for part in parts]),
        np.concatenate([part.actions for part in parts]),
    )
    what_if = WhatIf(_thresholds_if(final, method), flagged / folds.repeats) if has_what_ifs(problem) else None
    return Judged(name, tuple(members), held_out, tuple(policies), final.policy, max(violations), what_if)


def has_what_ifs(problem: Problem) -> bool:
    """One ratio describes the costs only with two actions, constant amounts and two real mistakes."""
    simple = problem.costs.actions == 2 and not problem.costs.per_row and problem.goal.metric == "cost"
    return simple and min(regrets(problem.costs.fixed)) > 0


def _judge_fold(
    members: Sequence[np.ndarray], problem: Problem, fold: Fold, method: Method
) -> tuple[Learnt, Decisions]:
    slots = fold.tuning_slots()
    tuning = problem.take(slots)
    learnt = learn_policy([scores[slots] for scores in members], tuning, method)
    costs = problem.costs.take(fold.slots).known(tuning.costs.when_deciding(tuning.truth).fixed)
    return learnt, learnt.policy.apply([scores[fold.slots] for scores in members], costs)


def _thresholds_if(learnt: Learnt, method: Method) -> np.ndarray:
    stated = np.nan if learnt.policy.threshold is None else learnt.policy.threshold
    if learnt.tuned is None or not isinstance(line := learnt.tuned.landscape, Line):
        return np.full(len(MISS_FACTORS), stated)
    thresholds = np.clip(line.thresholds_if_misses_cost(MISS_FACTORS, method.tuner != "formula"), 0, 1)
    thresholds[STATED] = stated
    return thresholds


def _flags_if(learnt: Learnt, method: Method, decisions: Decisions, rows: Problem) -> np.ndarray:
    if learnt.tuned is None:
        return rows.confusion(decisions.actions)[:, 1]
    swept = sweep(decisions.probabilities[:, 1], rows.truth, rows.costs)
    cuts = swept.cut(_thresholds_if(learnt, method))
    return np.column_stack([counts[cuts] for counts in swept.flagged])
