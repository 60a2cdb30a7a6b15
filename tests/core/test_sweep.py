from itertools import permutations

import numpy as np
import pytest

from selector import Cut, InputError, tune_threshold


@pytest.mark.parametrize(
    ("truth", "scores", "miss", "alarm", "cost", "flags"),
    [
        ([0, 0, 1, 1], [0.1, 0.50001, 0.50002, 0.9], 1, 1, 0, 2),
        ([1, 0, 0, 0], [0.1, 0.4, 0.6, 0.9], 1, 5, 1, 0),
        ([1] * 3 + [0] * 7, [0.3] * 10, 5, 1, 7, 10),
        ([1, 0, 0, 1], [0.1, 0.3, 0.4, 0.9], [100, 0, 0, 20], 5, 10, 4),
        ([0, 1], [0.5, np.nextafter(0.5, 1)], 1, 1, 0, 1),
    ],
)
def test_known_answers(truth, scores, miss, alarm, cost, flags):
    cut = tune_threshold(truth, scores, false_negative=miss, false_positive=alarm)
    assert (cut.total_cost, np.sum(np.array(scores) >= cut.threshold)) == (cost, flags)


def test_ties_stay_together_in_every_order():
    for rows in permutations([(1, 0.5), (0, 0.5), (1, 0.5), (0, 0.2)]):
        assert tune_threshold(*zip(*rows, strict=True), false_negative=5) == Cut(0.35, 1, True)


def test_constraints():
    rows = [1, 0, 1, 0, 0, 1], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]
    assert tune_threshold(*rows, min_recall=1).total_cost == 3
    assert tune_threshold(*rows, max_flagged=2 / 6).total_cost == 2
    assert not tune_threshold(*rows, min_recall=1, max_flagged=2 / 6).feasible


@pytest.mark.parametrize("seed", range(40))
def test_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    truth, scores = rng.integers(2, size=40), rng.normal(size=40).round(seed % 3)
    miss, alarm = (rng.uniform(0, 9, 40 if seed % 2 else None) for _ in range(2))

    def cost(threshold):
        return np.where(scores >= threshold, (1 - truth) * alarm, truth * miss).sum()

    cut = tune_threshold(truth, scores, false_negative=miss, false_positive=alarm)
    assert cut.total_cost == pytest.approx(min(map(cost, [*scores, np.inf])))
    assert cut.total_cost == pytest.approx(cost(cut.threshold))


def test_labels_without_the_positive_are_refused():
    with pytest.raises(InputError, match="positive"):
        tune_threshold(["a", "b"], [0.1, 0.2])
