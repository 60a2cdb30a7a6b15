import numpy as np
import pytest
from sklearn import metrics

import selector
from selector.core.costs import Costs, savings, zero_one
from selector.ranking.scores import score_figures
from tests.support import calibrated, problem


def from_counts(tp, fn, fp, tn, miss=1, alarm=1):
    truth, decided = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [tp, fn, fp, tn], axis=1)
    return selector.confusion_metrics(truth, decided, {"false_negative": miss, "false_positive": alarm})


def test_worked_example():
    found = from_counts(1, 3, 4, 92)
    assert (found["recall"], found["precision"], found["f1"]) == pytest.approx((0.25, 0.2, 2 / 9))


def test_flagging_nobody_is_accurate_and_saves_nothing():
    found = from_counts(0, 1, 0, 99, miss=20)
    assert (found["accuracy"], found["recall"], found["f1"], found["savings"]) == (0.99, 0, 0, 0)


def test_savings_with_gains():
    assert savings(-15, best_constant=-10, perfect=-20) == 0.5
    assert savings(3, best_constant=3, perfect=3) is None


def test_only_true_negatives():
    found = from_counts(0, 0, 0, 5)
    assert found["confusion"] == {"0": {"0": 5, "1": 0}, "1": {"0": 0, "1": 0}}
    assert found["cost"] == 0


def test_positive_class_first_in_sorted_order():
    truth = ["Cardiac"] * 20 + ["NonCardiac"] * 80
    costs = {"false_negative": 5, "false_positive": 1}
    found = selector.confusion_metrics(truth, ["NonCardiac"] * 100, costs, positive="Cardiac")
    assert (found["recall"], found["total_cost"]) == (0, 100)


@pytest.mark.parametrize("seed", range(20))
def test_confusion_metrics_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    classes, beta = 2 + seed % 4, rng.uniform(0.3, 3)
    truth, decided = rng.integers(classes, size=80), rng.integers(classes - seed % 2, size=80)
    found = selector.confusion_metrics(truth, decided, beta=beta)
    assert [list(row.values()) for row in found["confusion"].values()] == metrics.confusion_matrix(
        truth, decided
    ).tolist()
    assert found["mcc"] == pytest.approx(metrics.matthews_corrcoef(truth, decided))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, decided))
    assert found["averages"]["micro"]["f1"] == pytest.approx(np.mean(truth == decided))
    for average in ("macro", "weighted", "micro", None):
        expected = metrics.precision_recall_fscore_support(truth, decided, beta=beta, average=average, zero_division=0)
        for name, value in zip(("precision", "recall", "f_beta"), expected, strict=False):
            ours = found["averages"][average][name] if average else [each[name] for each in found["per_class"].values()]
            assert ours == pytest.approx(value)


@pytest.mark.parametrize("seed", range(6))
def test_prevalence_equals_scikit_learn_with_weights(seed):
    truth, probabilities = calibrated(seed)
    scores, decided = probabilities[:, 1].round(1), (probabilities[:, 1] > 0.3).astype(int)
    weights = np.where(truth, 0.02 / truth.mean(), 0.98 / (1 - truth.mean()))
    found = selector.confusion_metrics(truth, decided, {"false_negative": 5, "false_positive": 1, "prevalence": 0.02})
    assert found["precision"] == pytest.approx(metrics.precision_score(truth, decided, sample_weight=weights))
    assert found["cost"] == pytest.approx(np.average(5 * (truth > decided) + (truth < decided), weights=weights))
    assert found["confusion"]["1"]["1"] == np.sum(truth & decided)
    assert vars(score_figures(scores, probabilities, problem(truth, prevalence=0.02))) == pytest.approx(
        {
            "roc_auc": metrics.roc_auc_score(truth, scores),
            "average_precision": metrics.average_precision_score(truth, scores, sample_weight=weights),
            "brier": metrics.brier_score_loss(truth, probabilities[:, 1], sample_weight=weights),
        }
    )


def test_score_metrics_with_many_classes():
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(4, size=200), rng.dirichlet(np.ones(4), 200)
    found = vars(score_figures(scores, scores, problem(truth, costs=Costs(zero_one(4)))))
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, scores, multi_class="ovr"))
    by_class = [metrics.brier_score_loss(truth == label, scores[:, label]) for label in range(4)]
    assert found["brier"] == pytest.approx(sum(by_class))


def test_a_reviewed_row_costs_the_review_and_is_then_right():
    costs = {"false_negative": 10, "false_positive": 4, "true_positive": -3, "review": 1}
    found = selector.confusion_metrics(["n", "p", "p"], ["review", "review", "n"], costs, positive="p")
    assert (found["total_cost"], found["recall"], found["confusion"]["p"]["review"]) == (1 + (1 - 3) + 10, 0.5, 1)


def test_a_misspelt_class_in_the_costs_is_refused():
    with pytest.raises(selector.InputError, match="Did you mean 'hi'"):
        selector.confusion_metrics(["lo", "mid", "hi"], ["lo"] * 3, {"default": 1, "actual": {"high": {"default": 9}}})
