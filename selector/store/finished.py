"""A finished run, from a folder or still in memory. Its larger parts open on first use."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from selector.core.notices import Notice
from selector.core.results.run import Results
from selector.store import folder
from selector.store.results_file import read_results
from selector.store.snapshot import take_snapshot

if TYPE_CHECKING:
    import pandas as pd

    from selector.core.record import Record
    from selector.model.description import Description
    from selector.model.model import Model


@dataclass(frozen=True)
class Finished:
    results: Results
    folder: Path | None
    description: Callable[[], "Description"]
    model: Callable[[], "Model"]
    estimator_files: Callable[[], Mapping[str, bytes]]  # by name, in today's format
    record: Callable[[], "Record"]  # raises InputError if the folder is too old to hold one
    out_of_fold: Callable[[], "pd.DataFrame"]  # of the winner
    decisions: Callable[[], "pd.DataFrame"]  # the held-out ones of the candidate that the results feature
    notices: tuple[Notice, ...] = ()  # of what happened after the results were written


def open_run(path: Path, trust: Collection[str] = ()) -> Finished:
    snapshot = take_snapshot(path, [folder.MODEL, *folder.ROW_FILES])
    results = read_results(snapshot)

    def description() -> "Description":
        from selector.store.model_file import read_description

        return read_description(snapshot)

    def model() -> "Model":
        from selector.store.model_file import read_model

        return read_model(snapshot, trust)

    def estimator_files() -> Mapping[str, bytes]:
        from selector.store.model_file import current_estimator_files

        return current_estimator_files(snapshot)

    def record() -> "Record":
        from selector.store.record_file import read_record
        from selector.store.version_1.record import rebuilt_record

        return rebuilt_record(snapshot, results) if results.format_version == 1 else read_record(snapshot)

    def rows(name: str) -> "pd.DataFrame":
        from selector.store.row_tables import read_out_of_fold

        return read_out_of_fold(snapshot, name)

    featured = folder.OUT_OF_FOLD if results.featured.rank == 1 else folder.STORED_OUT_OF_FOLD
    return Finished(
        results=results,
        folder=path,
        description=cache(description),
        model=cache(model),
        estimator_files=estimator_files,
        record=record,
        out_of_fold=partial(rows, folder.OUT_OF_FOLD),
        decisions=partial(rows, featured),
    )
