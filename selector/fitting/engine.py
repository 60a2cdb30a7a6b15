"""Turns requests for fits into results: from memory, from the cache, or from a worker, longest first."""

import heapq
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

from joblib import cpu_count

from selector.config.schema import Execution
from selector.core.errors import InputError
from selector.fitting.cache import Cache, Keys
from selector.fitting.execution.pool import Executor, Inline, Pool
from selector.fitting.execution.worker import Failure
from selector.fitting.tasks import FinalTask, Fitter, FoldTask
from selector.learners.recipe import Recipe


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


class Engine:
    def __init__(
        self,
        fitter: Fitter,
        recipes: Iterable[Recipe],
        execution: Execution,
        cache: Cache | None,
        on_fit: Callable[[], None],
    ) -> None:
        self.keys, self._cache, self._on_fit = Keys(fitter), cache, on_fit
        self.computed = self.reused = 0
        self.workers = cpu_count() if execution.workers is None else execution.workers
        self._jobs: dict[tuple[str, bool], Job] = {}
        self._queue: list[tuple[float, int, Job]] = []
        self._order, self._running = count(), 0
        recipes = list(recipes)
        fork = sys.platform == "linux" and all(recipe.is_well_known for recipe in recipes)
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

    def request(self, task: FoldTask | FinalTask, counted: bool = True) -> Job:
        key, shuffled = self.keys.of(task), isinstance(task, FoldTask) and task.shuffle
        job = self._jobs.get((key, True)) or self._jobs.get((key, shuffled))
        if job is None:
            job = self._jobs[key, shuffled] = Job(key, task, counted, self._cache and self._cache.read(key, task))
            if not job.done:
                heapq.heappush(self._queue, (-task.recipe.effort, next(self._order), job))
                return job
        self.reused += counted
        return job

    def abandon(self, jobs: Iterable[Job], failure: Failure) -> None:
        """Spares the queued fits of something that has already failed."""
        unwanted = set(jobs)
        for _, _, job in self._queue:
            if job in unwanted:
                job.outcome = failure

    def go_local(self) -> None:
        """The final model must load on this machine, so it is fitted here."""
        if self._executor is not self._local:
            self._executor.close()
            self._executor, self._running = self._local, 0

    def dispatch(self) -> None:
        while self._queue and self._executor.has_room():
            job = heapq.heappop(self._queue)[2]
            if not job.done:
                self._executor.submit(job, job.task)
                self._running += 1

    def step(self) -> None:
        """Waits until one more job is done."""
        self.dispatch()
        if not self._running:
            return
        job, outcome = self._executor.collect()
        job.outcome = outcome
        self._running -= 1
        if not job.failure:
            self.dispatch()
            self.computed += job.counted
            if self._cache:
                self._cache.write(job.key, job.task, outcome)
        self._on_fit()

    def wait(self, jobs: Sequence[Job]) -> None:
        while not all(job.done for job in jobs):
            self.step()
