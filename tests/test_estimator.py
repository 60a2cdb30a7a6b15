import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from selector import CostSelector, InputError, cost_scorer
from tests.support import COSTS, write_job

# Repeated rows fall into other folds than one weighted row does.
UNLIKE_REPEATS = {f"check_sample_weight_equivalence_on_{kind}_data": "cross-validation" for kind in ("dense", "sparse")}


@parametrize_with_checks(
    [CostSelector(candidates=[LogisticRegression(), "naive_bayes"])], expected_failed_checks=lambda _: UNLIKE_REPEATS
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline_with_clone_cross_validation_and_pickle(rows):
    X, y = rows[["a"]], rows.y
    model = make_pipeline(StandardScaler(), CostSelector(COSTS, positive="bad", candidates=[GaussianNB(), "logistic"]))
    scorer = cost_scorer(COSTS, positive="bad")
    flags = cross_val_predict(LogisticRegression(), X, y, cv=2) == "bad"
    habit = cross_val_score(LogisticRegression(), X, y, scoring=scorer, cv=2).mean()
    assert habit == pytest.approx(-np.where(y == "bad", 5 * ~flags, flags).mean())
    assert cross_val_score(model, X, y, scoring=scorer, cv=2).mean() > habit
    fitted = pickle.loads(pickle.dumps(clone(model).fit(X, y)))
    assert fitted.classes_.tolist() == ["bad", "good"]
    assert ((fitted.predict(X) == "bad") == (fitted.predict_proba(X)[:, 0] >= fitted[-1].threshold_)).all()


def test_uneven_costs_never_guess_the_positive_class(rows):
    with pytest.raises(InputError, match="positive"):
        CostSelector(COSTS).fit(rows.drop(columns="y"), rows.y)


@pytest.mark.parametrize(("n_jobs", "workers"), [(None, 0), (-1, 3), (-2, 2), (np.int64(-3), 1), (-99, 1)])
def test_a_negative_n_jobs_counts_back_from_the_cores(rows, monkeypatch, n_jobs, workers):
    monkeypatch.setattr("selector.api.estimator.cpu_count", lambda: 3)
    fitted = CostSelector(candidates=["naive_bayes"], n_jobs=n_jobs).fit(rows[["a"]], rows.y)
    assert fitted.results_["config"]["execution"]["workers"] == workers


def test_a_random_state_gives_each_fit_its_next_seed(rows):
    def seed_of(chooser):
        return chooser.fit(rows[["a"]], rows.y).results_["config"]["validation"]["seed"]

    chooser = CostSelector(candidates=["naive_bayes"], random_state=np.random.RandomState(7))
    twin = clone(chooser)
    first = seed_of(chooser)
    assert seed_of(twin) == first
    assert seed_of(chooser) != first


def test_a_script_with_its_own_class_and_no_main_guard(rows, tmp_path):
    write_job(tmp_path, rows)
    (tmp_path / "script.py").write_text(
        "import pandas, selector\n"
        "from sklearn.ensemble import HistGradientBoostingClassifier as Boosted\n"
        "class Mine(Boosted): pass\n"
        "rows = pandas.read_csv('rows.csv')\n"
        "X, y = rows[['a', 'b']], rows.y\n"
        "Boosted(max_iter=5).fit(X, y)  # OpenMP has threads from here on\n"
        "for model in (Mine(max_iter=5), Boosted(max_iter=5)):\n"
        "    print(selector.CostSelector(candidates=[model], n_jobs=2).fit(X, y).best_name_)\n"
        "job = {'data': {'target': 'y', 'positive': 'bad'}, 'rank_by': 'f1', 'candidates': {'stored': Mine()}}\n"
        "selector.run(job, rows, out='run')\n"
        "print(selector.load('run', trust=['__main__.Mine']).model.name)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["Mine", "HistGradientBoostingClassifier", "stored"], done.stderr
