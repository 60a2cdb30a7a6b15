import numpy as np
import pandas as pd
import pytest

from tests.support import COSTS, by_name, calibrated, codes, make_rows, run

THREE = {"logistic": {}, "naive_bayes": {}, "decision_tree": {}}


def given(truth, **says):
    rows = pd.DataFrame({"y": truth, **says})
    return rows.map(lambda flag: "bad" if flag else "good"), {name: {"labels": name} for name in says}


def test_the_leaderboard_adds_up(rows):
    result = run(
        rows, candidates=THREE, report={"unit": "EUR", "volume": 4000, "per": "month"}, incumbent="decision_tree"
    )
    winner, held_out = result.results["ranking"][0], result.out_of_fold
    assert result.leaderboard.cost.is_monotonic_increasing
    assert held_out.truth.tolist() == rows.y.tolist()
    assert winner["confusion"] == pd.crosstab(held_out.truth, held_out.decision).to_dict("index")
    assert winner["total_cost"] == held_out.cost.sum()
    assert result.leaderboard.p_best.sum() == pytest.approx(1)
    assert result.results["estimate"]["value"] >= winner["cost"]
    assert result.results["period"]["caught"] == pytest.approx(10 * winner["confusion"]["bad"]["bad"])
    assert "Against the incumbent, decision_tree" in repr(result)
    assert result.results["habit"]["cost"] > winner["cost"]
    assert result.results["explanation"]["importances"][0]["feature"] == "a"


def test_ties_go_by_config_order_and_share_p_best():
    truth, probabilities = calibrated(0)
    rows, candidates = given(truth, z=probabilities[:, 1] > 0.2, a=probabilities[:, 1] > 0.2)
    board = run(rows, candidates=candidates).leaderboard
    assert (board.name.tolist(), board.p_best.tolist()) == (["z", "a"], [0.5, 0.5])


def test_the_interval_matches_theory_and_widens_for_copies_in_a_group():
    truth, probabilities = calibrated(0, 400)
    rows, candidates = given(truth, rule=probabilities[:, 1] > 0.2)
    plain = run(rows, candidates=candidates)
    width = np.ptp(by_name(plain)["rule"]["interval"])
    assert width == pytest.approx(2 * 1.96 * plain.out_of_fold.cost.sem(), rel=0.12)
    copied = run(pd.concat([rows.assign(g=rows.index)] * 9), candidates=candidates, validation={"group": "g"})
    repeated = run(rows, candidates=candidates, validation={"repeats": 4})
    for result in (copied, repeated):
        assert np.ptp(by_name(result)["rule"]["interval"]) == pytest.approx(width, rel=0.12)
    assert by_name(repeated)["rule"]["confusion"] == by_name(plain)["rule"]["confusion"]


def test_twelve_of_twelve_is_no_guarantee():
    truth = np.arange(300) < 12
    rows, candidates = given(truth, rule=truth)
    assert by_name(run(rows, candidates=candidates))["rule"]["interval"][1] > 12 * 0.1 * 5 / 300


def test_picking_among_coin_flips_is_corrected():
    rng = np.random.default_rng(0)
    rows, candidates = given(np.arange(300) % 2, **{f"coin{n}": rng.integers(2, size=300) for n in range(40)})
    result = run(rows, candidates=candidates, costs={"false_negative": 1, "false_positive": 1})
    assert result.results["ranking"][0]["cost"] < 0.46
    assert result.results["estimate"]["value"] == pytest.approx(0.5, abs=0.035)
    assert repr(result).startswith("No candidate")


def test_infeasible_candidates_rank_below_feasible_ones():
    truth, probabilities = calibrated(0)
    rows, candidates = given(truth, cheap=probabilities[:, 1] > 0.17, strict=probabilities[:, 1] > 0.8)
    board = run(rows, candidates=candidates, constraints={"max_flagged": 0.2}).leaderboard
    assert (board.name.tolist(), board.feasible.tolist()) == (["strict", "cheap"], [True, False])
    assert board.cost[0] > board.cost[1]
    hopeless = run(rows, candidates=candidates, constraints={"max_flagged": 0.001})
    assert repr(hopeless).startswith("No candidate can meet the constraints; strict comes closest")


def test_ranking_by_recall_under_a_precision_floor():
    result = run(make_rows(2000), candidates=THREE, rank_by="recall", constraints={"min_precision": 0.7})
    winner = result.results["ranking"][0]
    flagged = result.out_of_fold.query("decision == 'bad'")
    assert winner["constraints"][0]["achieved"] == pytest.approx((flagged.truth == "bad").mean())
    assert winner["precision"] == pytest.approx(0.7, abs=0.03)
    assert winner["interval"][0] < winner["recall"] < winner["interval"][1]


