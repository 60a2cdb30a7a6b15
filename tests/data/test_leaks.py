import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from tests.data.test_dependence import customers
from tests.support import COSTS, by_name, codes, drawn, make_rows, plan_for, run, savings_on

RNG = np.random.default_rng(0)
AMOUNTS, WORDS = RNG.gamma(2, 300, 1500).round(2), RNG.choice(list("ABCDEFGH"), 1500)
SHAPES = {
    "text filled": lambda marked: np.where(marked, WORDS, ""),
    "number filled": lambda marked: np.where(marked, AMOUNTS, np.nan),
    "date filled": lambda marked: pd.Series(pd.Timestamp("2024") + pd.to_timedelta(AMOUNTS, "D")).where(marked),
    "non-zero": lambda marked: np.where(marked, AMOUNTS, 0),
    "off its placeholder": lambda marked: np.where(marked, AMOUNTS, -1),
    "flag": lambda marked: marked,
    "reason": lambda marked: np.where(marked, WORDS, "no dispute"),
}


def labelled(classes):
    rows = make_rows(1500, classes=classes)
    return (
        rows,
        (rows.y == ("bad" if classes == 2 else "c2")).to_numpy(),
        {"costs": COSTS if classes == 2 else {"default": 1}},
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("coverage", [0.2, 1])
def test_a_column_for_one_class_alone_is_left_out(shape, classes, coverage):
    rows, in_class, settings = labelled(classes)
    marked = in_class & (np.random.default_rng(1).random(1500) < coverage)
    assert plan_for(rows.assign(later=SHAPES[shape](marked)), **settings).dataset.left_out == {"later": "leak"}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_same_column_stays_if_it_only_goes_with_the_class(shape):
    rows, in_class, settings = labelled(2)
    marked = np.random.default_rng(1).random(1500) < np.where(in_class, 0.8, 0.05)
    assert plan_for(rows.assign(clue=SHAPES[shape](marked)), **settings).dataset.left_out == {}


def test_recodings_and_blanks_for_one_class():
    rows, bad, _ = labelled(2)
    rows = rows.assign(
        code=np.char.add(WORDS, np.where(bad, "1", "2")), sign=np.where(bad, 3, 7), paid=np.where(bad, np.nan, AMOUNTS)
    )
    assert plan_for(rows).dataset.left_out == dict.fromkeys(["code", "sign", "paid"], "leak")


def test_a_pair_is_left_out_until_the_user_keeps_one():
    rows, bad, _ = labelled(2)
    rows = rows.assign(due=AMOUNTS, paid=np.where(bad, AMOUNTS * RNG.uniform(0.5, 0.9, 1500), AMOUNTS))
    assert plan_for(rows).dataset.left_out == {"due": "leak", "paid": "leak"}
    plan = plan_for(rows, data={"keep": ["due"]})
    assert plan.dataset.left_out == {"paid": "leak"} and not any(each.serious for each in plan.notices)


def test_a_near_perfect_result_names_what_it_rests_on():
    rows = make_rows(1500).assign(due=RNG.normal(size=1500))
    rows["paid"] = rows.due + np.where(rows.y == "bad", -1, 1) * RNG.uniform(0.3, 0.6, 1500)
    opening = repr(run(rows)).splitlines()[0]
    assert "nearly perfect" in opening and "'paid'" in opening and "'due'" in opening and "'kind'" not in opening
    assert codes(run(rows, data={"keep": ["paid", "due"]})) == []


def test_a_leak_does_not_reach_the_stored_model_unless_it_is_kept():
    rows, bad, _ = labelled(2)
    rows["refund"], fresh = SHAPES["text filled"](bad), make_rows(4000, 1).assign(refund="")
    result = run(rows)
    assert result.results["estimate"]["savings"] == pytest.approx(savings_on(result, fresh), abs=0.08)
    assert repr(run(rows, data={"keep": ["refund"]})).startswith("These columns are kept, although")


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_easy_data_keeps_its_features(load):
    rows = load(as_frame=True).frame.rename(columns={"target": "y"})
    assert plan_for(rows, costs={"default": 1}).dataset.left_out == {}


@pytest.mark.parametrize("validation", [{}, {"group": "who"}])
def test_attributes_of_a_few_large_groups_are_no_leaks(validation):
    rows = customers(1, spread=1000, sizes=60, count=40, noise=0)
    rows = rows.assign(ward="w" + (rows.who // 2).astype(str), note=rows.income.where(rows.who % 40 < 2))
    assert plan_for(rows, validation=validation).dataset.left_out == {"who": "group"}


def test_a_cost_column_is_a_feature_too():
    rng = np.random.default_rng(0)
    amount = rng.lognormal(4, 1, 3000).round(2)
    rows = pd.DataFrame({"amount": amount, "x": rng.normal(size=3000), "y": drawn(rng, -2 - 2 * (np.log(amount) - 4))})
    result = run(rows, costs={"false_negative": {"column": "amount"}, "false_positive": 8})
    assert list(result.results["data"]["features"]) == ["amount", "x"]
    assert by_name(result)["logistic"]["roc_auc"] > 0.8
