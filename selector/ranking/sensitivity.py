"""How the ranking would change if a miss cost more or less than stated."""

from collections.abc import Sequence

import numpy as np

from selector.decision.crossfit import MISS_FACTORS, STATED, Judged
from selector.metrics.costs import regrets
from selector.metrics.problem import Problem
from selector.records import Json

CLOSE = 0.03  # in savings; near-ties swap places by chance, so the range of being nearly best says more


def _around_stated(holds: np.ndarray) -> tuple[int, int]:
    """The ends of the unbroken run of steps that includes the stated ratio."""
    breaks = np.flatnonzero(~holds)
    return int(max(breaks[breaks < STATED], default=-1)) + 1, int(min(breaks[breaks > STATED], default=len(holds))) - 1


def sensitivity(ordered: Sequence[Judged], problem: Problem) -> Json | None:
    """All figures are held out: at each ratio, each fold's threshold is tuned again on the other folds."""
    what_ifs = {each.name: each.what_if for each in ordered if each.what_if}
    if not what_ifs:
        return None
    matrix, support = problem.costs.fixed, problem.support / problem.copies
    miss, alarm = regrets(matrix)
    weights, ratios = problem.class_weights / support.sum(), MISS_FACTORS * miss / alarm

    def cost(flagged: np.ndarray) -> np.ndarray:
        mistakes = (
            weights[0] * flagged[..., 0] * alarm + weights[1] * (support[1] - flagged[..., 1]) * miss * MISS_FACTORS
        )
        return mistakes + (weights * support) @ matrix.diagonal()

    costs = {name: cost(each.flagged) for name, each in what_ifs.items()}
    eligible = [each.name for each in ordered if each.violation == ordered[0].violation]
    leaders = [eligible[n] for n in np.round([costs[name] for name in eligible], 12).argmin(0)]
    winner = leaders[STATED] = eligible[0]
    constant = np.minimum(cost(np.zeros(2)), cost(support))
    avoidable = constant - cost(support * [0, 1])
    first, last = _around_stated(np.array(leaders) == winner)
    close = _around_stated(costs[winner] - np.min([costs[name] for name in eligible], axis=0) <= CLOSE * avoidable)
    as_given = {each.name for each in ordered if each.kind == "labels"}
    kept = cost(what_ifs[winner].flagged[STATED])
    return {
        "ratios": ratios.tolist(),
        "stated": STATED,
        "leaders": leaders,
        "holds_from": float(ratios[first]),
        "holds_to": float(ratios[last]),
        "below": leaders[first - 1] if first else None,
        "above": leaders[last + 1] if last + 1 < len(ratios) else None,
        "close": {"within": CLOSE, "from": float(ratios[close[0]]), "to": float(ratios[close[1]])},
        "keeping_threshold": [
            {"ratio": float(ratios[n]), "cost": float(kept[n]), "retuned": float(costs[leaders[n]][n])}
            for n in (int(np.searchsorted(MISS_FACTORS, factor - 1e-9)) for factor in (0.5, 2))
        ],
        "constant": constant.tolist(),
        "candidates": [
            {
                "name": name,
                "eligible": name in eligible,
                "cost": costs[name].tolist(),
                "threshold": [None] * len(ratios) if name in as_given else each.thresholds.tolist(),
                "matrix": np.stack([support - each.flagged, each.flagged], axis=2).round(2).tolist(),
            }
            for name, each in what_ifs.items()
        ],
    }
