"""The part of a description that a retune replaces."""

from dataclasses import replace
from typing import Any

from selector.config.schema import Config
from selector.core.documents import frozen_matrix
from selector.core.problem import Problem
from selector.core.results.ranking import Ranking
from selector.model.description import Promise
from selector.ranking.standings import Standings


def deciding_fields(problem: Problem, standings: Standings, ranking: Ranking, config: Config) -> dict[str, Any]:
    """Those of a description that follow from the costs and constraints, the policies aside."""
    prices = problem.costs.prices
    return {
        "actions": problem.actions,
        "fixed_costs": frozen_matrix(problem.costs.fixed),
        "deciding_costs": frozen_matrix(problem.deciding_costs.fixed),
        "cost_formulas": problem.costs.formulas,
        "fixed_prices": frozen_matrix(prices.fixed) if prices else None,
        "price_formulas": prices.formulas if prices else (),
        "goal": problem.goal,
        "prevalence": problem.prevalence,
        "has_costs": config.costs is not None,
        "unit": config.report.unit,
        "segments": config.report.by,
        "promise": _promise(standings, ranking),
    }


def _promise(standings: Standings, ranking: Ranking) -> Promise:
    rows = replace(standings.problem, given_weights=None)  # new rows are counted, not weighed
    estimate, tally = ranking.estimate, rows.tally(rows.confusion(standings.shipped.held_out.actions))
    flagged = float(tally.flagged()) if rows.classes == 2 else None
    if ranking.rank_by != "cost":  # the interval is one of the ranking metric
        return Promise(estimate.cost, None, None, flagged)
    return Promise(estimate.cost, estimate.low, estimate.high, flagged)
