"""A candidate that is not searched: one fit on each fold. On large data, one fold may come first, as a trial."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from selector.core.folds import Folds
from selector.core.problem import Problem
from selector.decision.hopeless import promising
from selector.fitting.engine import Dropped, Engine, Job, Urgency, first_failure, settled
from selector.fitting.execution.worker import Failure
from selector.fitting.tasks import FoldTask
from selector.learners.recipe import Recipe

FEWEST_TRIAL_ROWS = 4000  # in the fold; with fewer, it shows little and the other fits are cheap


@dataclass(eq=False)
class FoldFits:
    name: str
    recipe: Recipe
    engine: Engine
    folds: int
    urgency: Urgency
    by_fold: dict[int, Job] = field(default_factory=dict)
    failure: Failure | None = None
    is_benched: bool = False  # it goes on only if one that is ahead of it does not finish

    @property
    def jobs(self) -> list[Job]:
        return list(self.by_fold.values())

    @property
    def fits_left(self) -> float:
        return 0 if self.failure or self.is_benched else self.folds - sum(job.done for job in self.jobs)

    @property
    def settings(self) -> int:
        """How many are fitted on all folds."""
        return int(not self.failure and sum(job.done and not job.failure for job in self.jobs) == self.folds)

    def request(self, folds: Iterable[int], urgency: Urgency | None = None) -> None:
        for fold in folds:
            if fold not in self.by_fold and not self.failure:
                task = FoldTask(self.recipe, fold, shuffle=True, threads=self.engine.threads_for(self.recipe, fold))
                self.by_fold[fold] = self.engine.request(task, urgency or self.urgency)

    def advance(self) -> bool:
        """True once it is over."""
        if not self.failure and settled(self.jobs) and (failure := first_failure(self.jobs)):
            self.stop(failure)
        return bool(self.failure or self.settings)

    def stop(self, why: Failure) -> None:
        self.failure = why
        self.engine.abandon(self.jobs, why)

    def scores(self) -> np.ndarray:
        return np.concatenate([self.by_fold[fold].outcome.scores for fold in range(self.folds)])


@dataclass
class Heat:
    """Compares candidates on one fold before the others are fitted: the last, which under `time` learns from most."""

    runners: Sequence[FoldFits]
    droppable: Collection[str]
    blended: Collection[str]
    problem: Problem  # over the slots
    folds: Folds
    _going_on: Sequence[FoldFits] = ()

    def start(self) -> None:
        last, fold = len(self.folds.folds) - 1, self.folds.folds[-1]
        if fold.stop - fold.start < FEWEST_TRIAL_ROWS or len(self.runners) < 2:
            self.droppable = ()
        for each in self.runners:
            each.request([last] if each.name in self.droppable else range(last + 1))

    def advance(self) -> None:
        last, slots = len(self.folds.folds) - 1, self.folds.folds[-1].slots
        if not self.droppable or not all(each.by_fold[last].done for each in self.runners):
            return
        left = {each.name: each for each in self.runners if not each.failure and not each.by_fold[last].failure}
        if left and (not self._going_on or any(each.failure for each in self._going_on)):
            scores = {name: each.by_fold[last].outcome.scores for name, each in left.items()}
            droppable = [name for name, each in left.items() if name in self.droppable and len(each.by_fold) == 1]
            self._going_on = [
                left[name] for name in promising(scores, self.problem.take(slots), droppable, self.blended)
            ]
            for each in left.values():
                each.is_benched = each not in self._going_on
            for each in self._going_on:
                each.request(range(last), Urgency.PROMISING)
        if all(each.settings for each in self._going_on):
            for each in left.values():
                if each.is_benched:
                    each.stop(Dropped(f"it was clearly behind on one fold of {slots.stop - slots.start:,} rows"))
