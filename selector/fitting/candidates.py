"""Fits every candidate on every fold, searching where asked, for as long as the time limit allows."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from selector.config.portfolios import PORTFOLIO_BLEND
from selector.config.schema import Config
from selector.core.folds import Folds
from selector.core.labels import Classes
from selector.core.problem import Problem
from selector.core.progress import Progress
from selector.data.dataset import Dataset
from selector.decision.crossfit import slot_problem
from selector.decision.guides import Standing, standing
from selector.decision.methods import Method, method_for
from selector.decision.tuning import quiet_optuna
from selector.fitting.engine import OUT_OF_TIME, Engine, Urgency
from selector.fitting.fold_fits import FoldFits, Heat
from selector.fitting.outcomes import Outcomes, outcome_of
from selector.fitting.pace import Deadline, Pace, Workload
from selector.learners.recipe import Recipe, Space

if TYPE_CHECKING:
    from selector.fitting.search import Search

TICK = 0.1  # seconds between looks at the clock


@dataclass(frozen=True)
class Timing:
    deadline: Deadline
    rehearse: Callable[[Outcomes], None]  # does what follows the fold fits, and throws the result away
    on_progress: Callable[[Progress], None]


def cross_validate(
    engine: Engine,
    recipes: Mapping[str, tuple[Recipe, Space]],
    dataset: Dataset,
    folds: Folds,
    config: Config,
    timing: Timing,
) -> tuple[Outcomes, str | None]:
    """What came of each candidate, and Optuna's journal if any was searched."""
    problem = slot_problem(dataset.problem, folds)
    plain = [
        FoldFits(name, recipe, engine, len(folds.folds), _urgency(name, config))
        for name, (recipe, space) in recipes.items()
        if not space
    ]
    heat = _heat(plain, problem, folds, config)
    heat.start()
    for each in plain:
        if each not in heat.runners:
            each.request(range(len(folds.folds)))
    engine.dispatch()
    searched = {name: (recipe, space) for name, (recipe, space) in recipes.items() if space}
    with quiet_optuna():
        searches = _start_searches(engine, searched, dataset.classes, problem, folds, config) if searched else []
        candidates: list[FoldFits | Search] = [*searches, *plain]
        _drive(engine, candidates, heat, config, timing)
        outcomes = {each.name: outcome_of(each) for each in candidates}
        if not searches:
            return outcomes, None
        from selector.fitting.journal import journal_of

        return outcomes, journal_of(searches)


def _urgency(name: str, config: Config) -> Urgency:
    return Urgency.NEEDED if name in config.needed else Urgency.FIRST


def _heat(plain: Sequence[FoldFits], problem: Problem, folds: Folds, config: Config) -> Heat:
    """The user's own candidates take part only if they ask for that: they were named in order to be compared."""
    asked = config.execution.drop_hopeless
    runners = [each for each in plain if asked or (asked is None and each.name not in config.listed)]
    in_own_blends = {member for candidate in config.listed.values() for member in candidate.blend or ()}
    kept = config.needed | in_own_blends
    if config.execution.time_limit and runners:  # so that something finishes, however long the heat takes
        kept.add(min(runners, key=lambda each: each.recipe.effort).name)
    blended = config.lineup[PORTFOLIO_BLEND].blend if config.has_portfolio_blend else None
    return Heat(runners, {each.name for each in runners} - kept, blended or (), problem, folds)


def _start_searches(
    engine: Engine,
    recipes: Mapping[str, tuple[Recipe, Space]],
    classes: Classes,
    problem: Problem,
    folds: Folds,
    config: Config,
) -> list["Search"]:
    from selector.fitting.search import Search, stages_of

    guide = config.search.guide
    return [
        Search(
            name=name,
            recipe=recipe,
            space=space,
            classes=classes,
            config=config.search,
            engine=engine,
            stages=stages_of(folds),
            standing=partial(_standing, problem, folds, method_for(name, config, problem, None), guide),
            sign=1 if guide == "log_loss" else problem.goal.sign,
            seed=config.validation.seed,
            urgency=_urgency(name, config),
        )
        for name, (recipe, space) in recipes.items()
    ]


def _standing(problem: Problem, folds: Folds, method: Method, guide: str, scores: np.ndarray) -> Standing:
    copies = folds.repeats if len(scores) == len(folds.rows) else 1
    return standing(scores, problem.take(slice(len(scores)), copies), method, guide)


def _drive(
    engine: Engine, candidates: Sequence["FoldFits | Search"], heat: Heat, config: Config, timing: Timing
) -> None:
    def rehearse() -> None:
        timing.rehearse({each.name: outcome_of(each) for each in candidates if each.settings})

    storable = [candidate.blend or (name,) for name, candidate in config.lineup.items()]
    pace, pending, next_look = Pace(timing.deadline, engine.width, storable, rehearse), list(candidates), 0.0
    while True:
        if not (pending := [each for each in pending if not each.advance()]):
            return
        heat.advance()
        if time.monotonic() >= next_look:
            loads = {each.name: _workload(each, engine) for each in candidates}
            timing.on_progress(pace.progress(loads, engine.computed + engine.reused))
            late = pace.to_cut(loads)
            for each in pending:
                if each.name in late:
                    each.stop(OUT_OF_TIME)
            next_look = time.monotonic() + TICK
        engine.step(TICK)


def _workload(candidate: "FoldFits | Search", engine: Engine) -> Workload:
    jobs = candidate.jobs
    seconds = [job.outcome.seconds + job.outcome.overhead for job in jobs if job.done and not job.failure]
    return Workload(
        effort=candidate.recipe.effort,
        fits_left=candidate.fits_left,
        fit_seconds=sum(seconds) / len(seconds) if seconds else None,
        running=tuple(engine.running_for(job) for job in jobs if not job.done),
        complete=candidate.settings,
        closing_fits=None if isinstance(candidate, FoldFits) else candidate.closing_fits,
    )
