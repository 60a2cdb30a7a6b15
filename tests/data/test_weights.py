"""Row weights, and the shares of classes in production."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score

import selector
from selector import InputError
from tests.support import COSTS, drawn, make_rows, needs_scikit_learn, run

METRICS = ("cost", "total_cost", "savings", "precision", "recall", "f1", "mcc", "roc_auc", "average_precision")


def weighted(size=500, seed=0):
    return make_rows(size, seed).assign(w=np.random.default_rng(seed).integers(4, size=size))


def repeated(rows):
    return rows.loc[rows.index.repeat(rows.w)].assign(w=1)


def test_whole_weights_give_the_metrics_of_repeated_rows():
    settings = {"data": {"weight": "w"}, "candidates": {"given": {"scores": "a", "threshold": {"fixed": 0.2}}}}
    result = run(weighted(), **settings)
    found, expected = result.results["ranking"][0], run(repeated(weighted()), **settings).results["ranking"][0]
    assert [found[key] for key in METRICS] == pytest.approx([expected[key] for key in METRICS])
    assert found["confusion"] == expected["confusion"]
    found, expected = (result.evaluate(rows) for rows in (weighted(seed=1), repeated(weighted(seed=1))))
    assert [found[key] for key in (*METRICS, "brier")] == pytest.approx([expected[key] for key in (*METRICS, "brier")])


def test_the_unit_of_the_weights_changes_nothing_but_totals():
    rows = weighted()
    once, tenfold = (run(rows.assign(w=rows.w * unit), data={"weight": "w"}).results for unit in (1, 10))
    assert tenfold["estimate"] == pytest.approx(once["estimate"])
    assert tenfold["ranking"][0]["total_cost"] == pytest.approx(10 * once["ranking"][0]["total_cost"])
    assert once["data"]["left_out"] == {"w": "weight"}


FOREST = pytest.param("random_forest", marks=needs_scikit_learn("1.9", "draws a tree's rows by their weights"))


@pytest.mark.parametrize("model", ["logistic", "lightgbm_small", "hist_gradient_boosting", FOREST])
def test_weights_enter_the_fit(model):
    """The heavy rows follow one slope, and the many light rows the opposite one."""
    rng = np.random.default_rng(0)
    x, is_heavy = rng.normal(size=(900, 1)), np.arange(900) < 300
    labels = drawn(rng, 3 * x[:, 0] * np.where(is_heavy, 1, -1))
    fitted = selector.CostSelector(COSTS, positive="bad", candidates=[model], validation={"time": "none", "folds": 2})
    low, high = fitted.fit(x, labels, sample_weight=np.where(is_heavy, 30, 1)).predict_proba([[-1.5], [1.5]])[:, 0]
    assert low < 0.35 < 0.65 < high


def test_other_weights_are_not_served_from_the_cache(tmp_path):
    rows = weighted().query("w > 0")
    run(rows, tmp_path, data={"weight": "w"})
    assert run(rows.assign(w=4 - rows.w), tmp_path, data={"weight": "w"}).results["fits"]["reused"] == 0


def test_the_functions_on_arrays_take_weights():
    rows = weighted()
    many, decided = repeated(rows), np.where(rows.a > 0, "bad", "good")
    figures = selector.confusion_metrics(rows.y, decided, COSTS, positive="bad", sample_weight=rows.w)
    assert figures["f1"] == pytest.approx(f1_score(rows.y, decided, pos_label="bad", sample_weight=rows.w))
    settings = {"positive": "bad", "false_negative": 3, "min_precision": 0.7}
    cut, expected = (
        selector.tune_threshold(rows.y, rows.a, sample_weight=rows.w, **settings),
        selector.tune_threshold(many.y, many.a, **settings),
    )
    assert (cut.total_cost, (many.a >= cut.threshold).sum()) == (
        expected.total_cost,
        (many.a >= expected.threshold).sum(),
    )
    model, scorer = LogisticRegression().fit(rows[["a"]], rows.y), selector.cost_scorer(COSTS, positive="bad")
    assert scorer(model, rows[["a"]], rows.y, sample_weight=rows.w) == pytest.approx(scorer(model, many[["a"]], many.y))


@pytest.mark.parametrize(
    ("weight", "message"), [(-1, "row 3, column 'w'.*from 0"), (np.nan, "row 3.*must be a number")]
)
def test_a_wrong_weight_names_its_row(weight, message):
    rows = weighted().astype({"w": float})
    rows.loc[3, "w"] = weight
    with pytest.raises(InputError, match=message):
        run(rows, data={"weight": "w"})


@pytest.mark.parametrize("shares", [{"c0": 0.8, "c1": 0.1, "c2": 0.1}, {"c0": 0.8}])
def test_prevalence_for_many_classes(shares):
    result = run(make_rows(900, classes=3), costs={"default": 1, "prevalence": shares})
    held_out = result.out_of_fold
    recalls = confusion_matrix(held_out.truth, held_out.decision, normalize="true").diagonal()
    assert result.results["ranking"][0]["cost"] == pytest.approx(1 - recalls @ [0.8, 0.1, 0.1])
    assert recalls[0] > 0.9
    assert "shares in <code>prevalence" in result.report()


def test_shares_must_add_up():
    with pytest.raises(InputError, match=r"add up to 1, found 0\.9"):
        run(make_rows(classes=3), costs={"default": 1, "prevalence": {"c0": 0.7, "c1": 0.1, "c2": 0.1}})


def test_weights_do_not_make_the_flag_rate_seem_to_drift():
    rows = make_rows(3000).assign(w=lambda rows: np.where(rows.a > 0, 1, 5))
    assert run(rows, data={"weight": "w"}, validation={"holdout": 0.3}).results["warnings"] == []
