"""Chooses the rule for calibrated scores: by formula, by exact sweep, or with Optuna."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from selector.core.constraints import KINDS
from selector.core.documents import frozen_matrix
from selector.core.problem import Problem
from selector.decision.confidence import unsure_by, with_confidence
from selector.decision.offsets import OffsetSpace
from selector.decision.prices import NEAR_MISS
from selector.decision.rule import Rule
from selector.decision.rule_space import RuleSpace, TriedRule, best
from selector.decision.thresholds import EVERY_FLAG, ThresholdSpace, shift_for

FORBIDDING = 1e30  # above any cost


@dataclass(frozen=True)
class TunedRule:
    rule: Rule
    tried: TriedRule
    space: RuleSpace


def tune(probabilities: np.ndarray, problem: Problem, tuner: str, seed: int = 0) -> TunedRule:
    """`tuner` is optuna, exact or formula; or quick, which is where Optuna would start."""
    has_confidence = problem.goal.confidence is not None
    tried, space = (_confident_start if has_confidence else _cautious_start)(probabilities, problem, tuner)
    if tuner == "optuna":
        found = optimise(space, tried, seed)
        if has_confidence and found is not tried:  # what it asks for moves with the rule
            found = replace(found, violation=unsure_by(problem, _decisions(space.rule(found), probabilities, problem)))
        tried = best([tried, found])
    return TunedRule(_with_bans(space.rule(tried), problem), tried, space)


def _with_bans(rule: Rule, problem: Problem) -> Rule:
    """A limit of 0 forbids. The price that held it on the tuning rows could be outbid by a new row's larger costs."""
    if rule.offsets is None:
        return rule
    offsets, price = np.array(rule.offsets), rule.price
    for each in problem.goal.constraints:
        if each.bound == 0 and KINDS[each.kind].subject == "action":
            offsets[:, each.of_action] = FORBIDDING
        elif each.bound == 0 and KINDS[each.kind].subject == "money":
            price = FORBIDDING
    return replace(rule, offsets=frozen_matrix(offsets), price=price)


def _cautious_start(probabilities: np.ndarray, problem: Problem, tuner: str) -> tuple[TriedRule, RuleSpace]:
    tried, space = _start(probabilities, problem, tuner)
    # The margin is a precaution. Where there is no room for it, the bounds as stated may still be met.
    margins = np.abs(problem.tuning_bounds - problem.limits.bounds).sum()
    if tried.violation and margins and tried.violation < 5 * margins + NEAR_MISS * len(problem.goal.constraints):
        return _start(probabilities, replace(problem, aims=problem.limits.bounds), tuner)
    return tried, space


def _confident_start(probabilities: np.ndarray, problem: Problem, tuner: str) -> tuple[TriedRule, RuleSpace]:
    def solve(aims: np.ndarray) -> tuple[tuple[TriedRule, RuleSpace], np.ndarray, bool]:
        tried, space = _start(probabilities, replace(problem, aims=aims), tuner)
        return (tried, space), _decisions(space.rule(tried), probabilities, problem), not tried.violation

    (tried, space), violation = with_confidence(problem, solve)
    return replace(tried, violation=violation), space


def _decisions(rule: Rule, probabilities: np.ndarray, problem: Problem) -> np.ndarray:
    return rule.decide(probabilities, probabilities, problem.deciding_costs)


def _start(probabilities: np.ndarray, problem: Problem, tuner: str) -> tuple[TriedRule, RuleSpace]:
    found = []
    for space in _spaces(probabilities, problem, smooth=tuner != "exact"):
        tried = space.formula() if tuner == "formula" else space.start()
        found.append((tried, space))
        is_best = len(problem.goal.constraints) < 2 or isinstance(space, OffsetSpace)
        if tuner == "formula" or (not tried.violation and is_best):
            break
    return min(found, key=lambda each: each[0].standing)


def _spaces(probabilities: np.ndarray, problem: Problem, smooth: bool) -> Iterator[RuleSpace]:
    """The likeliest to hold the best rule comes first. The others are for when it cannot meet the constraints."""
    has_row_costs = bool(problem.deciding_costs.formulas) and problem.goal.metric == "cost"
    if not problem.is_one_cut or problem.has_row_prices:
        yield OffsetSpace(probabilities, problem)
        return
    # Under per-row costs, one level serves one constraint, and only if its price pulls both classes the same way.
    on_flags = np.diff(problem.limits.directions(), axis=2)[:, :, 0]
    if has_row_costs and smooth and (len(on_flags) > 1 or (on_flags.prod(1) < 0).any()):
        yield OffsetSpace(probabilities, problem)
    if has_row_costs:
        shifts = [shift for shift in map(shift_for, problem.limits.directions()) if any(shift)]
        for shift in dict.fromkeys(shifts or [EVERY_FLAG]):
            yield ThresholdSpace(probabilities, problem, shift, smooth)
    yield ThresholdSpace(probabilities, problem, None, smooth)


@contextmanager
def quiet_optuna() -> Iterator[None]:
    """Optuna logs every study and trial. The user's own setting is put back afterwards."""
    import optuna

    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)


def optimise(space: RuleSpace, start: TriedRule, seed: int) -> TriedRule:
    """The best rule that an Optuna study finds around `start`, or `start` itself."""
    import optuna

    steps: dict[str, optuna.distributions.BaseDistribution] = {
        name: optuna.distributions.FloatDistribution(*ends) for name, ends in space.bounds().items()
    }
    points = [start]
    with quiet_optuna():
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=space.trials * 2 // 3)
        study = optuna.create_study(sampler=sampler)
        study.add_trial(
            optuna.trial.create_trial(
                value=start.loss,
                params=dict.fromkeys(steps, 0.0),
                distributions=steps,
                constraints={"violation": start.violation},
            )
        )
        for _ in range(space.trials):
            trial = study.ask(steps)
            points.append(space.near(start, trial.params))
            trial.set_constraint("violation", points[-1].violation)
            study.tell(trial, points[-1].loss)
    found = best(points)
    return start if found is start else best([start, space.settled(found)])
