"""`data.monotone`, and ordered grades as scores."""

import numpy as np
import pandas as pd
import pytest

import selector
from selector import InputError
from tests.support import by_name, drawn, make_rows, run

DIRECTIONS = {"a": "increasing", "b": "decreasing"}  # the data goes against both, in places or throughout
ABLE = ["logistic", "spline_logistic", "decision_tree", "entropy_forest", "extra_trees", "hist_gradient_boosting"]
ABLE += ["lightgbm_pairs", "xgboost", "catboost"]
SMALL = {"entropy_forest": {"n_estimators": 10}, "extra_trees": {"n_estimators": 10}, "catboost": {"iterations": 20}}


def wavy(size=500, seed=0):
    rng, rows = np.random.default_rng(seed), make_rows(size, seed).assign(c=np.random.default_rng(9).normal(size=size))
    rows["y"] = drawn(rng, 1.5 * rows.a + 2.5 * np.sin(4 * rows.a) + rows.b.fillna(2000) / 1500 + rows.c - 2)
    rows.loc[:5, "a"] = -9999
    return rows


def worst_step(model):
    """Against either direction, along a grid that reaches far beyond the data."""
    rows, worst = wavy(15, 1).drop(columns="y"), 0
    for name, sign, grid in (("a", 1, np.linspace(-3, 3, 60)), ("b", -1, np.linspace(-2000, 6000, 60))):
        grid = np.concatenate([[-1e6, -9999], grid, [1e6]])
        probe = rows.loc[rows.index.repeat(len(grid))].assign(**{name: np.tile(grid, len(rows))})
        worst = min(worst, (sign * np.diff(model.predict_proba(probe)[:, 1].reshape(len(rows), -1))).min())
    return worst


def test_every_able_model_and_their_stored_blend_are_monotone(tmp_path):
    candidates = {name: {"params": SMALL.get(name, {})} for name in ABLE} | {"all": {"blend": ABLE}}
    settings = {"candidates": candidates, "ship": "all", "validation": {"folds": 2}}
    result = run(wavy(), tmp_path, data={"monotone": DIRECTIONS}, **settings)
    assert result.results["failed"] == []
    assert by_name(result)["all"]["roc_auc"] > 0.7
    model = selector.load(tmp_path).model
    assert worst_step(model) > -1e-9
    assert worst_step(run(wavy(), candidates={"lightgbm_pairs": {}}).model) < -0.01


def test_a_candidate_that_cannot_be_is_set_aside_with_the_reason():
    rows = wavy().assign(card=lambda rows: (rows.y == "bad") + np.random.default_rng(0).normal(0, 0.4, len(rows)))
    candidates = {"logistic": {}, "knn": {}, "mix": {"blend": ["logistic", "knn"]}, "other": {"scores": "c"}}
    result = run(
        rows, data={"monotone": DIRECTIONS}, candidates=candidates | {"card": {"scores": "card"}}, incumbent="card"
    )
    assert {each["name"] for each in result.results["failed"] if "cannot be monotone" in each["error"]} == {
        "knn",
        "mix",
        "other",
    }
    assert by_name(result)["card"]["cost"] < by_name(result)["logistic"]["cost"]
    assert (result.model.name, by_name(result)["card"]["feasible"]) == ("logistic", False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": {"monotone": {"kind": "increasing"}}}, "is a category"),
        ({"data": {"monotone": {"aa": "increasing"}}}, "Did you mean 'a'"),
        ({"data": {"monotone": {"a": "increasing"}, "drop": "a"}}, "is no feature"),
        ({"data": {"monotone": {"a": "up"}}}, "'increasing' or 'decreasing'"),
        ({"data": {"monotone": DIRECTIONS}, "candidates": {"knn": {}}}, "cannot be monotone"),
    ],
)
def test_slips(changes, message):
    with pytest.raises(InputError, match=message):
        run(make_rows(), **changes)


@pytest.mark.parametrize(
    ("grades", "stated"),
    [
        (list("ABCDE"), {}),
        (["AAA", "AA+", "AA-", "A", "BBB"], {}),
        (["A1", "A2", "A10", "B1", "C3"], {}),
        (["very low", "Low", "Medium", "High", "very high"], {}),
        (["gold", "silver", "bronze", "tin", "lead"], {"grades": ["gold", "silver", "bronze", "tin", "lead"]}),
    ],
)
def test_grades_score_like_their_places(grades, stated):
    rows = make_rows()
    place = pd.qcut(rows.a, 5, labels=False)
    found = run(rows.assign(g=np.array(grades)[place]), candidates={"card": {"scores": "g"} | stated})
    expected = run(rows.assign(g=place + 1), candidates={"card": {"scores": "g"}})
    assert found.results["estimate"] == expected.results["estimate"]
    first = grades[place[expected.model.predict(rows.assign(g=place + 1)) == "bad"].min()]
    assert f"flagging grade {first} and those after it" in repr(found)


def test_grades_may_run_the_other_way_and_take_a_fixed_cut(tmp_path):
    rows = make_rows()
    rows["g"] = np.array(list("GECBA"))[pd.qcut(rows.a, 5, labels=False)]
    card = {"scores": "g", "higher_is": "good", "threshold": {"fixed": "C"}}
    run(rows, tmp_path, candidates={"card": card})
    model = selector.load(tmp_path).model
    assert model.predict(pd.DataFrame({"g": list("ABCDGH")})).tolist() == ["bad"] * 2 + ["good"] * 4
    with pytest.raises(InputError, match="must be one of the grades"):
        model.predict({"g": "unrated"})
    with pytest.raises(InputError, match="list them under `grades`"):
        run(rows, candidates={"card": {"scores": "kind"}})
