"""out_of_fold.parquet and scores.parquet: held-out decisions and scores, in the order of the data."""

import io
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from selector.core.problem import Problem
from selector.core.record import Record
from selector.decision.crossfit import CandidateDecisions
from selector.decision.policy import Decisions
from selector.model.description import Description
from selector.ranking.standings import Standings
from selector.store.model_file import read_description
from selector.store.snapshot import Snapshot
from selector.tables.formats.parquet import write_parquet

PART_ROWS = 250_000

_NAMED = ("truth", "decision")

Columns = Callable[[np.ndarray], dict[str, np.ndarray]]  # of some judged slots


def _by_row(record: Record, columns: Columns) -> Iterator[dict[str, np.ndarray]]:
    """In parts, so that the rows are never held a second time."""
    folds = record.folds
    rows = record.rows.positions[folds.rows[folds.judged_slots]]
    which = np.repeat(np.arange(len(folds.judged)), [fold.stop - fold.start for fold in folds.judged])
    repeats, numbers = np.array([(fold.repeat, fold.number) for fold in folds.judged]).T
    order = np.argsort(repeats[which] * (rows.max() + 1) + rows, kind="stable")
    for slots in np.split(order, range(PART_ROWS, len(order), PART_ROWS)):
        yield {"row": rows[slots], "repeat": repeats[which[slots]], "fold": numbers[which[slots]]} | columns(slots)


def _held_out(problem: Problem, held_out: Decisions, slots: np.ndarray) -> dict[str, np.ndarray]:
    """With classes and actions as their indices."""
    truth, actions = problem.truth[slots], held_out.actions[slots]
    by_class = zip(problem.actions.classes, held_out.probabilities.T, strict=True)
    columns = {"truth": truth} | {f"p_{name}": probabilities[slots] for name, probabilities in by_class}
    return columns | {"decision": actions, "cost": problem.costs.take(slots).incurred(truth, actions)}


def held_out_table(
    record: Record, standings: Standings, candidate: CandidateDecisions, about: Description
) -> pd.DataFrame:
    parts = list(_by_row(record, partial(_held_out, standings.problem, candidate.held_out)))
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    actions = about.action_labels()
    classes = np.array(about.labels, dtype=object if actions.dtype == object else None)
    labels = {"truth": classes[columns["truth"]], "decision": actions[columns["decision"]]}
    return pd.DataFrame(columns | labels, copy=False)


def write_held_out(record: Record, standings: Standings, candidate: CandidateDecisions, file: IO[bytes]) -> None:
    """Labels go as text, since a column may mix them with the names of actions."""
    actions = standings.problem.actions

    def with_labels(part: dict[str, np.ndarray]) -> Mapping[str, object]:
        names = zip(_NAMED, (actions.classes, actions.names), strict=True)
        return part | {column: pa.array(each).take(part[column]) for column, each in names}

    parts = _by_row(record, partial(_held_out, standings.problem, candidate.held_out))
    _write(map(with_labels, parts), file)


def write_scores(record: Record, standings: Standings, file: IO[bytes]) -> None:
    """Every candidate's raw held-out scores. With two classes, only the positive one has a column."""
    classes, columns = record.rows.classes.names, {}
    for each in standings.ordered:
        by_class = np.atleast_2d(each.held_out.scores.T)
        for label, scores in zip(classes[::-1], by_class[::-1], strict=False):
            columns[f"{each.name}:{label}"] = scores
    _write(_by_row(record, lambda slots: {name: scores[slots] for name, scores in columns.items()}), file)


def _write(parts: Iterator[Mapping[str, object]], file: IO[bytes]) -> None:
    """Scores have no pattern to compress, so trying would only take time."""
    packed = dict.fromkeys(("row", "cost"), "snappy")
    repeated = ["repeat", "fold", *_NAMED]
    write_parquet(map(pa.table, parts), file, use_dictionary=repeated, compression=packed, write_statistics=False)


def read_out_of_fold(snapshot: Snapshot, name: str) -> pd.DataFrame:
    description, content = read_description(snapshot), snapshot.content(name)
    labels = {str(label): label for label in (*description.actions.names, *description.labels)}
    try:
        rows = pd.read_parquet(io.BytesIO(content))
        for column in _NAMED:
            codes, texts = pd.factorize(rows[column])
            rows[column] = pd.Series([labels[text] for text in texts]).array.take(codes)
    except (OSError, ValueError, KeyError):
        raise snapshot.damaged(name) from None
    return rows
