"""A run's results and model go to its folder, and to MLflow if the config asks."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from selector.config.schema import Config
from selector.config.writing import yaml_text
from selector.core.files import write_whole
from selector.core.record import Record
from selector.core.results.run import Results
from selector.model.description import Description
from selector.model.model import Model
from selector.ranking.standings import Standings
from selector.report.formats import render
from selector.store import folder
from selector.store.finished import Finished
from selector.store.model_file import model_text
from selector.store.record_file import write_record
from selector.store.row_tables import held_out_table, write_held_out, write_scores
from selector.store.tracking import log_run


def in_memory(
    results: Results,
    record: Record,
    standings: Standings,
    description: Description,
    model: Callable[[], Model],
    estimator_files: Callable[[], Mapping[str, bytes]],
) -> Finished:
    return Finished(
        results=results,
        folder=None,
        description=lambda: description,
        model=cache(model),
        estimator_files=estimator_files,
        record=lambda: record,
        out_of_fold=partial(held_out_table, record, standings, standings.winner, description),
        decisions=partial(held_out_table, record, standings, standings.shipped, description),
    )


def prepare_publishing() -> None:
    """What needs no results."""
    from selector.report.page import compile_templates

    compile_templates()


def publish(run: Finished, standings: Standings, journal: str | None, out: Path) -> Finished:
    """The folder must have been claimed."""
    results, record, description = run.results, run.record(), run.description()
    files: dict[str, str | folder.Writer] = {
        folder.SCORES: partial(write_scores, record, standings),
        folder.RECORD: partial(write_record, record),
        folder.OUT_OF_FOLD: partial(write_held_out, record, standings, standings.winner),
        folder.PAGE: render(results, "html"),
        folder.MARKDOWN: render(results, "md"),
        folder.LEADERBOARD: render(results, "csv"),
        folder.RESULTS: render(results, "json"),
        folder.CONFIG: yaml_text(results.config),
        folder.MODEL: model_text(description),
    }
    if standings.shipped is not standings.winner:
        files[folder.STORED_OUT_OF_FOLD] = partial(write_held_out, record, standings, standings.shipped)
    if journal:
        files[folder.JOURNAL] = journal
    keys = description.estimators.values()
    if not all((out / folder.ESTIMATORS / f"{key}.json").exists() for key in keys):  # a run's cache has put them there
        for name, content in run.estimator_files().items():
            write_whole(out / folder.ESTIMATORS / name, content)
    folder.publish(out, files, keys)
    return replace(run, folder=out)


def track(run: Finished, standings: Standings, config: Config, home: Path) -> Finished:
    """Comes last, so that a server that is down costs nothing but a warning. `home` is the config's folder."""
    if config.mlflow is None:
        return run
    with tempfile.TemporaryDirectory() as scratch:
        whole = run if run.folder else publish(run, standings, None, Path(scratch))
        notice = log_run(whole, config.mlflow, home)
    return replace(run, notices=(notice,))
