"""The things that a report's reader can try, each step worked out beforehand."""

import json
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from selector.config.schema import Config
from selector.core.documents import Matrix, frozen_matrix
from selector.core.problem import Problem
from selector.core.results.what_if import Dial, DialStep
from selector.core.sweep import counts_of_flags
from selector.core.tally import Confusion, confusion_matrix
from selector.decision.crossfit import CandidateDecisions
from selector.ranking.standings import Standings
from selector.ranking.turning import Turned, rivals_of

LOG_ODDS = np.linspace(-3, 3, 25)  # around the stored threshold
MOST_CELLS = 64  # of a confusion matrix that is kept for each step
MOST_DIALS = 8


def dials_of(turned: Sequence[Turned], standings: Standings, config: Config) -> tuple[Dial, ...]:
    rivals = rivals_of(standings)
    threshold = _of_threshold(rivals, standings.problem, config)
    chosen = sorted(turned, key=lambda each: each.kind == "assumption")[:MOST_DIALS]
    return (*([threshold] if threshold else []), *(_of_figure(each, rivals, standings.problem) for each in chosen))


def _kept(counts: np.ndarray) -> Matrix:
    return frozen_matrix(counts.clip(0).round(3)) if counts.size <= MOST_CELLS else ()


def _of_figure(turned: Turned, rivals: Sequence[CandidateDecisions], problem: Problem) -> Dial:
    def counts(step: int) -> np.ndarray:
        return turned.problems[step].as_sampled().counts(turned.actions[step][0])

    real, at_stated = problem.as_sampled().counts(rivals[0].held_out.actions), counts(turned.stated)
    scale, key = real.sum() / at_stated.sum(), ".".join(turned.path)
    can_be_set = not any("." in name or "=" in name for name in turned.path)
    steps = tuple(
        DialStep(
            value=value,
            override=f"{key}={json.dumps(written)}" if can_be_set else None,
            result=float(turned.costs[step, 0]),
            confusion=_kept((real + scale * (counts(step) - at_stated)) / problem.copies),
            leader=rivals[int(turned.costs[step].round(12).argmin())].name,
            leader_result=float(turned.costs[step].min()),
        )
        for step, (value, written) in enumerate(zip(turned.values, turned.written, strict=True))
    )
    is_factor = isinstance(turned.written[turned.stated], str)
    return Dial(kind="factor" if is_factor else turned.kind, path=turned.path, stated=turned.stated, steps=steps)


def _of_threshold(rivals: Sequence[CandidateDecisions], problem: Problem, config: Config) -> Dial | None:
    stored, policy = rivals[0], rivals[0].policy
    if not problem.is_one_cut or stored.kind == "labels" or not 0 < (policy.threshold or 0) < 1:
        return None
    outside = stored.members[0].candidate.outside if len(stored.members) == 1 else None
    if outside and outside.grades:
        return None
    around = expit(logit(policy.threshold) + LOG_ODDS[LOG_ODDS != 0])
    raw = {float(level): policy.calibration.raw(level) for level in around}
    written = {
        at: float(f"{outside.written(cut) if outside else cut:.6g}") for at, cut in raw.items() if cut is not None
    }
    levels = np.array(list(written))
    cutoffs = np.array([outside.cutoff(each) if outside else each for each in written.values()])
    by_rival = [_flagged_from(cutoffs, stored.held_out.scores, problem)]
    by_rival += [_flagged_from(levels, each.held_out.probabilities[:, 1], problem) for each in rivals[1:]]
    losses = np.array([problem.loss(each) for each in by_rival]).T
    sampled = by_rival[0].counts / problem.class_factors[:, None] / problem.copies

    def step(value: float, override: str | None, counts: np.ndarray, losses: np.ndarray) -> DialStep:
        sign, best = problem.goal.sign, int(losses.round(12).argmin())
        return DialStep(
            value=value,
            override=override,
            result=float(sign * losses[0]),
            confusion=_kept(counts),
            leader=rivals[best].name,
            leader_result=float(sign * losses[best]),
        )

    has_own = stored.name in config.listed and config.listed[stored.name].threshold
    key = f"candidates.{stored.name}.threshold" if has_own else "threshold"
    steps = [
        step(at, f"{key}={{fixed: {cut!r}}}", sampled[n], losses[n]) for n, (at, cut) in enumerate(written.items())
    ]
    real = np.array([problem.loss(problem.confusion(each.held_out.actions)) for each in rivals])
    stated, threshold = int(np.searchsorted(levels, policy.threshold or 0)), float(policy.threshold or 0)
    steps.insert(
        stated, step(threshold, None, problem.as_sampled().counts(stored.held_out.actions) / problem.copies, real)
    )
    return Dial(kind="threshold", path=("threshold",), stated=stated, steps=tuple(steps)) if len(steps) > 1 else None


def _flagged_from(cutoffs: np.ndarray, scores: np.ndarray, problem: Problem) -> Confusion:
    """For each of the rising cut-offs, with the rows at or above it flagged."""
    reached = np.searchsorted(cutoffs, scores, "right")

    def above(weights: np.ndarray | None) -> np.ndarray:
        by_bin = confusion_matrix(reached, problem.truth, (len(cutoffs) + 1, 2), weights)
        return np.cumsum(by_bin[::-1], axis=0)[::-1]

    counts = counts_of_flags(above(problem.weights)[1:], problem.support)
    if not problem.costs.formulas:
        return Confusion(counts, (counts * problem.costs.fixed).sum(-1))
    passing, flagging = (above(problem.weighted_costs(np.full(len(scores), action))) for action in (0, 1))
    return Confusion(counts, passing[0] - passing[1:] + flagging[1:])
