"""The main job: plan -> out-of-fold record -> rules -> ranking -> stored model -> run folder."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from selector.config.writing import yaml_text
from selector.core.record import CandidateScores, Record, TrialScores
from selector.core.results.run import Results
from selector.core.threads import one_thread_for_algebra
from selector.fitting.cache import Cache, Shelf
from selector.fitting.candidates import CrossValidation, Outcomes, cross_validate
from selector.fitting.engine import Engine
from selector.fitting.execution.worker import Failure
from selector.fitting.final import start_final_fits
from selector.fitting.tasks import Fitter
from selector.model.model import Model
from selector.ranking.leaderboard import rank
from selector.ranking.standings import Standings, decide
from selector.report.formats import render
from selector.store import folder
from selector.store.model_file import model_text
from selector.store.record_file import write_record
from selector.store.row_tables import out_of_fold_table, scores_table, write_out_of_fold
from selector.workflows.outputs import refuse_inputs_within, related_folders
from selector.workflows.plan import Plan
from selector.workflows.run_model import build_model
from selector.workflows.run_results import gather_results


@dataclass(frozen=True)
class Run:
    results: Results
    model: Model
    out_of_fold: pd.DataFrame


def run_plan(plan: Plan, out: Path | None, on_fit: Callable[[], None] = lambda: None) -> Run:
    config, dataset, folds = plan.config, plan.dataset, plan.folds
    fitter = Fitter.of(dataset, folds, config.validation.seed)
    recipes = [recipe for recipe, _ in plan.recipes.values()]
    cache = None
    if out:
        refuse_inputs_within(out, plan.inputs)
        cache = Cache([Shelf(each / folder.CACHE, each / folder.ESTIMATORS) for each in (out, *related_folders(out))])

    with folder.claim(out) if out else nullcontext():
        with Engine(fitter, recipes, config.execution, cache, on_fit) as engine:
            outcomes, journal = cross_validate(engine, plan.recipes, dataset, folds, config)
            validated = {name: each for name, each in outcomes.items() if isinstance(each, CrossValidation)}
            record = _record(plan, outcomes)
            with one_thread_for_algebra():
                standings = decide(record, config)
                final = start_final_fits(engine, standings.stored, validated, folds, to_store=out is not None)
                ranking = rank(record, config, standings)
            final.wait(engine)

        record = replace(record, shuffled=final.shuffled_scores())
        model = build_model(plan, standings, ranking, final)
        results = gather_results(plan, record, standings, ranking, validated, final, model, engine, out)
        run = Run(results, model, out_of_fold_table(record, standings, model))
        if out:
            _publish(out, run, record, standings, journal)
    return run


def _record(plan: Plan, outcomes: Outcomes) -> Record:
    dataset = plan.dataset
    candidates = {name: each.scores for name, each in outcomes.items() if isinstance(each, CrossValidation)}
    for name, (outside, scores) in dataset.outside.items():
        candidates[name] = CandidateScores(name, (TrialScores(scores[plan.folds.rows]),), outside=outside)
    return Record(
        rows=dataset.rows,
        folds=plan.folds,
        candidates=candidates,
        failed=plan.set_aside | {name: each.message for name, each in outcomes.items() if isinstance(each, Failure)},
        features=tuple(column.name for column, _ in dataset.features.blocks()),
        split=dataset.split,
    )


def _publish(out: Path, run: Run, record: Record, standings: Standings, journal: str | None) -> None:
    files: dict[str, str | folder.Writer] = {
        folder.RESULTS: render(run.results, "json"),
        folder.LEADERBOARD: render(run.results, "csv"),
        folder.PAGE: render(run.results, "html"),
        folder.MARKDOWN: render(run.results, "md"),
        folder.CONFIG: yaml_text(run.results.config),
        folder.MODEL: model_text(run.model.description),
        folder.RECORD: partial(write_record, record),
        folder.OUT_OF_FOLD: partial(write_out_of_fold, run.out_of_fold),
        folder.SCORES: lambda file: scores_table(record, standings).to_parquet(file, use_dictionary=False),
    }
    if journal:
        files[folder.JOURNAL] = journal
    folder.publish(out, files, run.model.description.estimators.values())
