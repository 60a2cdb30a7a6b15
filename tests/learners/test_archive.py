"""Users' own estimators: stored with probe rows, loaded without needless trust, and checked."""

import argparse
import io
import json
import os
import signal
import struct
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler
from sklearn.svm import SVC

import selector
from selector import InputError
from selector.fitting.execution.rehearsal import rehearse
from selector.learners.archive.allowed import is_allowed
from selector.learners.archive.files import Archive, dump_estimators
from selector.learners.storage import open_fit, unpack
from tests.support import codes, command, make_rows, run, with_wild_field, write_job


def as_read(*steps):
    return {"model": make_pipeline(*steps) if len(steps) > 1 else steps[0], "preprocess": False}


ORDINARY = {
    "calibrated": {"model": CalibratedClassifierCV(SVC(), ensemble=False)},
    "isotonic": {"model": CalibratedClassifierCV(RandomForestClassifier(3), method="isotonic", cv=2)},
    "splines": {"model": make_pipeline(SplineTransformer(), LogisticRegression())},
    "grid": {"model": GridSearchCV(LogisticRegression(), {"tol": [0.1, 0.01]}, scoring="f1", cv=2)},
    "boosting": {"model": GradientBoostingClassifier(n_estimators=3)},
    "k-d tree": {"model": make_pipeline(KNeighborsClassifier(algorithm="kd_tree", metric="chebyshev"))},
    "ball tree": {"model": make_pipeline(KNeighborsClassifier(algorithm="ball_tree", metric="canberra"))},
    "categories": as_read(HistGradientBoostingClassifier(max_iter=3)),
    "selected": as_read(
        make_column_transformer(
            (StandardScaler(), make_column_selector(dtype_include=np.number)),
            (OneHotEncoder(), make_column_selector(dtype_include="category")),
        ),
        LogisticRegression(),
    ),
    "index": as_read(ColumnTransformer([("scaled", StandardScaler(), pd.Index(["a", "b"]))]), LogisticRegression()),
    **{name: {"steps": [{"step": StandardScaler()}], "params": params} for name, params in
       (("lightgbm", {}), ("xgboost", {}), ("catboost", {"iterations": 5}))},
}  # fmt: skip


def typed_rows(seed=0):
    return make_rows(200, seed).dropna().astype({"kind": "category"})


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_parts_are_stored_with_probes_and_need_no_trust(name, tmp_path):
    result = run(typed_rows(), tmp_path, candidates={name: ORDINARY[name]}, validation={"folds": 2})
    assert "model_not_stored" not in codes(result) and result.results["notes"] == []
    assert len(np.load(next(tmp_path.glob("estimators/*.npz")))["probe_scores"]) == 32
    loaded = selector.load(tmp_path).model
    assert loaded.predict_proba(typed_rows(1)) == pytest.approx(result.model.predict_proba(typed_rows(1)))


def test_only_what_a_harmless_module_defines_is_allowed():
    assert is_allowed("sklearn.model_selection._split.KFold")
    assert not is_allowed("sklearn.model_selection._split.signature")
    assert not is_allowed("os.system")


def test_probe_rows_are_made_up(tmp_path):
    rows = typed_rows().assign(note=lambda rows: [f"the client said secret{n} twice" for n in range(len(rows))])
    mine = as_read(make_column_transformer((TfidfVectorizer(), "note"), ("passthrough", ["a"])), LogisticRegression())
    run(rows, tmp_path, candidates={"mine": mine})
    stored = np.load(next(tmp_path.glob("estimators/*.npz")))["probe_inputs"]
    probes = pd.read_parquet(io.BytesIO(stored.tobytes()))
    assert probes.note.str.contains("client").any() and not probes.note.str.contains("secret").any()
    assert len(probes.merge(rows, on=["a", "b"])) == 0


def test_own_code_is_used_under_other_versions_unless_its_scores_change(rows, tmp_path):
    source = (
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB):\n"
        "    def predict_proba(self, X):\n"
        "        return super().predict_proba(X * SCALE)\n"
    )
    (tmp_path / "probed.py").write_text(source + "SCALE = 1\n")
    selector.run(write_job(tmp_path, rows, candidates={"mine": {"model": "probed.Mine"}}), out=tmp_path / "run")
    description = json.loads((tmp_path / "run/model.json").read_text())
    description["versions"]["scikit-learn"] = "1.2.0"
    (tmp_path / "run/model.json").write_text(json.dumps(description))
    predict = ("predict", "run", "rows.csv", "--trust", "probed.Mine")
    assert command(*predict, cwd=tmp_path).stderr == ""
    (tmp_path / "probed.py").write_text(source + "SCALE = 1.001\n")
    refusal = command(*predict, cwd=tmp_path, status=2).stderr
    assert "probe rows" in refusal and "made with scikit-learn 1.2.0" in refusal


@pytest.mark.parametrize(
    ("estimator", "field", "value"),
    [
        (RandomForestClassifier(2), "right_child", 10**9),
        (RandomForestClassifier(2), "left_child", 0),
        (GradientBoostingClassifier(n_estimators=2), "feature", 10**9),
        (HistGradientBoostingClassifier(max_iter=2), "left", 10**9),
        (HistGradientBoostingClassifier(max_iter=2), "feature_idx", -(10**9)),
        (KNeighborsClassifier(algorithm="kd_tree"), "idx_end", 10**9),
    ],
)
def test_a_wild_index_in_an_archive_is_an_error(estimator, field, value):
    rows = typed_rows()
    archive = dump_estimators([estimator.fit(rows[["a", "b"]], rows.y)])
    with pytest.raises(ValueError, match="out of order"):
        Archive(with_wild_field(archive, field, value)).load(())


def test_a_crash_in_a_rehearsal_is_an_error():
    with pytest.raises(ValueError, match="crashed"):
        rehearse(lambda: os.kill(os.getpid(), signal.SIGKILL))


def test_an_xgboost_model_with_a_wild_node_is_an_error(tmp_path):
    run(typed_rows(), tmp_path, candidates={"xgboost": {}})
    stored = unpack({file.suffix: file.read_bytes() for file in tmp_path.glob("estimators/*")})
    model = bytearray(stored.arrays["model"].tobytes())
    first = model.index(b"left_children[$l#L") + len(b"left_children[$l#L") + 8
    model[first : first + 4] = struct.pack(">i", 10**9)
    edited = replace(stored, arrays={**stored.arrays, "model": np.frombuffer(model, np.uint8)})
    with pytest.raises(ValueError, match=r"crashed|out of order|XGBoostError"):
        open_fit(edited, (), rehearse)


def test_an_own_class_is_refused_before_it_is_built():
    with pytest.raises(InputError, match=r"--trust argparse\.Namespace"):
        Archive(dump_estimators([argparse.Namespace()])).load(())
