"""Rows that depend on each other, and their look-alikes, under any name, type and order."""

import numpy as np
import pandas as pd
import pytest

import selector
from selector.core.split import Split
from tests.support import codes, drawn, plan_for, run, savings_on

TREES = {"candidates": {"lightgbm": {"params": {"n_estimators": 30}}}}


def customers(seed, spread=30, sizes=6, noise=0.02, count=300):
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(count), sizes)
    own = rng.normal(size=count)[who] + rng.normal(0, noise, len(who))
    rows = pd.DataFrame({"who": who + 1000 * seed, "income": own, "visit": rng.normal(size=len(who))})
    return rows.assign(y=drawn(rng, (rng.normal(size=count)[who] - 0.9) * spread)).sample(frac=1, random_state=seed)


def merchants(seed, count, rows):
    rng, risk = np.random.default_rng(seed), np.random.default_rng(0).normal(0, 2, count)
    who = rng.integers(count, size=rows)
    return pd.DataFrame({"shop": [f"M{n}" for n in who], "x": rng.normal(size=rows), "y": drawn(rng, risk[who] - 2)})


def spells(seed, start=0, rows=4000):
    rng = np.random.default_rng(seed)
    day = rng.integers(700, size=rows)
    x = rng.normal(size=rows)
    return pd.DataFrame({"when": start + day, "x": x, "y": drawn(rng, rng.normal(0, 2, 50)[day // 14] + x / 2 - 2)})


def as_dates(days):
    return pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")


def split_of(rows, **changes):
    return plan_for(rows, **changes).dataset.split


@pytest.mark.parametrize("spelling", [lambda n: n, lambda n: n * 7919 % 10**6 + 10**7, lambda n: "C" + n.astype(str)])
@pytest.mark.parametrize("spread", [1.5, 30])
@pytest.mark.parametrize("sizes", [6, np.random.default_rng(0).geometric(0.15, 300)], ids=["even", "uneven"])
@pytest.mark.parametrize("order", ["visit", "y", "who"])
def test_entities_are_kept_together(spelling, spread, sizes, order):
    rows = customers(1, spread, sizes).sort_values(order)
    plan = plan_for(rows.assign(who=spelling(rows.who)))
    assert (plan.dataset.split.group, plan.dataset.split.time, plan.dataset.left_out) == ("who", None, {"who": "group"})
    who, folds = rows.who.to_numpy(), plan.folds
    assert not any(set(who[folds.train(fold)]) & set(who[folds.test(fold)]) for fold in folds.folds)


def test_entities_count_when_the_id_is_dropped_absent_or_partly_blank():
    rows = customers(1)
    assert split_of(rows, data={"drop": ["who"]}).group == "who"
    assert split_of(rows.rename(columns={"who": "candidate"})).columns == {"group": "candidate"}
    assert split_of(rows.assign(who=rows.who.mask(rows.visit > 1.5))).group == "who"
    assert split_of(rows, candidates={"s": {"scores": "income"}}).group == "who"
    unnamed = plan_for(customers(1, noise=0).drop(columns="who")).dataset
    assert (unnamed.split.group, unnamed.left_out) == ("income", {})


def test_unevenly_spread_numbers_are_an_id_unless_their_size_matters():
    rows = customers(1)
    rows["who"] = (rows.who - 990) ** 3
    assert plan_for(rows).dataset.left_out == {"who": "group"}
    dataset = plan_for(rows.assign(y=rows.y.mask(rows.who < 100**3, "bad"))).dataset
    assert (dataset.split.group, dataset.left_out) == ("who", {})


def test_the_promise_holds_for_new_customers_and_can_be_overruled():
    result = run(customers(1), **TREES)
    assert result.results["estimate"]["savings"] < 0.08 and savings_on(result, customers(2)) > -0.15
    assert "`validation: {group: none}` overrules" in repr(result)
    assert run(customers(1), validation={"group": "none"}, **TREES).results["estimate"]["savings"] > 0.5


def test_an_id_that_is_the_only_column_stays():
    result = run(merchants(1, 600, 4000).drop(columns="x"))
    assert result.results["split"]["group"] == "shop" and result.results["estimate"]["savings"] < 0.05


def test_a_holdout_takes_whole_entities():
    plan = plan_for(rows := customers(1), validation={"holdout": 0.3})
    assert plan.dataset.split.group == "who"
    assert not set(rows.who.iloc[plan.dataset.rows.positions]) & set(plan.holdout.frame.who)


def test_merchants_with_many_independent_rows_are_a_category():
    assert split_of(merchants(1, 300, 6000)) == Split()


def test_mixed_evidence_gives_both_figures_and_a_model_for_both(tmp_path):
    run(merchants(1, 600, 4000), tmp_path)
    result, fresh = selector.load(tmp_path), merchants(2, 600, 8000)
    assert result.results["split"]["mixed"] and "that return" in repr(result)
    assert result.results["estimate"]["savings"] == pytest.approx(savings_on(result, fresh.assign(shop="new")), abs=0.1)
    assert result.results["returning"]["savings"] == pytest.approx(savings_on(result, fresh), abs=0.08)
    assert savings_on(result, fresh) > 0.25
    assert savings_on(result, fresh.drop(columns="shop")) == savings_on(result, fresh.assign(shop="new"))


@pytest.mark.parametrize("stores", [30, 60, 150])
@pytest.mark.parametrize("flags", [1, 4])
def test_equal_rows_of_stores_may_cross_folds(stores, flags):
    rng = np.random.default_rng(stores)
    store = rng.integers(stores, size=4500)
    rows = pd.DataFrame(
        {"store": store + 100, "city": [f"c{n // 2}" for n in store], "till": rng.integers(flags, size=4500)}
    )
    plan = plan_for(rows.assign(y=drawn(rng, rng.normal(0, 2.5, stores)[store] - 2)))
    assert plan.dataset.split == Split() and len(set(plan.folds.units)) == 4500


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("made", as_dates),
        ("a", lambda days: as_dates(days).dt.strftime("%d/%m/%Y")),
        ("b", lambda days: as_dates(days).dt.strftime("%Y%m%d").astype(int)),
        ("c", lambda days: 1_640_995_200 + 86_400 * days),
        ("week", lambda days: days // 7),
        ("month", lambda days: 1 + days // 28),
        ("period", lambda days: 1 + days // 56),
        ("d", lambda days: as_dates(days).dt.strftime("%G-W%V")),
        ("e", lambda days: "Week " + (days // 7).astype(str)),
        ("batch", lambda days: days),
        ("gappy", lambda days: as_dates(days).mask(days.index % 20 == 0)),
    ],
)
def test_clocks_are_found(name, spelling):
    rows = spells(1)
    split = split_of(rows.drop(columns="when").assign(**{name: spelling(rows.when)}))
    assert name in (split.time, split.group) and (split.time or name == "batch")


def test_a_clock_along_which_only_an_effect_changes():
    rows, rng = spells(1), np.random.default_rng(0)
    rows["y"] = drawn(rng, rng.normal(0, 2, 50)[rows.when // 14] * rows.x)
    assert split_of(rows.assign(when=as_dates(rows.when))).time == "when"


def test_the_promise_holds_for_later_rows_and_can_be_overruled():
    def dated(rows):
        return rows.assign(when=as_dates(rows.when))

    result = run(dated(spells(1)), **TREES)
    later = np.mean([savings_on(result, dated(spells(seed, 700))) for seed in range(2, 6)])
    assert result.results["estimate"]["savings"] < later + 0.12
    assert "`validation: {time: none}` overrules" in repr(result)
    assert split_of(dated(spells(1)), validation={"time": "none"}).time is None


@pytest.mark.parametrize(
    "effect",
    [
        lambda days: 1.5 - days / 2500,
        lambda days: ((days - 10_000) / 5000) ** 2 - 2,
        lambda days: 3.0 * (days < 5000) - 2,
        lambda days: 2 * np.sin(2 * np.pi * days / 365.25) - 1,
    ],
    ids=["slope", "bowl", "step", "seasons"],
)
def test_a_date_whose_effect_lasts_is_an_attribute(effect):
    rng = np.random.default_rng(0)
    days = rng.integers(20_000, size=3000)
    rows = pd.DataFrame({"born": as_dates(days - 28_000), "x": rng.normal(size=3000), "y": drawn(rng, effect(days))})
    assert split_of(rows) == Split()


def test_entities_in_time_get_folds_that_respect_both():
    rng = np.random.default_rng(0)
    rows = customers(1, count=600).assign(when=rng.integers(700, size=3600))
    rows["y"] = drawn(rng, 3 * (rows.y == "bad") + rng.normal(0, 2, 50)[rows.when // 14] - 2)
    rows["when"] = as_dates(rows.when)
    folds = plan_for(rows).folds
    for fold in folds.folds:
        train, test = rows.iloc[folds.train(fold)], rows.iloc[folds.test(fold)]
        assert train.when.max() < test.when.min() and not set(train.who) & set(test.who)
    assert run(rows).results["data"]["folds"] == 5


def test_a_file_in_order_of_time_with_no_clock():
    rng = np.random.default_rng(0)
    spell = np.arange(4000) // 100
    rows = pd.DataFrame({"sensor": rng.normal(size=40)[spell] + rng.normal(0, 0.01, 4000)})
    result = run(rows.assign(y=drawn(rng, rng.normal(0, 2, 40)[spell] - 1.5)), **TREES)
    assert result.results["split"]["by_order"] and result.results["estimate"]["savings"] < 0.2


@pytest.mark.parametrize("order", ["y", "a"])
def test_a_file_that_is_merely_sorted(rows, order):
    result = run(rows.sort_values(order))
    assert codes(result) == [] and not result.results["split"]["automatic"]


def test_a_slope_over_time_is_not_carried_into_the_future():
    rng = np.random.default_rng(0)
    days = np.arange(2000) // 3
    model = run(pd.DataFrame({"opened": as_dates(days), "y": drawn(rng, days / 300 - 2)})).model
    last, much_later = model.predict_proba({"opened": as_dates(np.array([days[-1], days[-1] + 10_227]))})[:, 1]
    assert much_later == pytest.approx(last)  # 28 years on, the calendar is the same
