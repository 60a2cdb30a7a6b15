"""The main job: plan -> out-of-fold record -> rules -> ranking -> stored model -> run folder."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from selector.core.progress import Progress
from selector.core.record import CandidateScores, Record, TrialScores
from selector.core.threads import one_thread_for_algebra
from selector.fitting.cache import Cache, Shelf
from selector.fitting.candidates import Timing, cross_validate
from selector.fitting.engine import OUT_OF_TIME, Dropped, Engine, workers_of
from selector.fitting.execution.worker import Failure
from selector.fitting.final import FinalJobs, start_final_fits, start_likely_fits
from selector.fitting.outcomes import CrossValidation, Outcomes
from selector.fitting.pace import Deadline
from selector.fitting.tasks import Fitter
from selector.fitting.texts import LearntTexts, learn_texts
from selector.learners.final_fit import storable
from selector.learners.storage import pack
from selector.ranking.leaderboard import rank
from selector.ranking.standings import decide
from selector.store import folder
from selector.store.finished import Finished
from selector.tables.features import Features
from selector.workflows.outputs import refuse_inputs_within, related_folders
from selector.workflows.plan import Plan
from selector.workflows.publishing import in_memory, prepare_publishing, publish, track
from selector.workflows.run_model import build_model
from selector.workflows.run_results import Fitting, gather_results


def run_plan(
    plan: Plan, out: Path | None, on_progress: Callable[[Progress], None] = lambda _: None, others: Sequence[Path] = ()
) -> Finished:
    """`others` are further run folders whose fits it may use."""
    config, dataset, folds = plan.config, plan.dataset, plan.folds
    recipes = [recipe for recipe, _ in plan.recipes.values()]
    timing = Timing(Deadline(plan.source.opened, config.execution.time_limit), partial(_rehearse, plan), on_progress)
    if out:
        refuse_inputs_within(out, plan.inputs)
    cache, to_store = _cache_of(out, others) if out else None, out is not None

    with folder.claim(out) if out else nullcontext(), one_thread_for_algebra():
        is_encoded = any(recipe.encoding for recipe in recipes)
        texts = (
            learn_texts(dataset, folds, workers_of(config.execution), timing.deadline.check)
            if is_encoded
            else LearntTexts()
        )
        fitter = Fitter.of(dataset, folds, config.validation.seed, texts)
        with Engine(fitter, recipes, config.execution, cache) as engine:
            outcomes, journal = cross_validate(engine, plan.recipes, dataset, folds, config, timing)
            validated = {name: each for name, each in outcomes.items() if isinstance(each, CrossValidation)}
            record = _record(plan, outcomes)
            late = [name for name, each in outcomes.items() if each is OUT_OF_TIME]
            if late and (not record.candidates or config.ship in late):
                raise timing.deadline.missed(config.ship if config.ship in late else None)
            engine.go_local()
            guessed = start_likely_fits(engine, validated, config, dataset.problem, folds, to_store)
            standings = decide(record, config)
            final = start_final_fits(engine, standings.stored, validated, folds, to_store, guessed)
            ranking = rank(record, config, standings)
            if to_store:
                prepare_publishing()
            final.wait(engine)

        record = replace(record, shuffled=final.shuffled_scores())
        model = build_model(plan, standings, ranking, final, texts)
        fitting = Fitting(validated, late, final, texts, engine)
        results = gather_results(plan, record, standings, ranking, fitting, model, out)
        files = partial(_estimator_files, final, dataset.features if _is_unstored(final) else None, texts)
        run = in_memory(results, record, standings, model.description, lambda: model, files)
        run = publish(run, standings, journal, out) if out else run
    return track(run, standings, config, plan.source.folder)


def _cache_of(out: Path, others: Sequence[Path]) -> Cache:
    homes = dict.fromkeys([out, *related_folders(out), *others])
    return Cache([Shelf(each / folder.CACHE, each / folder.ESTIMATORS) for each in homes])


def _is_unstored(final: FinalJobs) -> bool:
    return not all(job.outcome.is_storable for job in final.refits.values())


def _estimator_files(final: FinalJobs, features: Features | None, texts: LearntTexts) -> dict[str, bytes]:
    """A run with no folder has put off archiving its estimators, which needs the features."""
    files: dict[str, bytes] = {}
    for job in final.refits.values():
        fit = job.outcome if features is None else storable(job.outcome, features.with_parts(texts.parts.get(None, {})))
        files |= {job.key + suffix: content for suffix, content in pack(fit).items()}
    return files


def _rehearse(plan: Plan, outcomes: Outcomes) -> None:
    record, config = _record(plan, outcomes), plan.config.model_copy(update={"ship": None})
    rank(record, config, decide(record, config))


def _record(plan: Plan, outcomes: Outcomes) -> Record:
    dataset = plan.dataset
    candidates = {name: each.scores for name, each in outcomes.items() if isinstance(each, CrossValidation)}
    for name, (outside, scores) in dataset.outside.items():
        candidates[name] = CandidateScores(name, (TrialScores(scores[plan.folds.rows]),), outside=outside)
    # A member of the portfolio that does not suit the problem is no failure of the user's.
    unsuited = {name: (Failure if name in plan.config.listed else Dropped)(why) for name, why in plan.set_aside.items()}
    unranked = unsuited | {name: each for name, each in outcomes.items() if isinstance(each, Failure)}
    return Record(
        rows=dataset.rows,
        folds=plan.folds,
        candidates=candidates,
        failed={name: each.message for name, each in unranked.items() if not isinstance(each, Dropped)},
        dropped={name: each.message for name, each in unranked.items() if isinstance(each, Dropped)},
        features=tuple(column.name for column in dataset.features.used),
        split=dataset.split,
    )
