"""Held-out decisions. A fold's trial, blend weights, calibration and rule all come from other folds.

Every `problem` here is over the slots of the record.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

import numpy as np

from selector.core.documents import frozen_list
from selector.core.folds import Fold, Folds
from selector.core.problem import Problem
from selector.core.record import CandidateScores, TrialScores
from selector.core.threads import on_threads
from selector.decision.confidence import evidence_of
from selector.decision.guides import standing
from selector.decision.methods import Method
from selector.decision.policy import Decisions, Policy, TunedPolicy, tune_policy
from selector.decision.tuning import quiet_optuna
from selector.decision.what_if import MISS_FACTORS, WhatIf, flags_if, has_what_ifs, thresholds_if

TIME_STRETCHES = 30


@dataclass(frozen=True)
class TrialChoice:
    """The trial of a candidate that each judged fold uses, and the one that a stored model would use."""

    candidate: CandidateScores
    by_fold: tuple[TrialScores, ...]
    final: TrialScores
    trial_actions: tuple[
        np.ndarray, ...
    ] = ()  # held-out decisions of each trial that could be picked, for the bootstrap


@dataclass(frozen=True)
class CandidateDecisions:
    name: str
    members: tuple[TrialChoice, ...]  # more than one in a blend
    held_out: Decisions  # over the judged slots
    fold_policies: tuple[Policy, ...]
    policy: Policy  # tuned on all folds, for the stored model
    violation: float  # of that policy, on all folds
    chances: tuple[float, ...]  # that it meets each constraint on new data
    what_if: WhatIf | None

    @property
    def kind(self) -> str:
        return "blend" if len(self.members) > 1 else self.members[0].candidate.kind


def slot_problem(problem: Problem, folds: Folds) -> Problem:
    """From one over the data's rows. It knows which rows depend on each other: groups, copies, or stretches of time."""
    units = folds.units
    if folds.by_time:
        units = (np.cumsum(np.bincount(units)) * TIME_STRETCHES // len(units))[units]
    return replace(problem, units=units if units.max() + 1 < len(units) else None).take(folds.rows)


def choose_trials(
    candidate: CandidateScores, problem: Problem, folds: Folds, method: Method, guide: str
) -> TrialChoice:
    trials = candidate.trials
    if len(trials) == 1:
        return TrialChoice(candidate, trials * len(folds.judged), trials[0])

    def best_on(slots: np.ndarray | slice, copies: int = 1) -> TrialScores:
        rows = problem.take(slots, copies)
        return min(trials, key=lambda trial: standing(trial.scores[slots], rows, method, guide))

    stored = next((trial for trial in trials if trial.number == candidate.stored_trial), None)
    trial_actions = []
    for trial in trials:
        by_fold = [_decide_fold([trial.scores], problem, fold, method.quickly()) for fold in folds.judged]
        if not all(tuned.violation for tuned, _ in by_fold):
            trial_actions.append(np.concatenate([decisions.actions for _, decisions in by_fold]))
    return TrialChoice(
        candidate=candidate,
        by_fold=tuple(best_on(fold.tuning_slots()) for fold in folds.judged),
        final=stored or best_on(slice(None), folds.repeats),
        trial_actions=tuple(trial_actions),
    )


def decide_folds(
    name: str, members: Sequence[TrialChoice], problem: Problem, folds: Folds, method: Method
) -> CandidateDecisions:
    scores, all_slots = [each.final.scores for each in members], problem.take(slice(None), folds.repeats)

    def judge(index: int) -> tuple[Policy, Decisions, np.ndarray | float]:
        fold = folds.judged[index]
        tuned, decisions = _decide_fold([each.by_fold[index].scores for each in members], problem, fold, method)
        flags = flags_if(tuned, method, decisions, problem.take(fold.slots)) if has_what_ifs(problem) else 0.0
        return tuned.policy, decisions, flags

    jobs: list[Callable[[], Any]] = [partial(tune_policy, scores, all_slots, method)]
    jobs += [partial(judge, index) for index in range(len(folds.judged))]
    with quiet_optuna() if method.tuner == "optuna" else nullcontext():  # once, since its setting is shared by threads
        final, *by_fold = on_threads(call, jobs, len(problem.truth))
    policies, parts, flags = zip(*by_fold, strict=True)
    flagged, chances = sum(flags, np.zeros((len(MISS_FACTORS), 2))), np.zeros(0)
    if problem.goal.constraints:
        chances = evidence_of(all_slots, final.policy.apply(scores, all_slots.deciding_costs).actions).chances()
    is_as_recorded = len(members) == 1 and all(trial is members[0].final for trial in members[0].by_fold)  # so no copy
    return CandidateDecisions(
        name=name,
        members=tuple(members),
        held_out=Decisions(
            scores[0][folds.judged_slots] if is_as_recorded else np.concatenate([part.scores for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
            np.concatenate([part.actions for part in parts]),
        ),
        fold_policies=tuple(policies),
        policy=final.policy,
        violation=final.violation,
        chances=frozen_list(chances),
        what_if=WhatIf(thresholds_if(final, method), flagged / folds.repeats) if has_what_ifs(problem) else None,
    )


def _decide_fold(
    members: Sequence[np.ndarray], problem: Problem, fold: Fold, method: Method
) -> tuple[TunedPolicy, Decisions]:
    slots = fold.tuning_slots()
    tuning_rows = problem.take(slots)
    tuned = tune_policy([scores[slots] for scores in members], tuning_rows, method)
    costs = problem.costs.take(fold.slots).known(tuning_rows.deciding_costs.fixed)
    return tuned, tuned.policy.apply([scores[fold.slots] for scores in members], costs)
