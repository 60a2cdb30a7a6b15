"""Gives every candidate its held-out decisions, and puts the candidates in order."""

from dataclasses import dataclass

from selector.decision.crossfit import Judged, choose_variants, judge
from selector.errors import RunError
from selector.fitting.candidates import Fits
from selector.metrics.problem import Problem
from selector.models.catalogue import PORTFOLIO_BLEND
from selector.plan import Plan
from selector.ranking.leaderboard import best_first
from selector.records import Notice, Scored, Variant


@dataclass(frozen=True)
class Decided:
    judged: dict[str, Judged]  # best first
    failed: dict[str, str]
    problem: Problem  # over the judged slots
    shipped: Judged
    incumbent: Judged | None
    notices: list[Notice]


def decide_all(plan: Plan, fits: Fits, problem: Problem) -> Decided:
    config, folds = plan.config, plan.folds
    scored = fits.scored | {
        name: Scored(name, "labels" if source.is_labels else "scores", (Variant(scores[folds.rows], {}),))
        for name, (source, scores) in plan.dataset.outside.items()
    }
    choices = {
        name: choose_variants(each, problem, folds, plan.methods[name], config.search.guide)
        for name, each in scored.items()
    }
    judged, failed = [], {}
    for name, candidate in plan.candidates.items():
        wanted = candidate.blend or (name,)
        members = [choices[member] for member in wanted if member in choices]
        # The portfolio's blend makes do with the members it has; one the user wrote is what they wrote.
        lenient = name == PORTFOLIO_BLEND and name not in config.listed
        if len(members) >= (2 if lenient else len(wanted)):
            judged.append(judge(name, members, problem, folds, plan.methods[name]))
        else:
            lost = next(member for member in wanted if member not in choices)
            failed[name] = fits.failed.get(name) or f"its member {lost} failed"
    if not judged:
        raise RunError("every candidate failed:" + "".join(f"\n  {name}: {error}" for name, error in failed.items()))
    if config.ship in failed:
        raise RunError(f"{config.ship}, the candidate to ship, failed: {failed[config.ship]}")

    held_out = problem.take(folds.judged_slots, folds.repeats)
    ordered = {each.name: each for each in best_first(judged, held_out)}
    shipped = ordered[config.ship or next(iter(ordered))]
    notices = []
    if config.incumbent in failed:
        notices.append(
            Notice("incumbent_failed", f"The incumbent, {config.incumbent}, failed and is not compared.", "serious")
        )
    incumbent = ordered.get(config.incumbent or "")
    return Decided(ordered, failed, held_out, shipped, None if incumbent is shipped else incumbent, notices)
