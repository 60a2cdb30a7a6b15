"""out_of_fold.parquet and scores.parquet: held-out decisions and scores, in the order of the data."""

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from selector.core.record import Record
from selector.decision.crossfit import CandidateDecisions
from selector.model.description import Description
from selector.ranking.standings import Standings
from selector.store.model_file import read_description
from selector.store.snapshot import Snapshot

_NAMED = ("truth", "decision")


def _by_row(record: Record, columns: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """From columns over the judged slots."""
    folds = record.folds
    sizes = [fold.stop - fold.start for fold in folds.judged]
    index = {
        "row": record.rows.positions[folds.rows[folds.judged_slots]],
        "repeat": np.repeat([fold.repeat for fold in folds.judged], sizes),
        "fold": np.repeat([fold.number for fold in folds.judged], sizes),
    }
    order = np.argsort(index["repeat"] * (index["row"].max() + 1) + index["row"], kind="stable")
    return {name: values[order] for name, values in (index | dict(columns)).items()}


def _held_out(record: Record, standings: Standings, candidate: CandidateDecisions) -> dict[str, np.ndarray]:
    """With classes and actions as their indices."""
    problem, held_out = standings.problem, candidate.held_out
    columns = {"truth": problem.truth}
    columns |= {f"p_{name}": each for name, each in zip(problem.actions.classes, held_out.probabilities.T, strict=True)}
    columns |= {"decision": held_out.actions, "cost": problem.costs.incurred(problem.truth, held_out.actions)}
    return _by_row(record, columns)


def held_out_table(
    record: Record, standings: Standings, candidate: CandidateDecisions, about: Description
) -> pd.DataFrame:
    columns, actions = _held_out(record, standings, candidate), about.action_labels()
    classes = np.array(about.labels, dtype=object if actions.dtype == object else None)
    return pd.DataFrame(
        columns | {"truth": classes[columns["truth"]], "decision": actions[columns["decision"]]}, copy=False
    )


def held_out_file(record: Record, standings: Standings, candidate: CandidateDecisions) -> bytes:
    """Labels go as text, since a column may mix them with the names of actions."""
    columns, actions = _held_out(record, standings, candidate), standings.problem.actions
    names = zip(_NAMED, (actions.classes, actions.names), strict=True)
    return _parquet(columns | {column: pa.array(each).take(columns[column]) for column, each in names})


def scores_file(record: Record, standings: Standings) -> bytes:
    """Every candidate's raw held-out scores. With two classes, only the positive one has a column."""
    classes, columns = record.rows.classes.names, {}
    for each in standings.ordered:
        by_class = np.atleast_2d(each.held_out.scores.T)
        for label, scores in zip(classes[::-1], by_class[::-1], strict=False):
            columns[f"{each.name}:{label}"] = scores
    return _parquet(_by_row(record, columns))


def _parquet(columns: Mapping[str, object]) -> bytes:
    repeated = [name for name in ("repeat", "fold", *_NAMED) if name in columns]
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO(), use_dictionary=repeated)
    return file.getvalue()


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
