"""Hyperparameter search, by successive halving: every trial is screened on one fold, and the best go on to the others.

Trial i is proposed from exactly the trials up to i - parallel. So the search is the same on any number of workers, and
replaying it over the fit cache resumes it.
"""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import optuna
from optuna.trial import TrialState

from selector.config.schema import Search as SearchConfig
from selector.core.documents import Params, as_json
from selector.core.folds import Folds
from selector.core.labels import Classes
from selector.core.results.search import SearchHistory, TrialSummary
from selector.decision.guides import Standing
from selector.fitting.engine import Dropped, Engine, Job, Urgency, first_failure, settled
from selector.fitting.execution.worker import Failure
from selector.fitting.space import distributions, untuned_point, values
from selector.fitting.tasks import FoldTask
from selector.learners.recipe import Recipe, Space

FEWEST_SCREENING_ROWS = 300  # a smaller fold says too little alone, so trials are screened on two
SURVIVORS = 0.16  # the share of the trials that go on from screening; half of those go on to all folds
FEWEST_SURVIVORS = 6
GIVE_UP_AFTER = 12  # trials, if all of them failed


def stages_of(folds: Folds) -> list[int]:
    """After how many folds the trials are compared."""
    first, count = folds.folds[0], len(folds.folds)
    screening = 1 if first.stop - first.start >= FEWEST_SCREENING_ROWS else 2
    return sorted({min(screening, count), min(screening + 1, count), count})


@dataclass(eq=False)
class Trial:
    asked: optuna.Trial
    params: Params
    recipe: Recipe
    jobs: list[Job] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)  # at each stage that it has reached

    @property
    def number(self) -> int:
        return self.asked.number

    @property
    def failure(self) -> Failure | None:
        """Being stopped for time is none."""
        failure = first_failure(self.jobs)
        return None if isinstance(failure, Dropped) else failure

    def scores(self, folds: int | None = None) -> np.ndarray:
        return np.concatenate([job.outcome.scores for job in self.jobs[:folds]])


