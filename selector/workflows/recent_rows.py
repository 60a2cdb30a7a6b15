"""The record that a model is retuned on: that of its training, or one made of recent labelled rows."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from selector.config.schema import Config, Validation
from selector.core.errors import InputError, listing
from selector.core.folds import Folds
from selector.core.labels import Classes
from selector.core.notices import Note, Notice
from selector.core.record import CandidateScores, Record, TrialScores
from selector.core.results.run import DataSummary
from selector.core.split import Split
from selector.data.checks import Subject, rare_classes
from selector.data.dataset import Dataset, build_dataset
from selector.data.fingerprints import Fingerprints
from selector.data.folds import make_folds
from selector.model.evaluation import training_overlap
from selector.store.finished import Finished
from selector.tables.table import GIVEN, Table


@dataclass(frozen=True)
class Basis:
    record: Record
    summary: DataSummary
    old_actions: np.ndarray | None  # over the judged slots; None if the folder does not hold them
    old_names: tuple[str, ...]
    notices: tuple[Notice, ...] = ()
    needs: tuple[str, ...] = ()
    fingerprints: Fingerprints | None = None  # of recent rows


def basis_of_training(old: Finished, config: Config) -> Basis:
    results, record = old.results, old.record()
    stored = {row.name: row.search.best_trial for row in results.ranking if row.search}
    members = {
        name for each in (old.description().shipped, old.description().incumbent) if each for name in each.members
    }
    candidates = {
        name: replace(each, stored_trial=stored.get(name)) if name in members else each
        for name, each in record.candidates.items()
    }
    actions = None
    if results.featured.name == results.shipped:
        rows = old.decisions()
        codes, decided = pd.factorize(rows["decision"])
        actions = pd.Index(results.actions).get_indexer(decided.map(str))[codes][_slot_order(rows, record)]
    notices = _version_1_limits(old) if results.format_version == 1 else ()
    return Basis(replace(record, candidates=candidates), results.data, actions, results.actions, notices)


def _slot_order(rows: pd.DataFrame, record: Record) -> np.ndarray:
    """The table is in order of repeat and row, and the slots in order of fold."""
    folds, size = record.folds, record.rows.positions.max() + 1
    repeats = np.concatenate([np.full(fold.stop - fold.start, fold.repeat) for fold in folds.judged])
    wanted = repeats * size + record.rows.positions[folds.rows[folds.judged_slots]]
    return np.searchsorted(rows["repeat"].to_numpy() * size + rows["row"].to_numpy(), wanted)


def _version_1_limits(old: Finished) -> tuple[Notice, ...]:
    limits = ["the scores that importance needs"]
    if any(each.code == "duplicate_rows" for each in old.results.warnings):
        limits.append("which rows are copies, so the intervals are too narrow")
    if any(row.search for row in old.results.ranking):
        limits.append("the scores of each trial, so a search counts with the trials that its folds chose")
    return (Note("old_format", f"Format version 1 does not hold {'; nor '.join(limits)}."),)


def basis_of_recent(old: Finished, config: Config, table: Table) -> Basis:
    """The model has seen none of these rows, so its scores are held out. Only calibration and rule need folds."""
    model, about = old.model(), old.description()
    table.require([about.target])
    group, time = (table.find(name) if name else None for name in (about.group, about.time))
    try:
        dataset, folds = _folded(table, config, Classes(about.labels), Split(group, time, automatic=True))
    except InputError:  # recent rows may well span too few times or groups to split by
        dataset, folds = _folded(table, config, Classes(about.labels), Split())
    if (lacking := dataset.problem.class_rows < 2).any():
        raise InputError(
            f"{table.origin} has fewer than two rows of class {listing(np.array(dataset.classes.names)[lacking])}, so "
            "the rule would hardly ever choose it. Add rows of that class, older ones if need be."
        )
    notices = list(rare_classes.check(Subject(table, dataset, folds, config.validation, None)))
    table, watch = table.take(dataset.rows.positions), model.watch(flag_rate=False)

    before, candidates = model.apply(table, watch=watch), {}
    for stored in filter(None, (about.shipped, about.incumbent)):
        if all(map(table.find, model.needed_columns(stored))):
            scores = (before if stored is about.shipped else model.apply(table, stored)).decisions.scores
            outside = about.outside.get(stored.name)
            candidates[stored.name] = CandidateScores(stored.name, (TrialScores(scores[folds.rows]),), outside=outside)
        else:
            message = (
                f"The incumbent {stored.name} is not compared, since it needs {listing(model.needed_columns(stored))}."
            )
            notices.append(Notice("incumbent_missing", message))
    summary = replace(
        old.results.data,
        rows=len(dataset),
        judged_rows=len(folds.rows[folds.judged_slots]),
        class_counts=dict(zip(dataset.classes.names, dataset.problem.class_rows.tolist(), strict=True)),
        folds=folds.count,
        repeats=1,
        fingerprint=hashlib.sha256(before.decisions.scores.tobytes() + dataset.truth.tobytes()).hexdigest()[:16],
    )
    overlap = training_overlap(about, before, dataset.truth)
    return Basis(
        record=Record(dataset.rows, folds, candidates, split=replace(dataset.split, automatic=False)),
        summary=summary,
        old_actions=before.decisions.actions[folds.rows[folds.judged_slots]],
        old_names=about.actions.names,
        notices=(*table.notices, *dataset.notices, *notices, *watch.notices(), *overlap),
        needs=("The recent rows came from Python. Save them, and add --data FILE.",) * (table.origin == GIVEN),
        fingerprints=Fingerprints.of(before.features, dataset.truth) if before.features.used else None,
    )


def _folded(table: Table, config: Config, classes: Classes, split: Split) -> tuple[Dataset, Folds]:
    """As for a run with no candidate, and so with no features."""
    weight = config.data.weight and table.find(config.data.weight)
    data = config.data.model_copy(update={"drop": (), "keep": (), "types": {}, "monotone": {}, "weight": weight})
    validation = Validation(folds=config.validation.folds, seed=config.validation.seed)
    bare = config.model_copy(update={"data": data, "candidates": {"defaults": False}, "validation": validation})
    dataset = build_dataset(table, bare, classes, split)
    return dataset, make_folds(dataset, validation)[0]
