"""Fits every candidate on every fold, searching where asked, and collects the out-of-fold scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from selector.config.schema import Config
from selector.core.documents import as_json
from selector.core.folds import Folds
from selector.core.notices import Notice
from selector.core.problem import Problem
from selector.core.record import CandidateScores, TrialScores
from selector.data.dataset import Dataset
from selector.decision.crossfit import slot_problem
from selector.decision.methods import Method, method_for
from selector.decision.policy import standing
from selector.decision.tuning import quiet_optuna
from selector.fitting.engine import Engine, Job, first_failure, settled
from selector.fitting.execution.worker import Failure
from selector.fitting.tasks import FoldTask
from selector.learners.recipe import Recipe, Space

if TYPE_CHECKING:
    from selector.fitting.search import Journal, Search


@dataclass(frozen=True)
class CrossValidation:
    """One candidate's fits on all folds."""

    scores: CandidateScores
    recipes: Mapping[int | None, Recipe]  # by trial number
    notices: tuple[Notice, ...]


Outcomes = dict[str, CrossValidation | Failure]


def cross_validate(
    engine: Engine, recipes: Mapping[str, tuple[Recipe, Space]], dataset: Dataset, folds: Folds, config: Config
) -> tuple[Outcomes, str | None]:
    """What came of each candidate, and Optuna's journal if any was searched."""
    plain = {
        name: [engine.request(FoldTask(recipe, index, shuffle=True)) for index in range(len(folds.folds))]
        for name, (recipe, space) in recipes.items()
        if not space
    }
    engine.dispatch()
    searched = {name: each for name, each in recipes.items() if name not in plain}
    with quiet_optuna():
        searches, journal = _start_searches(engine, searched, dataset, folds, config) if searched else ([], None)
        _drive(engine, list(plain.values()), searches)
        outcomes = {search.name: _after_search(search) for search in searches}
    outcomes |= {name: _after_fits(name, recipes[name][0], jobs) for name, jobs in plain.items()}
    return outcomes, journal.text() if journal else None


def _start_searches(
    engine: Engine, recipes: Mapping[str, tuple[Recipe, Space]], dataset: Dataset, folds: Folds, config: Config
) -> tuple[list["Search"], "Journal"]:
    from optuna.storages import JournalStorage

    from selector.fitting.search import Journal, Search

    journal, problem, guide = Journal(), slot_problem(dataset.problem, folds), config.search.guide
    storage = JournalStorage(journal)
    searches = [
        Search(
            name=name,
            recipe=recipe,
            space=space,
            classes=dataset.classes,
            config=config.search,
            engine=engine,
            folds=len(folds.folds),
            standing=partial(_standing, problem, folds, method_for(name, config, problem, None), guide),
            sign=1 if guide == "log_loss" else problem.goal.sign,
            seed=config.validation.seed,
            storage=storage,
        )
        for name, (recipe, space) in recipes.items()
    ]
    return searches, journal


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


def _after_fits(name: str, recipe: Recipe, jobs: Sequence[Job]) -> CrossValidation | Failure:
    if failure := first_failure(jobs):
        return failure
    trial = TrialScores(np.concatenate([job.outcome.scores for job in jobs]), as_json(recipe.params))
    scores = CandidateScores(name, (trial,), _seconds(jobs))
    return CrossValidation(scores, {None: recipe}, tuple(_library_warnings(name, jobs)))


def _after_search(search: "Search") -> CrossValidation | Failure:
    name, history = search.name, search.history()
    errors = [trial.error for trial in history.trials if trial.error]
    if not search.complete:
        return Failure(f"every trial failed; the first with {errors[0]}")
    # A point that was drawn again is the same trial.
    distinct = list({trial.jobs[0].key: trial for trial in reversed(search.complete)}.values())[::-1]
    trials = tuple(
        TrialScores(trial.scores(), as_json(trial.recipe.params | trial.params), trial.asked.number)
        for trial in distinct
    )
    jobs = list(dict.fromkeys(job for trial in search.told if not first_failure(trial.jobs) for job in trial.jobs))
    notices = list(_library_warnings(name, jobs))
    if errors:
        message = f"{name}: {len(errors)} of {len(history.trials)} trials failed, the first with {errors[0]}"
        notices.append(Notice("failed_trials", message))
    return CrossValidation(
        scores=CandidateScores(name, trials, _seconds(jobs), search=history),
        recipes={trial.asked.number: trial.recipe for trial in distinct},
        notices=tuple(notices),
    )


def _seconds(jobs: Sequence[Job]) -> float:
    return sum(job.outcome.seconds for job in jobs)


def _library_warnings(name: str, jobs: Sequence[Job]) -> Iterator[Notice]:
    by_kind = {text.partition(":")[0]: text for job in reversed(jobs) for text in job.outcome.warnings}
    for text in sorted(by_kind.values()):
        yield Notice("fit_warning", f"{name}: {text}")