@dataclass(eq=False)
class Search:
    name: str
    recipe: Recipe
    space: Space
    classes: Classes
    config: SearchConfig
    engine: Engine
    stages: list[int]
    standing: Callable[[np.ndarray], Standing]  # of the scores of the first folds
    sign: int  # turns a loss into the guide's own figure
    seed: int
    urgency: Urgency  # of its first trial

    def __post_init__(self) -> None:
        self.trials: list[Trial] = []
        self.screened = 0  # so many of the first trials have been told to the sampler
        self.out_of_time: Failure | None = None  # once set, no trial starts
        self.distributions = distributions(self.space, self.recipe)
        self._is_over = self._was_cut_off = False
        self._study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=self.seed))
        self._deadline = time.monotonic() + (self.config.timeout or np.inf)
        self._untuned = untuned_point(self.space, self.recipe)
        if self._untuned:
            self._study.enqueue_trial(self._untuned)

    @property
    def complete(self) -> list[Trial]:
        return [trial for trial in self.trials if len(trial.standings) == len(self.stages)]

    @property
    def settings(self) -> int:
        return len(self.complete)

    @property
    def jobs(self) -> list[Job]:
        return [job for trial in self.trials for job in trial.jobs]

    @property
    def fits_left(self) -> float:
        if self._is_over:
            return 0
        trials = self.config.trials if self._may_ask() else len(self.trials)
        most = trials * self.stages[0] + self.stages[-1] - self.stages[0] + self._later_fits(trials)
        return max(most - sum(job.done for job in self.jobs), 1)

    @property
    def closing_fits(self) -> float:
        """Those that it would take to finish the best trials so far, unless they are under way for lack of time."""
        return 0 if self.out_of_time or not self._may_ask() else self._later_fits(len(self.trials))

    def _later_fits(self, trials: int) -> int:
        steps = np.diff(self.stages).tolist()
        return sum(min(_places(trials, stage), trials - 1) * step for stage, step in enumerate(steps, 1))

    def stop(self, why: Failure) -> None:
        """The first time, no further trial starts. The second time, the fits that are left are given up."""
        if self.out_of_time or not self._may_ask():
            self._is_over = self._was_cut_off = True
            self.engine.abandon(self.jobs, why)
        self.out_of_time = why

    def advance(self) -> bool:
        """Does all that can be done without waiting for a fit; true once the search is over."""
        if self._is_over:
            return True
        is_screened = self._screen()
        # The first trial gets all folds at once, so that there is a result however soon the time runs out.
        has_first = self._reaches(self.trials[0], len(self.stages) - 1)
        self._is_over = is_screened and self._halve() and has_first
        return self._is_over

    def _screen(self) -> bool:
        while True:
            while len(self.trials) - self.screened < self.config.parallel and self._may_ask():
                self._ask()
            if self.screened == len(self.trials):
                return True
            if not self._reaches(trial := self.trials[self.screened], 0):
                return False
            self._tell(trial)

    def _halve(self) -> bool:
        """A trial that fails on the way makes room for the next best."""
        # A point that was drawn again is the same trial.
        left = list({trial.jobs[0].key: trial for trial in reversed(self.trials) if trial.standings}.values())
        for stage in range(1, len(self.stages)):
            ranked = sorted(left, key=lambda trial: (trial.standings[stage - 1], trial.number))
            left, places = [], _places(len(self.trials), stage)
            while ranked and (free := places - len(left)):
                tried, ranked = ranked[:free], ranked[free:]
                are_over = [self._reaches(trial, stage) for trial in tried]  # asks for the fits of all at once
                if not all(are_over):
                    return False
                left += [trial for trial in tried if len(trial.standings) > stage]
        return True

    def _reaches(self, trial: Trial, stage: int) -> bool:
        """Asks for the fits of this stage. True once the trial has its standing there, or has failed before it."""
        while len(trial.standings) <= stage:
            self._request(trial, self.stages[stage])
            folds = self.stages[len(trial.standings)]
            if not settled(trial.jobs[:folds]):
                return False
            if failure := first_failure(trial.jobs[:folds]):
                self.engine.abandon(trial.jobs, failure)
                return True
            trial.standings.append(self.standing(trial.scores(folds)))
        return True

    def _request(self, trial: Trial, folds: int) -> None:
        for fold in range(len(trial.jobs), folds):
            urgency = Urgency.LATER if fold < self.stages[0] else Urgency.PROMISING
            task = FoldTask(trial.recipe, fold, shuffle=False)
            trial.jobs.append(self.engine.request(task, urgency if trial.number else self.urgency))

    def _may_ask(self) -> bool:
        gave_up = self.screened >= GIVE_UP_AFTER and not any(trial.standings for trial in self.trials[:GIVE_UP_AFTER])
        return len(self.trials) < self.config.trials and not gave_up and not self._cut_by()

    def _cut_by(self) -> str | None:
        if self.out_of_time:
            return "execution.time_limit"
        return "search.timeout" if self.trials and time.monotonic() >= self._deadline else None

    def _ask(self) -> None:
        asked = self._study.ask(self.distributions)
        params = values(self.space, asked.params)
        changed = {} if self._untuned and asked.number == 0 else params  # as it stands, to share its cached fits
        self.trials.append(Trial(asked, params, self.recipe.with_params(changed, self.classes)))
        self._request(self.trials[-1], self.stages[0])
        self.engine.dispatch()  # so that no worker waits while the next is proposed

    def _tell(self, trial: Trial) -> None:
        if trial.standings:
            violation, loss = trial.standings[0]
            trial.asked.set_constraint("violation", violation)
            self._study.tell(trial.asked, loss)
        else:
            self._study.tell(trial.asked, state=TrialState.FAIL)
        self.screened += 1

    def history(self) -> SearchHistory:
        trials = tuple(map(self._summary, self.trials[: self.screened]))
        cut_by = self._cut_by() if len(trials) < self.config.trials or self._was_cut_off else None
        return SearchHistory(guide=self.config.guide, trials=trials, importances=self._importances(), cut_by=cut_by)

    def _summary(self, trial: Trial) -> TrialSummary:
        is_complete = len(trial.standings) == len(self.stages)
        return TrialSummary(
            number=trial.number,
            state="failed" if trial.failure else "complete" if is_complete else "pruned",
            params=as_json(trial.params),
            folds=self.stages[len(trial.standings) - 1] if trial.standings else 0,
            value=self.sign * trial.standings[-1][1] if is_complete else None,
            error=trial.failure.message if trial.failure else None,
        )

    def _importances(self) -> dict[str, float]:
        """Judged by the screening, which every trial has; the survivors alone are few and alike."""
        if len({trial.standings[0][1] for trial in self.trials[: self.screened] if trial.standings}) < 2:
            return {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return {name: float(share) for name, share in optuna.importance.get_param_importances(self._study).items()}


def _places(trials: int, stage: int) -> int:
    """How many trials go on to this stage."""
    return max(math.ceil(SURVIVORS * trials), FEWEST_SURVIVORS) // stage
