"""A confusion matrix as the named figures that results hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.metrics.costs import savings
from selector.metrics.goal import Goal
from selector.metrics.tally import Tally
from selector.records import REVIEW, Json

SCORES = ("precision", "recall", "f1", "f_beta")
AVERAGES = ("macro", "weighted", "micro")


@dataclass(frozen=True)
class Baselines:
    """The constant decisions, one for each action, and the cost per row of deciding perfectly."""

    tallies: Tally
    costs: np.ndarray
    perfect: float

    @classmethod
    def of(cls, support: np.ndarray, mean_costs: np.ndarray, prevalence: float | None) -> "Baselines":
        def tally(counts: np.ndarray) -> Tally:
            return Tally.of_confusion(counts, (counts * mean_costs).sum(1))

        constants = Tally(np.array([tally(np.outer(support, one)).sums for one in np.eye(mean_costs.shape[1])]))
        perfect = tally(np.eye(*mean_costs.shape) * support[:, None])
        return cls(
            constants, constants.at_prevalence(prevalence).cost(), float(perfect.at_prevalence(prevalence).cost())
        )

    def savings(self, cost: float) -> float | None:
        return savings(cost, float(self.costs.min()), self.perfect)

    def rows(self, classes: Sequence[str], goal: Goal) -> list[Json]:
        values, violations = goal.value(self.tallies), goal.violation(self.tallies)
        return [
            {"name": f"always {action}", "cost": float(cost), "value": float(value), "feasible": not violation}
            for action, cost, value, violation in zip([*classes, REVIEW], self.costs, values, violations, strict=False)
        ]


def whole(count: float) -> int | float:
    return int(count) if float(count).is_integer() else float(count)


def by_name(matrix: np.ndarray, classes: Sequence[str]) -> Json:
    return {
        actual: dict(zip([*classes, REVIEW], map(whole, row), strict=False))
        for actual, row in zip(classes, matrix.tolist(), strict=True)
    }


def summarise(
    counts: np.ndarray, cell_costs: np.ndarray, classes: Sequence[str], goal: Goal, baselines: Baselines
) -> Json:
    """Every figure that follows from a confusion matrix and the total cost in each of its cells."""
    raw = Tally.of_confusion(counts, cell_costs.sum(1))
    tally = raw.at_prevalence(goal.prevalence)
    cost, rows, binary = float(tally.cost()), counts.sum(), len(classes) == 2
    per_class = {name: tally.score(name, goal.beta).tolist() for name in SCORES}
    per_class["support"] = [whole(count) for count in raw.support]

    def scores(average: str) -> Json:
        return {name: float(tally.score(name, goal.beta, average)) for name in SCORES}

    figures = {
        "cost": cost,
        "total_cost": float(cell_costs.sum() if goal.prevalence is None else cost * rows),
        "savings": baselines.savings(cost),
        "accuracy": float(tally.accuracy()),
        **scores(goal.average),
        "specificity": float(tally.score("recall")[0]) if binary else None,
        "flagged": float(tally.flagged()) if binary else None,
        "mcc": float(tally.mcc()),
        "per_class": {
            label: {name: values[index] for name, values in per_class.items()} for index, label in enumerate(classes)
        },
        "averages": {average: scores(average) | {"support": whole(round(rows, 6))} for average in AVERAGES},
        "confusion": by_name(counts, classes),
        "cell_costs": by_name(cell_costs, classes),
    }
    figures["constraints"] = [
        {
            "name": constraint.kind,
            "class": classes[constraint.of_class] if constraint.kind.startswith("min") else None,
            "bound": constraint.bound,
            "achieved": float(achieved := constraint.achieved(tally)),
            "met": not constraint.shortfall(achieved),
        }
        for constraint in goal.constraints
    ]
    return figures
