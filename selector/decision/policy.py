"""Everything between raw scores and actions, and how it is learnt from labelled scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.decision.blending import Blend, fit_blend
from selector.decision.calibration import Calibration, calibrate
from selector.decision.rule import Rule
from selector.decision.tuning import Tuned, tune
from selector.metrics.costs import Costs
from selector.metrics.problem import Problem


@dataclass(frozen=True)
class Method:
    """How a candidate's rule is chosen. `given` is no tuning: the score's `cutoff`, or the highest score."""

    tuner: str
    cutoff: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Decisions:
    scores: np.ndarray
    probabilities: np.ndarray
    actions: np.ndarray


@dataclass(frozen=True)
class Policy:
    blend: Blend | None
    calibration: Calibration
    rule: Rule

    def apply(self, members: Sequence[np.ndarray], costs: Costs) -> Decisions:
        """`costs` are those known when deciding."""
        scores = self.blend.scores(members) if self.blend else members[0]
        probabilities = self.calibration.probabilities(scores)
        return Decisions(scores, probabilities, self.rule.decide(scores, probabilities, costs))

    @property
    def threshold(self) -> float | None:
        """The calibrated probability from which rows are flagged, if one number says it."""
        if self.rule.cutoff is None or self.calibration.slope <= 0:
            return self.rule.threshold
        return float(self.calibration.probabilities(np.array([self.rule.cutoff]))[0, 1])

    @property
    def raw_threshold(self) -> float | None:
        return self.rule.cutoff if self.rule.threshold is None else self.calibration.raw(self.rule.threshold)


@dataclass(frozen=True)
class Learnt:
    policy: Policy
    violation: float
    tuned: Tuned | None


def learn_policy(members: Sequence[np.ndarray], problem: Problem, method: Method) -> Learnt:
    blend = fit_blend(members, problem) if len(members) > 1 else None
    scores = blend.scores(members) if blend else members[0]
    calibration = calibrate(scores, problem)
    probabilities = calibration.probabilities(scores)
    if method.tuner != "given":
        tuned = tune(probabilities, problem, method.tuner, method.seed)
        return Learnt(Policy(blend, calibration, tuned.rule), tuned.point.violation, tuned)
    rule = Rule(cutoff=method.cutoff)
    tally = problem.tally(rule.decide(scores, probabilities, problem.costs))
    return Learnt(Policy(blend, calibration, rule), float(problem.goal.violation(tally, problem.copies)), None)


def standing(scores: np.ndarray, problem: Problem, method: Method, guide: str) -> tuple[float, float]:
    """How a trial compares with others: its violation of the constraints, then its loss by `guide`."""
    if guide == "log_loss" and not problem.goal.constraints:
        return 0.0, _log_loss(calibrate(scores, problem), scores, problem)
    learnt = learn_policy([scores], problem, quickly(method))
    if guide == "log_loss":
        return learnt.violation, _log_loss(learnt.policy.calibration, scores, problem)
    if guide == "smoothed" and learnt.tuned:
        return learnt.tuned.point.standing
    actions = learnt.policy.apply([scores], problem.costs.when_deciding(problem.truth)).actions
    return learnt.violation, float(problem.goal.loss(problem.tally(actions)))


def quickly(method: Method) -> Method:
    """For the many trials of a search, Optuna's starting point stands in for its study."""
    return Method("quick") if method.tuner == "optuna" else method


def _log_loss(calibration: Calibration, scores: np.ndarray, problem: Problem) -> float:
    right = calibration.probabilities(scores)[np.arange(len(scores)), problem.truth]
    return float(-np.average(np.log(np.maximum(right, 1e-15)), weights=problem.class_weights[problem.truth]))
