"""Fits on disk, under a key made of everything that could change them."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import selector.learners
from selector.core.array_files import write_arrays
from selector.core.files import whole_file, write_whole
from selector.core.record import ShuffledScores
from selector.core.versions import FITTING_LIBRARIES, versions
from selector.fitting import tasks, texts
from selector.fitting.execution.rehearsal import rehearse
from selector.fitting.tasks import FinalTask, Fitter, FoldFit, FoldTask
from selector.learners import storage
from selector.learners.final_fit import FinalFit
from selector.tables.sparse import stored_arrays


def digest(*parts: np.ndarray | str | bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(repr((part.shape, part.dtype)).encode())
            hasher.update(np.ascontiguousarray(part.T).data if part.size else b"")
        else:
            hasher.update(part.encode(errors="replace") if isinstance(part, str) else part)
        hasher.update(b"\0")
    return hasher.hexdigest()


def learners_digest() -> str:
    """Of selector's own code that a fit depends on."""
    files = [*sorted(Path(selector.learners.__file__).parent.rglob("*.py")), Path(tasks.__file__), Path(texts.__file__)]
    return digest(*(file.read_text("utf-8") for file in files))


class Keys:
    def __init__(self, fitter: Fitter) -> None:
        self._fitter = fitter
        features = fitter.features
        used = repr(features.used)
        sparse = () if features.sparse is None else stored_arrays(features.sparse)
        weights = () if fitter.weights is None else (fitter.weights,)
        written = [part for each in features.texts.values() for part in (each.codes, "\n".join(each.distinct))]
        self.data = digest(features.numbers, features.codes, *written, *sparse, *weights, fitter.truth, used)
        libraries = [versions().get(name) for name in ("python", *FITTING_LIBRARIES)]
        setting = repr((fitter.seed, fitter.classes, fitter.folds.by_time, fitter.must_keep_units, libraries))
        groups = "" if fitter.folds.groups is None else fitter.folds.groups
        self._common = digest(self.data, fitter.folds.units, groups, setting, learners_digest())
        self._folds = [digest(fitter.folds.test(fold)) for fold in fitter.folds.folds]

    @cached_property
    def _frame(self) -> str:
        frame = self._fitter.features.frame
        assert frame is not None
        return digest(pd.util.hash_pandas_object(frame).to_numpy(), repr(frame.dtypes.to_dict()))

    @cached_property
    def _regrets(self) -> str:
        return digest(self._fitter.regrets)

    def of(self, task: FoldTask | FinalTask) -> str:
        recipe = task.recipe
        return digest(
            self._common,
            self._folds[task.fold] if isinstance(task, FoldTask) else "all rows",
            recipe.fingerprint(),
            self._regrets if recipe.weights == "costs" else "",
            "" if recipe.encoding else self._frame,
        )[:32]


@dataclass(frozen=True)
class Shelf:
    """Where one run folder keeps its fits."""

    folds: Path
    finals: Path


class Cache:
    """Holds no pickles, so reading it runs no code. A damaged entry is a miss.

    It writes to the first shelf, and reads from all.
    """

    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self._shelves, self._own = shelves, shelves[0]

    def read(self, key: str, task: FoldTask | FinalTask) -> FoldFit | FinalFit | None:
        for shelf in self._shelves:
            found: FoldFit | FinalFit | None = None
            with suppress(Exception):
                if isinstance(task, FoldTask):
                    found = self._read_fold(shelf, key, task.shuffle)
                else:
                    found = self._read_final(shelf, key)
            if found is not None:
                if shelf is not self._own:
                    self.write(key, task, found)
                return found
        return None

    def _read_fold(self, shelf: Shelf, key: str, shuffle: bool) -> FoldFit | None:
        with (shelf.folds / f"{key}.npz").open("rb") as file, np.load(file) as saved:
            seconds, warnings, was_shuffled = json.loads(str(saved["about"]))
            shuffled = (
                ShuffledScores(saved["shuffled_rows"], saved["shuffled_scores"]) if "shuffled_rows" in saved else None
            )
            return (
                None if shuffle and not was_shuffled else FoldFit(saved["scores"], seconds, tuple(warnings), shuffled)
            )

    def _read_final(self, shelf: Shelf, key: str) -> FinalFit | None:
        paths = [shelf.finals / f"{key}{suffix}" for suffix in storage.SUFFIXES]
        stored = storage.unpack({path.suffix: path.read_bytes() for path in paths if path.exists()})
        if stored.manifest.needs_trust or stored.manifest.not_stored:
            return None
        return storage.open_fit(stored, (), rehearse)

    def write(self, key: str, task: FoldTask | FinalTask, outcome: FoldFit | FinalFit) -> None:
        if isinstance(outcome, FinalFit):
            for suffix, content in storage.pack(outcome).items():
                write_whole(self._own.finals / f"{key}{suffix}", content)
            return
        assert isinstance(task, FoldTask)
        arrays = {
            "scores": outcome.scores,
            "about": np.array(json.dumps([outcome.seconds, outcome.warnings, task.shuffle])),
        }
        if outcome.shuffled:
            arrays |= {"shuffled_rows": outcome.shuffled.rows, "shuffled_scores": outcome.shuffled.scores}
        with whole_file(self._own.folds / f"{key}.npz") as file:
            write_arrays(file, arrays)
