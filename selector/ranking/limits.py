"""What one more unit of each limit would be worth: the price that it takes to keep the stored model within it."""

from dataclasses import replace

import numpy as np

from selector.core.results.what_if import LimitWorth
from selector.decision.confidence import evidence_of, safe_bounds
from selector.decision.market import Market
from selector.decision.prices import find_prices
from selector.ranking.figures import subject_of
from selector.ranking.standings import Standings


def limit_worths(standings: Standings) -> tuple[LimitWorth, ...]:
    problem, shipped = standings.problem, standings.shipped
    if (
        not problem.goal.constraints
        or problem.goal.metric != "cost"
        or shipped.violation
        or shipped.policy.rule.is_given
    ):
        return ()
    held_out = shipped.held_out
    if problem.goal.confidence:
        problem = replace(problem, aims=safe_bounds(problem, evidence_of(problem, held_out.actions)))
    market = Market(held_out.probabilities, problem.deciding_costs.expected(held_out.probabilities), problem)
    prices, limits = find_prices(market), problem.limits
    bases = limits.base(problem.counts(held_out.actions)) / problem.support.sum()
    per_point = 0.01 * prices * bases * np.where(limits.is_money, limits.bounds, 1)
    found = []
    for constraint, price, saved in zip(problem.goal.constraints, prices.tolist(), per_point.tolist(), strict=True):
        class_, action = subject_of(constraint, problem.actions)
        found.append(
            LimitWorth(
                name=constraint.kind, class_=class_, action=action, binding=price > 0, worth=price, per_point=saved
            )
        )
    return tuple(found)
