"""Hyperparameter search.

Trial i is proposed, and its bars for going on are set, from exactly the trials up to i - parallel. So the
search is the same on any number of workers, and replaying it over the fit cache resumes it.
"""

import json
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import optuna
from optuna.storages.journal import BaseJournalBackend
from optuna.trial import TrialState

from selector.config.schema import Search as SearchConfig
from selector.core.documents import Params, as_json
from selector.core.labels import Classes
from selector.core.results.search import SearchHistory, TrialSummary
from selector.fitting.engine import Engine, Job, Urgency, first_failure, settled
from selector.fitting.execution.worker import Failure
from selector.fitting.space import distributions, untuned_point, values
from selector.fitting.tasks import FoldTask
from selector.learners.recipe import Recipe, Space

Standing = tuple[float, float]  # violation of the constraints, then loss
SURVIVORS = 0.25  # the share of earlier trials that a trial must be among to go on
GIVE_UP_AFTER = 12  # trials, if all of them failed


class Journal(BaseJournalBackend):
    """Optuna's journal, kept in memory and written once: syncing each line would cost more than a small fit."""

    def __init__(self) -> None:
        self._logs: list[dict[str, Any]] = []

    def read_logs(self, log_number_from: int) -> Iterable[dict[str, Any]]:
        return self._logs[log_number_from:]

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self._logs += json.loads(json.dumps(logs))

    def text(self) -> str:
        return "".join(json.dumps(log) + "\n" for log in self._logs)


@dataclass
class Trial:
    asked: optuna.Trial
    params: Params
    recipe: Recipe
    bars: list[Standing | None]
    jobs: list[Job] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    state: TrialState = TrialState.RUNNING

    def scores(self) -> np.ndarray:
        return np.concatenate([job.outcome.scores for job in self.jobs])


