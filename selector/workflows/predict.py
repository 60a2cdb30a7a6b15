"""`selector predict`: a file in, a file out, a batch at a time."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from selector.core.errors import InputError
from selector.core.files import whole_file
from selector.core.notices import Notice
from selector.model.capacity import Capacity, Claims
from selector.model.model import Model
from selector.store.folder import MODEL
from selector.store.model_file import read_model
from selector.store.snapshot import take_snapshot
from selector.tables.formats import parquet as parquet_format
from selector.tables.reading import read_batches
from selector.tables.table import Table, as_text
from selector.workflows.decisions_csv import write_csv
from selector.workflows.given_data import GivenData
from selector.workflows.outputs import refuse_overwriting


@dataclass(frozen=True)
class _Batch:
    ids: dict[str, pd.Series]
    probabilities: np.ndarray
    expected: np.ndarray
    actions: np.ndarray
    reasons: dict[str, np.ndarray]  # also of rows that a limit may yet leave unflagged


def predict_file(
    folder: Path,
    data: GivenData,
    out: Path | IO[bytes],
    trust: Sequence[str],
    ids: Sequence[str],
    top: int | None,
    budget: float | None,
    reasons: int,
) -> list[Notice]:
    snapshot = take_snapshot(folder, [MODEL])
    if isinstance(out, Path):
        refuse_overwriting(out, snapshot, *data.files)
    model = read_model(snapshot, trust)
    about, capacity = model.description, model.capacity(top, budget)
    tables = read_batches(data.where, model.needed_columns(), about.spelling(data.spelling), about.layout(data.layout))
    parquet = isinstance(out, Path) and out.suffix.lower() in parquet_format.SUFFIXES
    with whole_file(out) if isinstance(out, Path) else nullcontext(out) as file:
        return predict_batches(model, tables, file, ids, capacity, parquet, reasons)


def predict_batches(
    model: Model,
    tables: Iterable[Table],
    out: IO[bytes],
    ids: Sequence[str],
    capacity: Capacity | None,
    parquet: bool,
    reasons: int = 0,
) -> list[Notice]:
    watch, skipped, done = model.watch(), 0, 0
    contested: list[Claims] = []
    about_reading: list[Notice] = []

    def decided() -> Iterator[_Batch]:
        nonlocal skipped, done
        for table in tables:
            skipped += table.blank_rows
            about_reading.extend(table.notices)
            prediction = model.apply(table, watch=watch)
            carried = {name: table.column(name) for name in ids}
            actions = explained = prediction.decisions.actions
            if capacity:
                claims = model.claims(prediction, capacity, done)
                actions, still_open = capacity.otherwise(claims), capacity.contested(claims)
                # A row that gets a place only later is explained by its cheapest action other than passing.
                waiting, explained = still_open[explained[still_open] == 0], explained.copy()
                explained[waiting] = 1 + prediction.expected[waiting, 1:].argmin(1)
                contested.append(claims.take(still_open))
                if capacity.budget is None:  # only the best `top` so far can still win
                    so_far = Claims.joined(contested)
                    contested[:] = [so_far.take(capacity.contested(so_far))]
            done += len(table)
            why = model.reasons(table, prediction, explained, reasons)
            yield _Batch(carried, prediction.decisions.probabilities, prediction.expected, actions, why)

    batches = decided()
    if capacity:
        batches = _within_capacity(batches, capacity, contested)
    (parquet_format.write_parquet if parquet else write_csv)((_columns(model, batch) for batch in batches), out)
    message = f"Skipped {skipped:,} empty row(s) among the data; use --id to match rows up."
    about_reading += [Notice("empty_rows", message)] if skipped else []
    return [*model.notices, *about_reading, *watch.notices()]


def _within_capacity(batches: Iterable[_Batch], capacity: Capacity, contested: list[Claims]) -> Iterator[_Batch]:
    """Spools the batches to disk. Only the claims that they leave in `contested` stay in memory."""
    start, count = 0, 0
    with tempfile.TemporaryFile() as spool:
        for batch in batches:
            pickle.dump(batch, spool)
            count += 1
        claims = Claims.joined(contested)
        granted = capacity.settle(claims)
        spool.seek(0)
        for _ in range(count):
            batch = pickle.load(spool)
            own = slice(*np.searchsorted(claims.rows, [start, start + len(batch.actions)]))
            batch.actions[claims.rows[own] - start] = granted[own]
            yield batch
            start += len(batch.actions)


def _columns(model: Model, batch: _Batch) -> pa.Table:
    columns = model.output(batch.probabilities, batch.expected, batch.actions)
    is_explained = (batch.actions > 0) | (len(model.classes) > 2)
    columns |= {
        name: pa.array(np.where(is_explained, each, ""), pa.large_string()) for name, each in batch.reasons.items()
    }
    if clash := set(batch.ids) & set(columns):
        raise InputError(f"--id {clash.pop()}: the output has a column of that name already. Rename yours.")
    columns["decision"] = pa.array(list(map(str, model.description.action_labels())), pa.large_string()).take(
        batch.actions
    )
    return pa.table({name: as_text(column) for name, column in batch.ids.items()} | columns)
