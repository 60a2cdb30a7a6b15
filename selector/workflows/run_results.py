"""A run's results: its ranking, and what only the data and the fits can add."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from selector.config.writing import resolved_config
from selector.core.documents import Json
from selector.core.errors import listing
from selector.core.notices import Note, Notice
from selector.core.record import Record
from selector.core.results.ranking import RankedCandidate, Ranking
from selector.core.results.run import Coefficient, DataSummary, Explanation, FitCounts, Results
from selector.core.versions import versions
from selector.fitting.engine import Engine
from selector.fitting.final import FinalJobs
from selector.fitting.outcomes import CrossValidation
from selector.fitting.texts import LearntTexts
from selector.learners.archive.files import trust_options
from selector.model.evaluation import evaluate
from selector.model.model import Model
from selector.ranking.importance import importances
from selector.ranking.notices import near_perfect, ranking_notices
from selector.ranking.standings import Standings
from selector.tables.new_rows import ODD_CELLS
from selector.workflows.outputs import recorded_inputs
from selector.workflows.plan import Plan
from selector.workflows.provenance import of_run

MOST_COEFFICIENTS = 30


@dataclass(frozen=True)
class Fitting:
    """All that came of the fits."""

    validated: Mapping[str, CrossValidation]
    late: Sequence[str]  # the candidates that the time limit cut
    final: FinalJobs
    texts: LearntTexts
    engine: Engine


def gather_results(
    plan: Plan, record: Record, standings: Standings, ranking: Ranking, fitting: Fitting, model: Model, out: Path | None
) -> Results:
    validated, final, engine = fitting.validated, fitting.final, fitting.engine
    holdout = None if plan.holdout is None else evaluate(model, plan.holdout, is_holdout=True)
    by_feature = importances(record, standings)
    notices = [
        *ranking_notices(ranking, record),
        *near_perfect(ranking, record, by_feature, plan.confirmed),
        *plan.notices,
    ]
    for row in ranking.ranking:
        if row.name in validated:
            notices += [*validated[row.name].notices, *_search_edges(row, plan)]
    notices += [*_about_time(fitting.late, plan), *_about_texts(fitting.texts), *_about_storing(final)]
    for each in holdout.warnings if holdout else ():
        code, message = f"holdout_{each.code}", f"Holdout: {each.message}"
        # Some are bound to turn up in any rows that are set aside, and its cost already shows what they do.
        notices.append(Note(code, message) if each.code in ODD_CELLS else Notice(code, message, each.serious))
    return Results(
        **vars(ranking),
        warnings=tuple(each for each in notices if not isinstance(each, Note)),
        notes=tuple(each.message for each in notices if isinstance(each, Note)),
        holdout=holdout,
        explanation=Explanation(
            importances=by_feature, coefficients=_coefficients(final, ranking.shipped), words=fitting.texts.words
        ),
        fits=FitCounts(computed=engine.computed, reused=engine.reused),
        data=_data_summary(plan, fingerprint=engine.keys.data[:16]),
        config=_config(plan),
        run=of_run(plan.source, plan.config, plan.has_own_rows, out),
        inputs=recorded_inputs(plan.inputs, out),
        versions=versions(),
    )


def _config(plan: Plan) -> Json:
    document = resolved_config(plan.config, plan.source.folder, list(dict.fromkeys(plan.own_code.values())))
    if plan.has_own_rows:  # so that a repeat cannot silently read other rows
        document["data"] = {key: value for key, value in document["data"].items() if key not in ("path", "sql")}
    return document


def _search_edges(row: RankedCandidate, plan: Plan) -> Iterator[Notice]:
    if row.search is None:
        return
    from selector.fitting.space import at_edges

    space, best = plan.recipes[row.name][1], row.search.best_params
    for key, end in at_edges(space, best).items():
        # The user did not choose a built-in range, and cannot widen it.
        if plan.config.lineup[row.name].search != "auto" or key.startswith("steps."):
            yield Notice(
                "search_edge",
                f"{row.name}: the best {key}, {best[key]:.4g}, lies at the edge of its range. Try going past {end:g}.",
            )


def _about_time(late: Sequence[str], plan: Plan) -> Iterator[Notice]:
    limit, seconds = plan.config.execution.time_limit, time.monotonic() - plan.source.opened
    if limit and seconds > 1.1 * limit:
        why = "Under `workers: 0`, a fit" if plan.config.execution.workers == 0 else "The final fit"
        yield Notice(
            "time_limit", f"The run took {seconds:.0f} s, over its limit of {limit:g} s. {why} cannot be stopped."
        )
    if late:
        yield Notice(
            "time_limit",
            f"The time limit of {plan.config.execution.time_limit:g} s left no time for {listing(late)}. A run into "
            "the same folder goes on from the fits that finished.",
        )


def _about_texts(texts: LearntTexts) -> Iterator[Notice]:
    if silent := [name for name in texts.parts.get(None, ()) if name not in texts.scorers]:
        yield Note("silent_text", f"The text in {listing(silent)} tells nothing of the class, so it is not used.")


def _about_storing(final: FinalJobs) -> Iterator[Notice]:
    for name, job in final.refits.items():
        fit = job.outcome
        if fit.not_stored:
            yield Notice("model_not_stored", f"{name} cannot be stored ({fit.not_stored}), so `predict` will not work.")
        if fit.needs_trust:
            yield Note(
                "needs_trust",
                f"{name} holds code of your own, so `predict` and `evaluate` will need "
                f"{trust_options(fit.needs_trust)} (in Python, trust=[...]).",
            )


def _coefficients(final: FinalJobs, shipped: str) -> tuple[Coefficient, ...]:
    by_input = final.refits[shipped].outcome.coefficients if shipped in final.refits else {}
    largest = sorted(by_input, key=lambda name: -max(map(abs, by_input[name])))
    return tuple(Coefficient(input=name, values=by_input[name]) for name in largest[:MOST_COEFFICIENTS])


def _data_summary(plan: Plan, fingerprint: str) -> DataSummary:
    dataset, folds = plan.dataset, plan.folds
    return DataSummary(
        target=dataset.target,
        rows=len(dataset),
        judged_rows=len(folds.rows[folds.judged_slots]) // folds.repeats,
        class_counts=dict(zip(dataset.classes.names, dataset.problem.class_rows.tolist(), strict=True)),
        folds=folds.count,
        repeats=folds.repeats,
        features={column.name: column.kind for column in dataset.features.used},
        left_out=dataset.left_out,
        fingerprint=fingerprint,
        weight=plan.config.data.weight,
        monotone=plan.config.data.monotone,
    )
