"""Fits every candidate on every fold, searching where asked, and collects the out-of-fold scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from selector.config.labels import Classes
from selector.config.schema import Config
from selector.decision.policy import Method, standing
from selector.decision.tuning import quiet_optuna
from selector.fitting.engine import Engine, Job, first_failure, settled
from selector.fitting.tasks import FoldTask
from selector.metrics.problem import Problem
from selector.models.recipe import Recipe, Space
from selector.records import Folds, Json, Notice, Scored, Variant

if TYPE_CHECKING:
    from selector.fitting.search import Search


@dataclass
class Fits:
    scored: dict[str, Scored] = field(default_factory=dict)
    recipes: dict[tuple[str, int | None], Recipe] = field(default_factory=dict)  # by candidate and trial
    failed: dict[str, str] = field(default_factory=dict)
    searches: dict[str, Json] = field(default_factory=dict)
    notices: dict[str, list[Notice]] = field(default_factory=dict)
    journal: str | None = None


def fit_candidates(
    engine: Engine,
    recipes: Mapping[str, tuple[Recipe, Space]],
    methods: Mapping[str, Method],
    problem: Problem,
    folds: Folds,
    classes: Classes,
    config: Config,
) -> Fits:
    """`problem` is over the slots of the out-of-fold record."""
    fits, count = Fits(), len(folds.folds)
    plain = {
        name: [engine.request(FoldTask(recipe, index, probe=True)) for index in range(count)]
        for name, (recipe, space) in recipes.items()
        if not space
    }
    engine.dispatch()
    searched = {name: each for name, each in recipes.items() if name not in plain}
    with quiet_optuna():
        searches: list[Search] = []
        if searched:
            from optuna.storages import JournalStorage

            from selector.fitting import search

            storage = JournalStorage(journal := search.Journal())
            guide, seed = config.search.guide, config.validation.seed
            sign = 1 if guide == "log_loss" else problem.goal.sign
            for name, (recipe, space) in searched.items():
                judge = partial(_standing, problem, folds, methods[name], guide)
                searches.append(
                    search.Search(
                        name, recipe, space, classes, config.search, engine, count, judge, sign, seed, storage
                    )
                )
        _drive(engine, list(plain.values()), searches)
        for each in searches:
            _collect_search(fits, each)
    fits.journal = journal.text() if searched else None
    for name, jobs in plain.items():
        if failure := first_failure(jobs):
            fits.failed[name] = failure.message
        else:
            recipe = fits.recipes[name, None] = recipes[name][0]
            _add(fits, name, [Variant(np.concatenate([job.outcome.scores for job in jobs]), recipe.params)], jobs)
    return fits


def _standing(problem: Problem, folds: Folds, method: Method, guide: str, scores: np.ndarray) -> tuple[float, float]:
    copies = folds.repeats if len(scores) == len(folds.rows) else 1
    return standing(scores, problem.take(slice(len(scores)), copies), method, guide)


def _drive(engine: Engine, pending: list[list[Job]], searches: Sequence["Search"]) -> None:
    while True:
        searches = [search for search in searches if not search.advance()]
        for jobs in filter(settled, pending):
            if failure := first_failure(jobs):
                engine.abandon(jobs, failure)
        pending = [jobs for jobs in pending if not settled(jobs)]
        if not pending and not searches:
            return
        engine.step()


def _collect_search(fits: Fits, search: "Search") -> None:
    name, history = search.name, search.history()
    errors = [trial["error"] for trial in history if trial["error"]]
    if not search.complete:
        fits.failed[name] = f"every trial failed; the first with {errors[0]}"
        return
    # A point that was drawn again is the same variant.
    trials = list({trial.jobs[0].key: trial for trial in reversed(search.complete)}.values())[::-1]
    fits.recipes |= {(name, trial.asked.number): trial.recipe for trial in trials}
    variants = [Variant(trial.scores(), trial.recipe.params | trial.params, trial.asked.number) for trial in trials]
    jobs = list(dict.fromkeys(job for trial in search.told if not first_failure(trial.jobs) for job in trial.jobs))
    _add(fits, name, variants, jobs)
    fits.searches[name] = {"guide": search.config.guide, "trials": history, "importances": search.importances()}
    if errors:
        message = f"{name}: {len(errors)} of {len(history)} trials failed, the first with {errors[0]}"
        fits.notices[name].append(Notice("failed_trials", message))


def _add(fits: Fits, name: str, variants: Sequence[Variant], jobs: Sequence[Job]) -> None:
    fits.scored[name] = Scored(name, "fitted", tuple(variants), sum(job.outcome.seconds for job in jobs))
    fits.notices[name] = list(_library_warnings(name, jobs))


def _library_warnings(name: str, jobs: Sequence[Job]) -> Iterator[Notice]:
    by_kind = {text.partition(":")[0]: text for job in reversed(jobs) for text in job.outcome.warnings}
    for text in sorted(by_kind.values()):
        yield Notice("fit_warning", f"{name}: {text}")
