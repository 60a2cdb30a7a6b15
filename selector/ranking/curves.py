"""The points of the report's charts."""

import numpy as np

from selector.core.actions import Actions
from selector.core.documents import frozen_list
from selector.core.problem import Problem
from selector.core.results.curves import Curves, FlagsCurve, ScoreCurve, ThresholdCurve
from selector.core.sweep import sweep
from selector.core.tally import Tally, ratio
from selector.decision.crossfit import CandidateDecisions
from selector.ranking.baselines import Baselines
from selector.ranking.scores import calibration_curve
from selector.ranking.standings import Standings

POINTS = 150
CURVED_CANDIDATES = 4


def curves_of(standings: Standings, baselines: Baselines) -> Curves:
    problem, shipped = standings.problem, standings.shipped
    probabilities = shipped.held_out.probabilities
    calibration = calibration_curve(probabilities, problem)
    if problem.classes > 2:
        return Curves(calibration=calibration)

    rivals = [each for each in standings.ordered if each is not shipped][: CURVED_CANDIDATES - 1]
    by_score = tuple(_score_curve(each, problem) for each in (shipped, *rivals))
    if problem.actions.are_named and problem.actions.outcomes.count(1) > 1:  # flagging has no single cost
        return Curves(calibration=calibration, by_score=by_score)

    thresholds, tally = _cuts(probabilities[:, 1], problem)
    by_threshold = None
    if shipped.policy.threshold is not None and shipped.kind != "labels":
        by_threshold = ThresholdCurve(threshold=frozen_list(np.clip(thresholds, 0, 1)), cost=frozen_list(tally.cost()))
    if problem.costs.formulas:
        expected = problem.deciding_costs.expected(probabilities)
        _, tally = _cuts(expected[:, 0] - expected[:, 1], problem)
    by_flags = FlagsCurve(
        flagged=frozen_list(tally.flagged() * len(problem.truth) / problem.copies),
        savings=tuple(baselines.savings(cost) for cost in tally.cost().tolist()),
    )
    return Curves(calibration=calibration, by_score=by_score, by_threshold=by_threshold, by_flags=by_flags)


def _score_curve(candidate: CandidateDecisions, problem: Problem) -> ScoreCurve:
    _, tally = _cuts(candidate.held_out.scores, problem)
    missed = ratio(tally.support - tally.hits, tally.support)
    return ScoreCurve(
        name=candidate.name,
        recall=frozen_list(tally.score("recall")[:, 1].round(5)),
        precision=frozen_list(tally.score("precision")[:, 1].round(5)),
        false_positive_rate=frozen_list(missed[:, 0].round(5)),
    )


def _cuts(scores: np.ndarray, problem: Problem) -> tuple[np.ndarray, Tally]:
    """Thresholds spaced evenly over each class's rows, so that a rare class gets its detail; and their tallies."""
    swept = sweep(scores, problem.truth, problem.costs, problem.weights)
    marks = [np.searchsorted(-counts, -np.linspace(0, counts[0], POINTS // 2)) for counts in swept.flagged]
    cuts = np.unique(np.concatenate([*marks, [len(swept.levels)]]))
    return swept.threshold(cuts), Tally.of(swept.confusion(cuts), Actions.of_classes(problem.actions.classes))
