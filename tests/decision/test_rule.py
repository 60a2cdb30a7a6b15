from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from selector.core.constraints import Constraint
from selector.core.costs import Costs, zero_one
from selector.decision.blending import fit_blend
from selector.decision.calibration import Calibration, calibrate
from selector.decision.methods import Method
from selector.decision.policy import tune_policy
from selector.decision.rule import Rule
from selector.decision.rule_space import KERNEL_WIDTH, trust_in_probabilities
from selector.decision.thresholds import ThresholdSpace
from selector.decision.tuning import optimise, tune
from tests.support import calibrated, missed_amounts, problem, two_columns


@pytest.mark.parametrize(
    ("costs", "probabilities", "actions"),
    [
        (Costs(np.array([[0, 1], [10, 0.0]])), two_columns([0.05, 0.08, 0.1, 0.6]), [0, 0, 1, 1]),
        (Costs(np.array([[0, 1, 1], [5, 0, 1], [20, 5, 0.0]])), np.array([[0.7, 0.2, 0.1]]), [2]),
        (missed_amounts([[0, 5], [0, 0]], [100, 20]), two_columns([0.1, 0.1]), [1, 0]),
        (Costs(np.array([[0, 4, 1], [10, 0, 1.0]])), two_columns([0.05, 0.5, 0.9]), [0, 2, 1]),
        (Costs(zero_one(2)), two_columns([0.5]), [1]),
    ],
)
def test_lowest_expected_cost(costs, probabilities, actions):
    assert Rule(np.zeros(costs.fixed.shape)).decide(None, probabilities, costs).tolist() == actions


def test_formula_is_elkans():
    truth, probabilities = calibrated(0)
    rows = problem(truth, costs=Costs(np.array([[1.0, 3], [10, -2]])))
    assert tune(probabilities, rows, "formula").rule.threshold == pytest.approx((3 - 1) / (3 - 1 + 10 + 2))


def test_prevalence_undoes_undersampling():
    shifted = Calibration(1e-15).shifted(problem([0, 1] * 100, prevalence=100 / 1100).class_factors)
    assert shifted.probabilities(np.array([0.5]))[0, 1] == pytest.approx(1 / 11)


@pytest.mark.parametrize("size", [1500, 30_000])
def test_calibration_matches_logistic_regression(size):
    truth, probabilities = calibrated(1, size)
    margins = 40 * logit(probabilities[:, 1]) + 600
    expected = LogisticRegression(tol=1e-9).fit(margins[:, None] - 600, truth).predict_proba(margins[:, None] - 600)
    assert calibrate(margins, problem(truth)).probabilities(margins) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("tuner", ["optuna", "exact"])
@pytest.mark.parametrize(("miss", "flags"), [(5, 10), (1, 0)])
def test_tied_and_reversed_scores_give_the_best_constant(tuner, miss, flags):
    rows = problem([1] * 3 + [0] * 7, miss)
    for scores in (np.full(10, 0.3), np.linspace(0, 1, 10)):
        assert tune_policy([scores], rows, Method(tuner)).policy.apply([scores], rows.costs).actions.sum() == flags


@pytest.mark.parametrize("seed", range(12))
def test_optuna_ends_within_half_a_percent_of_the_optimum(seed):
    """The objective is written out here row by row, with no bins."""
    truth, probabilities = calibrated(seed, 200 * (1 + seed))
    odds = 0.7 * logit(probabilities[:, 1]) + 0.4
    rows = problem(truth, miss=1 + seed, metric="cost" if seed % 2 else "f1")
    trust = trust_in_probabilities(rows)
    label = (1 - trust) * truth + trust * expit(odds)

    def objective(threshold):
        flag = expit((odds - threshold) / KERNEL_WIDTH)
        if seed % 2:
            return np.mean((1 + seed) * label * (1 - flag) + (1 - label) * flag)
        return -2 * (label @ flag) / (label.sum() + flag.sum())

    optimum = min(map(objective, np.linspace(-8, 8, 2000)))
    tuned = tune(two_columns(expit(odds)), rows, "optuna", seed)
    assert objective(logit(tuned.rule.threshold)) - optimum <= 0.005 * abs(optimum)


@pytest.mark.parametrize("seed", range(5))
def test_the_study_walks_from_a_poor_start_towards_the_optimum(seed):
    truth, probabilities = calibrated(seed, 5000)
    space = ThresholdSpace(probabilities, problem(truth), None, smooth=True)
    poor = space.near(space.start(), {"threshold": 1.0})
    found = optimise(space, poor, seed)
    assert logit(found.at) < logit(poor.at) - KERNEL_WIDTH / 2
    assert found.loss < poor.loss


