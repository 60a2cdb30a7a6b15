"""Everything between raw scores and actions, and how it is learnt from labelled scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.core.costs import Costs
from selector.core.problem import Problem
from selector.decision.blending import Blend, fit_blend
from selector.decision.calibration import Calibration, adjusted, calibrate
from selector.decision.confidence import unsure_by
from selector.decision.methods import Method
from selector.decision.rule import Rule
from selector.decision.sampling import condensed, may_condense
from selector.decision.tuning import TunedRule, tune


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

    def apply(self, members: Sequence[np.ndarray], costs: Costs, factors: np.ndarray | None = None) -> Decisions:
        """`costs` are those known when deciding. `factors` are those of each row's group, for groups that return."""
        scores = self.blend.scores(members) if self.blend else members[0]
        probabilities = self.calibration.probabilities(scores)
        if factors is not None:
            probabilities = adjusted(probabilities, factors)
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
class TunedPolicy:
    policy: Policy
    violation: float  # of the constraints, on the tuning rows
    tuning: TunedRule | None  # None if the rule was given


def tune_policy(members: Sequence[np.ndarray], problem: Problem, method: Method) -> TunedPolicy:
    blend = fit_blend(members, problem) if len(members) > 1 else None
    scores = blend.scores(members) if blend else members[0]
    if method.is_smooth and may_condense(scores, problem):
        scores, problem = condensed(scores, problem)
    calibration = calibrate(scores, problem)
    probabilities = calibration.probabilities(scores)
    if method.tuner != "given":
        tuning = tune(probabilities, problem, method.tuner, method.seed)
        return TunedPolicy(Policy(blend, calibration, tuning.rule), tuning.tried.violation, tuning)
    rule = Rule(cutoff=method.cutoff, for_class=problem.actions.ideal)
    actions = rule.decide(scores, probabilities, problem.costs)
    violation = problem.limits.shortfalls(problem.achieved(actions)).sum()
    if problem.goal.confidence is not None:
        violation = unsure_by(problem, actions)
    return TunedPolicy(Policy(blend, calibration, rule), float(violation), None)
