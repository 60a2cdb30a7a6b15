import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import selector
from selector import InputError
from selector.learners.catalogue import CATALOGUE
from selector.tables import files, reading
from selector.tables.table import Spelling
from selector.workflows.predict import predict_batches
from tests.support import COSTS, codes, command, command_json, make_rows, run, write_job

QUICK = {"catboost": {"iterations": 20}, "mlp": {"max_iter": 20}, "entropy_forest": {"n_estimators": 20}}
PER_ROW = COSTS | {"false_negative": {"column": "amount"}}
JOBS = {name: {"candidates": {name: {"params": QUICK.get(name, {})}}} for name in CATALOGUE} | {
    "blend": {"candidates": {"logistic": {}, "knn": {}, "mix": {"blend": ["logistic", "knn"]}}, "ship": "mix"},
    "many": {"costs": {"default": 1}, "candidates": {"lightgbm": {}}},
    "per_row": {"costs": PER_ROW},
    "review": {"costs": {"false_negative": 10, "false_positive": 4, "review": 1}},
    "steps": {
        "candidates": {"logistic": {"steps": [{"step": "sklearn.feature_selection.SelectKBest", "params": {"k": 3}}]}}
    },
}
IN_A_NEW_PROCESS = """
import sys, pandas, selector
from selector.cli import app
for name in sys.argv[1:]:
    app(["predict", name, "new.csv", "--out", f"{name}.command.csv"], standalone_mode=False)
    selector.load(name).model.decide(pandas.read_csv("new.csv")).to_csv(f"{name}.python.csv", index=False)
"""


def priced(size, seed, classes=2):
    return make_rows(size, seed, classes).assign(amount=np.random.default_rng(seed + 9).uniform(1, 20, size).round(2))


def test_every_stored_model_decides_the_same_in_a_new_process(tmp_path):
    new = priced(200, 1).drop(columns="y")
    new.loc[0, "kind"] = "never seen"
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    expected = {}
    for name, job in JOBS.items():
        rows, job = priced(200, 0, 3 if name == "many" else 2), job | {"validation": {"folds": 2}}
        expected[name] = run(rows, **job).model.decide(new)
        threshold = run(rows, tmp_path / name, **job).results["ranking"][0]["threshold"]
        if name in CATALOGUE:
            assert ((expected[name].decision == "bad") == (expected[name].p_bad >= threshold)).all()
    subprocess.run([sys.executable, "-c", IN_A_NEW_PROCESS, *JOBS], cwd=tmp_path, check=True)
    for name in JOBS:
        for route in ("command", "python"):
            found = pd.read_csv(tmp_path / f"{name}.{route}.csv")
            pd.testing.assert_frame_equal(found, expected[name], check_dtype=False, rtol=1e-9, obj=name)
    assert set(expected["review"].decision) == {"bad", "good", "review"}


@pytest.mark.parametrize(
    "labels", [(0, 1), (0.0, 1.0), (False, True), ("no", "yes"), ("None", "NA"), ("7", "007"), (2, -1)]
)
@pytest.mark.parametrize("dtype", [None, "category"])
def test_labels_come_back_as_written(rows, labels, dtype, tmp_path):
    expected = run(rows)
    written = rows.assign(y=pd.Series([labels[int(label == "bad")] for label in rows.y], dtype=dtype))
    written.to_csv(tmp_path / "rows.csv", index=False)
    for frame, path in ((written, None), (None, tmp_path / "rows.csv")):
        result = run(frame, data={"positive": labels[1], "path": path})
        decided = result.model.predict(rows).tolist()
        assert result.leaderboard.cost[0] == expected.leaderboard.cost[0]
        assert list(map(repr, decided)) == [repr(labels[int(label == "bad")]) for label in expected.model.predict(rows)]


def test_missing_or_wrong_columns_are_named():
    rows = priced(200, 0)
    model = run(rows, costs=PER_ROW).model
    with pytest.raises(InputError, match="lacks 'kind', 'amount'"):
        model.predict(rows.drop(columns=["kind", "amount"]))
    with pytest.raises(InputError, match="column 'amount': found a blank"):
        model.predict(rows.assign(amount=rows.amount.shift()))
    with pytest.raises(InputError, match="in training this column held a number"):
        model.predict(rows.assign(a="high"))


