"""Fits on disk, under a key made of everything that could change them."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

import selector.models
from selector.files import whole_file
from selector.fitting import tasks
from selector.fitting.tasks import FinalTask, FoldFit, FoldTask, Workbench
from selector.models.archive import Trained, read_trained, write_trained
from selector.records import Probe
from selector.versions import versions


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


class Keys:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        features = bench.features
        used = repr([column for column, _ in features.blocks()])
        self.data = digest(features.numbers, features.codes, bench.truth, used)
        own_code = [*sorted(Path(selector.models.__file__).parent.glob("*.py")), Path(tasks.__file__)]
        libraries = [
            versions().get(name) for name in ("python", "scikit-learn", "lightgbm", "numpy", "scipy", "pandas")
        ]
        setting = repr((bench.seed, bench.classes, bench.folds.by_time, bench.folds.by_group, libraries))
        self._common = digest(self.data, bench.folds.units, setting, *(file.read_bytes() for file in own_code))
        self._folds = [digest(fold.train, fold.test) for fold in bench.folds.folds]

    @cached_property
    def _frame(self) -> str:
        frame = self._bench.features.frame
        assert frame is not None
        return digest(pd.util.hash_pandas_object(frame).to_numpy(), repr(frame.dtypes.to_dict()))

    @cached_property
    def _regrets(self) -> str:
        return digest(self._bench.regrets)

    def of(self, task: FoldTask | FinalTask) -> str:
        recipe = task.recipe
        return digest(
            self._common,
            self._folds[task.fold] if isinstance(task, FoldTask) else "all rows",
            recipe.fingerprint(),
            self._regrets if recipe.weights == "costs" else "",
            "" if recipe.encoding else self._frame,
        )[:32]


class Cache:
    """Holds no pickles, so reading it runs no code. A damaged entry is a miss."""

    def __init__(self, folds: Path, finals: Path) -> None:
        self._folds, self._finals = folds, finals

    def read(self, key: str, task: FoldTask | FinalTask) -> FoldFit | Trained | None:
        try:
            return self._read_fold(key, task.probe) if isinstance(task, FoldTask) else self._read_final(key)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None

    def _read_fold(self, key: str, probed: bool) -> FoldFit | None:
        with (self._folds / f"{key}.npz").open("rb") as file, np.load(file) as saved:
            seconds, warnings, was_probed = json.loads(str(saved["about"]))
            probe = Probe(saved["probe_rows"], saved["probe_scores"]) if "probe_rows" in saved else None
            return None if probed and not was_probed else FoldFit(saved["scores"], seconds, tuple(warnings), probe)

    def _read_final(self, key: str) -> Trained | None:
        trained = read_trained(self._finals, key)
        return None if trained.summary.needs_trust or trained.summary.not_stored else trained

    def write(self, key: str, task: FoldTask | FinalTask, outcome: FoldFit | Trained) -> None:
        if isinstance(outcome, Trained):
            write_trained(self._finals, key, outcome)
            return
        assert isinstance(task, FoldTask)
        arrays = {
            "scores": outcome.scores,
            "about": np.array(json.dumps([outcome.seconds, outcome.warnings, task.probe])),
        }
        if outcome.probe:
            arrays |= {"probe_rows": outcome.probe.rows, "probe_scores": outcome.probe.scores}
        with whole_file(self._folds / f"{key}.npz") as file:
            np.savez(file, allow_pickle=False, **arrays)
