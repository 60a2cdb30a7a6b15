"""record.npz: the out-of-fold record, as arrays and one JSON index of them."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO
from zipfile import BadZipFile

import numpy as np

from selector.core.array_files import write_arrays
from selector.core.documents import Params, as_json, from_json
from selector.core.folds import Fold, Folds
from selector.core.labels import Classes, Label
from selector.core.record import CandidateScores, Record, Rows, ShuffledScores, TrialScores
from selector.core.results.search import SearchHistory
from selector.core.scores import Outside
from selector.core.segments import Segmenting
from selector.core.split import Split
from selector.store.folder import RECORD
from selector.store.snapshot import Snapshot


@dataclass(frozen=True, kw_only=True)
class _Candidate:
    name: str
    trials: tuple[tuple[int | None, Params], ...]
    seconds: float
    outside: Outside | None
    search: SearchHistory | None


@dataclass(frozen=True, kw_only=True)
class _Index:
    """All that is no array. Arrays go by position in these lists, since users' names can be any text."""

    labels: tuple[Label, ...]
    columns: tuple[str, ...]
    scoring_only: tuple[str, ...]
    segments: tuple[tuple[str, tuple[str, ...], bool], ...]  # the column, its levels, and whether it is the time
    folds: tuple[Fold, ...]
    repeats: int
    by_time: bool
    has_near_copies: bool
    split: Split
    candidates: tuple[_Candidate, ...]
    failed: Mapping[str, str]
    dropped: Mapping[str, str]
    features: tuple[str, ...]
    shuffled: tuple[tuple[str, ...], ...]


def write_record(record: Record, file: IO[bytes]) -> None:
    rows, folds = record.rows, record.folds
    arrays = {"positions": rows.positions, "truth": rows.truth, "slot_rows": folds.rows, "units": folds.units}
    if folds.groups is not None:
        arrays["groups"] = folds.groups
    if rows.weights is not None:
        arrays["weights"] = rows.weights
    arrays |= {f"column.{number}": values for number, values in enumerate(rows.columns.values())}
    arrays |= {f"segment.{number}": each.codes for number, each in enumerate(rows.segments.values())}
    for number, candidate in enumerate(record.candidates.values()):
        arrays |= {f"scores.{number}.{trial}": each.scores for trial, each in enumerate(candidate.trials)}
    for fold, by_member in enumerate(record.shuffled):
        for member, each in enumerate(by_member.values()):
            arrays |= {f"shuffled_rows.{fold}.{member}": each.rows, f"shuffled_scores.{fold}.{member}": each.scores}
    arrays["index"] = np.frombuffer(json.dumps(as_json(_index(record))).encode(), np.uint8)
    write_arrays(file, arrays)


def _index(record: Record) -> _Index:
    return _Index(
        labels=record.rows.classes.labels,
        columns=tuple(record.rows.columns),
        scoring_only=record.rows.scoring_only,
        segments=tuple((name, each.levels, each.is_time) for name, each in record.rows.segments.items()),
        folds=record.folds.folds,
        repeats=record.folds.repeats,
        by_time=record.folds.by_time,
        has_near_copies=record.folds.has_near_copies,
        split=record.split,
        candidates=tuple(
            _Candidate(
                name=each.name,
                trials=tuple((trial.number, trial.params) for trial in each.trials),
                seconds=each.seconds,
                outside=each.outside,
                search=each.search,
            )
            for each in record.candidates.values()
        ),
        failed=record.failed,
        dropped=record.dropped,
        features=record.features,
        shuffled=tuple(tuple(by_member) for by_member in record.shuffled),
    )


def read_record(snapshot: Snapshot) -> Record:
    content = snapshot.content(RECORD)
    try:
        return _record(dict(np.load(io.BytesIO(content), allow_pickle=False)))
    except (ValueError, KeyError, OSError, EOFError, BadZipFile):
        raise snapshot.damaged(RECORD) from None


def _record(arrays: Mapping[str, np.ndarray]) -> Record:
    index = from_json(_Index, json.loads(arrays["index"].tobytes()))
    rows = Rows(
        classes=Classes(index.labels),
        positions=arrays["positions"],
        truth=arrays["truth"],
        weights=arrays.get("weights"),
        columns={name: arrays[f"column.{number}"] for number, name in enumerate(index.columns)},
        scoring_only=index.scoring_only,
        segments={
            name: Segmenting(levels, arrays[f"segment.{number}"], is_time)
            for number, (name, levels, is_time) in enumerate(index.segments)
        },
    )
    folds = Folds(
        index.folds,
        arrays["slot_rows"],
        arrays["units"],
        index.repeats,
        index.by_time,
        arrays.get("groups"),
        index.has_near_copies,
    )
    candidates = {}
    for number, each in enumerate(index.candidates):
        trials = tuple(
            TrialScores(arrays[f"scores.{number}.{place}"], params, trial)
            for place, (trial, params) in enumerate(each.trials)
        )
        candidates[each.name] = CandidateScores(each.name, trials, each.seconds, each.outside, each.search)
    shuffled = tuple(
        {
            name: ShuffledScores(arrays[f"shuffled_rows.{fold}.{member}"], arrays[f"shuffled_scores.{fold}.{member}"])
            for member, name in enumerate(names)
        }
        for fold, names in enumerate(index.shuffled)
    )
    return Record(rows, folds, candidates, index.failed, index.features, shuffled, index.split, index.dropped)
