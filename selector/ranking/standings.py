"""Gives every candidate in a record its held-out decisions, and puts the candidates in order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from selector.config.candidates import PORTFOLIO_BLEND
from selector.config.problem import build_problem
from selector.config.schema import Config
from selector.core.errors import RunError
from selector.core.goal import for_ranking
from selector.core.problem import Problem
from selector.core.record import Record
from selector.decision.crossfit import CandidateDecisions, choose_trials, decide_folds, slot_problem
from selector.decision.methods import Method, method_for
from selector.ranking.returning import ReturningGroups, returning_groups


@dataclass(frozen=True)
class Standings:
    ordered: tuple[CandidateDecisions, ...]  # best first
    failed: Mapping[str, str]  # candidate -> error
    problem: Problem  # over the judged slots
    shipped: CandidateDecisions
    incumbent: CandidateDecisions | None
    returning: ReturningGroups | None  # of the candidate to ship, where the groups of the split might return

    @property
    def winner(self) -> CandidateDecisions:
        return self.ordered[0]

    @property
    def eligible(self) -> tuple[CandidateDecisions, ...]:
        """Those that could have won: the feasible ones, or else those that come closest."""
        return tuple(each for each in self.ordered if each.violation == self.winner.violation)

    @property
    def stored(self) -> tuple[CandidateDecisions, ...]:
        """The candidate to ship, then the incumbent that later evaluations compare it with."""
        if self.incumbent is None or self.incumbent is self.shipped:
            return (self.shipped,)
        return self.shipped, self.incumbent


def decide(record: Record, config: Config) -> Standings:
    folds = record.folds
    problem = slot_problem(build_problem(config, record.rows), folds)
    decided, failed = _decide_each(record, config, problem)
    if not decided:
        raise RunError("every candidate failed:" + "".join(f"\n  {name}: {error}" for name, error in failed.items()))
    if config.ship in failed:
        raise RunError(f"{config.ship}, the candidate to ship, failed: {failed[config.ship]}")

    judged = problem.take(folds.judged_slots, folds.repeats)

    def standing(each: CandidateDecisions) -> tuple[float, float]:
        """Those that meet the constraints come first; ties keep the order of the config."""
        return each.violation, for_ranking(float(judged.loss(judged.confusion(each.held_out.actions))))

    ordered = tuple(sorted(decided.values(), key=standing))
    shipped = ordered[0] if config.ship is None else decided[config.ship]
    if shipped.violation == np.inf:
        raise RunError(
            f"{shipped.name} is made elsewhere, so it cannot be stored as a monotone model. Ship a fitted one."
        )
    return Standings(
        ordered=ordered,
        failed=failed,
        problem=judged,
        shipped=shipped,
        incumbent=None if config.incumbent is None else decided.get(config.incumbent),
        returning=returning_groups(shipped, judged, folds) if record.split.mixed else None,
    )


def _decide_each(
    record: Record, config: Config, problem: Problem
) -> tuple[dict[str, CandidateDecisions], dict[str, str]]:
    lineup = config.lineup

    def method(name: str) -> Method:
        outside = record.candidates[name].outside if name in record.candidates else None
        return method_for(name, config, problem, outside)

    choices = {
        name: choose_trials(candidate, problem, record.folds, method(name), config.search.guide)
        for name, candidate in record.candidates.items()
        if name in lineup
    }
    decided, failed = {}, {}
    for name, candidate in lineup.items():
        wanted = candidate.blend or (name,)
        members = [choices[member] for member in wanted if member in choices]
        # The portfolio's blend makes do with the members it has; one the user wrote is what they wrote.
        lenient = name == PORTFOLIO_BLEND and name not in config.listed
        is_unchecked = bool(config.data.monotone) and any(each.candidate.outside for each in members)
        if is_unchecked and name != config.incumbent:
            failed[name] = "set aside, since it cannot be monotone: its scores or decisions are made elsewhere"
        elif len(members) >= (2 if lenient else len(wanted)):
            decided[name] = decide_folds(name, members, problem, record.folds, method(name))
            if is_unchecked:  # it is still compared with, but cannot win
                decided[name] = replace(decided[name], violation=np.inf)
        elif candidate.blend:
            lacking = next(member for member in wanted if member not in choices)
            failed[name] = f"its member {lacking} failed" + (
                f" ({record.failed[lacking]})" if lacking in record.failed else ""
            )
        else:
            failed[name] = record.failed.get(name, "the record holds no scores for it")
    return decided, failed
