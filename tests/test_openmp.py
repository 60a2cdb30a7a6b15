"""A system with no OpenMP library, on which importing LightGBM or XGBoost fails."""

import os
import sys

import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import selector
from selector import RunError
from selector.core.openmp import stop_if_openmp_is_missing
from selector.data.dependence import quick_model
from tests.support import command, config, plan_for, run, write_job

LINUX = "libgomp.so.1: cannot open shared object file: No such file or directory"
ADVICE = r"(?s)OpenMP.*install libgomp1.*dnf install libgomp.*apk add libgomp.*brew install libomp"
FEW_TREES = {"params": {"n_estimators": 5}}


@pytest.fixture
def broken(tmp_path):
    """A folder with libraries that fail as the real ones do."""
    folder = tmp_path / "broken"
    folder.mkdir()
    (folder / "lightgbm.py").write_text(f"raise OSError({LINUX!r})")
    (folder / "xgboost.py").write_text(f"raise ValueError('XGBoost Library could not be loaded: {LINUX}')")
    return folder


@pytest.fixture
def remove_openmp(broken, monkeypatch):
    def remove():
        monkeypatch.syspath_prepend(broken)
        for name in [name for name in sys.modules if name.partition(".")[0] in ("lightgbm", "xgboost")]:
            monkeypatch.delitem(sys.modules, name)

    return remove


class ImportsLate(LogisticRegression):
    def fit(self, X, y):
        import lightgbm  # noqa: F401


@pytest.mark.parametrize(
    "candidates",
    [
        {"defaults": True},
        {"logistic": {}, "xgboost": {}},
        {"logistic": {}, "mine": {"model": "lightgbm.LGBMClassifier"}},
        {"logistic": {}, "mine": {"model": ImportsLate}},
    ],
)
def test_a_run_stops_and_names_the_package(rows, remove_openmp, candidates):
    remove_openmp()
    with pytest.raises(RunError, match=ADVICE):
        run(rows, candidates=candidates)


def test_so_does_the_search_for_entities_and_clocks(rows, remove_openmp):
    dataset = plan_for(rows).dataset
    remove_openmp()
    with pytest.raises(RunError, match=ADVICE):
        quick_model.held_out_errors(dataset.features, dataset.rows.truth, [])


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "hist_gradient_boosting", "archived"])
def test_a_stored_model_is_not_called_damaged(rows, tmp_path, remove_openmp, name):
    candidates = {
        "hist_gradient_boosting": {"params": {"max_iter": 5}},  # LightGBM scores its stored form
        "archived": make_pipeline(LGBMClassifier(n_estimators=5, verbose=-1)),
    }
    run(rows, tmp_path / "run", candidates={name: candidates.get(name, FEW_TREES)}, validation={"folds": 2})
    remove_openmp()
    with pytest.raises(RunError, match=ADVICE):
        selector.load(tmp_path / "run").model.predict(rows)


def test_other_models_do_without(rows, tmp_path, remove_openmp):
    remove_openmp()
    selector.run(config(execution={"workers": 0}), rows, tmp_path / "run")
    assert set(selector.load(tmp_path / "run").model.predict(rows)) == {"bad", "good"}


def test_the_command_says_so_with_no_traceback(rows, tmp_path, broken):
    write_job(tmp_path, rows, candidates={"defaults": True})
    search_path = os.pathsep.join(filter(None, [str(broken), os.environ.get("PYTHONPATH")]))
    done = command("run", "job.yaml", cwd=tmp_path, status=1, env=os.environ | {"PYTHONPATH": search_path})
    assert "apt-get install libgomp1" in done.stderr and not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    "words",
    [
        "Error loading shared library libgomp.so.1: No such file or directory (needed by lib_lightgbm.so)",
        "dlopen(/v/lib_lightgbm.dylib, 0x0006): Library not loaded: @rpath/libomp.dylib",
        r"Could not find module 'C:\v\lib_lightgbm.dll' (or one of its dependencies).",
    ],
)
def test_the_words_of_other_systems(words):
    with pytest.raises(RunError, match=ADVICE):
        stop_if_openmp_is_missing(OSError(words))


def test_another_fault_of_the_library_is_shown_as_it_is(rows, broken, remove_openmp):
    (broken / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot allocate memory in static TLS block')")
    remove_openmp()
    with pytest.raises(selector.InputError, match="static TLS block"):
        run(rows, candidates={"lightgbm": {}})
