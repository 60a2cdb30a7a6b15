"""Row weights and constraints are parts of the one problem, so every step must honour them."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from selector.core.constraints import Constraint
from selector.core.documents import as_json
from selector.decision.methods import Method
from selector.decision.policy import tune_policy
from selector.ranking.baselines import baselines_of
from selector.ranking.blocks import Blocks
from selector.ranking.bootstrap import Bootstrap
from selector.ranking.figures import figures_of
from selector.ranking.scores import score_figures
from tests.support import ROOT, calibrated, make_rows, missed_amounts, problem, write_job


def weighted_and_repeated(seed, review, **settings):
    truth, probabilities = calibrated(seed, 3000)
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 4, 3000) * np.where(truth, 1, 2)
    costs = missed_amounts(np.array([[0, 2, 0.9], [1, 0, 0.9]])[:, : 2 + review], rng.uniform(0, 9, 3000))
    rows = np.repeat(np.arange(3000), weights)
    weighted = problem(truth, costs=costs, weights=weights.astype(float), **settings)
    return probabilities, rows, weighted, problem(truth[rows], costs=costs.take(rows), **settings)


def flattened(value):
    return [n for item in value.values() for n in flattened(item)] if isinstance(value, dict) else [value]


@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_whole_weights_give_the_figures_of_repeated_rows(review, prevalence):
    probabilities, rows, weighted, repeated = weighted_and_repeated(0, review, prevalence=prevalence)
    actions = np.searchsorted([0.2, 0.6][: 1 + review], probabilities[:, 1])
    found = as_json(figures_of(actions, weighted, baselines_of(weighted)))
    expected = as_json(figures_of(actions[rows], repeated, baselines_of(repeated)))
    assert flattened(found | {"constraints": 0}) == pytest.approx(flattened(expected | {"constraints": 0}))
    of_scores = score_figures(probabilities[:, 1], probabilities, weighted)
    assert vars(of_scores) == pytest.approx(vars(score_figures(probabilities[rows, 1], probabilities[rows], repeated)))


@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize("constraints", [(), (Constraint("max_flagged", 0.1),)])
def test_whole_weights_give_nearly_the_rule_of_repeated_rows(review, constraints):
    probabilities, rows, weighted, repeated = weighted_and_repeated(1, review, constraints=constraints)
    scores = probabilities[:, 1]

    def decisions(tuning_scores, tuning_rows):
        return tune_policy([tuning_scores], tuning_rows, Method("quick")).policy.apply([scores], weighted.costs).actions

    expected, unweighted = decisions(scores[rows], repeated), problem(weighted.truth, costs=weighted.costs)
    assert np.mean(decisions(scores, weighted) != expected) < 0.03 < np.mean(decisions(scores, unweighted) != expected)


def test_scaling_the_weights_narrows_no_interval():
    truth, probabilities = calibrated(0)
    actions, blocks = (probabilities[:, 1] > 0.2).astype(int), Blocks(np.arange(600))
    plain, heavy = (
        Bootstrap(problem(truth, weights=weights), blocks, 0).resample(actions).interval()
        for weights in (None, np.full(600, 10.0))
    )
    assert heavy == pytest.approx(plain)


def test_a_known_prevalence_adds_no_uncertainty_of_its_own():
    truth = calibrated(0)[0]
    drawn = Bootstrap(problem(truth, prevalence=0.1), Blocks(np.arange(600)), 0).resample_mix(np.array([1.0, 0]))
    assert drawn.interval() == pytest.approx((0.5, 0.5))


def test_a_new_kind_of_constraint_takes_one_file(tmp_path):
    shutil.copytree(ROOT / "selector", tmp_path / "selector")
    with (tmp_path / "selector/core/constraints.py").open("a") as file:
        file.write(
            'KINDS["max_missed"] = Kind("share missed", False, '
            "lambda cells, _: ~cells.right & (cells.actual == 1), lambda cells, _: np.ones(cells.shape, bool))\n"
        )
    job = write_job(tmp_path, make_rows(3000), constraints={"max_missed": 0.005})
    done = subprocess.run([sys.executable, "-m", "selector", "run", job], cwd=tmp_path, capture_output=True, text=True)
    said = " ".join(done.stdout.split())
    assert any(f"share missed 0.{digit}% (asked: at most 0.5%)" in said for digit in range(3, 8)), done.stderr
