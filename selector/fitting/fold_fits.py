"""A candidate that is not searched: one fit on each fold. On large data, one fold may come first, as a trial."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from selector.core.folds import Folds
from selector.core.problem import Problem
from selector.decision.hopeless import hopeless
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

    @property
    def jobs(self) -> list[Job]:
        return list(self.by_fold.values())

    @property
    def fits_left(self) -> float:
        return 0 if self.failure else self.folds - sum(job.done for job in self.jobs)

    @property
    def settings(self) -> int:
        """How many are fitted on all folds."""
        return int(not self.failure and not self.fits_left and not first_failure(self.jobs))

    def request(self, folds: Iterable[int]) -> None:
        for fold in folds:
            if fold not in self.by_fold and not self.failure:
                self.by_fold[fold] = self.engine.request(FoldTask(self.recipe, fold, shuffle=True), self.urgency)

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

    def start(self) -> None:
        last, fold = len(self.folds.folds) - 1, self.folds.folds[-1]
        if fold.stop - fold.start < FEWEST_TRIAL_ROWS or len(self.runners) < 2:
            self.droppable = ()
        for each in self.runners:
            each.request([last] if each.name in self.droppable else range(last + 1))

    def advance(self) -> None:
        last, slots = len(self.folds.folds) - 1, self.folds.folds[-1].slots
        tried = {each.name: each.by_fold[last] for each in self.runners}
        if not self.droppable or not all(job.done for job in tried.values()):
            return
        scores = {name: job.outcome.scores for name, job in tried.items() if not job.failure}
        dropped = hopeless(scores, self.problem.take(slots), self.droppable, self.blended) if scores else []
        for each in self.runners:
            if each.name in dropped:
                each.stop(Dropped(f"it was clearly behind on one fold of {slots.stop - slots.start:,} rows"))
            each.request(range(last))
        self.droppable = ()
