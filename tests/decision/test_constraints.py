"""Rules under constraints, against a linear program and against the binomial distribution."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr, softmax
from scipy.stats import binom

import selector
from experiments.optimum import CASES, Known
from selector import InputError
from selector.core.constraints import Constraint
from selector.core.costs import Costs
from selector.decision import tuning
from selector.decision.confidence import evidence_of
from selector.decision.methods import Method
from selector.decision.policy import tune_policy
from tests.report.runs import ACTIONS, with_amounts
from tests.support import make_rows, problem, run


@pytest.mark.parametrize("case", CASES)
def test_the_rule_is_within_one_percent_of_the_linear_program(case):
    known = Known.of(case, 4000, seed=7)
    config = known.config(weighted=True)
    config["validation"]["folds"] = 2
    result = selector.run(config, known.with_every_label())
    (lowest, prices), (cost, excess) = known.optimum(), known.outcome(result.model.predict(known.table()))
    assert excess < 1e-9
    assert lowest - 1e-9 <= cost <= 1.01 * lowest
    by_kind = sorted(result.results["limits"], key=lambda each: list(known.constraints).index(each["name"]))
    assert [each["worth"] for each in by_kind] == pytest.approx(prices, rel=0.2, abs=0.1)
    assert prices.max() > 0.5


def biased(seed, size=8000):
    """A model that overrates the second class, which neither the formula nor the prices can know."""
    rng = np.random.default_rng(seed)
    real = softmax(rng.normal(0, 1.2, (size, 3)), axis=1)
    truth = (rng.random((size, 1)) > real.cumsum(1)).sum(1)
    return real, truth, real * [1, 2, 1] / (real @ [1, 2, 1])[:, None]


@pytest.mark.parametrize("constraints", [(), (Constraint("max_share", 0.1, of_action=3),)])
def test_the_study_improves_on_the_convex_start(constraints, monkeypatch):
    real, truth, believed = biased(0)
    costs = Costs(np.array([[0, 1, 1, 0.3], [1, 0, 1, 0.3], [1, 1, 0, 0.3]]) * [1, 1, 1, 1 if constraints else 9])
    rows = problem(truth, costs=costs, constraints=constraints)

    def real_cost():
        tuned = tuning.tune(believed, rows, "optuna")
        assert tuned.tried.violation == 0
        return np.mean(costs.expected(real)[np.arange(len(real)), tuned.rule.decide(None, believed, costs)])

    with_study = real_cost()
    monkeypatch.setattr("optuna.Study.ask", lambda study, steps: IdleTrial(steps))
    monkeypatch.setattr("optuna.Study.tell", lambda *_: None)
    assert with_study < 0.99 * real_cost()


class IdleTrial:
    """Stays at the start."""

    def __init__(self, steps):
        self.params = dict.fromkeys(steps, 0.0)

    def set_constraint(self, *_):
        pass


def normal_scores(rng, positives, negatives):
    truth = np.repeat([1, 0], [positives, negatives])
    return truth, rng.normal(size=len(truth)) + 1.5 * truth


def test_a_recall_floor_holds_with_its_confidence():
    recalls = []
    for seed in range(200):
        truth, scores = normal_scores(np.random.default_rng(seed), 150, 900)
        rows = problem(truth, miss=1, constraints=(Constraint("min_recall", 0.9),), confidence=0.9)
        recalls.append(ndtr(1.5 - tune_policy([scores], rows, Method("quick")).policy.raw_threshold))
    assert np.mean(np.array(recalls) >= 0.9) >= 0.88
    assert np.mean(recalls) < 0.945


@pytest.mark.parametrize("kind", ["min_precision", "max_false_positive_rate", "max_flagged"])
def test_other_bounds_hold_with_their_confidence(kind):
    bound, held = {"min_precision": 0.6, "max_false_positive_rate": 0.1, "max_flagged": 0.2}[kind], []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        positives = rng.binomial(2000, 0.25)
        truth, scores = normal_scores(rng, positives, 2000 - positives)
        cut = selector.tune_threshold(truth, scores, false_negative=50, confidence=0.9, **{kind: bound}).threshold
        caught, alarms = 0.25 * ndtr(1.5 - cut), 0.75 * ndtr(-cut)
        real = {"min_precision": caught / (caught + alarms), "max_false_positive_rate": alarms / 0.75}
        held.append(real[kind] >= bound if kind == "min_precision" else real.get(kind, caught + alarms) <= bound)
    assert 0.86 <= np.mean(held) <= 0.98


def test_the_count_is_that_of_the_binomial_test():
    truth, scores = normal_scores(np.random.default_rng(0), 150, 900)
    cut = selector.tune_threshold(truth, scores, min_recall=0.9, confidence=0.9).threshold
    caught = np.sum(scores[truth == 1] >= cut)
    assert binom.sf(caught - 1, 150, 0.9) <= 0.1 < binom.sf(caught - 2, 150, 0.9)


def test_copies_of_a_row_give_no_further_confidence():
    truth, scores = normal_scores(np.random.default_rng(0), 150, 900)
    once = problem(truth, constraints=(Constraint("min_recall", 0.9),))
    rows = np.arange(len(truth)).repeat(5)
    actions, copied = (scores > 0).astype(int), replace(once.take(rows), units=rows)
    assert evidence_of(copied, actions[rows]).rows == pytest.approx(evidence_of(once, actions).rows) == [150]


def test_too_few_rows_are_told_how_many_it_takes():
    with pytest.raises(InputError, match=r"at least 230 rows of class 'bad', and there are 1\d\d"):
        run(make_rows(), constraints={"min_recall": 0.99, "confidence": 0.9})
    assert 0.99**230 < 0.1 < 0.99**229


def test_the_chance_of_holding_follows_the_room_to_spare():
    rows = make_rows(1000)
    tight, loose = run(
        rows, costs={"false_negative": 1, "false_positive": 1}, constraints={"min_recall": 0.9, "max_flagged": 0.9}
    ).results["ranking"][0]["constraints"]
    positives = np.sum(rows.y == "bad")
    assert tight["chance"] == pytest.approx(binom.cdf(np.ceil(0.9 * (positives + 1)) - 1, positives, 0.9), abs=0.01)
    assert loose["chance"] > 0.999


@pytest.mark.parametrize("limit", [{"max_share": {"verify": 0}}, {"budget": {"per_row": 0, "prices": {"verify": 2}}}])
def test_a_limit_of_nothing_holds_for_larger_amounts_than_training_had(limit):
    model = run(with_amounts(), costs=ACTIONS, constraints=limit).model
    assert set(model.predict(with_amounts(2000, 1).assign(amount=lambda rows: 50 * rows.amount))) == {
        "approve",
        "block",
    }
