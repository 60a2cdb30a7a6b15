"""Ranks held-out decisions, and says how sure the ranking is."""

from collections.abc import Sequence

import numpy as np

from selector.decision.crossfit import Judged
from selector.metrics.curves import score_metrics
from selector.metrics.goal import for_ranking
from selector.metrics.problem import Problem
from selector.metrics.summary import Baselines, summarise
from selector.ranking.bootstrap import Bootstrap, Corrected, Resampled, correct_for_picking, lead, shares_of_best
from selector.records import Json


def baselines_of(problem: Problem) -> Baselines:
    return Baselines.of(problem.support / problem.copies, problem.costs.mean(problem.truth), problem.goal.prevalence)


def figures(actions: np.ndarray, problem: Problem, classes: Sequence[str], baselines: Baselines) -> Json:
    """Counts are means over repeats."""
    counts, costs = problem.confusion(actions) / problem.copies, problem.cell_costs(actions) / problem.copies
    return summarise(counts, costs, classes, problem.goal, baselines)


def in_metric(ends: tuple[float, float], problem: Problem) -> list[float]:
    """An interval of losses as one of the ranking metric."""
    return list(ends) if problem.goal.metric == "cost" else sorted(float(np.clip(-end, 0, 1)) for end in ends)


def with_interval(value: float, low: float, high: float) -> Json:
    return {"value": value, "low": low, "high": high}


def best_first(judged: Sequence[Judged], problem: Problem) -> list[Judged]:
    """Those that meet the constraints first, then by the ranking metric; ties keep their order."""

    def standing(each: Judged) -> tuple[float, float]:
        return each.violation, for_ranking(float(problem.goal.loss(problem.tally(each.held_out.actions))))

    return sorted(judged, key=standing)


def rank(
    ordered: Sequence[Judged], problem: Problem, classes: Sequence[str], bootstrap: Bootstrap, incumbent: str | None
) -> Json:
    """`problem` is over the judged slots."""
    baselines, goal = baselines_of(problem), problem.goal
    drawn = {each.name: bootstrap.resample(each.held_out.actions) for each in ordered}
    winner = drawn[ordered[0].name]
    eligible = [each for each in ordered if each.violation == ordered[0].violation]
    names = [each.name for each in eligible]
    p_best = dict(zip(names, shares_of_best([drawn[name] for name in names]).tolist(), strict=True))

    rows = []
    for place, each in enumerate(ordered, 1):
        behind = with_interval(*lead(winner, drawn[each.name]))
        rows.append(
            {"name": each.name, "rank": place, "kind": each.kind}
            | figures(each.held_out.actions, problem, classes, baselines)
            | _about(each, problem)
            | {
                "interval": in_metric(drawn[each.name].interval(), problem),
                "p_best": p_best.get(each.name, 0.0),
                "feasible": not each.violation,
                "behind_winner": behind,
                "as_good": each.name in p_best and behind["low"] <= 0,
            }
        )

    contenders = [drawn[name] for name in names]
    contenders += [
        bootstrap.resample(actions)
        for each in eligible
        if each.kind != "blend"
        for actions in each.members[0].trial_actions
    ]
    corrected = correct_for_picking(winner, contenders)
    constants = baselines.rows(classes, goal)
    # Ranking by recall or precision, a constant decision only competes if it meets the constraints.
    hard = goal.metric in ("recall", "precision")
    best = min(
        range(len(constants)), key=lambda n: (hard and not constants[n]["feasible"], goal.sign * constants[n]["value"])
    )
    constant = bootstrap.resample(np.full(len(problem.truth), best), constant=True)
    low, high = in_metric(corrected.interval(), problem)
    in_cost = {"cost": corrected.cost, "savings": baselines.savings(corrected.cost)}
    return {
        "winner": ordered[0].name,
        "estimate": with_interval(goal.sign * corrected.loss, low, high) | in_cost,
        "versus_constant": _versus(constants[best]["name"], corrected, constant),
        "versus_incumbent": (
            _versus(incumbent, corrected, drawn[incumbent])
            if incumbent in drawn and incumbent != ordered[0].name
            else None
        ),
        "clearly_ahead": not any(row["as_good"] for row in rows[1:]),
        "ranking": rows,
        "baselines": constants,
        "perfect_cost": baselines.perfect,
    }


def _versus(name: str, corrected: Corrected, other: Resampled) -> Json:
    gain = with_interval(*corrected.gain_over(other))
    return {"name": name, **gain, "beaten": gain["low"] > 1e-12 * abs(other.observed)}


def _about(judged: Judged, problem: Problem) -> Json:
    held_out, policy, given = judged.held_out, judged.policy, judged.kind == "labels"
    of_scores = score_metrics(held_out.scores, held_out.probabilities, problem)
    params = judged.members[0].shipped.params
    if policy.blend:
        params = {
            "weights": dict(zip((each.scored.name for each in judged.members), policy.blend.weights, strict=True))
        }
    return (dict.fromkeys(of_scores) if given else of_scores) | {
        "threshold": None if given else policy.threshold,
        "raw_threshold": None if given else policy.raw_threshold,
        "params": params,
        "fit_seconds": sum(each.scored.seconds for each in judged.members),
    }