def test_best_f1_threshold_is_near_half_the_best_f1():
    truth, probabilities = calibrated(0, 40_000)
    tuned = tune(probabilities, problem(truth, metric="f1"), "optuna")
    best_f1 = f1_score(truth, probabilities[:, 1] >= tuned.rule.threshold)
    assert tuned.rule.threshold == pytest.approx(best_f1 / 2, abs=0.03)


def test_recall_needs_one_positive_more_than_its_share():
    truth, probabilities = calibrated(3)
    rows = problem(truth, miss=1, constraints=(Constraint("min_recall", 0.9),))
    flagged = probabilities[:, 1] >= tune(probabilities, rows, "optuna").rule.threshold
    assert truth[flagged].sum() == np.ceil(0.9 * (truth.sum() + 1))


CONSTRAINTS = [
    (Constraint("min_recall", 0.95),),
    (Constraint("min_precision", 0.75),),
    (Constraint("max_flagged", 0.1),),
    (Constraint("max_false_positive_rate", 0.05),),
    (Constraint("min_recall", 0.5), Constraint("max_flagged", 0.3)),
]


@pytest.mark.parametrize("constraints", CONSTRAINTS)
@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize("per_row", [False, True])
@pytest.mark.parametrize("prevalence", [None, 0.25])
def test_constraints_combine_with_every_form_of_cost(constraints, review, per_row, prevalence):
    truth, probabilities = calibrated(5)
    fixed = np.array([[0, 2, 0.9], [4, 0, 0.9]])[:, : 2 + review]
    costs = missed_amounts(fixed, np.random.default_rng(0).lognormal(size=len(truth))) if per_row else Costs(fixed)
    rows = problem(truth, costs=costs, constraints=constraints, prevalence=prevalence)
    tuned = tune_policy([probabilities[:, 1]], rows, Method("optuna"))
    actions = tuned.policy.apply([probabilities[:, 1]], costs).actions

    share = prevalence or truth.mean()
    weights = np.where(truth, share / truth.mean(), (1 - share) / (1 - truth.mean()))
    decided = np.where(actions == 2, truth, actions)
    achieved = {
        "min_recall": decided[truth == 1].mean(),
        "min_precision": np.average(truth, weights=weights * decided) if decided.any() else 0,
        "max_flagged": np.average(actions > 0, weights=weights),
        "max_false_positive_rate": decided[truth == 0].mean(),
    }
    assert tuned.violation == 0
    for each in constraints:
        gap = achieved[each.kind] - each.bound
        assert (gap if each.kind.startswith("min") else -gap) >= -1e-9


@pytest.mark.parametrize("metric", ["cost", "f1"])
def test_offsets_repair_a_biased_model_of_many_classes(metric):
    rng = np.random.default_rng(0)
    real = rng.dirichlet([3, 1, 0.4], 6000)
    truth = (rng.random((6000, 1)) > real.cumsum(1)).sum(1)
    biased = real * [1.8, 1, 1] / (real @ [1.8, 1, 1])[:, None]
    rows = problem(truth, costs=Costs(np.array([[0, 1, 1], [3, 0, 1], [6, 2, 0.0]])), metric=metric, average="macro")
    losses = [
        rows.loss(rows.confusion(tune(biased, rows, tuner).rule.decide(None, biased, rows.costs)))
        for tuner in ("optuna", "formula")
    ]
    assert losses[0] < losses[1]
    if metric == "cost":  # there the study starts from the formula, so all the gain is its own
        assert tune(biased, rows, "optuna").tried.loss < tune(biased, rows, "quick").tried.loss
    bound = replace(rows, goal=replace(rows.goal, constraints=(Constraint("min_recall", 0.8, 2),)))
    assert np.mean(tune(biased, bound, "optuna").rule.decide(None, biased, rows.costs)[truth == 2] == 2) >= 0.8


def test_blend_favours_the_informative_member():
    truth, probabilities = calibrated(0, 3000)
    noisy = logit(probabilities[:, 1]) + np.random.default_rng(1).normal(0, 3, 3000)
    good, poor = fit_blend([probabilities[:, 1], noisy], problem(truth)).weights
    assert good == pytest.approx(1, abs=0.1)
    assert 0 <= poor < 0.25
