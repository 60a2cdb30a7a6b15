"""Version 1 kept no record. Most of one can be rebuilt from its held-out scores."""

import io

import numpy as np
import pandas as pd

from selector.core.errors import InputError
from selector.core.folds import Fold, Folds
from selector.core.labels import Classes
from selector.core.record import CandidateScores, Record, Rows, TrialScores
from selector.core.results.run import Results
from selector.store.folder import OUT_OF_FOLD, SCORES
from selector.store.model_file import read_description
from selector.store.row_tables import read_out_of_fold
from selector.store.snapshot import Snapshot


def rebuilt_record(snapshot: Snapshot, results: Results) -> Record:
    """It has no cost columns, and does not know which rows are copies."""
    lacking = "which rows share a group" if results.split.group else "its first block of time"
    if results.split.group or results.split.time:
        raise InputError(
            f"{snapshot.folder} has format version 1, which does not hold {lacking}. Run its config again, or retune "
            "on labelled rows with --data."
        )
    about, held_out = read_description(snapshot), read_out_of_fold(snapshot, OUT_OF_FOLD)
    try:
        scores = pd.read_parquet(io.BytesIO(snapshot.content(SCORES)))
    except (OSError, ValueError):
        raise snapshot.damaged(SCORES) from None
    positions, first, rows = np.unique(held_out["row"], return_index=True, return_inverse=True)
    truth = held_out["truth"].map(about.labels.index).to_numpy(int)[first]
    slots = np.lexsort((held_out["row"], held_out["fold"], held_out["repeat"]))

    folds, start, size = [], 0, len(positions)
    for (repeat, number), count in held_out.groupby(["repeat", "fold"]).size().items():
        tuning = ((repeat * size, start), (start + count, (repeat + 1) * size))
        folds.append(Fold(repeat, number, start, start + count, tuning))
        start += count

    candidates, labels = {}, results.classes if results.positive is None else [results.positive]
    for row in results.ranking:
        if row.kind != "blend":
            own = scores[[f"{row.name}:{label}" for label in labels]].to_numpy(float)[slots]
            trial = TrialScores(own if len(labels) > 1 else own[:, 0], row.params)
            outside = about.outside.get(row.name)
            if outside or row.kind == "fitted":  # how another outside column was read is not stored
                candidates[row.name] = CandidateScores(row.name, (trial,), row.fit_seconds, outside)
    return Record(
        rows=Rows(Classes(about.labels), positions, truth),
        folds=Folds(tuple(folds), rows[slots], np.arange(size), results.data.repeats),
        candidates=candidates,
        failed={each.name: each.error for each in results.failed},
        split=results.split,
    )
