"""`selector retune`: a stored model under new costs or constraints, or on recent rows. Nothing is fitted."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from selector.config.problem import assumptions_of, build_problem, formulas_of
from selector.config.schema import Config
from selector.config.source import Source, open_config
from selector.config.writing import resolved_config
from selector.core.documents import FORMAT_VERSION, Json
from selector.core.errors import InputError, listing
from selector.core.labels import plain
from selector.core.notices import Note, Notice
from selector.core.record import Record
from selector.core.results.ranking import Ranking
from selector.core.results.retuning import Retuning
from selector.core.results.run import FitCounts, Results
from selector.core.threads import one_thread_for_algebra
from selector.core.versions import versions
from selector.data.checks import COST_CODES, check_costs
from selector.decision.confidence import require_enough_rows
from selector.decision.crossfit import slot_problem
from selector.model.deciding_fields import deciding_fields
from selector.model.description import Description, StoredCandidate
from selector.model.model import Model
from selector.ranking.importance import importances
from selector.ranking.leaderboard import rank
from selector.ranking.notices import RANKING_CODES, near_perfect, ranking_notices
from selector.ranking.paired import saving
from selector.ranking.standings import Standings, decide
from selector.store import folder
from selector.store.finished import Finished
from selector.store.tracking import require_mlflow
from selector.tables.table import Table
from selector.workflows.outputs import refuse_inputs_within
from selector.workflows.provenance import command_line, provenance
from selector.workflows.publishing import in_memory, publish, track
from selector.workflows.recent_rows import Basis, basis_of_recent, basis_of_training

ABOUT_THE_FIT = {"target_leak", "fit_warning", "failed_trials", "search_edge", "search_cut_short", "time_limit"}
FREE_KEYS = ("costs", "constraints", "threshold", "rank_by", "beta", "average", "report", "mlflow")


def retune(
    old: Finished, overrides: Sequence[str], recent: Table | None, data_words: Sequence[object], out: Path | None
) -> Finished:
    """`data_words` name the recent rows on a command line."""
    source = open_config(_as_it_ran(old.results), overrides)
    if out and old.folder and out.resolve().is_relative_to(old.folder.resolve()):
        raise InputError(f"--out {out} is in the folder to retune, which must stay as it is. Choose another.")
    if out:
        refuse_inputs_within(out, [word for word in data_words if isinstance(word, Path)])
    with source.locating(), one_thread_for_algebra():
        _refuse_what_needs_fits(source, old)
        config = source.validate(Config).model_copy(update={"ship": old.results.shipped})
        require_mlflow(config.mlflow)
        basis = basis_of_training(old, config) if recent is None else basis_of_recent(old, config, recent)
        if config.incumbent and config.incumbent not in basis.record.candidates and recent is not None:
            config = config.model_copy(update={"incumbent": None})
        record = _with_segments(basis.record, config)
        _require_columns(config, record, old)
        problem = build_problem(config, record.rows)
        require_enough_rows(slot_problem(problem, record.folds).take(slice(None), record.folds.repeats))
        standings = _with_stored_factors(decide(record, config), old.description(), recent is None)
        ranking = rank(record, config, standings)

    description = _description(old.description(), deciding_fields(problem, standings, ranking, config), standings)
    description = description if recent is None else replace(description, tuned_on=basis.fingerprints)
    notices = [*ranking_notices(ranking, record), *check_costs(problem, config), *basis.notices]
    is_unchanged = recent is None and description == old.description()
    notices += _carried_over(old.results, is_unchanged, recent is not None)
    command = command_line("retune", old.folder or "DIR", *data_words, overrides=overrides, out=out)
    results = replace(
        _results(old.results, ranking, notices, record, standings, config),
        holdout=old.results.holdout if is_unchanged else None,
        data=basis.summary,
        config=resolved_config(config, source.folder),
        run=provenance(source, command, out, command if old.folder and out else None, basis.needs),
        retuned=_retuning(old, basis, standings, ranking, recent is not None),
    )

    def model() -> Model:
        return Model(description, old.model().predictors, old.model().notices)

    new = in_memory(results, record, standings, description, model, old.estimator_files)
    with folder.claim(out) if out else nullcontext():
        new = publish(new, standings, None, out) if out else new
    return track(new, standings, config, source.folder)


def _as_it_ran(results: Results) -> Json:
    """Its config. The default portfolio of format version 1 was another, so there its members are spelled out."""
    document = results.config
    if results.format_version > 1:
        return document
    given = {name: each for name, each in (document.get("candidates") or {}).items() if name != "defaults"}
    ranked = {
        row.name: {"blend": list(row.params["weights"])} if row.kind == "blend" else {} for row in results.ranking
    }
    return document | {"candidates": ranked | given}


def _refuse_what_needs_fits(source: Source, old: Finished) -> None:
    for key in source.overridden:
        is_own_threshold = key[0] == "candidates" and key[2:3] == ("threshold",)
        if key[0] not in FREE_KEYS and not is_own_threshold:
            config = (old.folder or Path("DIR")) / folder.CONFIG
            raise InputError(
                f"retune keeps the fitted model, so it can change only {', '.join(FREE_KEYS)}. For this, use `selector "
                f"run {config}` with the same --set.",
                key,
            )


def _with_segments(record: Record, config: Config) -> Record:
    held, asked = {plain(name): name for name in record.rows.segments}, set(map(plain, config.report.by))
    if lacking := [name for name in config.report.by if plain(name) not in held]:
        message = f"the run holds no segments by {listing(lacking)}. Use `selector evaluate --by`, or run it again."
        raise InputError(message, ("report", "by"))
    kept = {name: each for name, each in record.rows.segments.items() if each.is_time or plain(name) in asked}
    return replace(record, rows=replace(record.rows, segments=kept))


def _require_columns(config: Config, record: Record, old: Finished) -> None:
    for key, formula in formulas_of(config):
        inputs = formula.assuming(assumptions_of(config)).inputs
        if lacking := [each.key for each in inputs if each.key not in record.rows.columns]:
            held = f"only {listing(record.rows.columns)}" if record.rows.columns else "no column"
            why = "format version 1" if old.results.format_version == 1 else "the run"
            raise InputError(
                f"this needs the values of {listing(lacking)}, but {why} kept {held} for costs. Check the spelling, "
                "give labelled rows with --data, or run the config again.",
                key,
            )


def _with_stored_factors(standings: Standings, old: Description, on_training_rows: bool) -> Standings:
    """The names of groups and hashes of rows are in the model alone, so what it does not hold cannot be added."""
    is_held = on_training_rows and (old.known_groups or old.known_rows)
    helps = standings.returning is None or standings.returning.factors is not None
    return standings if is_held or not helps else replace(standings, returning=None)


def _description(old: Description, deciding: Json, standings: Standings) -> Description:
    def retuned(before: StoredCandidate | None) -> StoredCandidate | None:
        now = next((each for each in standings.ordered if before and each.name == before.name), None)
        if before is None or now is None:
            return None
        # On recent rows a blend is one score, and keeps its weights.
        return replace(before, policy=replace(now.policy, blend=now.policy.blend or before.policy.blend))

    knows = standings.returning is not None and standings.returning.factors is not None
    return replace(
        old,
        **deciding,
        format_version=FORMAT_VERSION,
        shipped=retuned(old.shipped) or old.shipped,
        incumbent=retuned(old.incumbent),
        known_groups=old.known_groups if knows else None,
        known_rows=old.known_rows if knows else None,
    )


def _results(
    old: Results, ranking: Ranking, notices: list[Notice], record: Record, standings: Standings, config: Config
) -> Results:
    by_feature = importances(record, standings)
    notices = [*notices, *near_perfect(ranking, record, by_feature, config.data.keep), *_old_weights(config)]
    return replace(
        old,
        **vars(ranking),
        warnings=tuple(dict.fromkeys(each for each in notices if not isinstance(each, Note))),
        notes=tuple(each.message for each in notices if isinstance(each, Note)),
        explanation=replace(old.explanation, importances=by_feature),
        fits=FitCounts(computed=0, reused=0),
        versions=versions(),
    )


def _carried_over(old: Results, is_unchanged: bool, on_new_rows: bool) -> Iterator[Notice]:
    """The old warnings that still hold."""
    for each in old.warnings:
        if each.code.startswith("holdout_"):
            yield from [each] * is_unchanged
        elif each.code in ABOUT_THE_FIT or not (on_new_rows or each.code in RANKING_CODES | COST_CODES):
            yield each
    if old.holdout and not is_unchanged:
        has_missed = not all(each.met for each in old.holdout.constraints)
        message = (
            "The holdout rows are not stored, so the new rule is not judged on them; `selector evaluate` does that."
        )
        yield (
            Notice("no_holdout", f"The old rule missed a constraint on the holdout. {message}")
            if has_missed
            else Note("no_holdout", message)
        )


def _old_weights(config: Config) -> Iterator[Notice]:
    if weighted := [name for name, each in config.listed.items() if each.weights == "costs"]:
        yield Note("old_weights", f"{listing(weighted)} was fitted with weights from the old costs, and stays so.")


def _retuning(old: Finished, basis: Basis, standings: Standings, ranking: Ranking, on_new_rows: bool) -> Retuning:
    before, now, problem = _old_actions(basis, standings), standings.shipped.held_out.actions, standings.problem
    return Retuning(
        source=str(old.folder.absolute()) if old.folder else None,
        on_new_rows=on_new_rows,
        old_cost=None if before is None else float(problem.confusion(before).cost()),
        saving=None if before is None else saving(now, before, problem, standings.bootstrap),
        better=None if ranking.featured.as_good else ranking.winner,
    )


def _old_actions(basis: Basis, standings: Standings) -> np.ndarray | None:
    if basis.old_actions is None:
        return None
    now = standings.problem.actions.names
    actions = np.array([now.index(name) if name in now else -1 for name in basis.old_names])[basis.old_actions]
    return None if (actions < 0).any() else actions
