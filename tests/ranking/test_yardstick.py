import numpy as np
import pandas as pd
import pytest

from selector.core.constraints import Constraint
from selector.core.costs import Costs, zero_one
from selector.decision.methods import Method
from selector.decision.policy import tune_policy
from selector.ranking.baselines import baselines_of
from selector.ranking.blocks import Blocks, choose_blocks
from selector.ranking.bootstrap import Bootstrap
from tests.support import by_name, codes, make_rows, missed_amounts, problem, run

TRUTH = np.arange(1000) < 200


@pytest.mark.parametrize(
    ("constraints", "name", "cost"),
    [
        ((), "always 1", 0.8),
        ((Constraint("max_flagged", 0.1),), "always 0", 1.0),
        ((Constraint("min_precision", 0.5),), "always 0", 1.0),
        ((Constraint("min_recall", 0.3), Constraint("max_flagged", 0.6)), "a random mix of 60% 1, 40% 0", 0.88),
    ],
)
def test_the_yardstick_is_the_best_that_is_allowed(constraints, name, cost):
    found = baselines_of(problem(TRUTH.astype(int), constraints=constraints)).yardstick.baseline
    assert (found.name, found.cost) == (name, pytest.approx(cost))


def test_a_capped_campaign_is_measured_against_calling_nobody():
    costs = {"false_negative": 0, "false_positive": 2, "true_positive": -30}
    result = run(rows := make_rows(2000), costs=costs, constraints={"max_flagged": 0.1})
    perfect = -30 * (rows.y == "bad").mean()
    assert by_name(result)["logistic"]["savings"] == pytest.approx(result.out_of_fold.cost.mean() / perfect)
    assert codes(result) == [] and "Against deciding “good” for every row, at 0.00," in repr(result)
    assert result.evaluate(make_rows(1000, 1))["savings"] > 0


def test_a_mix_is_beaten_and_shown():
    result = run(make_rows(1000), constraints={"min_recall": 0.3, "max_flagged": 0.5})
    assert result.results["versus_constant"]["beaten"] and "a random mix of 50%" in result.report("md")


def test_with_nothing_allowed_no_saving_is_stated():
    result = run(make_rows(1000), constraints={"min_recall": 0.7, "max_flagged": 0.5}, report={"volume": 10})
    assert (result.results["estimate"]["savings"], result.results["versus_constant"], codes(result)) == (None, None, [])
    assert repr(result).startswith("Use logistic") and "no saving is stated" in result.report()


@pytest.mark.parametrize("seed", range(12))
def test_floors_that_some_rule_meets_are_met(seed):
    """The floors are exactly what a rule with random class weights achieves, so there is no room at all."""
    rng, classes = np.random.default_rng(seed), (3, 6, 20)[seed % 3]
    truth = rng.choice(classes, 3000, p=rng.dirichlet(np.full(classes, 5)))
    scores = rng.normal(size=(3000, classes)) + 2 * np.eye(classes)[truth]
    decided = (scores + rng.normal(0, 0.4, classes)).argmax(1)
    floors = [np.mean(decided[truth == label] == label) for label in range(classes)]
    constraints = tuple(Constraint("min_recall", floor, label) for label, floor in enumerate(floors))
    costs = Costs(zero_one(classes) * (rng.uniform(1, 5, (classes, 1)) if seed % 2 else 1))
    tuned = tune_policy([scores], problem(truth, costs=costs, constraints=constraints), Method("quick"))
    actions = tuned.policy.apply([scores], costs).actions
    assert tuned.violation == 0
    assert all(np.mean(actions[truth == label] == label) >= floor - 1e-12 for label, floor in enumerate(floors))


def test_floors_that_no_rule_meets_are_infeasible():
    floors = dict.fromkeys(["c0", "c1", "c2"], 0.95)
    assert "infeasible" in codes(run(make_rows(classes=3), costs={"default": 1}, constraints={"min_recall": floors}))


def test_the_interval_covers_heavy_tailed_costs():
    true_cost, covered = 0.1 * np.exp(2**2 / 2), []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        truth, costs = (rng.random(1000) < 0.1).astype(int), missed_amounts([[0, 1], [0, 0]], rng.lognormal(0, 2, 1000))
        low, high = (
            Bootstrap(problem(truth, costs=costs), Blocks(np.arange(1000) % 100), 0).resample(0 * truth).interval()
        )
        covered.append(low <= true_cost <= high)
    assert np.mean(covered) >= 0.9


def test_long_spells_widen_the_interval():
    rng, times = np.random.default_rng(0), np.arange(3000)
    calm, spells = rng.normal(size=3000), np.repeat(rng.normal(size=6), 500)
    assert (
        choose_blocks(times, True, None, calm, 0).widening
        < 1.4
        < 2
        < choose_blocks(times, True, None, spells, 0).widening
    )


@pytest.mark.parametrize("wild", [-9999, 999_999_999])
@pytest.mark.parametrize("count", [1, 40])
def test_a_placeholder_ruins_neither_a_score_nor_a_model(wild, count):
    rows, rng = make_rows(1200, classes=3), np.random.default_rng(0)
    scores = np.exp(rng.normal(size=(1200, 3)) + 1.6 * pd.get_dummies(rows.y).to_numpy())
    rows[["c0", "c1", "c2"]] = scores / scores.sum(1, keepdims=True)
    candidates = {"outside": {"scores": {name: name for name in ("c0", "c1", "c2")}}, "ridge_logistic": {}, "knn": {}}
    settings = {"costs": {"default": 1}, "candidates": candidates, "threshold": {"tuner": "formula"}}
    clean = by_name(run(rows, **settings))
    rows.loc[: count - 1, ["a", "c0"]] = wild
    result = run(rows, **settings)
    assert f"a = {wild}" in result.results["notes"][-1]
    for name, row in by_name(result).items():
        assert row["savings"] == pytest.approx(clean[name]["savings"], abs=0.06), name
