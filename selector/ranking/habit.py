"""What other measures would have picked."""

from collections.abc import Sequence

from selector.core.results.ranking import Habit, RankedCandidate
from selector.core.scores import are_probabilities
from selector.ranking.standings import Standings


def habit_of(standings: Standings) -> Habit | None:
    """The model that accuracy would have picked, deciding by the highest score (0.5 with two classes)."""
    problem, tallies = standings.problem, {}
    for each in standings.ordered:
        scores = each.held_out.scores
        probability = are_probabilities(scores)
        if each.kind == "fitted" or (each.kind == "scores" and probability):
            likeliest = scores.argmax(1) if scores.ndim == 2 else scores >= (0.5 if probability else 0.0)
            actions = problem.actions.for_class[likeliest.astype(int)]
            tallies[each.name] = problem.tally(problem.confusion(actions))
    if not tallies:
        return None
    name = max(tallies, key=lambda name: float(tallies[name].accuracy()))
    tally = tallies[name]

    def score(metric: str) -> float:
        return float(tally.score(metric, problem.goal.beta, problem.goal.average))

    return Habit(
        name=name,
        cost=float(tally.cost()),
        accuracy=float(tally.accuracy()),
        precision=score("precision"),
        recall=score("recall"),
        f1=score("f1"),
        f_beta=score("f_beta"),
    )


def best_by_metric(rows: Sequence[RankedCandidate]) -> dict[str, str]:
    best = {"cost": min(rows, key=lambda row: row.cost).name}
    for metric in ("accuracy", "f1", "f_beta"):
        values = [row.metric(metric) for row in rows]
        best[metric] = rows[values.index(max(values))].name
    return best