@pytest.mark.parametrize("tuner", ["exact", "formula"])
def test_what_ifs_equal_real_runs_at_those_costs(rows, tuner):
    found = run(rows, candidates=THREE, threshold={"tuner": tuner}).results["sensitivity"]
    held = [
        name
        for name, ratio in zip(found["leaders"], found["ratios"], strict=True)
        if found["holds_from"] <= ratio <= found["holds_to"]
    ]
    assert len(set(held)) == 1 and held[0] not in (found["below"], found["above"])
    assert found["close"]["from"] <= found["holds_from"] <= 5 <= found["holds_to"] <= found["close"]["to"]
    for ratio in (2.5, 5, 20):
        real = run(rows, candidates=THREE, threshold={"tuner": tuner}, costs=COSTS | {"false_negative": ratio})
        step = found["ratios"].index(ratio)
        costs = {each["name"]: each["cost"][step] for each in found["candidates"]}
        assert costs == pytest.approx({name: row["cost"] for name, row in by_name(real).items()})


def test_the_holdout_never_affects_the_rank(rows, tmp_path):
    results = []
    for seed in (1, 2):
        make_rows(200, seed).to_csv(tmp_path / "later.csv", index=False)
        results.append(run(rows, candidates=THREE, validation={"holdout": tmp_path / "later.csv"}).results)
    assert results[0]["estimate"] == results[1]["estimate"]
    assert results[0]["holdout"]["cost"] != results[1]["holdout"]["cost"]


def test_outside_scores_may_point_either_way_and_keep_their_cut_off():
    truth, probabilities = calibrated(0)
    points = (700 - 300 * probabilities[:, 1]).round(-1)
    rows = pd.DataFrame({"y": np.where(truth, "bad", "good"), "points": points})
    card = {"scores": "points", "higher_is": "good"}
    candidates = {"card": card | {"threshold": {"fixed": 620}}, "tuned": card, "wrong": {"scores": "points"}}
    result = run(rows, candidates=candidates, ship="card")
    assert by_name(result)["card"]["confusion"]["bad"]["bad"] == np.sum(truth[points < 620])
    assert by_name(result)["card"]["raw_threshold"] == 620
    assert 620 < by_name(result)["tuned"]["raw_threshold"] < 680
    assert "reversed_scores" in codes(result)
    assert result.model.predict({"points": [610, 620]}).tolist() == ["bad", "good"]


def test_a_cost_that_gives_the_target_away_is_only_scored(rows):
    loss = np.where(rows.y == "bad", np.random.default_rng(1).uniform(1, 9, 400), np.nan)
    result = run(rows.assign(loss=loss), costs=COSTS | {"false_negative": {"column": "loss"}})
    missed = (result.out_of_fold.decision == "good") & (rows.y == "bad")
    assert "cost_gives_target_away" in codes(result)
    assert 0 < result.out_of_fold.cost[missed].sum() == pytest.approx(loss[missed].sum())
    assert len(result.model.predict(rows)) == 400


def test_known_row_costs_beat_their_mean():
    rows = make_rows(3000).assign(amount=np.random.default_rng(1).lognormal(0, 1.5, 3000))
    per_row = run(rows, costs={"false_negative": {"column": "amount", "times": 2}, "false_positive": 3})
    flat = run(rows, data={"drop": ["amount"]}, costs={"false_negative": 2 * rows.amount.mean(), "false_positive": 3})
    flags = flat.out_of_fold.decision == "bad"
    assert per_row.leaderboard.cost[0] < 0.8 * np.where(rows.y == "bad", 2 * rows.amount * ~flags, 3 * flags).mean()


@pytest.mark.parametrize(
    "distort",
    [lambda z: np.exp(3 * z), lambda z: np.where(np.arange(len(z)) % 99, z, 9999), lambda z: 1e-20 * np.exp(z)],
)
def test_skew_and_outliers_do_not_ruin_an_outside_score(distort):
    truth, probabilities = calibrated(0, 2000)
    odds = np.log(probabilities[:, 1] / probabilities[:, 0])
    rows = pd.DataFrame({"y": np.where(truth, "bad", "good"), "plain": odds, "odd": distort(odds)})
    result = run(rows, candidates={name: {"scores": name} for name in ("plain", "odd")}, ship="odd")
    found = by_name(result)
    assert found["odd"]["cost"] < 1.06 * found["plain"]["cost"]
    assert ((result.model.predict(rows) == "bad") == (rows.odd >= found["odd"]["raw_threshold"])).all()


def test_a_shipped_model_that_breaks_the_constraints_is_said_to():
    truth, probabilities = calibrated(0)
    rows, candidates = given(truth, wide=probabilities[:, 1] > 0.05, narrow=probabilities[:, 1] > 0.3)
    result = run(rows, candidates=candidates, constraints={"min_recall": 0.9}, ship="narrow", incumbent="narrow")
    assert repr(result).startswith("The stored model, narrow, does not meet the constraints")
    free = run(rows, candidates=candidates, constraints={"min_recall": 0.9}, incumbent="narrow")
    assert "the incumbent, narrow, which does not meet the constraints" in repr(free)
    assert "constraint_missed" in [each["code"] for each in result.evaluate(rows)["warnings"]]