def test_top_holds_a_capacity_by_saving_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 1000)
    model, new = run(priced(400, 0), costs=PER_ROW).model, priced(300, 1).assign(ref=[f"{n:04}" for n in range(300)])
    new.to_csv(tmp_path / "new.csv", index=False)
    out = io.BytesIO()
    predict_batches(
        model,
        reading.read_batches([tmp_path / "new.csv"], ["a"], Spelling()),
        out,
        ["ref"],
        model.capacity(25, None),
        False,
    )
    found = pd.read_csv(io.BytesIO(out.getvalue()), dtype={"ref": str})
    flagged = set(found.index[found.decision == "bad"])
    assert found.ref.tolist() == new.ref.tolist()
    assert flagged == set(found.expected_saving.nlargest(25).index) != set(found.p_bad.nlargest(25).index)
    assert found.decision.tolist() == model.decide(new, top=25).decision.tolist()


def test_evaluate_compares_with_the_promise_and_sees_drift(tmp_path):
    def with_rule(rows):
        return rows.assign(today=np.where(rows.a > 1, "bad", "good"))

    result = run(
        with_rule(make_rows(1500)),
        tmp_path / "run",
        candidates={"logistic": {}, "today": {"labels": "today"}},
        incumbent="today",
    )
    new = with_rule(make_rows(1000, 1))
    found, flags = result.evaluate(new), result.model.predict(new) == "bad"
    assert found["cost"] == pytest.approx(np.where(new.y == "bad", 5 * ~flags, flags).mean())
    assert found["promised"]["low"] < found["cost"] < found["promised"]["high"]
    assert found["incumbent"]["saving"]["low"] > 0
    assert found["warnings"] == codes(result) == []
    new.assign(a=new.a - 3).to_csv(tmp_path / "new.csv", index=False)
    moved = command_json("evaluate", "run", "new.csv", "--require", "cost<1", cwd=tmp_path, status=3)
    assert [each["feature"] for each in moved["drift"] if each["drifted"]] == ["a"]
    assert {each["code"] for each in moved["warnings"]} == {"drift", "flag_rate", "cost_above_promise"}
    assert "[drift]" in command("predict", "run", "new.csv", cwd=tmp_path).stderr


def test_a_users_own_class_needs_their_trust(rows, tmp_path):

    (tmp_path / "trusted.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n")
    job = write_job(tmp_path, rows, candidates={"mine": {"model": "trusted.Mine"}})
    assert "will need --trust trusted.Mine" in command("run", job, "--out", "run", cwd=tmp_path).stderr
    assert "--trust trusted.Mine" in command("predict", ".", "../rows.csv", cwd=tmp_path / "run", status=2).stderr
    assert (
        len(command("predict", ".", "../rows.csv", "--trust", "trusted.Mine", cwd=tmp_path / "run").stdout.splitlines())
        == 401
    )
    assert json.loads((tmp_path / "run/model.json").read_text())["code_folder"] == str(tmp_path)


def test_a_users_pipeline_gets_the_types_and_spellings_of_training(rows, tmp_path):

    rows = rows[["kind", "flag", "y"]].assign(code=np.where(rows.a > 0, "001", "002"))
    rows.to_csv(tmp_path / "rows.csv", index=False)
    mine = {"model": make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()), "preprocess": False}
    model = run(None, data={"path": tmp_path / "rows.csv"}, candidates={"mine": mine}).model
    respelled = pd.read_csv(tmp_path / "rows.csv").assign(
        kind=rows.kind.str.upper(), flag=rows.flag.map(str).shift(-1).shift(1)
    )
    expected = model.predict_proba(tmp_path / "rows.csv")
    assert model.predict_proba(respelled)[1:] == pytest.approx(expected[1:])
    assert model.predict_proba(rows.iloc[3]) == pytest.approx(expected[3:4])


def test_an_estimators_refusal_of_new_rows_is_an_input_error(rows):
    model = run(rows[["a", "y"]], candidates={"logistic": {"preprocess": False}}).model
    with pytest.raises(InputError, match="logistic cannot score"):
        model.predict({"a": np.nan})


def test_a_model_that_cannot_be_stored_is_still_ranked_and_usable(rows, tmp_path):
    step = {"step": FunctionTransformer(lambda matrix: matrix)}
    result = run(rows, tmp_path, candidates={"logistic": {"steps": [step]}})
    assert "model_not_stored" in codes(result)
    assert len(result.model.predict(rows)) == 400
    with pytest.raises(InputError, match="could not be stored"):
        selector.load(tmp_path).model  # noqa: B018
