"""The fits that follow the choice: the stored candidates on all rows, and what importance needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from selector.config.portfolios import PORTFOLIO_BLEND
from selector.config.schema import Config
from selector.core.errors import RunError
from selector.core.folds import Folds
from selector.core.problem import Problem
from selector.core.record import ShuffledScores
from selector.decision.crossfit import CandidateDecisions
from selector.decision.guides import standing
from selector.decision.methods import Method
from selector.fitting.engine import Dropped, Engine, Job
from selector.fitting.outcomes import CrossValidation
from selector.fitting.tasks import FinalTask, FoldTask
from selector.learners.recipe import Recipe

SHUFFLED_FOLDS = 5
SHUFFLED_FOLDS_AFTER_SEARCH = 2  # a search's fits hold no shuffled scores, so these folds are fitted again


@dataclass(frozen=True)
class FinalJobs:
    refits: Mapping[str, Job]  # by fitted member
    shuffles: Sequence[Mapping[str, Job]]  # by judged fold, then by fitted member of the candidate to ship

    def wait(self, engine: Engine) -> None:
        engine.wait([*self.refits.values(), *(job for jobs in self.shuffles for job in jobs.values())])
        for name, job in self.refits.items():
            if job.failure:
                raise RunError(
                    f"{name} could not be refitted on all rows: {job.failure.message}. The fold fits are kept."
                )

    def shuffled_scores(self) -> tuple[dict[str, ShuffledScores], ...]:
        return tuple(
            {name: job.outcome.shuffled for name, job in jobs.items() if not job.failure and job.outcome.shuffled}
            for jobs in self.shuffles
        )


def start_likely_fits(
    engine: Engine,
    validated: Mapping[str, CrossValidation],
    config: Config,
    problem: Problem,
    folds: Folds,
    to_store: bool,
) -> list[Job]:
    """Refits what will probably be stored, so that the workers do not stand idle while the rules are tuned."""
    plain = {name: each for name, each in validated.items() if each.scores.search is None}
    if engine.workers < 2 or not plain:  # a wrong guess costs its worker
        return []

    def best_at_a_glance() -> str:
        slots = problem.take(folds.rows, folds.repeats)
        standings = {
            name: standing(each.scores.trials[0].scores, slots, Method("quick"), "smoothed")
            for name, each in plain.items()
        }
        return min(standings, key=lambda name: standings[name])

    usual = PORTFOLIO_BLEND if config.has_portfolio_blend else None
    likely = config.ship or usual or best_at_a_glance()
    members = [plain[name].recipes[None] for name in config.lineup[likely].blend or (likely,) if name in plain]
    jobs = [_refit(engine, recipe, to_store) for recipe in members if recipe.is_well_known]
    engine.dispatch()
    return jobs


def _refit(engine: Engine, recipe: Recipe, to_store: bool) -> Job:
    return engine.request(FinalTask(recipe, to_store, threads=max(engine.workers, 1)), counted=False)


def start_final_fits(
    engine: Engine,
    stored: Sequence[CandidateDecisions],
    validated: Mapping[str, CrossValidation],
    folds: Folds,
    to_store: bool,
    guessed: Sequence[Job],
) -> FinalJobs:
    """The first of `stored` is the candidate to ship. Workers get on with these while the ranking is worked out."""
    members = {each.candidate.name: each for candidate in stored for each in candidate.members}
    refits = {
        name: _refit(engine, validated[name].recipes[each.final.number], to_store)
        for name, each in members.items()
        if name in validated
    }
    engine.abandon([job for job in guessed if job not in refits.values()], Dropped("it is not stored"))
    shipped = {each.candidate.name: each for each in stored[0].members if each.candidate.name in validated}
    searched = any(each.candidate.search for each in shipped.values())
    count = min(SHUFFLED_FOLDS_AFTER_SEARCH if searched else SHUFFLED_FOLDS, len(folds.judged))
    first_judged = len(folds.folds) - len(folds.judged)
    shuffles = [
        {
            name: engine.request(
                FoldTask(validated[name].recipes[each.by_fold[index].number], first_judged + index, shuffle=True),
                counted=False,
            )
            for name, each in shipped.items()
        }
        for index in range(count)
    ]
    engine.dispatch()
    return FinalJobs(refits, shuffles)
