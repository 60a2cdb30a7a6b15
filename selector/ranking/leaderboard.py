"""Ranks held-out decisions, and says how sure the ranking is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from selector.config.schema import Config, Report
from selector.core.documents import FORMAT_VERSION, Params, frozen_matrix
from selector.core.problem import Problem
from selector.core.record import Record
from selector.core.results.figures import ScoreFigures
from selector.core.results.ranking import (
    CostSummary,
    DroppedCandidate,
    Estimate,
    Failed,
    Gain,
    RankedCandidate,
    Ranking,
    Returning,
)
from selector.core.results.search import SearchResult
from selector.core.results.segments import Segments
from selector.core.threads import on_threads
from selector.decision.crossfit import CandidateDecisions, TrialChoice
from selector.ranking.assumptions import assumption_sensitivity
from selector.ranking.baselines import Baselines, baselines_of
from selector.ranking.bootstrap import Resampled, lead, least_leads, shares_of_best
from selector.ranking.curves import curves_of
from selector.ranking.dials import dials_of
from selector.ranking.figures import by_name, figures_of, right_actions
from selector.ranking.habit import best_by_metric, habit_of
from selector.ranking.limits import limit_worths
from selector.ranking.picking import Corrected, correct_for_picking
from selector.ranking.scores import score_figures
from selector.ranking.segments import segments_of
from selector.ranking.sensitivity import sensitivity_of
from selector.ranking.standings import Standings
from selector.ranking.turning import rivals_of, turn_figures
from selector.ranking.volume import per_period

MOST_PAIRED = 60  # candidates


def rank(record: Record, config: Config, standings: Standings) -> Ranking:
    problem, bootstrap, drawn = standings.problem, standings.bootstrap, standings.drawn
    goal, baselines = problem.goal, baselines_of(problem)
    rows = _rows(standings, baselines, drawn)

    corrected = _corrected(standings)
    low, high = _in_metric(corrected.interval(), problem)
    estimate = Estimate(goal.sign * corrected.loss, low, high, corrected.cost, baselines.savings(corrected.cost))
    versus_constant = versus_incumbent = None
    if rival := baselines.rival:
        versus_constant = _gain(corrected, rival.baseline.name, bootstrap.resample_mix(rival.shares))
    if (incumbent := standings.incumbent) and incumbent is not standings.shipped:
        versus_incumbent = _gain(corrected, incumbent.name, drawn[incumbent.name])

    turned = turn_figures(record, config, standings)
    shares = problem.counts(standings.shipped.held_out.actions).sum(0) / problem.support.sum()
    return Ranking(
        format_version=FORMAT_VERSION,
        classes=record.rows.classes.names,
        positive=record.rows.classes.positive,
        beta=goal.beta,
        actions=problem.actions.names,
        rank_by=goal.metric,
        average=goal.average,
        unit=config.report.unit,
        winner=standings.winner.name,
        shipped=standings.shipped.name,
        incumbent=config.incumbent,
        estimate=estimate,
        yardstick=baselines.yardstick.baseline if baselines.yardstick else None,
        versus_constant=versus_constant,
        versus_incumbent=versus_incumbent,
        clearly_ahead=not any(row.as_good for row in rows[1:]),
        ranking=rows,
        baselines=baselines.constants,
        perfect_cost=baselines.perfect_cost,
        split=record.split,
        returning=_returning(standings, baselines),
        failed=tuple(Failed(name=name, error=error) for name, error in standings.failed.items()),
        costs=CostSummary(
            matrix=by_name(problem.mean_costs, problem.actions),
            per_row=bool(problem.costs.formulas),
            prevalence=_prevalence(problem),
        ),
        period=per_period(config.report, standings, estimate, versus_incumbent or versus_constant),
        habit=habit_of(standings),
        best_by=best_by_metric(rows),
        sensitivity=sensitivity_of(standings, baselines),
        curves=curves_of(standings, baselines),
        right_actions=right_actions(problem.actions),
        shares=dict(zip(problem.actions.names, shares.tolist(), strict=True)),
        confidence=goal.confidence,
        limits=limit_worths(standings),
        assumptions=tuple(
            assumption_sensitivity(each, rivals_of(standings)) for each in turned if each.kind == "assumption"
        ),
        dials=dials_of(turned, standings, config),
        per_thousand=per_period(Report(volume=1000), standings, estimate, versus_incumbent or versus_constant),
        leads=frozen_matrix(least_leads([drawn[row.name] for row in rows[:MOST_PAIRED]])),
        dropped=tuple(DroppedCandidate(name=name, reason=reason) for name, reason in standings.dropped.items()),
        blend_by_default=standings.shipped is standings.usual is standings.picked,
        segments=_segments(record, standings, baselines),
    )


def _segments(record: Record, standings: Standings, baselines: Baselines) -> Segments:
    if not record.rows.segments:
        return {}
    folds = record.folds
    rows, units = folds.rows[folds.judged_slots], folds.groups if folds.by_time else folds.units
    are_independent = units is None or (folds.repeats == 1 and units.max() + 1 == len(units))
    by = {name: each.take(rows) for name, each in record.rows.segments.items()}
    actions = standings.shipped.held_out.actions
    return segments_of(
        by, actions, standings.problem, baselines, None if units is None or are_independent else units[rows]
    )


def _prevalence(problem: Problem) -> float | dict[str, float] | None:
    if problem.prevalence is None:
        return None
    return (
        problem.prevalence[1]
        if problem.classes == 2
        else dict(zip(problem.actions.classes, problem.prevalence, strict=True))
    )


def _in_metric(ends: tuple[float, float], problem: Problem) -> tuple[float, float]:
    """An interval of losses as one of the ranking metric."""
    if problem.goal.metric == "cost":
        return max(ends[0], problem.costs.floor), ends[1]
    high, low = np.clip(np.negative(ends), 0, 1).tolist()
    return low, high


def _corrected(standings: Standings) -> Corrected:
    """The pick is among all eligible candidates and all their trials, unless `ship` has overruled it."""
    shipped, usual, drawn = standings.shipped, standings.usual, standings.drawn
    rivals = standings.eligible if shipped is standings.winner or shipped is standings.picked else (shipped,)
    contenders = [drawn[each.name] for each in rivals]
    for each in rivals:
        if each.kind != "blend":
            contenders += map(standings.bootstrap.resample, each.members[0].trial_actions)
    return correct_for_picking(
        drawn[shipped.name], contenders, drawn[usual.name] if usual and shipped is standings.picked else None
    )


def _returning(standings: Standings, baselines: Baselines) -> Returning | None:
    if standings.returning is None:
        return None
    cost = float(standings.problem.confusion(standings.returning.actions).cost())
    return Returning(cost=cost, savings=baselines.savings(cost))


def _gain(corrected: Corrected, name: str, other: Resampled) -> Gain:
    gain = corrected.gain_over(other)
    return Gain(gain.value, gain.low, gain.high, name, beaten=gain.low > 1e-12 * abs(other.observed))


def _rows(standings: Standings, baselines: Baselines, drawn: Mapping[str, Resampled]) -> tuple[RankedCandidate, ...]:
    problem, eligible = standings.problem, [each.name for each in standings.eligible]
    p_best = dict(zip(eligible, shares_of_best([drawn[name] for name in eligible]).tolist(), strict=True))

    def row_at(place: int) -> RankedCandidate:
        each = standings.ordered[place - 1]
        held_out, has_scores = each.held_out, each.kind != "labels"
        of_scores = score_figures(held_out.scores, held_out.probabilities, problem) if has_scores else ScoreFigures()
        behind = lead(drawn[standings.winner.name], drawn[each.name])
        outside = None if each.kind == "blend" else each.members[0].candidate.outside
        raw_threshold = each.policy.raw_threshold if has_scores else None
        grade = None
        if outside and raw_threshold is not None:
            grade = outside.first_flagged_grade(raw_threshold) if outside.grades else None
            raw_threshold = outside.written(raw_threshold)
        figures = figures_of(held_out.actions, problem, baselines)
        # The chance is that of the rule that would be stored, and not of the folds' rules.
        by_constraint = zip(figures.constraints, each.chances, strict=True)
        figures = replace(figures, constraints=tuple(replace(found, chance=chance) for found, chance in by_constraint))
        return RankedCandidate(
            name=each.name,
            rank=place,
            **vars(figures),
            **vars(of_scores),
            kind=each.kind,
            threshold=each.policy.threshold if has_scores else None,
            raw_threshold=raw_threshold,
            flags_below=bool(outside and outside.reversed),
            grade=grade,
            params=_params(each),
            fit_seconds=sum(member.candidate.seconds for member in each.members),
            interval=_in_metric(drawn[each.name].interval(), problem),
            p_best=p_best.get(each.name, 0.0),
            feasible=not each.violation,
            behind_winner=behind,
            as_good=each.name in p_best and behind.low <= 0,
            search=None if each.kind == "blend" else _search(each.members[0]),
        )

    return tuple(on_threads(row_at, range(1, len(standings.ordered) + 1), len(problem.truth)))


def _params(decided: CandidateDecisions) -> Params:
    if decided.policy.blend is None:
        return decided.members[0].final.params
    names = [member.candidate.name for member in decided.members]
    return {"weights": dict(zip(names, decided.policy.blend.weights, strict=True))}


def _search(choice: TrialChoice) -> SearchResult | None:
    history, best = choice.candidate.search, choice.final.number
    if history is None or best is None:
        return None
    params = next(trial.params for trial in history.trials if trial.number == best)
    return SearchResult(**vars(history), best_trial=best, best_params=params)
