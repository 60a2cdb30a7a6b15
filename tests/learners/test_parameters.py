import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from selector import InputError
from selector.learners.by_column import translated
from tests.support import by_name, drawn, plan_for, run

FEW_FOLDS = {"validation": {"folds": 2}, "threshold": {"tuner": "formula"}}


@pytest.mark.parametrize(
    ("alias", "name", "value"),
    [
        ("eta", "learning_rate", 0.6),
        ("max_leaves", "num_leaves", 2),
        ("l2_regularization", "reg_lambda", 50),
        ("num_iterations", "n_estimators", 3),
        ("min_data", "min_child_samples", 60),
        ("sub_feature", "colsample_bytree", 0.3),
    ],
)
@pytest.mark.parametrize("model", ["lightgbm", "lightgbm_small"])
def test_lightgbm_takes_a_parameter_by_any_name(rows, model, alias, name, value):
    candidates = {each: {"model": model, "params": {each: value}} for each in (alias, name)} | {model: {}}
    found = {key: row["brier"] for key, row in by_name(run(rows, candidates=candidates, **FEW_FOLDS)).items()}
    assert found[alias] == found[name] != found[model]


def test_aliases_in_objects_and_searches(rows):
    objects = {name: LGBMClassifier(verbose=-1, **{name: 0.6}) for name in ("eta", "learning_rate")}
    assert len({row["brier"] for row in by_name(run(rows, candidates=objects, **FEW_FOLDS)).values()}) == 1
    _, space = plan_for(rows, candidates={"lightgbm": {"search": "auto", "params": {"num_iterations": 5}}}).recipes[
        "lightgbm"
    ]
    assert "n_estimators" not in space and "num_leaves" in space
    with pytest.raises(InputError, match="two names for one parameter"):
        plan_for(rows, candidates={"lightgbm": {"params": {"eta": 0.1}, "search": {"learning_rate": [0.1, 0.2]}}})


def test_the_users_settings_beat_selectors_own_and_lists_serve_as_tuples(rows):
    scaler = {"step": "sklearn.preprocessing.MinMaxScaler", "params": {"feature_range": [0, 2]}}
    candidates = {
        "catboost": {"params": {"silent": True, "iterations": 3}},
        "lightgbm": {"params": {"force_row_wise": True, "n_estimators": 3}},
        "logistic": {"steps": [scaler]},
        "ridge_logistic": {"params": {"alpha": 1e4}},
        "same": {"model": "ridge_logistic", "params": {"C": 1e-4}},
    }
    result = run(rows, candidates=candidates, **FEW_FOLDS)
    assert result.results["failed"] == []
    assert by_name(result)["ridge_logistic"]["brier"] == pytest.approx(by_name(result)["same"]["brier"])


def wavy():
    rng = np.random.default_rng(0)
    debt = rng.uniform(0, 4, 1500).round(3)
    rows = pd.DataFrame({"debt": debt, "region": rng.choice(list("nsew"), 1500), "age": rng.normal(size=1500)})
    return rows.assign(y=drawn(rng, debt / 2 + 2 * np.sin(4 * debt) + rows.age - 2))


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("lightgbm", {"monotone_constraints": [1, 0, 0]}),
        ("lightgbm_pairs", {"mc": "1,0,0", "n_estimators": 60}),
        ("xgboost", {"monotone_constraints": "(1,0,0)"}),
        ("xgboost", {"monotone_constraints": [1, 0, 0], "interaction_constraints": [[0, 1], [2]]}),
        ("hist_gradient_boosting", {"monotonic_cst": {"debt": 1}, "max_iter": 20}),
        ("decision_tree", {"monotonic_cst": [1, 0, 0], "max_depth": 5}),
        ("catboost", {"monotone_constraints": [1, 0, 0], "iterations": 20}),
    ],
)
def test_a_list_by_position_follows_the_users_columns(model, params):
    fitted = run(wavy(), candidates={model: {"params": params}}, **FEW_FOLDS).model
    chances = fitted.predict_proba({"debt": np.linspace(0, 4, 50), "region": ["n"] * 50, "age": np.zeros(50)})[:, 1]
    assert np.diff(chances).min() >= 0 and chances[-1] > chances[0]


def test_positions_are_moved_with_their_columns():
    sources = [("kind", False), ("kind", False), ("a", True), ("a", False), ("b", True)]
    names = ["a", "kind", "b"]
    assert translated("interaction_cst", [[0, 2], [1]], names, sources) == [[2, 3, 4], [0, 1]]
    assert translated("feature_contri", [0.5, 2, 1], names, sources) == [2, 2, 0.5, 0.5, 1]


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        ({"params": {"monotone_constraints": [1, 0]}}, "one value for each of the 3 features"),
        ({"params": {"monotone_constraints": [0, 1, 0]}}, "'region' is a category"),
        ({"params": {"categorical_feature": [1]}}, "preprocess: false"),
        ({"params": {"mc": [1, 0, 0]}, "steps": [{"step": "sklearn.decomposition.PCA"}]}, "goes by column position"),
        ({"model": make_pipeline(ColumnTransformer([("one", "passthrough", [0])]), LogisticRegression())}, "position"),
    ],
)
def test_what_cannot_follow_the_columns_is_refused(candidate, message):
    with pytest.raises(InputError, match=message):
        plan_for(wavy(), candidates={"lightgbm": candidate})


def test_positions_are_refused_if_selector_has_left_a_column_out():
    with pytest.raises(InputError, match="'id' left out moves the positions"):
        plan_for(wavy().assign(id=np.arange(1500)), candidates={"lightgbm": {"params": {"mc": [1, 0, 0]}}})
