"""Each portable form against the estimator that it came from, and against edits of its own arrays."""

import pickle
import random
import warnings

import numpy as np
import pytest
import skops.io
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from selector.learners.archive.schema import read_plain
from selector.learners.portable import forest
from selector.learners.portable.conversions import portable_form
from selector.learners.predictor import Predictor


def lightgbm(**params):
    return LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1, **params)


def catboost(**params):
    return CatBoostClassifier(iterations=5, verbose=False, allow_writing_files=False, thread_count=1, **params)


WITHOUT_GAPS = [
    LogisticRegression(),
    LogisticRegression(fit_intercept=False),
    GaussianNB(),
    *(MLPClassifier((5, 4), activation=name, max_iter=9) for name in ("relu", "tanh", "logistic", "identity")),
    KNeighborsClassifier(),
    KNeighborsClassifier(weights="distance", metric="cosine"),
    *(SVC(kernel=name, coef0=0.3) for name in ("rbf", "linear", "poly", "sigmoid")),
    *([SVC(probability=True)] if "probability" in SVC().get_params() else []),
    DecisionTreeClassifier(),
    DecisionTreeClassifier(min_samples_leaf=1000),
    RandomForestClassifier(7, class_weight="balanced"),
    ExtraTreesClassifier(7, max_leaf_nodes=30),
]
WITH_GAPS = [
    HistGradientBoostingClassifier(max_iter=8),
    HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=1000),
    lightgbm(),
    lightgbm(min_child_samples=1000),
    lightgbm(boosting_type="dart"),
    lightgbm(boosting_type="rf", subsample=0.5, subsample_freq=1),
    lightgbm(linear_tree=True),
    lightgbm(categorical_column=[0], min_data_per_group=5, cat_smooth=1),
    *(XGBClassifier(n_estimators=5, n_jobs=1, booster=name) for name in ("gbtree", "dart", "gblinear")),
    XGBClassifier(n_estimators=5, n_jobs=1, tree_method="exact", gamma=1),
    catboost(),
    catboost(grow_policy="Depthwise"),
]


def sample(seed, classes, gaps):
    rng = np.random.default_rng(seed)
    inputs = np.column_stack([rng.integers(6, size=300), rng.normal(size=(300, 3)).round(2)])
    signal = inputs[:, 0] % 2 + inputs[:, 1] + rng.normal(size=300)
    labels = np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)
    if gaps:
        inputs[(rng.random(300) < 0.3) & (labels == 1), 2] = np.nan
    return inputs, labels


def fitted(estimator, classes=2):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return clone(estimator).fit(*sample(0, classes, any(estimator is each for each in WITH_GAPS)))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("estimator", WITHOUT_GAPS + WITH_GAPS, ids=lambda each: type(each).__name__)
def test_a_form_scores_like_its_estimator(estimator, classes):
    model = fitted(estimator, classes)
    inputs = sample(1, classes, any(estimator is each for each in WITH_GAPS))[0]
    expected = Predictor(None, [model], classes).scores_of(inputs)
    for source in (model, read_plain(skops.io.dumps(model))):
        form = portable_form(source)
        form = type(form).of_arrays(form.arrays())
        form.check(4)
        assert Predictor(None, [form], classes).scores_of(inputs) == pytest.approx(expected, abs=1e-7)
    copied = pickle.loads(pickle.dumps(form))
    assert Predictor(None, [copied], classes).scores_of(inputs[:1]) == pytest.approx(expected[:1], abs=1e-7)


def test_a_forest_gives_a_row_the_same_bits_in_any_batch(monkeypatch):
    form, inputs = portable_form(fitted(RandomForestClassifier(30, min_samples_leaf=7))), sample(1, 2, False)[0]
    expected = form.predict_proba(inputs)
    assert (form.predict_proba(inputs[5:6]) == expected[5]).all()
    for walks in (70, 1000):
        monkeypatch.setattr(forest, "WALKS", walks)
        assert (form.predict_proba(inputs) == expected).all()


def refuses(form, inputs):
    """A crash or a hang would end the test run."""
    try:
        form.check(4)
        form.predict_proba(inputs)
    except Exception:
        return True
    return False


@pytest.mark.parametrize("field", ["roots", "left", "right", "features"])
@pytest.mark.parametrize("value", [-7, 10**9])
def test_a_forest_with_a_wild_index_is_refused(field, value):
    arrays = portable_form(fitted(RandomForestClassifier(3))).arrays()
    arrays[field][0] = value
    with pytest.raises(ValueError, match="of a tree"):
        forest.Forest.of_arrays(arrays).check(4)


@pytest.mark.parametrize("estimator", [each for each in WITH_GAPS if isinstance(each, LGBMClassifier)][2:])
def test_edited_lightgbm_text_never_crashes(estimator):
    form, inputs, rng = portable_form(fitted(estimator, 3)), sample(1, 3, True)[0], random.Random(0)
    lines, refused = form.text.split(b"\n"), 0
    for _ in range(150):
        edited = list(lines)
        at = rng.randrange(60)
        name, equals, values = edited[at].partition(b"=")
        words = values.split(b" ")
        words[rng.randrange(len(words))] = rng.choice([b"", b"0", b"1", b"-1", b"-99", b"999999999", b"nan", b"1 1"])
        edited[at] = name + equals + b" ".join(words) if rng.random() < 0.9 else b""
        refused += refuses(type(form)(form.classes_, b"\n".join(edited)), inputs)
    assert 20 < refused < 150
