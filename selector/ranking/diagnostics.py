"""What the report draws and explains: curves, what the tuning bought, and warnings about the ranking."""

from collections.abc import Iterator, Sequence

import numpy as np

from selector.decision.crossfit import Judged
from selector.errors import listing
from selector.metrics.curves import are_probabilities, calibration_curve
from selector.metrics.problem import Problem
from selector.metrics.summary import Baselines
from selector.metrics.sweep import Sweep, sweep
from selector.metrics.tally import Tally
from selector.records import Json, Notice

POINTS = 150
CURVED_CANDIDATES = 4


def curves(ordered: Sequence[Judged], problem: Problem, baselines: Baselines) -> Json:
    winner = ordered[0].held_out
    found: Json = {"calibration": calibration_curve(winner.probabilities, problem), "by_score": []}
    if problem.classes > 2:
        return found
    for each in ordered[:CURVED_CANDIDATES]:
        _, _, tally = _thinned(each.held_out.scores, problem)
        found["by_score"].append(
            {
                "name": each.name,
                "recall": tally.score("recall")[:, 1].round(5).tolist(),
                "precision": tally.score("precision")[:, 1].round(5).tolist(),
                "false_positive_rate": tally.false_positive_rate().round(5).tolist(),
            }
        )
    swept, cuts, tally = _thinned(winner.probabilities[:, 1], problem)
    if ordered[0].policy.threshold is not None and ordered[0].kind != "labels":
        found["by_threshold"] = {
            "threshold": np.clip(swept.threshold(cuts), 0, 1).tolist(),
            "cost": tally.cost().tolist(),
        }
    if problem.costs.per_row:
        expected = problem.costs.when_deciding(problem.truth).expected(winner.probabilities)
        _, _, tally = _thinned(expected[:, 0] - expected[:, 1], problem)
    rows = len(problem.truth) / problem.copies
    found["by_flags"] = {
        "flagged": (tally.flagged() * rows).tolist(),
        "savings": [baselines.savings(cost) for cost in tally.cost().tolist()],
    }
    return found


def _thinned(scores: np.ndarray, problem: Problem) -> tuple[Sweep, np.ndarray, Tally]:
    """Cuts spaced evenly over each class's rows, so that a rare class gets its detail."""
    swept = sweep(scores, problem.truth, problem.costs)
    marks = [np.searchsorted(-counts, -np.linspace(0, counts[0], POINTS // 2)) for counts in swept.flagged]
    cuts = np.unique(np.concatenate([*marks, [len(swept.levels)]]))
    return swept, cuts, swept.tally(cuts).at_prevalence(problem.goal.prevalence)


def habit(judged: Sequence[Judged], problem: Problem) -> Json | None:
    """The model that accuracy would have picked, deciding by the highest score (0.5 with two classes)."""
    tallies = {}
    for each in judged:
        scores = each.held_out.scores
        probability = are_probabilities(scores)
        if each.kind == "fitted" or (each.kind == "scores" and probability):
            actions = scores.argmax(1) if scores.ndim == 2 else scores >= (0.5 if probability else 0.0)
            tallies[each.name] = problem.tally(actions.astype(int)).at_prevalence(problem.goal.prevalence)
    if not tallies:
        return None
    name = max(tallies, key=lambda name: float(tallies[name].accuracy()))
    tally, goal = tallies[name], problem.goal
    scores_by_name = {
        each: float(tally.score(each, goal.beta, goal.average)) for each in ("precision", "recall", "f1", "f_beta")
    }
    return {"name": name, "cost": float(tally.cost()), "accuracy": float(tally.accuracy()), **scores_by_name}


def best_by_metric(rows: Sequence[Json]) -> Json:
    best = {"cost": min(rows, key=lambda row: row["cost"])["name"]}
    return best | {metric: max(rows, key=lambda row: row[metric])["name"] for metric in ("accuracy", "f1", "f_beta")}


def ranking_notices(results: Json) -> Iterator[Notice]:
    rows, versus = results["ranking"], results["versus_constant"]
    if not rows[0]["feasible"]:
        message = f"No candidate can meet the constraints; {rows[0]['name']} comes closest."
        yield Notice("infeasible", message, "serious")
    shipped = next(row for row in rows if row["name"] == results["shipped"])
    if rows[0]["feasible"] and not shipped["feasible"]:
        yield Notice("infeasible", f"The stored model, {shipped['name']}, does not meet the constraints.", "serious")
    if results["rank_by"] == "cost" and shipped is not rows[0] and versus["beaten"] and (shipped["savings"] or 0) <= 0:
        message = f"The stored model, {shipped['name']}, does not beat the best constant decision."
        yield Notice("no_gain", message, "serious")
    if not versus["beaten"]:
        how = "beats" if versus["value"] <= 0 else "is shown to beat"
        message = f"No candidate {how} the best constant decision ({versus['name']})."
        if not next(row["feasible"] for row in results["baselines"] if row["name"] == versus["name"]):
            message += " That decision does not meet the constraints, though."
        yield Notice("no_gain", message, "serious")
    if backwards := [row["name"] for row in rows if row["roc_auc"] is not None and row["roc_auc"] < 0.4]:
        yield Notice(
            "reversed_scores",
            f"The scores of {listing(backwards)} are reversed: they point the wrong way (ROC AUC under 0.4). For "
            "scores made elsewhere, set `higher_is`.",
        )
