"""Turns requests for fits into results: from memory, from the cache, or from a worker."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import Any, Self

from joblib import cpu_count

from selector.config.schema import Execution
from selector.core.errors import InputError
from selector.core.openmp import stop_if_openmp_is_missing
from selector.fitting.cache import Cache, Keys
from selector.fitting.execution.pool import CAN_FORK, Executor, Inline, Pool
from selector.fitting.execution.worker import Failure
from selector.fitting.tasks import FinalTask, Fitter, FoldTask
from selector.learners.recipe import Recipe

FEWEST_THREADED_ROWS = 10_000  # with fewer, a tree's time goes into Python


@dataclass(frozen=True)
class Dropped(Failure):
    """Nothing went wrong: the candidate is not worth finishing, or there is no time to."""


OUT_OF_TIME = Dropped("it could not finish within the time limit")


class Urgency(IntEnum):
    """Under a time limit. Without one, the longest fits go first, which keeps all workers busy to the end."""

    NEEDED = 0
    FIRST = 1  # a candidate's first setting; the quickest go first, so that as many as possible finish
    PROMISING = 2  # after a trial fold, in the order of asking
    LATER = 3


@dataclass(eq=False)
class Job:
    key: str
    task: FoldTask | FinalTask
    counted: bool
    outcome: Any = None

    @property
    def done(self) -> bool:
        return self.outcome is not None

    @property
    def failure(self) -> Failure | None:
        return self.outcome if isinstance(self.outcome, Failure) else None


def first_failure(jobs: Iterable[Job]) -> Failure | None:
    return next((job.failure for job in jobs if job.failure), None)


def settled(jobs: Sequence[Job]) -> bool:
    """All are done, or one has failed and those before it are done, so that the error never depends on timing."""
    return next((job.done for job in jobs if not job.done or job.failure), True)


def workers_of(execution: Execution) -> int:
    return cpu_count() if execution.workers is None else execution.workers


class Engine:
    def __init__(
        self,
        fitter: Fitter,
        recipes: Iterable[Recipe],
        execution: Execution,
        cache: Cache | None,
    ) -> None:
        self.keys, self._cache, self._hurried = Keys(fitter), cache, execution.time_limit is not None
        self._folds = fitter.folds
        self.computed = self.reused = 0
        self.workers = workers_of(execution)
        self._jobs: dict[tuple[str, bool], Job] = {}
        self._queue: list[tuple[tuple[float, ...], int, Job]] = []
        self._order, self._running = count(), set[Job]()
        recipes = list(recipes)
        fork = CAN_FORK and all(recipe.is_well_known for recipe in recipes)
        self._local: Executor = (
            Pool(fitter, self.workers, fork, execution.fit_timeout) if self.workers else Inline(fitter)
        )
        self._executor: Executor = self._local
        if execution.scheduler and recipes:
            try:
                from selector.fitting.execution.cluster import Cluster
            except ImportError:
                message = "Dask is not installed. Run `pip install 'dask[distributed]'`."
                raise InputError(message, ("execution", "scheduler")) from None
            modules = {module for recipe in recipes for module in recipe.modules}
            self._executor = Cluster(execution.scheduler, fitter, modules, execution.fit_timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.close()
        self._local.close()

    @property
    def width(self) -> int:
        """How many fits run at once."""
        return self._executor.width

    def request(self, task: FoldTask | FinalTask, urgency: Urgency = Urgency.LATER, counted: bool = True) -> Job:
        key, shuffled = self.keys.of(task), isinstance(task, FoldTask) and task.shuffle
        job = self._jobs.get((key, True)) or self._jobs.get((key, shuffled))
        if job is None or isinstance(job.failure, Dropped):
            job = self._jobs[key, shuffled] = Job(key, task, counted, self._cache and self._cache.read(key, task))
            if not job.done:
                heapq.heappush(self._queue, (self._place(task, urgency), next(self._order), job))
                return job
        self.reused += counted
        return job

    def threads_for(self, recipe: Recipe, fold: int) -> int:
        """The folds that do not fill a last round of the workers share all of them, if that pays."""
        is_large = len(self._folds.units) >= FEWEST_THREADED_ROWS
        if self._hurried or self._executor is not self._local or not is_large or not recipe.takes_threads:
            return 1
        left_over = len(self._folds.folds) % self.width
        return self.width // left_over if fold < left_over else 1

    def _place(self, task: FoldTask | FinalTask, urgency: Urgency) -> tuple[float, ...]:
        if isinstance(task, FinalTask):
            return (-task.recipe.effort,)
        if not self._hurried:
            return (-task.recipe.effort,) if task.threads == 1 else (0,)  # last, when the other workers fall idle
        return (urgency, task.recipe.effort) if urgency <= Urgency.FIRST else (urgency,)

    def abandon(self, jobs: Iterable[Job], failure: Failure) -> None:
        """Spares the unfinished fits of something that has failed or is dropped."""
        for job in jobs:
            if job in self._running:
                self._executor.cancel(job)
                self._running.remove(job)
            job.outcome = job.outcome or failure

    def running_for(self, job: Job) -> float:
        return self._executor.running_for(job) if job in self._running else 0.0

    def go_local(self) -> None:
        """The final model must load on this machine, so it is fitted here."""
        if self._executor is not self._local:
            self._executor.close()
            self._executor, self._running = self._local, set()

    def dispatch(self) -> None:
        while self._queue and self._executor.has_room():
            job = heapq.heappop(self._queue)[2]
            if not job.done:
                self._executor.submit(job, job.task)
                self._running.add(job)

    def step(self, seconds: float = float("inf")) -> None:
        """Waits until one more job is done, or for so long."""
        self.dispatch()
        if not self._running or (ended := self._executor.collect(seconds)) is None:
            return
        job, outcome = ended
        job.outcome = outcome
        self._running.remove(job)
        if job.failure:
            stop_if_openmp_is_missing(job.failure.message)  # the other candidates alone would be a weaker choice
        else:
            self.dispatch()
            self.computed += job.counted
            if self._cache:
                self._cache.write(job.key, job.task, outcome)

    def wait(self, jobs: Sequence[Job]) -> None:
        while not all(job.done for job in jobs):
            self.step()
