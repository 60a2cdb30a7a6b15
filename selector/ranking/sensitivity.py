"""How the ranking would change if a miss cost more or less than stated."""

import numpy as np

from selector.core.costs import regrets
from selector.core.documents import frozen_list, frozen_matrix
from selector.core.results.sensitivity import CandidateOverRatios, KeptThreshold, NearlyBest, Sensitivity
from selector.core.sweep import counts_of_flags
from selector.core.tally import ratio
from selector.decision.what_if import MISS_FACTORS, STATED
from selector.ranking.baselines import Baselines
from selector.ranking.standings import Standings

CLOSE = 0.03  # in savings; near-ties swap places by chance, so the range of being nearly best says more


def run_around(holds: np.ndarray, stated: int = STATED) -> tuple[int, int]:
    """The ends of the unbroken run of steps that includes the stated one."""
    breaks = np.flatnonzero(~holds)
    return int(max(breaks[breaks < stated], default=-1)) + 1, int(min(breaks[breaks > stated], default=len(holds))) - 1


def nearly_best(behind: np.ndarray, avoidable: np.ndarray, stated: int) -> tuple[float, tuple[int, int]]:
    """How many points of savings the stored model may be behind, and the steps over which it is no further."""
    points = ratio(behind, np.abs(avoidable))
    within = max(CLOSE, float(np.ceil(100 * points[stated] - 1e-9)) / 100)
    return within, run_around(behind <= within * np.abs(avoidable) + 1e-12, stated)


def sensitivity_of(standings: Standings, baselines: Baselines) -> Sensitivity | None:
    """All figures are held out: at each ratio, each fold's threshold is tuned again on the other folds."""
    ordered, problem = standings.ordered, standings.problem
    what_ifs = {each.name: each.what_if for each in ordered if each.what_if}
    if not what_ifs:
        return None
    matrix, support = problem.costs.fixed, problem.as_sampled().support / problem.copies
    miss, alarm = regrets(matrix)
    weights, ratios = problem.class_factors / support.sum(), MISS_FACTORS * miss / alarm

    def cost(flagged: np.ndarray) -> np.ndarray:
        mistakes = (
            weights[0] * flagged[..., 0] * alarm + weights[1] * (support[1] - flagged[..., 1]) * miss * MISS_FACTORS
        )
        return mistakes + (weights * support) @ matrix.diagonal()

    costs = {name: cost(each.flagged) for name, each in what_ifs.items()}
    eligible = [each.name for each in standings.eligible]
    leaders = [eligible[n] for n in np.round([costs[name] for name in eligible], 12).argmin(0)]
    winner = leaders[STATED] = eligible[0]
    # Each of these flags its share of the rows at random. With nothing allowed, the winner sets the scale.
    shares = [float(action) for action, each in enumerate(baselines.constants) if each.feasible]
    shares += [baselines.yardstick.shares[1]] if baselines.yardstick else []
    constant = np.min([cost(share * support) for share in shares], axis=0) if shares else None
    avoidable = (costs[winner] if constant is None else constant) - cost(support * [0, 1])
    first, last = run_around(np.array(leaders) == winner)
    shipped = standings.shipped.name
    within, close = nearly_best(costs[shipped] - np.min([costs[name] for name in eligible], axis=0), avoidable, STATED)
    as_given = {each.name for each in ordered if each.kind == "labels"}
    kept = cost(what_ifs[shipped].flagged[STATED])
    half_and_double = [int(np.searchsorted(MISS_FACTORS, factor - 1e-9)) for factor in (0.5, 2)]
    return Sensitivity(
        ratios=frozen_list(ratios),
        stated=STATED,
        leaders=tuple(leaders),
        holds_from=float(ratios[first]),
        holds_to=float(ratios[last]),
        below=leaders[first - 1] if first else None,
        above=leaders[last + 1] if last + 1 < len(ratios) else None,
        close=NearlyBest(within=within, from_=float(ratios[close[0]]), to=float(ratios[close[1]])),
        keeping_threshold=tuple(
            KeptThreshold(ratio=float(ratios[n]), cost=float(kept[n]), retuned=float(costs[leaders[n]][n]))
            for n in half_and_double
        ),
        constant=(None,) * len(ratios) if constant is None else frozen_list(constant),
        candidates=tuple(
            CandidateOverRatios(
                name=name,
                eligible=name in eligible,
                cost=frozen_list(costs[name]),
                threshold=tuple(None if name in as_given or np.isnan(at) else at for at in each.thresholds.tolist()),
                matrix=tuple(map(frozen_matrix, counts_of_flags(each.flagged, support).round(2))),
            )
            for name, each in what_ifs.items()
        ),
    )
