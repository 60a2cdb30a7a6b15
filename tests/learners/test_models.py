import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from selector.config.candidates import Candidate
from selector.core.labels import Classes
from selector.fitting.space import distributions, untuned_point
from selector.learners.catalogue import CATALOGUE
from selector.learners.predictor import Predictor
from selector.learners.recipe import build_recipe
from tests.support import ROOT, by_name, codes, imblearn_works, make_rows, needs_scikit_learn, run


class OnlyPredicts(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return (X["a"] > 0).astype(int)


class GivesNan(OnlyPredicts):
    def predict_proba(self, X):
        return np.full((len(X), 2), np.nan)


def test_out_of_fold_scores_equal_scikit_learns(rows, tmp_path):
    rows = rows.dropna().reset_index(drop=True)[["a", "b", "kind", "y"]]
    run(rows, tmp_path, candidates={"logistic": {"params": {"tol": 1e-9}}})
    scores = pd.read_parquet(tmp_path / "scores.parquet")
    columns = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["kind"]))
    model = make_pipeline(columns, LogisticRegression(tol=1e-9))
    expected = cross_val_predict(model, rows, rows.y == "bad", cv=PredefinedSplit(scores.fold), method="predict_proba")
    assert scores["logistic:bad"].to_numpy() == pytest.approx(expected[:, 1], abs=1e-5)


def test_any_kind_of_classifier_and_failures_alone(rows):
    result = run(
        rows,
        candidates={
            "margins": {"model": "sklearn.svm.LinearSVC"},
            "decisions": {"model": OnlyPredicts(), "preprocess": False},
            "nan": {"model": GivesNan()},
            "raises": {"model": "knn", "params": {"n_neighbors": -1}},
            "mix": {"blend": ["margins", "raises"]},
        },
    )
    assert by_name(result)["margins"]["roc_auc"] > 0.8
    assert by_name(result)["decisions"]["roc_auc"] > 0.65
    errors = {each["name"]: each["error"] for each in result.results["failed"]}
    assert list(errors) == ["nan", "raises", "mix"]
    assert "NaN" in errors["nan"] and "n_neighbors" in errors["raises"]


def test_a_class_that_a_fold_lacks_gets_zero():
    class TwoOfThree:
        classes_ = np.array([0, 2])

        def predict_proba(self, X):
            return [[0.3, 0.7]]

    assert Predictor(None, [TwoOfThree()], 3).scores_of(np.zeros((1, 1))).tolist() == [[0.3, 0, 0.7]]
    rows = make_rows(100, classes=2)
    rows.loc[0, "y"] = "fair"
    result = run(
        rows, costs={"default": 1}, candidates={name: {} for name in ("logistic", "svm", "xgboost", "lightgbm")}
    )
    assert "class_missing_from_fold" in codes(result)
    assert result.results["failed"] == []


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_automatic_space_is_valid_and_holds_the_untuned_model(name):
    recipe, space = build_recipe(name, Candidate(search="auto"), Classes((0, 1)), ROOT)
    assert distributions(space, recipe)
    assert untuned_point(space, recipe) or name == "catboost"  # which works its defaults out from the data


def test_very_many_levels_are_learnt_without_leaking():
    rng = np.random.default_rng(0)
    rows, level = make_rows(3000)[["a", "y"]], rng.integers(200, size=3000)
    rows = rows.assign(
        shop=[f"s{n}" for n in level],
        noise=[f"n{n}" for n in rng.integers(1500, size=3000)],
        y=np.where(rng.random(3000) < np.where(level % 2, 0.8, 0.1), "bad", "good"),
    )
    result = run(rows, candidates={"logistic": {}, "lightgbm_small": {}})
    assert all(row["roc_auc"] > 0.8 for row in result.results["ranking"])
    risky, unseen, safe = result.model.predict_proba({"a": [0] * 3, "shop": ["s1", "new", "s2"], "noise": [None] * 3})
    assert risky[1] > unseen[1] > safe[1]


class Doubler(BaseEstimator):
    def fit_resample(self, X, y):
        return np.vstack([X, X[y == 1]]), np.append(y, y[y == 1])


NEEDS_IMBLEARN = pytest.mark.skipif(
    not imblearn_works(), reason="imbalanced-learn is not available for this scikit-learn"
)


@pytest.mark.parametrize("sampler", [Doubler(), pytest.param("imblearn.over_sampling.SMOTE", marks=NEEDS_IMBLEARN)])
def test_weights_and_steps_change_the_fit_and_calibration_undoes_the_shift(rows, sampler):
    result = run(
        rows,
        candidates={
            "plain": {"model": "logistic"},
            "costs": {"model": "logistic", "weights": "costs"},
            "named": {"model": "logistic", "params": {"class_weight": {"bad": 5, "good": 1}}},
            "balanced": {"model": "logistic", "weights": "balanced"},
            "sampled": {"model": "logistic", "steps": [{"step": sampler}]},
            "chosen": {
                "model": "logistic",
                "steps": [{"step": "sklearn.feature_selection.SelectKBest", "params": {"k": 4}}],
            },
        },
        threshold={"tuner": "formula"},
    )
    raw = {name: row["raw_threshold"] for name, row in by_name(result).items()}
    assert raw["plain"] < 0.2 < min(raw["balanced"], raw["sampled"]) < 0.4 < raw["costs"]
    assert raw["named"] == pytest.approx(raw["costs"], abs=0.02)
    assert np.ptp([row["brier"] for row in result.results["ranking"]]) < 0.02


def test_early_stopping_that_nobody_asked_for_fails_no_fit():
    """It comes on by itself above 10,000 rows."""
    rows = make_rows(10_100).assign(g=np.arange(10_100) // 8)
    candidates = {"hist_gradient_boosting": {"params": {"max_iter": 2}}}
    result = run(rows, validation={"group": "g", "time": "none", "folds": 2}, candidates=candidates)
    assert result.results["failed"] == [] and result.model.name == "hist_gradient_boosting"


@needs_scikit_learn("1.7", "takes the rows for early stopping")
def test_early_stopping_keeps_groups_whole(rows, monkeypatch):
    overlaps, fit = [], HistGradientBoostingClassifier.fit

    def spy(self, X, y, sample_weight=None, *, X_val=None, y_val=None):
        overlaps.append(set(X[:, -1]) & set(X_val[:, -1]))
        return fit(self, X, y, X_val=X_val, y_val=y_val)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", spy)
    stopping = {"params": {"early_stopping": True}}
    result = run(
        rows.assign(g=np.arange(400) // 8),
        data={"keep": ["g"]},
        validation={"group": "g"},
        candidates={"hist_gradient_boosting": stopping, "mlp": stopping},
    )
    assert overlaps == [set()] * 6
    assert "would split groups" in result.results["failed"][0]["error"]
