"""The final model: its refit, what it looks at, and its result on the holdout."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from selector.config.writing import strict
from selector.errors import RunError
from selector.fitting.candidates import Fits
from selector.fitting.engine import Engine, Job
from selector.fitting.tasks import FinalTask, FoldTask
from selector.metrics.problem import Problem
from selector.models.user_code import local_modules
from selector.plan import Plan
from selector.prediction.evaluation import evaluate
from selector.prediction.importance import MOST_FOLDS, importances
from selector.prediction.model import Model
from selector.prediction.shipping import describe_model
from selector.records import Json, Notice
from selector.stages.deciding import Decided
from selector.stages.rows import row_records

MOST_COEFFICIENTS = 30


@dataclass(frozen=True)
class Run:
    results: Json
    model: Model
    out_of_fold: pd.DataFrame
    scores: pd.DataFrame


@dataclass(frozen=True)
class Pending:
    finals: dict[str, Job]
    probes: list[dict[str, Job]]  # by judged fold


def start_final_fits(engine: Engine, plan: Plan, fits: Fits, decided: Decided, archive: bool) -> Pending:
    """Workers get on with these while the ranking is worked out."""
    engine.go_local()
    deciders = [each for each in (decided.shipped, decided.incumbent) if each]
    fitted = {
        each.scored.name: each for decider in deciders for each in decider.members if each.scored.kind == "fitted"
    }
    finals = {
        name: engine.request(FinalTask(fits.recipes[name, each.shipped.trial], archive, max(engine.workers, 1)), False)
        for name, each in fitted.items()
    }
    # Fold fits already hold their probes, except a search's, which are fitted again on a few folds.
    members = [each for each in decided.shipped.members if each.scored.name in fitted]
    most = 2 if any(each.shipped.trial is not None for each in members) else MOST_FOLDS
    skipped = len(plan.folds.folds) - len(plan.folds.judged)
    probes = [
        {
            each.scored.name: engine.request(
                FoldTask(fits.recipes[each.scored.name, each.by_fold[index].trial], skipped + index, probe=True), False
            )
            for each in members
        }
        for index in range(min(most, len(plan.folds.judged)))
    ]
    engine.dispatch()
    return Pending(finals, probes)


def finish(engine: Engine, plan: Plan, decided: Decided, pending: Pending, results: Json, problem: Problem) -> Run:
    engine.wait([*pending.finals.values(), *(job for jobs in pending.probes for job in jobs.values())])
    for name, job in pending.finals.items():
        if job.failure:
            raise RunError(f"{name} could not be refitted on all rows: {job.failure.message}. The fold fits are kept.")
    trained = {name: job.outcome for name, job in pending.finals.items()}
    has_own_code = any(local_modules(module) for job in pending.finals.values() for module in job.task.recipe.modules)
    description = describe_model(
        plan.config,
        plan.header,
        plan.dataset,
        decided.shipped,
        decided.incumbent,
        {name: job.key for name, job in pending.finals.items()},
        str(plan.folder) if has_own_code else None,
        results,
    )
    model = Model(description, trained)
    holdout = None if plan.holdout is None else evaluate(model, plan.holdout)
    notices = [
        Notice("model_not_stored", f"{name} cannot be stored ({each.summary.not_stored}), so `predict` will not work.")
        for name, each in trained.items()
        if each.summary.not_stored
    ]
    notices += [
        Notice(f"holdout_{each['code']}", f"Holdout: {each['message']}", "serious" if each["serious"] else "warning")
        for each in (holdout["warnings"] if holdout else [])
    ]
    results = results | {
        "warnings": results["warnings"] + [notice.as_json() for notice in notices],
        "fits": {"computed": engine.computed, "reused": engine.reused},
        "holdout": holdout,
        "explanation": _explanation(plan, decided, pending, problem),
        "data": results["data"] | {"fingerprint": engine.keys.data[:16]},
    }
    return Run(strict(results), model, *row_records(plan, decided, model))


def _explanation(plan: Plan, decided: Decided, pending: Pending, problem: Problem) -> Json:
    probes = [
        {name: None if job.failure else job.outcome.probe for name, job in jobs.items()} for jobs in pending.probes
    ]
    names = [column.name for column, _ in plan.dataset.features.blocks()]
    final = pending.finals.get(decided.shipped.name)
    largest = (
        sorted(final.outcome.summary.coefficients.items(), key=lambda each: -np.abs(each[1]).max()) if final else []
    )
    return {
        "importances": importances(decided.shipped, probes, names, problem, plan.folds),
        "coefficients": [{"input": name, "values": values} for name, values in largest[:MOST_COEFFICIENTS]],
    }
