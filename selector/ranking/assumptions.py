"""How much the recommendation and its cost depend on each named assumption."""

from collections.abc import Sequence

import numpy as np

from selector.core.documents import frozen_list
from selector.core.results.what_if import AssumptionError, AssumptionSensitivity
from selector.decision.crossfit import CandidateDecisions
from selector.ranking.baselines import baselines_of
from selector.ranking.sensitivity import nearly_best
from selector.ranking.turning import ERRORS, Turned


def assumption_sensitivity(turned: Turned, rivals: Sequence[CandidateDecisions]) -> AssumptionSensitivity:
    values, costs, behind, avoidable = turned.values, turned.costs, [], []
    for problem, row in zip(turned.problems, costs, strict=True):
        baselines = baselines_of(problem)
        without_model = baselines.yardstick.baseline.cost if baselines.yardstick else row[0]
        behind.append(row[0] - min(row.min(), without_model))
        avoidable.append(without_model - baselines.perfect_cost)
    within, (first, last) = nearly_best(np.array(behind), np.array(avoidable), turned.stated)
    value = values[turned.stated]
    wrong = [step for step, each in enumerate(values) if np.isclose(each, np.multiply(value, ERRORS), 1e-9, 0).any()]
    return AssumptionSensitivity(
        name=turned.path[-1],
        value=value,
        values=values,
        costs=frozen_list(costs[:, 0]),
        leaders=tuple(rivals[index].name for index in costs.round(12).argmin(1)),
        holds_from=values[first],
        holds_to=values[last],
        within=within,
        errors=tuple(_error(turned, step, rivals[0]) for step in wrong),
    )


def _error(turned: Turned, step: int, stored: CandidateDecisions) -> AssumptionError:
    """The regret goes by the probabilities: where few decisions change, their labels are mostly noise."""
    problem, kept, better = turned.problems[step], turned.actions[turned.stated][0], turned.actions[step][0]
    extra = float(problem.confusion(kept).cost() - problem.confusion(better).cost())
    expected, rows = problem.deciding_costs.expected(stored.held_out.probabilities[turned.slots]), np.arange(len(kept))
    regret = float(np.average(expected[rows, kept] - expected[rows, better], weights=problem.weights))
    return AssumptionError(
        value=turned.values[step], cost=float(turned.costs[step, 0]) + extra, regret=max(regret, 0.0)
    )
