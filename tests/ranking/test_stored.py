"""Which candidate is stored, and that the estimate describes it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import selector
from selector.config.portfolios import PORTFOLIOS
from selector.learners import catalogue
from selector.learners.portable.form import Form
from selector.learners.thrift import Thrift
from tests.support import by_name, drawn, make_rows, plan_for, run, savings_on

QUICK = {"candidates": {}, "effort": "quick"}


def test_the_blend_is_stored_unless_another_is_clearly_better():
    rivals_won = 0
    for seed in range(5):
        result = run(make_rows(900, seed), **QUICK)
        results, blend = result.results, by_name(result)["blend"]
        assert results["winner"] == results["ranking"][0]["name"]
        assert results["shipped"] == result.model.name == ("blend" if blend["as_good"] else results["winner"])
        if results["shipped"] != results["winner"]:
            rivals_won += 1
            assert blend["cost"] <= results["estimate"]["cost"] == result.model.description.promise.cost
            assert "Use blend" in repr(result) and f"{results['winner']} ranks first, but so small" in repr(result)
    assert rivals_won


def test_a_clearly_better_candidate_is_stored():
    rng, rows = np.random.default_rng(0), make_rows(600)
    rows["oracle"] = (rows.y == "bad") + rng.normal(0, 0.3, 600)
    result = run(rows, candidates={"defaults": True, "oracle": {"scores": "oracle"}}, effort="quick")
    assert result.model.name == result.winner == "oracle"


def test_the_estimate_is_of_the_candidate_that_ship_names(rows):
    result = run(rows, candidates={"logistic": {}, "decision_tree": {}}, ship="decision_tree")
    tree = by_name(result)["decision_tree"]
    assert result.winner == "logistic" and result.results["estimate"]["cost"] == pytest.approx(tree["cost"])


def test_a_preset_of_no_portfolio_can_still_be_named(rows):
    plan = plan_for(rows, candidates={}, ship="entropy_forest")
    assert set(plan.recipes) == {*PORTFOLIOS["standard"], "entropy_forest"}


def test_thorough_goes_on_without_catboost(rows, monkeypatch):
    monkeypatch.setattr(catalogue, "find_spec", lambda _: None)
    plan = plan_for(rows, candidates={}, effort="thorough")
    assert plan.set_aside == {"catboost_pairs": "it needs `pip install catboost`"} and "deep_trees" in plan.recipes


def test_the_default_model_is_portable_and_holds_no_training_value(tmp_path):
    rng = np.random.default_rng(0)
    rows = make_rows(500).assign(a=lambda rows: rows.a + rng.random(500) * 1e-4, count=rng.poisson(4, 500))
    run(rows, tmp_path, candidates={}, ship="blend", validation={"repeats": 1})
    forms = [predictor.estimators[0] for predictor in selector.load(tmp_path).model.predictors.values()]
    assert len(forms) == len(PORTFOLIOS["standard"]) and all(isinstance(form, Form) for form in forms)
    numbers = [values.ravel() for form in forms for values in form.arrays().values() if values.dtype.kind == "f"]
    assert np.isin(rows.a.astype(np.float32), np.concatenate(numbers).astype(np.float32)).mean() < 0.02


def copied(seed, size, repeats_label):
    """Draws from 500 distinct rows, each with a label of its own or a fresh one each time."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    distinct = pd.DataFrame(fixed.normal(size=(500, 3)).round(3), columns=list("abc"))
    rows = distinct.assign(y=drawn(fixed, distinct.a - 1)).iloc[rng.integers(500, size=size)].reset_index(drop=True)
    return rows if repeats_label else rows.assign(y=drawn(rng, rows.a - 1))


def test_copies_get_a_cautious_promise_and_a_model_that_knows_them(tmp_path):
    settings = QUICK | {"validation": {"group": "none", "time": "none"}}
    result = run(copied(1, 1200, repeats_label=True), tmp_path, **settings)
    saved = savings_on(selector.load(tmp_path), copied(2, 3000, repeats_label=True))
    assert result.results["estimate"]["savings"] < 0.3 and saved > 0.7
    assert result.results["returning"]["savings"] == pytest.approx(saved, abs=0.15) and "copies" in repr(result)
    assert run(copied(1, 1200, repeats_label=False), **settings).model.description.known_rows is None


def test_a_thinned_fit_gives_the_probabilities_of_a_whole_one():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.normal(size=20_000).round(3)})
    model = run(rows.assign(y=drawn(rng, rows.a - 4)), candidates={"ridge_logistic": {}}).model
    predictor, new = model.predictors["ridge_logistic"], pd.DataFrame({"a": [0.0, 1.0, 2.0]})
    assert predictor.class_factors[0] > 3
    assert predictor.scores(model.apply(model.table(new)).features) == pytest.approx(expit(new.a - 4), rel=0.2)


def test_thinning_keeps_rare_classes_whole():
    truth = np.repeat([0, 1, 2], [90_000, 60_000, 40])
    rows, factors = Thrift(thins=True, most_rows=30_000).sample(truth, 3, seed=0)
    assert np.bincount(truth[rows]) * factors == pytest.approx([90_000, 60_000, 40])
    assert factors[2] == 1 and len(rows) < 30_100


def test_a_sample_of_many_rows_is_encoded_and_scored_in_parts_as_it_would_be_whole(monkeypatch):
    rows = make_rows(3000).assign(store=lambda rows: [f"s{n % 90}" for n in range(len(rows))])
    rows.loc[rows.index[rows.y == "bad"][60:], "y"] = "good"
    settings = {"candidates": {"spline_logistic": {}, "lightgbm_pairs": {"params": {"n_estimators": 10}}}}
    whole = run(rows, **settings)
    monkeypatch.setattr("selector.learners.encoding.CHUNK_CELLS", 1)
    monkeypatch.setattr("selector.learners.predictor.MOST_CELLS", 2000)
    in_parts = run(rows, **settings)
    assert all(each.class_factors for each in in_parts.model.predictors.values())
    assert in_parts.out_of_fold.p_bad.to_numpy() == pytest.approx(whole.out_of_fold.p_bad.to_numpy())
