"""The winner's figures for one period of the reader's work."""

from selector.config.schema import Report
from selector.decision.crossfit import Judged
from selector.metrics.problem import Problem
from selector.records import Json


def per_period(report: Report, winner: Judged, problem: Problem, results: Json) -> Json | None:
    if report.volume is None:
        return None
    volume, by_cost = report.volume, problem.goal.metric == "cost"
    counts = problem.confusion(winner.held_out.actions) * problem.class_weights[:, None] * volume / len(problem.truth)
    reviewed = counts[:, problem.classes :].sum(1)
    versus = results["versus_incumbent"] or results["versus_constant"]
    period = {
        "volume": volume,
        "cost": volume * results["estimate"]["cost"],
        "saving": {"name": versus["name"]} | {end: volume * versus[end] for end in ("value", "low", "high")}
        if by_cost
        else None,
        "mistakes": float(volume - counts.trace() - reviewed.sum()),
        "reviewed": float(reviewed.sum()),
    }
    if problem.classes > 2:
        return period
    return period | {
        "caught": float(counts[1, 1:].sum()),
        "missed": float(counts[1, 0]),
        "false_alarms": float(counts[0, 1]),
    }
