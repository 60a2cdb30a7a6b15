"""Named actions, and the limits that hold exactly for a batch."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import selector
from experiments.optimum import FRAUD, PRICES, Known
from selector import InputError
from selector.tables import files
from selector.tables.reading import read_batches
from selector.tables.table import Spelling
from selector.workflows.predict import predict_batches
from tests.support import ROOT, by_name, codes, command, command_json, make_rows, run


def priced(size=600, seed=0):
    return make_rows(size, seed).assign(amount=np.random.default_rng(seed).lognormal(3.5, 1, size).round(2))


def cost_of(rows, decisions):
    by_action = {
        "approve": np.where(rows.y == "bad", rows.amount, 0),
        "verify": np.where(rows.y == "bad", 2 + 0.3 * rows.amount, 2),
        "block": np.where(rows.y == "bad", 0, 10 + 0.05 * rows.amount),
    }
    return np.select([np.asarray(decisions) == name for name in by_action], list(by_action.values()), np.nan)


def test_the_figures_of_three_actions_are_those_worked_out_by_hand():
    rows = priced()
    result = run(rows, costs={"actions": dict(reversed(FRAUD.items()))})
    row, decided = result.results["ranking"][0], result.out_of_fold.decision
    assert result.results["actions"][0] == "approve"
    assert row["cost"] == pytest.approx(cost_of(rows, decided).mean())
    assert row["confusion"] == pd.crosstab(rows.y, decided).T.to_dict()
    flags, is_bad = decided != "approve", rows.y == "bad"
    assert (row["recall"], row["precision"]) == pytest.approx((flags[is_bad].mean(), is_bad[flags].mean()))
    perfect = np.min([cost_of(rows, [name] * len(rows)) for name in FRAUD], axis=0).mean()
    assert result.results["perfect_cost"] == pytest.approx(perfect)
    figures = selector.confusion_metrics(rows.y, decided, {"actions": FRAUD}, positive="bad", columns=rows)
    assert (figures["cost"], figures["confusion"]) == (pytest.approx(row["cost"]), row["confusion"])


def test_actions_that_are_the_classes_give_the_run_without_them():
    rows, costs = make_rows(classes=3), {"default": 1, "actual": {"c2": {"default": 4}}}
    actions = {"c0": {"c0": 0, "c2": 4}, "c1": {"c1": 0, "c2": 4}, "c2": {"c2": 0}}
    named, plain = (run(rows, costs=each).results["ranking"][0] for each in ({"default": 1, "actions": actions}, costs))
    assert [named[key] for key in ("cost", "confusion", "f1", "interval")] == [
        plain[key] for key in ("cost", "confusion", "f1", "interval")
    ]


def test_a_class_may_be_called_default():
    rows = make_rows().replace({"y": {"bad": "default"}})
    actions = {"lend": {"good": -1, "default": 5}, "refuse": 0}
    result = run(rows, costs={"actions": actions}, data={"positive": "default"})
    assert result.results["costs"]["matrix"] == {"good": {"lend": -1, "refuse": 0}, "default": {"lend": 5, "refuse": 0}}
    assert 0.1 < result.model.threshold < 0.25


@pytest.mark.parametrize(("verify", "is_idle"), [(3.0, True), (0.83, False), (0.84, True)])
def test_an_action_that_is_never_the_cheapest_is_pointed_out(verify, is_idle):
    """Passing and blocking cost the same, 5/6, at a chance of 1/6."""
    actions = {"pass": {"good": 0, "bad": 5}, "block": {"good": 1, "bad": 0}, "verify": verify}
    assert ("never_cheapest" in codes(run(make_rows(), costs={"actions": actions}))) == is_idle


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"costs": {"actions": {"a": {"good": 0}, "b": 1}}}, "no cost for 'a' on a row of class 'bad'"),
        ({"costs": {"actions": {"a": {"god": 0, "bad": 1}, "b": 1}}}, "Did you mean 'good'"),
        ({"costs": {"actions": {"a": 1}}}, "nothing to choose"),
        ({"constraints": {"max_share": {"verfy": 0.1}}}, "no action 'verfy'. Did you mean 'verify'"),
        ({"constraints": {"budget": {"per_row": 1, "prices": {"verify": "20 - amount"}}}}, "price must be 0 or more"),
        ({"constraints": {"confidence": 0.9}}, "no constraint to be confident of"),
        ({"rank_by": "f1"}, "Rank by cost"),
    ],
)
def test_slips_in_actions_and_limits(changes, message):
    with pytest.raises(InputError, match=message):
        run(priced(), **{"costs": {"actions": FRAUD}} | changes)


def test_an_incumbent_may_hold_actions_and_reviews(tmp_path):
    def with_rule(rows):
        return rows.assign(
            today=np.select([rows.a > 1, rows.a > 0.5, rows.a > 0], ["Block", "review", "verify"], "good")
        )

    def by_hand(rows):
        decided = rows.today.str.lower().replace("good", "approve")
        return np.where(decided == "review", 6, cost_of(rows, decided)).mean()

    rows, new = with_rule(priced()), with_rule(priced(300, 1))
    candidates = {"logistic": {}, "today": {"labels": "today"}, "both": {"blend": ["logistic", "today"]}}
    run(rows, tmp_path, costs={"actions": FRAUD, "review": 6}, candidates=candidates, incumbent="today", ship="both")
    result = selector.load(tmp_path)
    assert by_name(result)["today"]["cost"] == pytest.approx(by_hand(rows))
    assert result.evaluate(new)["incumbent"]["cost"] == pytest.approx(by_hand(new))


@pytest.fixture(scope="module")
def budgeted():
    known = Known.of("budget", 4000, 0)
    return selector.run(known.config(weighted=False), known.with_drawn_labels(0)).model


def spent(rows, decided):
    return np.select([decided == "verify", decided == "block"], [PRICES["verify"], 0.05 * rows.amount], 0).sum()


@pytest.mark.parametrize(("budget", "top"), [(0, None), (40, None), (400, None), (1e6, None), (150, 20)])
def test_a_budget_holds_exactly_and_is_spent_where_it_saves_most(tmp_path, monkeypatch, budgeted, budget, top):
    rows = Known.of("budget", 300, 1).table()
    decided = budgeted.decide(rows, budget=budget, top=top)
    assert spent(rows, decided.decision) <= budget
    assert np.sum(decided.decision != "approve") <= (top or 300)

    chances = decided[["p_good", "p_bad"]].to_numpy()
    costs = Known(FRAUD, {}, chances, rows.amount.to_numpy()).expected
    prices = np.column_stack([0 * rows.amount, 2 + 0 * rows.amount, 0.05 * rows.amount])
    limits = LinearConstraint([prices.ravel(), np.tile([0, 1, 1], 300)], ub=[budget, top or 300])
    one_each = LinearConstraint(np.kron(np.eye(300), np.ones(3)), 1, 1)
    best = milp(costs.ravel(), constraints=[limits, one_each], integrality=1, bounds=Bounds(0, 1)).fun
    assert decided.expected_cost.sum() - best <= 0.01 * (costs[:, 0].sum() - best) + 1e-6

    rows.to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(files, "BLOCK_BYTES", 2000)
    batches = read_batches([tmp_path / "new.csv"], ["bad"], Spelling())
    predict_batches(budgeted, batches, out := io.BytesIO(), [], budgeted.capacity(top, budget), False)
    assert pd.read_csv(io.BytesIO(out.getvalue())).decision.tolist() == decided.decision.tolist()


def test_a_budget_is_shared_out_among_equal_rows(budgeted):
    rows = pd.DataFrame({"bad": 0.1, "amount": [100.0] * 50})
    assert np.sum(budgeted.decide(rows, budget=21).decision == "verify") == 10


def test_a_budget_needs_prices():
    with pytest.raises(InputError, match="needs the price of each action"):
        run(make_rows()).model.decide(make_rows(), budget=5)


def test_everything_combines(tmp_path):
    """Actions, formulas, three limits, confidence, weights and a direction, with time, a holdout and a search."""
    rows = priced(2400).assign(day=np.arange(2400) // 8, w=1 + np.arange(2400) % 3)
    rows = rows.assign(y=np.where(rows.index % 3, "good", rows.y))
    limits = {"min_recall": 0.4, "max_share": {"block": 0.1}, "budget": {"per_row": 1.5, "prices": PRICES}}
    result = run(
        rows,
        tmp_path,
        data={"weight": "w", "monotone": {"a": "increasing"}},
        costs={"actions": FRAUD, "prevalence": 0.1},
        constraints=limits | {"confidence": 0.8},
        candidates={"logistic": {"search": {"C": [0.01, 1.0]}}},
        search={"trials": 2},
        validation={"time": "day", "holdout": 0.2, "folds": 3},
    )
    assert result.results["ranking"][0]["feasible"]
    assert [each["met"] for each in result.results["holdout"]["constraints"]] == [True] * 3
    assert (
        selector.load(tmp_path).model.decide(rows, top=9, budget=30).equals(result.model.decide(rows, top=9, budget=30))
    )


QUICK = [
    "--set",
    "candidates={logistic: {}, lightgbm_small: {}}",
    "--set",
    "execution.workers=0",
    "--set",
    "validation.folds=3",
]


@pytest.mark.parametrize(
    ("example", "data", "limit", "says"),
    [
        ("card_fraud", "configs/data/payments", ["--top", 50], "The limit on “verify” binds"),
        ("retention", "configs/data/subscribers", ["--budget", 1000], "The budget binds"),
        ("part_inspection", "selector/example/parts", ["--top", 50], "The limit on “review” binds"),
    ],
)
def test_the_examples(tmp_path, example, data, limit, says):
    results = command_json("run", ROOT / f"configs/{example}.yaml", "--out", "out", "--strict", *QUICK, cwd=tmp_path)
    assert results["estimate"]["savings"] > 0.2
    assert says in (tmp_path / "out/report.html").read_text()
    path = ROOT / f"{data}.csv"
    decided = pd.read_csv(io.StringIO(command("predict", "out", path, *limit, cwd=tmp_path).stdout)).decision
    if example == "retention":
        prices = np.select([decided == "call", decided == "discount"], [4, 0.25 * pd.read_csv(path).monthly_fee])
        assert 996 < prices.sum() <= 1000
    else:
        assert np.sum(decided == "review" if example == "part_inspection" else decided != "approve") == 50
