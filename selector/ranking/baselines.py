"""What can be done without a model, and what could be done knowing the truth."""

from dataclasses import dataclass

import numpy as np

from selector.core.costs import savings
from selector.core.problem import Problem
from selector.core.results.figures import Baseline


@dataclass(frozen=True)
class Baselines:
    constants: tuple[Baseline, ...]  # one for each action
    perfect_cost: float

    def savings(self, cost: float) -> float | None:
        return savings(cost, min(each.cost for each in self.constants), self.perfect_cost)


def baselines_of(problem: Problem) -> Baselines:
    confusion = problem.constants()
    costs, losses, violations = confusion.cost(), problem.loss(confusion), problem.violation(confusion.counts)
    constants = tuple(
        Baseline(
            name=f"always {action}",
            cost=float(costs[index]),
            value=float(problem.goal.sign * losses[index]),
            feasible=not violations[index],
        )
        for index, action in enumerate(problem.actions.names)
    )
    right_costs = problem.mean_costs[np.arange(problem.classes), problem.actions.for_class]
    return Baselines(constants, float(np.average(right_costs, weights=problem.support)))
