"""Gives every candidate in a record its held-out decisions, and puts the candidates in order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from selector.config.portfolios import PORTFOLIO_BLEND
from selector.config.problem import build_problem
from selector.config.schema import Config
from selector.core.errors import RunError
from selector.core.goal import for_ranking
from selector.core.problem import Problem
from selector.core.record import Record
from selector.core.threads import on_threads
from selector.decision.crossfit import CandidateDecisions, choose_trials, decide_folds, slot_problem
from selector.decision.methods import Method, method_for
from selector.ranking.blocks import choose_blocks
from selector.ranking.bootstrap import Bootstrap, Resampled, lead
from selector.ranking.returning import ReturningGroups, returning_copies, returning_groups


@dataclass(frozen=True)
class Standings:
    ordered: tuple[CandidateDecisions, ...]  # best first
    failed: Mapping[str, str]  # candidate -> error
    problem: Problem  # over the judged slots
    shipped: CandidateDecisions
    incumbent: CandidateDecisions | None
    returning: ReturningGroups | None  # of the candidate to ship, where groups or copies might return
    dropped: Mapping[str, str]  # candidate -> reason
    usual: CandidateDecisions | None  # the portfolio's blend, which is picked unless the winner is clearly better
    picked: CandidateDecisions  # what is stored unless `ship` names another
    bootstrap: Bootstrap
    drawn: Mapping[str, Resampled]  # each candidate's held-out decisions, resampled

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
    decided, failed, dropped = _decide_each(record, config, problem)
    if not decided:
        raise RunError("every candidate failed:" + "".join(f"\n  {name}: {error}" for name, error in failed.items()))
    if config.ship in failed:
        raise RunError(f"{config.ship}, the candidate to ship, failed: {failed[config.ship]}")
    if config.ship in dropped:
        raise RunError(f"{config.ship}, the candidate to ship, was dropped: {dropped[config.ship]}")

    judged = problem.take(folds.judged_slots, folds.repeats)

    def standing(each: CandidateDecisions) -> tuple[float, float]:
        """Those that meet the constraints come first; ties keep the order of the config."""
        return each.violation, for_ranking(float(judged.loss(judged.confusion(each.held_out.actions))))

    ordered = tuple(sorted(decided.values(), key=standing))
    bootstrap = _bootstrap(record, judged, ordered[0], config.validation.seed)
    resampled = on_threads(bootstrap.resample, [each.held_out.actions for each in ordered], len(judged.truth))
    drawn = {each.name: found for each, found in zip(ordered, resampled, strict=True)}
    usual = decided.get(PORTFOLIO_BLEND) if config.has_portfolio_blend else None
    if usual and usual.violation:
        usual = None
    picked = usual if usual and lead(drawn[ordered[0].name], drawn[usual.name]).low <= 0 else ordered[0]
    shipped = picked if config.ship is None else decided[config.ship]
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
        returning=_returning(record, config, shipped, judged),
        dropped=dropped,
        usual=usual,
        picked=picked,
        bootstrap=bootstrap,
        drawn=drawn,
    )


def _returning(record: Record, config: Config, shipped: CandidateDecisions, judged: Problem) -> ReturningGroups | None:
    folds, split = record.folds, record.split
    if split.mixed and folds.groups is not None:
        return returning_groups(shipped, judged, folds, folds.groups)
    # A model that the user has named stays what it is, and so does one that comes with a guarantee.
    is_free = shipped.name not in config.listed and not config.data.monotone and judged.goal.confidence is None
    is_shuffled = not split.columns and not split.by_order and not folds.has_near_copies
    return returning_copies(shipped, judged, folds) if is_free and is_shuffled and record.features else None


def _bootstrap(record: Record, judged: Problem, winner: CandidateDecisions, seed: int) -> Bootstrap:
    folds = record.folds
    rows = folds.rows[folds.judged_slots]
    blocks = choose_blocks(
        units=folds.units[rows],
        by_time=folds.by_time or record.split.by_order,
        groups=folds.groups[rows] if folds.by_time and folds.groups is not None else None,
        costs=judged.weighted_costs(winner.held_out.actions),
        seed=seed,
    )
    return Bootstrap(judged, blocks, seed)


def _decide_each(
    record: Record, config: Config, problem: Problem
) -> tuple[dict[str, CandidateDecisions], dict[str, str], dict[str, str]]:
    """Those that have decisions, those that failed, and those that were dropped. A record need not know them all."""
    lineup = config.lineup

    def method(name: str) -> Method:
        outside = record.candidates[name].outside if name in record.candidates else None
        return method_for(name, config, problem, outside)

    choices = {
        name: choose_trials(candidate, problem, record.folds, method(name), config.search.guide)
        for name, candidate in record.candidates.items()
        if name in lineup
    }
    decided, failed, dropped = {}, {}, {}
    for name, candidate in lineup.items():
        wanted = (name,) if name in choices else candidate.blend or (name,)
        members = [choices[member] for member in wanted if member in choices]
        # The portfolio's blend makes do with the members it has; one the user wrote is what they wrote.
        lenient = name == PORTFOLIO_BLEND and config.has_portfolio_blend and name not in choices
        lacking = [member for member in wanted if member in record.failed]
        is_unchecked = bool(config.data.monotone) and any(each.candidate.outside for each in members)
        if is_unchecked and name != config.incumbent:
            failed[name] = "set aside, since it cannot be monotone: its scores or decisions are made elsewhere"
        elif len(members) >= (2 if lenient else len(wanted)):
            decided[name] = decide_folds(name, members, problem, record.folds, method(name))
            if is_unchecked:  # it is still compared with, but cannot win
                decided[name] = replace(decided[name], violation=np.inf)
        elif lacking:
            error = record.failed[lacking[0]]
            failed[name] = f"its member {lacking[0]} failed ({error})" if candidate.blend else error
        elif any(member in record.dropped for member in wanted):
            dropped[name] = "its members were dropped" if candidate.blend else record.dropped[name]
    return decided, failed, dropped
