import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import selector
from tests.support import command, make_rows, run


def planted(seed, size):
    """Each bad row is so for one of four causes. Gives the rows and each one's cause."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(size, 8)).round(2)).add_prefix("noise ")
    cause = rng.choice(["", "heat", "pressure", "maker", "note"], size, p=[0.76, 0.06, 0.06, 0.06, 0.06])
    rows["heat"] = (rng.normal(size=size) + 6 * (cause == "heat")).round(2)
    rows["pressure"] = (1000 + 50 * rng.normal(size=size) - 300 * (cause == "pressure")).round()
    rows["maker"] = np.where(cause == "maker", "Zed", rng.choice(["Ace", "Bix"], size))
    filler = rng.choice([f"w{n}" for n in range(50)], (size, 5))
    rows["note"] = [
        " ".join([*words, "cracked" if why == "note" else "fine"]) for words, why in zip(filler, cause, strict=True)
    ]
    return rows.assign(y=np.where((cause != "") ^ (rng.random(size) < 0.01), "bad", "good")), cause


def pipeline():
    from sklearn.feature_extraction.text import CountVectorizer

    columns = make_column_transformer(
        (OneHotEncoder(), ["maker"]), (CountVectorizer(), "note"), remainder="passthrough", sparse_threshold=0
    )
    return {
        "model": make_pipeline(columns, HistGradientBoostingClassifier(max_iter=40, max_depth=4)),
        "preprocess": False,
    }


SMALL = {"xgboost": {"n_estimators": 30}, "catboost": {"iterations": 60}, "random_forest": {"n_estimators": 30}}


@pytest.mark.parametrize("name", ["defaults", "logistic", "hist_gradient_boosting", "svm", "pipeline", *SMALL])
def test_the_first_reason_is_the_planted_cause(name):
    candidates = {
        name: True if name == "defaults" else pipeline() if name == "pipeline" else {"params": SMALL.get(name, {})}
    }
    costs, data = {"false_negative": 1, "false_positive": 1}, {"keep": ["maker"]}  # so sure a cause looks like a leak
    model = run(
        planted(0, 1500)[0], candidates=candidates, costs=costs, data=data, effort="quick", validation={"folds": 2}
    ).model
    rows, cause = planted(1, 1000)
    decided = model.decide(rows, reasons=2)
    flagged = (decided.decision == "bad").to_numpy()
    expected = np.array([f"{why} = {rows[why][row]}" if why else "?" for row, why in enumerate(cause)])
    assert (decided.reason_1[flagged] == expected[flagged]).mean() >= 0.95 and flagged.sum() > 150
    assert (decided.reason_1[~flagged] == "").all()
    one = np.flatnonzero(flagged)[:1]
    pd.testing.assert_frame_equal(model.decide(rows.iloc[one], reasons=2), decided.iloc[one])


@pytest.mark.parametrize("name", ["lightgbm_pairs", "hist_gradient_boosting", "xgboost", "catboost", "extra_trees"])
def test_exact_contributions_add_up_to_the_score(rows, name):
    model = run(rows, candidates={name: {"params": SMALL.get(name, {})}}, validation={"folds": 2}).model
    predictor = model.predictors[name]
    form, inputs = predictor.estimators[0], predictor.inputs(model.apply(model.table(make_rows(50, 1))).features)
    scores, parts = predictor.scores_of(inputs), form.contributions(inputs, np.ones(50, int))
    assert np.ptp((scores if form.adds_up_to_probability else logit(scores)) - parts.sum(1)) < 1e-3 < np.ptp(scores)


def test_with_many_classes_every_row_is_explained_for_its_own_class():
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=900)
    rows = pd.DataFrame((rng.normal(size=(900, 3)) + 5 * np.eye(3)[label]).round(2), columns=["p", "q", "r"])
    rows["y"] = rows.columns[label]
    for name in ("logistic", "lightgbm_small"):
        decided = run(rows, costs={"default": 1}, candidates={name: {}}).model.decide(rows, reasons=1)
        assert (decided.reason_1.str[0] == decided.decision).mean() > 0.95


def test_a_large_amount_at_stake_is_a_reason():
    rows = make_rows(1000).assign(amount=np.random.default_rng(0).lognormal(0, 0.5, 1000).round(2))
    model = run(rows, costs={"false_negative": "amount", "false_positive": 1}).model
    decided = model.decide({"a": 0.1, "b": 2000, "kind": "shop", "flag": False, "amount": 90.5}, reasons=1)
    assert decided[["decision", "reason_1"]].to_numpy().tolist() == [["bad", "amount = 90.5"]]


def test_the_command_gives_what_python_gives_and_keeps_text_as_text(rows, tmp_path):
    rows = rows.rename(columns={"a": "=a"})
    run(rows, tmp_path / "run")
    rows.to_csv(tmp_path / "new.csv", index=False)
    written = command("predict", "run", "new.csv", "--reasons", 9, "--top", 20, cwd=tmp_path).stdout
    found, model = pd.read_csv(io.StringIO(written), keep_default_na=False), selector.load(tmp_path / "run").model
    expected = model.decide(tmp_path / "new.csv", top=20, reasons=9)
    assert found.reason_1.tolist() == expected.reason_1.str.replace("=a", "'=a").tolist()
    assert (found.reason_1 != "").sum() == 20 and (found.reason_9 == "").all()
    assert (
        "from 0 to 100 reasons" in command("predict", "run", "new.csv", "--reasons", -1, cwd=tmp_path, status=2).stderr
    )
