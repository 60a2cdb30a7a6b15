"""out_of_fold.parquet and scores.parquet: held-out rows for users' own analyses, in the order of the data."""

import io
from typing import IO

import numpy as np
import pandas as pd

from selector.core.record import Record
from selector.model.model import Model
from selector.ranking.standings import Standings
from selector.store.folder import OUT_OF_FOLD
from selector.store.model_file import read_description
from selector.store.snapshot import Snapshot


def _by_row(record: Record, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """From columns over the judged slots."""
    folds = record.folds
    sizes = [fold.stop - fold.start for fold in folds.judged]
    index = {
        "row": record.rows.positions[folds.rows[folds.judged_slots]],
        "repeat": np.repeat([fold.repeat for fold in folds.judged], sizes),
        "fold": np.repeat([fold.number for fold in folds.judged], sizes),
    }
    order = np.lexsort((index["row"], index["repeat"]))
    return pd.DataFrame({name: values[order] for name, values in (index | columns).items()}, copy=False)


def out_of_fold_table(record: Record, standings: Standings, model: Model) -> pd.DataFrame:
    """The winner's held-out decisions."""
    problem, held_out, labels = standings.problem, standings.winner.held_out, model.action_labels()
    columns = {"truth": np.array(model.classes, dtype=object if labels.dtype == object else None)[problem.truth]}
    for name, probabilities in zip(problem.actions.classes, held_out.probabilities.T, strict=True):
        columns[f"p_{name}"] = probabilities
    columns["decision"] = labels[held_out.actions]
    columns["cost"] = problem.costs.incurred(problem.truth, held_out.actions)
    return _by_row(record, columns)


def scores_table(record: Record, standings: Standings) -> pd.DataFrame:
    """Every candidate's raw held-out scores. With two classes, only the positive one has a column."""
    classes, columns = record.rows.classes.names, {}
    for each in standings.ordered:
        by_class = np.atleast_2d(each.held_out.scores.T)
        for label, scores in zip(classes[::-1], by_class[::-1], strict=False):
            columns[f"{each.name}:{label}"] = scores
    return _by_row(record, columns)


def write_out_of_fold(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Labels go as text, since a column may mix them with the names of actions."""
    table.astype({"truth": str, "decision": str}).to_parquet(file)


def read_out_of_fold(snapshot: Snapshot) -> pd.DataFrame:
    description, content = read_description(snapshot), snapshot.content(OUT_OF_FOLD)
    labels = {str(label): label for label in (*description.actions.names, *description.labels)}
    try:
        rows = pd.read_parquet(io.BytesIO(content))
        return rows.assign(**{name: rows[name].astype(object).map(labels.get) for name in ("truth", "decision")})
    except (OSError, ValueError, KeyError):
        raise snapshot.damaged(OUT_OF_FOLD) from None
