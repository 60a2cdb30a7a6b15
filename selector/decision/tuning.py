"""Chooses the rule for calibrated scores: by formula, by exact sweep, or with Optuna."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from selector.decision.field import Field
from selector.decision.landscape import Landscape, Point, best
from selector.decision.line import ACTION, ALARM, MISS, Line
from selector.decision.rule import Rule
from selector.metrics.problem import Problem

_SHIFTS = {"min_recall": MISS, "min_precision": ALARM, "max_false_positive_rate": ALARM, "max_flagged": ACTION}


@dataclass(frozen=True)
class Tuned:
    rule: Rule
    point: Point
    landscape: Landscape


def tune(probabilities: np.ndarray, problem: Problem, tuner: str, seed: int = 0) -> Tuned:
    """`tuner` is optuna, exact or formula; or quick, which is where Optuna would start."""
    found = []
    for landscape in _landscapes(probabilities, problem, smooth=tuner != "exact"):
        point = landscape.formula() if tuner == "formula" else landscape.start()
        found.append((point, landscape))
        if tuner == "formula" or (not point.violation and not problem.goal.constraints[1:]):
            break
    point, landscape = min(found, key=lambda each: each[0].standing)
    if tuner == "optuna":
        point = _optimise(landscape, point, seed)
    return Tuned(landscape.rule(point), point, landscape)


def _landscapes(probabilities: np.ndarray, problem: Problem, smooth: bool) -> Iterator[Landscape]:
    costs = problem.costs.when_deciding(problem.truth)
    if costs.actions > 2:
        yield Field(probabilities, problem, costs)
        return
    if costs.per_row and problem.goal.metric == "cost":
        for shift in dict.fromkeys(_SHIFTS[each.kind] for each in problem.goal.constraints) or [ACTION]:
            yield Line(probabilities, problem, costs, shift, smooth)
    yield Line(probabilities, problem, costs, None, smooth)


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


def _optimise(landscape: Landscape, start: Point, seed: int) -> Point:
    import optuna

    space: dict[str, optuna.distributions.BaseDistribution] = {
        name: optuna.distributions.FloatDistribution(*ends) for name, ends in landscape.bounds().items()
    }
    points = [start]
    with quiet_optuna():
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=landscape.trials * 2 // 3)
        study = optuna.create_study(sampler=sampler)
        study.add_trial(
            optuna.trial.create_trial(
                value=start.loss,
                params=dict.fromkeys(space, 0.0),
                distributions=space,
                constraints={"violation": start.violation},
            )
        )
        for _ in range(landscape.trials):
            trial = study.ask(space)
            points.append(landscape.near(start, trial.params))
            trial.set_constraint("violation", points[-1].violation)
            study.tell(trial, points[-1].loss)
    return best(points)
