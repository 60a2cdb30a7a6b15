import numpy as np
import pandas as pd
import pytest

from selector import InputError
from tests.support import by_name, codes, make_rows, plan_for, run


def notices(rows, **changes):
    return {notice.code: notice.message for notice in plan_for(rows, **changes).notices}


def test_clean_data_raises_nothing(rows):
    assert notices(rows) == {}


def test_ids_and_constants_are_left_out_and_named(rows):
    rows = rows.assign(
        serial=np.arange(400)[::-1],
        code=[f"K{n * 7}" for n in range(400)],
        same=1,
    )
    expected = {"serial": "id_like", "code": "id_like", "same": "constant"}
    assert plan_for(rows).dataset.left_out == expected
    assert "'serial', 'code'" in notices(rows)["id_column"]
    assert "serial" not in plan_for(rows, data={"keep": ["serial"]}).dataset.left_out


def test_columns_that_give_the_target_away():
    rows, rng = make_rows(3000), np.random.default_rng(1)
    bad = (rows.y == "bad") & (rng.random(3000) < 0.2)
    rows = rows.assign(
        y=np.where(bad, "bad", "good"),
        cause=bad & (rng.random(3000) < 0.25),
        refund=np.where(bad, rng.random(3000), np.nan),
        echo=bad + rng.normal(0, 0.05, 3000),
        rules_out=~bad & (rng.random(3000) < 0.3),
    )
    result = run(rows)
    assert result.results["data"]["left_out"] == {"cause": "leak", "refund": "leak"}
    assert "nearly perfect, and rests on 'echo'." in repr(result).splitlines()[0]
    assert "Left out for giving the target away: 'cause', 'refund'." in repr(result)
    assert not {"cause", "refund"} & set(result.model.needed_columns())


@pytest.mark.parametrize(
    ("change", "settings", "code"),
    [
        (
            lambda rows: rows.assign(
                y=rows.y.mask((rows.index < 130) & rows.flag, "bad").mask(rows.index > 330, "good")
            ),
            {},
            "ordered_target",
        ),
        (lambda rows: rows[:60], {}, "few_positives"),
        (lambda rows: rows.assign(y=rows.y.mask(rows.index < 3)), {}, "unlabelled_rows"),
        (lambda rows: rows.assign(y=rows.y.mask(rows.index < 3, "odd")), {"costs": {"default": 1}}, "rare_class"),
        (lambda rows: rows, {"costs": {"false_negative": 5, "false_positive": 0}}, "one_decision_always_wins"),
        (lambda rows: pd.concat([rows.assign(f=0), rows.assign(f=1)]), {"validation": {"fold": "f"}}, "duplicate_rows"),
    ],
)
def test_named_checks(rows, change, settings, code):
    assert code in notices(change(rows), **settings)


def test_targets_that_are_no_classes(rows):
    with pytest.raises(InputError, match="looks continuous"):
        plan_for(rows.assign(y=rows.a))
    with pytest.raises(InputError, match="over the limit of 200"):
        plan_for(rows.assign(y=[f"c{n}" for n in range(400)]))


def test_too_wide_an_encoding_is_refused():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({f"c{n}": [f"v{v}" for v in rng.permutation(120) % 60] for n in range(340)})
    with pytest.raises(InputError, match="over the limit of 20,000 columns"):
        plan_for(rows.assign(y=["bad", "good"] * 60))


def test_duplicates_do_not_flatter_a_model_that_memorises():
    rows = make_rows(200)
    rows["y"] = np.random.default_rng(1).permutation(rows.y.to_numpy())
    result = run(pd.concat([rows] * 3), candidates={"decision_tree": {}})
    assert {"duplicate_rows", "no_gain"} <= set(codes(result))
    assert by_name(result)["decision_tree"]["roc_auc"] < 0.6


def test_repeats_of_coarse_features_are_natural(rows):
    assert "duplicate_rows" not in notices(rows[["kind", "flag", "y"]].assign(n=np.arange(400) % 9))


@pytest.mark.parametrize("seed", range(5))
def test_folds_are_stratified_and_keep_groups_whole(seed):
    rows = make_rows(seed=seed).assign(g=np.random.default_rng(seed).integers(60, size=400))
    plain = plan_for(rows, validation={"seed": seed, "repeats": 2}).folds
    assert np.ptp([np.sum(rows.y[plain.test(fold)] == "bad") for fold in plain.folds]) <= 1
    assert np.bincount(plain.rows).tolist() == [2] * 400
    assert all(
        fold.tuning_slots().min() // 400 == fold.tuning_slots().max() // 400 == fold.repeat for fold in plain.folds
    )
    plan = plan_for(rows, validation={"group": "g", "holdout": 0.2, "seed": seed})
    groups = rows.g.to_numpy()[plan.dataset.rows.positions]
    assert not set(groups) & set(plan.holdout.frame.g)
    assert not any(
        set(groups[plan.folds.train(fold)]) & set(groups[plan.folds.test(fold)]) for fold in plan.folds.folds
    )


def test_time_folds_only_look_back(rows):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(90, size=400), "D")
    plan = plan_for(rows.assign(day=days.strftime("%d/%m/%Y")), validation={"time": "day", "holdout": 0.2})
    kept = days[plan.dataset.rows.positions]
    assert kept.max() < days[plan.holdout.lines].min()
    assert (len(plan.folds.folds), len(plan.folds.judged)) == (6, 5)
    assert all(kept[plan.folds.train(fold)].max() < kept[plan.folds.test(fold)].min() for fold in plan.folds.folds)


def test_duplicates_of_free_text_share_a_fold():
    rows = pd.DataFrame({"note": [f"some words about case {n}" for n in range(100)], "y": ["bad", "good"] * 50})
    for candidate in ({}, {"preprocess": False}):
        units = plan_for(pd.concat([rows] * 2), candidates={"logistic": candidate}).folds.units
        assert (units[:100] == units[100:]).all() and len(set(units)) == 100


@pytest.mark.parametrize("role", ["group", "time"])
def test_a_holdout_file_that_overlaps_training(rows, tmp_path, role):
    for start, overlaps in ((20, True), (40, False)):
        make_rows(100, 1).assign(n=start + np.arange(100) // 10).to_csv(tmp_path / "later.csv", index=False)
        found = notices(rows.assign(n=np.arange(400) // 10), validation={role: "n", "holdout": tmp_path / "later.csv"})
        assert ("holdout_overlap" in found) == overlaps
