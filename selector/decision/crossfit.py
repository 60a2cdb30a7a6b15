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
from selector.decision.sampling import condensed_by_fold, may_condense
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
        parts, is_ever_feasible = [], False
        for fold in folds.judged:
            tuned, costs = _tune_for(fold, [trial.scores], problem, method.quickly())
            parts.append(_decide(fold, [trial.scores], problem, tuned.policy, costs).actions)
            is_ever_feasible = is_ever_feasible or not tuned.violation
        if is_ever_feasible:
            trial_actions.append(np.concatenate(parts))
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
    is_as_recorded = len(members) == 1 and all(trial is members[0].final for trial in members[0].by_fold)
    tuning_scores, tuning_rows, tuning_folds = scores, all_slots, folds
    if is_as_recorded and method.is_smooth and may_condense(scores[0], all_slots):
        quantiles, tuning_rows, tuning_folds = condensed_by_fold(scores[0], all_slots, folds)
        tuning_scores = [quantiles]

    def judge(index: int) -> tuple[Policy, Decisions, np.ndarray | float]:
        fold, own = folds.judged[index], [each.by_fold[index].scores for each in members]
        tuned, costs = _tune_for(
            tuning_folds.judged[index], tuning_scores if is_as_recorded else own, tuning_rows, method
        )
        decisions = _decide(fold, own, problem, tuned.policy, costs)
        flags = flags_if(tuned, method, decisions, problem.take(fold.slots)) if has_what_ifs(problem) else 0.0
        return tuned.policy, decisions, flags

    jobs: list[Callable[[], Any]] = [partial(tune_policy, tuning_scores, tuning_rows, method)]
    jobs += [partial(judge, index) for index in range(len(folds.judged))]
    with quiet_optuna() if method.tuner == "optuna" else nullcontext():  # once, since its setting is shared by threads
        final, *by_fold = on_threads(call, jobs, len(problem.truth))
    policies, parts, flags = zip(*by_fold, strict=True)
    flagged, chances = sum(flags, np.zeros((len(MISS_FACTORS), 2))), np.zeros(0)
    if problem.goal.constraints:
        chances = evidence_of(all_slots, final.policy.apply(scores, all_slots.deciding_costs).actions).chances()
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


def _tune_for(
    fold: Fold, members: Sequence[np.ndarray], problem: Problem, method: Method
) -> tuple[TunedPolicy, np.ndarray]:
    """With the fixed costs that its decisions go by, which hold means over the tuning rows."""
    slots = fold.tuning_slots()
    rows = problem.take(slots)
    return tune_policy([scores[slots] for scores in members], rows, method), rows.deciding_costs.fixed


def _decide(
    fold: Fold, members: Sequence[np.ndarray], problem: Problem, policy: Policy, costs: np.ndarray
) -> Decisions:
    return policy.apply([scores[fold.slots] for scores in members], problem.costs.take(fold.slots).known(costs))
