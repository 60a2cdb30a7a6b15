"""What is said of new rows, and what later checks report."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest

from selector import CostSelector, InputError, SelectorWarning
from selector.core.documents import from_json
from selector.core.results.run import Results
from selector.tables import files
from selector.tables.reading import read_batches
from selector.tables.table import Spelling
from selector.workflows.gate import parse_requirement, unmet
from selector.workflows.predict import predict_batches
from tests.support import COSTS, codes, make_rows, run


@pytest.fixture(scope="module")
def result():
    return run(make_rows(1000))


def warned(work, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work(*arguments)
    return {each.message.code: str(each.message) for each in caught if each.category is SelectorWarning}


def predicted(model, rows, folder, top=None):
    rows.to_csv(folder / "new.csv", index=False)
    out = io.BytesIO()
    notices = predict_batches(
        model, read_batches([folder / "new.csv"], ["a"], Spelling()), out, [], model.capacity(top, None), False
    )
    return pd.read_csv(io.BytesIO(out.getvalue())), {each.code: each.message for each in notices}


@pytest.mark.parametrize(
    ("column", "value", "code"),
    [
        ("b", "#DIV/0!", "error_cells"),
        ("kind", "#N/A", "error_cells"),
        ("b", np.inf, "infinite_values"),
        ("a", "oops", "stray_values"),
        ("a", None, "new_blanks"),
        ("kind", None, "new_blanks"),
        ("kind", "kiosk", "unseen_categories"),
    ],
)
def test_odd_cells_are_told_by_column_and_count(result, column, value, code, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 2000)
    rows = make_rows(300, 1).astype({column: object})
    rows.loc[[0, 150, 299], column] = value
    for found, count in (
        (warned(result.model.predict, rows), 3),
        (warned(result.model.decide, rows.iloc[0]), 1),
        (predicted(result.model, rows, tmp_path)[1], 3),
        ({each["code"]: each["message"] for each in result.evaluate(rows)["warnings"]}, 3),
    ):
        assert list(found) == [code] and f": {count} in {column!r} (" in found[code]


def test_ordinary_rows_raise_nothing_and_empty_ones_are_named(result):
    rows = make_rows(300, 1)
    assert rows.b.isna().any() and warned(result.model.predict_proba, rows) == {}
    assert "1 row(s) have no value" in warned(result.model.predict, dict.fromkeys(rows))["no_features"]


def test_the_estimator_passes_warnings_on(rows):
    chooser = CostSelector(COSTS, positive="bad", candidates=["logistic"])
    X = rows.drop(columns="y").assign(same=1)
    assert "constant_column" in warned(chooser.fit, X, rows.y)
    assert "drift" in warned(chooser.predict, X.assign(a=X.a + 5))


def test_names_and_counters_do_not_drift():
    def numbered(seed):
        numbers = np.arange(500) + 500 * seed
        return make_rows(500, seed).assign(serial=numbers, code=[f"K{n}" for n in numbers])

    result = run(numbered(0), data={"keep": ["serial", "code"]})
    assert "drift" not in warned(result.model.predict, numbered(1))


def test_top_gives_dropped_reviews_their_cheapest_class(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 2000)
    model, new = run(make_rows(600, classes=3), costs={"default": 1, "review": 0.35}).model, make_rows(300, 1, 3)
    free, capped = model.decide(new), model.decide(new, top=20)
    likeliest = free.filter(like="p_").idxmax(axis=1).str[2:]
    dropped = (free.decision == "review") & (capped.decision != "review")
    assert set(capped.index[capped.decision == "review"]) == set(free.filter(like="p_").max(axis=1).nsmallest(20).index)
    assert capped.decision[dropped].equals(likeliest[dropped]) and likeliest[dropped].nunique() == 3
    assert capped.decision[~dropped].equals(free.decision[~dropped])
    assert predicted(model, new, tmp_path, top=20)[0].decision.tolist() == capped.decision.tolist()
    with pytest.raises(InputError, match="whole number"):
        model.decide(new, top=0.1)


def test_evaluate_reports_what_the_rows_cost():
    result, new = run(make_rows(1500), costs=COSTS | {"prevalence": 0.03}), make_rows(1500, 1)
    flags, bad = result.model.predict(new) == "bad", (new.y == "bad").to_numpy()
    found = result.evaluate(new)
    assert found["cost"] == pytest.approx(np.where(bad, 5 * ~flags, flags).mean())
    assert found["at_prevalence"]["cost"] == pytest.approx(
        0.03 * 5 * np.mean(~flags[bad]) + 0.97 * np.mean(flags[~bad])
    )
    assert "cost_above_promise" in [each["code"] for each in found["warnings"]]


def test_evaluate_notices_training_rows_but_not_natural_equals(result):
    def overlap(trained, rows):
        return [
            each["message"][:3] for each in trained.evaluate(rows)["warnings"] if each["code"] == "training_overlap"
        ]

    assert overlap(result, pd.concat([make_rows(1000)[:100], make_rows(400, 1)])) == ["20%"]
    coarse = ["kind", "flag", "y"]
    assert overlap(run(make_rows(1000)[coarse]), make_rows(400, 1)[coarse]) == []


def test_a_gate_and_a_constraint_must_hold_on_the_holdout(tmp_path):
    later = make_rows(600, 1)
    later.assign(a=-later.a).to_csv(tmp_path / "later.csv", index=False)
    result = run(make_rows(1000), validation={"holdout": tmp_path / "later.csv"}, constraints={"min_precision": 0.5})
    requirements = [parse_requirement(text) for text in ("savings>0.1", "p_best>0.5")]
    (problem,) = unmet(from_json(Results, result.results), requirements, strict=False)
    assert problem.startswith("savings>0.1") and problem.endswith("on the holdout")
    assert "Missed on the holdout: precision of “bad”" in repr(result) and "holdout_constraint_missed" in codes(result)


ODD_CELLS = {
    "a": [0.5, 3, np.float32(0.25), np.int8(2), "0.5", "1,5", "", None, np.nan, np.inf, "#N/A", "soon", 1e300, True],
    "b": [None, np.nan, pd.NA, "", "n/a", -np.inf, "$1,200.50", 2**60],
    "kind": ["bar", " BAR ", "cafe\u0301", b"shop", "pub", "none", "#N/A", "", None, np.nan, 7, 7.0],
    "flag": [True, np.False_, 1, 0.0, "Yes", " no", "TRUE", "maybe", None],
}


@pytest.mark.parametrize("column", ODD_CELLS)
def test_one_row_is_read_and_warned_of_as_it_is_in_a_table(result, column):
    model, usual = result.model, {"a": 0.1, "b": 1500.0, "kind": "shop", "flag": False}
    for cell in ODD_CELLS[column]:
        row = usual | {column: cell}
        twice = pd.DataFrame([row, row])
        for alone in (row, twice[:1], twice.iloc[0]):
            assert model.predict_proba(alone)[0] == pytest.approx(model.predict_proba(twice)[0], abs=1e-12), cell
            assert warned(model.predict, alone).keys() == warned(model.predict, twice).keys(), cell


def test_one_row_of_blanks_is_warned_of(result):
    assert "no_features" in warned(result.model.predict, dict.fromkeys(["a", "b", "kind", "flag"]))