@dataclass(eq=False)
class Search:
    name: str
    recipe: Recipe
    space: Space
    classes: Classes
    config: SearchConfig
    engine: Engine
    folds: int
    standing: Callable[[np.ndarray], Standing]  # of the scores of the first folds
    sign: int
    seed: int
    storage: optuna.storages.BaseStorage
    urgency: Urgency  # of its first trial
    stopped: Failure | None = None

    def __post_init__(self) -> None:
        self.study = optuna.create_study(
            storage=self.storage,
            study_name=self.name,
            sampler=optuna.samplers.TPESampler(seed=self.seed),
            direction="minimize" if self.sign > 0 else "maximize",
        )
        self.told: list[Trial] = []
        self._open: deque[Trial] = deque()
        self._stages = sorted({1, min(2, self.folds), self.folds})
        self._distributions = distributions(self.space, self.recipe)
        self._deadline = time.monotonic() + (self.config.timeout or np.inf)
        self._untuned = untuned_point(self.space, self.recipe)
        if self._untuned:
            self.study.enqueue_trial(self._untuned)

    @property
    def complete(self) -> list[Trial]:
        return [trial for trial in self.told if trial.state == TrialState.COMPLETE]

    @property
    def settings(self) -> int:
        return len(self.complete)

    @property
    def jobs(self) -> list[Job]:
        return [job for trial in (*self.told, *self._open) for job in trial.jobs]

    @property
    def fits_left(self) -> float:
        """If the trials to come take as many as those so far."""
        trials = self.config.trials - len(self.told) if self._may_ask() else len(self._open)
        return trials * (sum(len(trial.jobs) for trial in self.told) + self.folds) / (len(self.told) + 1)

    def stop(self, why: Failure) -> None:
        """Keeps the trials that are over, and gives up the rest."""
        self.stopped = why
        while self._open:
            trial = self._open.popleft()
            if trial.state == TrialState.RUNNING:
                self.engine.abandon(trial.jobs, why)
                self.study.tell(trial.asked, state=TrialState.PRUNED)
            else:
                self._tell(trial)

    def advance(self) -> bool:
        """Does all that can be done without waiting for a fit; true once the search is over."""
        while True:
            while len(self._open) < self.config.parallel and self._may_ask():
                self._open.append(self._ask())
            for trial in self._open:
                self._move_on(trial)
            if not self._open or self._open[0].state == TrialState.RUNNING:
                return not self._open
            self._tell(self._open.popleft())

    def _may_ask(self) -> bool:
        return len(self.told) + len(self._open) < self.config.trials and not self._gave_up() and not self._cut_by()

    def _gave_up(self) -> bool:
        return len(self.told) >= GIVE_UP_AFTER and not self.complete

    def _cut_by(self) -> str | None:
        if self.stopped:
            return "execution.time_limit"
        return "search.timeout" if (self.told or self._open) and time.monotonic() >= self._deadline else None

    def _ask(self) -> Trial:
        asked = self.study.ask(self._distributions)
        params = values(self.space, asked.params)
        changed = {} if self._untuned and asked.number == 0 else params  # as it stands, to share its cached fits
        recipe = self.recipe.with_params(changed, self.classes)
        return Trial(asked, params, recipe, [self._bar(stage) for stage in range(len(self._stages) - 1)])

    def _bar(self, stage: int) -> Standing | None:
        earlier = sorted(trial.standings[stage] for trial in self.told if len(trial.standings) > stage)
        if not self.complete:
            return None
        return earlier[int(len(earlier) * (SURVIVORS if stage == 0 else 2 * SURVIVORS))]

    def _move_on(self, trial: Trial) -> None:
        while trial.state == TrialState.RUNNING and settled(trial.jobs):
            if failure := first_failure(trial.jobs):
                self.engine.abandon(trial.jobs, failure)
                trial.state = TrialState.FAIL
                return
            if trial.jobs:
                trial.standings.append(self.standing(trial.scores()))
                if len(trial.jobs) == self.folds:
                    trial.state = TrialState.COMPLETE
                    return
                bar = trial.bars[len(trial.standings) - 1]
                if bar is not None and trial.standings[-1] > bar:
                    trial.state = TrialState.PRUNED
                    return
            upto = self._stages[len(trial.standings)]
            urgency = Urgency.LATER if trial.asked.number else self.urgency
            for fold in range(len(trial.jobs), upto):
                trial.jobs.append(self.engine.request(FoldTask(trial.recipe, fold, shuffle=False), urgency))

    def _tell(self, trial: Trial) -> None:
        for folds, (_, loss) in zip(self._stages, trial.standings, strict=False):
            trial.asked.report(self.sign * loss, folds)
        if trial.standings:
            trial.asked.set_constraint("violation", trial.standings[-1][0])
        value = self.sign * trial.standings[-1][1] if trial.state == TrialState.COMPLETE else None
        self.study.tell(trial.asked, value, trial.state)
        self.told.append(trial)

    def history(self) -> SearchHistory:
        trials = tuple(map(self._summary, self.told))
        cut_by = self._cut_by() if len(trials) < self.config.trials else None
        return SearchHistory(guide=self.config.guide, trials=trials, importances=self._importances(), cut_by=cut_by)

    def _summary(self, trial: Trial) -> TrialSummary:
        failure = first_failure(trial.jobs)
        return TrialSummary(
            number=trial.asked.number,
            state="failed" if failure else trial.state.name.lower(),
            params=as_json(trial.params),
            folds=self._stages[len(trial.standings) - 1] if trial.standings else 0,
            value=self.sign * trial.standings[-1][1] if trial.state == TrialState.COMPLETE else None,
            error=failure.message if failure else None,
        )

    def _importances(self) -> dict[str, float]:
        """Judged on the first fold, which pruned trials have too; the survivors alone are few and alike."""
        tried = [trial for trial in self.told if trial.standings]
        if len({trial.standings[0][1] for trial in tried}) < 2:
            return {}
        study = optuna.create_study()
        study.add_trials(
            optuna.trial.create_trial(
                value=trial.standings[0][1], params=trial.asked.params, distributions=self._distributions
            )
            for trial in tried
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return {name: float(share) for name, share in optuna.importance.get_param_importances(study).items()}
