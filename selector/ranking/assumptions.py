"""How much the recommendation and its cost depend on each named assumption."""

from dataclasses import dataclass, replace

import numpy as np

from selector.config.problem import assumptions_of, worked_out_costs
from selector.config.schema import Config
from selector.core.documents import frozen_list
from selector.core.errors import InputError
from selector.core.problem import Problem
from selector.core.record import Record, Rows
from selector.core.results.what_if import AssumptionError, AssumptionSensitivity
from selector.decision.convex import Dual
from selector.decision.crossfit import CandidateDecisions
from selector.decision.market import Market
from selector.decision.sampling import thinned
from selector.ranking.baselines import baselines_of
from selector.ranking.sensitivity import nearly_best
from selector.ranking.standings import Standings

FACTORS = (0.25, 0.5, 0.67, 0.8, 1.0, 1.2, 1.5, 2.0, 4.0)
ERRORS = (0.8, 1.2)
MOST_RIVALS = 6
MOST_ROWS = 20_000


@dataclass(frozen=True)
class _Setting:
    """The judged rows under one set of assumptions, and a sample of them on which rules are chosen again."""

    judged: Problem
    sample: Problem
    slots: np.ndarray

    def decide(self, candidate: CandidateDecisions) -> np.ndarray:
        """Taking the probabilities at their word is quick, and moves smoothly with the costs."""
        if candidate.policy.rule.is_given:
            return candidate.held_out.actions[self.slots]
        probabilities = candidate.held_out.probabilities[self.slots]
        market = Market(probabilities, self.sample.deciding_costs.expected(probabilities), self.sample)
        return market.outcome(Dual.of(market).solve() if self.sample.goal.constraints else np.zeros(0)).actions

    def cost(self, actions: np.ndarray) -> float:
        return float(self.sample.confusion(actions).cost())

    def expected_gain(self, candidate: CandidateDecisions, before: np.ndarray, after: np.ndarray) -> float:
        """What changing decisions saves, by the probabilities. Where few change, their labels are mostly noise."""
        expected = self.sample.deciding_costs.expected(candidate.held_out.probabilities[self.slots])
        rows = np.arange(len(before))
        return float(np.average(expected[rows, before] - expected[rows, after], weights=self.sample.weights))

    def kept_cost(self, candidate: CandidateDecisions) -> float:
        return float(self.judged.confusion(candidate.held_out.actions).cost())


def assumption_sensitivity(record: Record, config: Config, standings: Standings) -> tuple[AssumptionSensitivity, ...]:
    assumptions, problem = assumptions_of(config), standings.problem
    if not assumptions or problem.goal.metric != "cost":
        return ()
    slots, weights = thinned(problem, MOST_ROWS)
    judged_rows = record.folds.rows[record.folds.judged_slots]

    def setting(changed: dict[str, float]) -> _Setting:
        costs = worked_out_costs(_assuming(config, assumptions | changed), record.rows, problem.actions)
        judged = replace(problem, costs=costs.take(judged_rows))
        return _Setting(judged, replace(judged.take(slots, problem.copies), given_weights=weights), slots)

    others = [each for each in standings.eligible if each is not standings.shipped]
    rivals, stated = (standings.shipped, *others[: MOST_RIVALS - 1]), setting({})
    as_stated = [stated.decide(each) for each in rivals]
    found = []
    for name, value in assumptions.items():
        settings = {each: setting({name: each}) for each in _tried_values(name, value, config, record.rows, problem)}
        if len(settings) > 1:
            found.append(_of_assumption(name, value, settings, rivals, as_stated))
    return tuple(found)


def _assuming(config: Config, assumptions: dict[str, float]) -> Config:
    assert config.costs is not None
    return config.model_copy(update={"costs": config.costs.model_copy(update={"assumptions": assumptions})})


def _tried_values(name: str, value: float, config: Config, rows: Rows, problem: Problem) -> list[float]:
    """A figure between 0 and 1 is probably a share, so the wide steps stop at 1."""
    values = {
        value * factor if factor in ERRORS or not 0 < value <= 1 else min(value * factor, 1) for factor in FACTORS
    }
    usable = []
    for each in sorted(values):
        try:
            worked_out_costs(_assuming(config, assumptions_of(config) | {name: each}), rows, problem.actions)
        except InputError:  # such as a division by zero
            continue
        usable.append(each)
    return usable


def _of_assumption(
    name: str,
    value: float,
    settings: dict[float, _Setting],
    rivals: tuple[CandidateDecisions, ...],
    as_stated: list[np.ndarray],
) -> AssumptionSensitivity:
    """Each candidate's costs are moved so that at the stated value they are those of its real held-out decisions."""
    values, stated = list(settings), list(settings).index(value)
    again = [[at.decide(each) for each in rivals] for at in settings.values()]
    costs = np.array([list(map(at.cost, after)) for at, after in zip(settings.values(), again, strict=True)])
    costs, behind, avoidable = costs - costs[stated] + [settings[value].kept_cost(each) for each in rivals], [], []
    for at, row in zip(settings.values(), costs, strict=True):
        baselines = baselines_of(at.judged)
        without_model = baselines.yardstick.baseline.cost if baselines.yardstick else row[0]
        behind.append(row[0] - min(row.min(), without_model))
        avoidable.append(without_model - baselines.perfect_cost)
    within, (first, last) = nearly_best(np.array(behind), np.array(avoidable), stated)
    errors = []
    for step, each in enumerate(values):
        if each in [value * factor for factor in ERRORS]:
            regret = settings[each].expected_gain(rivals[0], as_stated[0], again[step][0])
            errors.append(
                AssumptionError(value=each, cost=settings[each].kept_cost(rivals[0]), regret=max(regret, 0.0))
            )
    return AssumptionSensitivity(
        name=name,
        value=value,
        values=tuple(values),
        costs=frozen_list(costs[:, 0]),
        leaders=tuple(rivals[index].name for index in costs.round(12).argmin(1)),
        holds_from=values[first],
        holds_to=values[last],
        within=within,
        errors=tuple(errors),
    )
