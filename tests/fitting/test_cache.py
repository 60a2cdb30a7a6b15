import pytest

import selector
from selector import InputError
from tests.support import COSTS, by_name, outcome, run, write_job

TWO = {"logistic": {}, "weighted": {"model": "logistic", "weights": "costs"}}


@pytest.mark.parametrize(
    ("changes", "computed"),
    [
        ({}, 0),
        ({"rank_by": "f1", "threshold": {"tuner": "exact"}}, 0),
        ({"costs": COSTS | {"false_negative": 9}}, 5),
        ({"candidates": TWO | {"knn": {}}}, 5),
        ({"candidates": {"renamed": {"model": "logistic", "params": {"tol": 1e-4}}}}, 0),
        ({"candidates": {"logistic": {"params": {"C": 0.1}}}}, 5),
        ({"validation": {"seed": 1}}, 10),
        ({"data": {"drop": ["b"]}}, 10),
        ({"data": {"positive": "good"}}, 10),
    ],
)
def test_only_new_fits_are_computed(rows, tmp_path, changes, computed):
    run(rows, tmp_path, candidates=TWO)
    again = run(rows, tmp_path, **{"candidates": TWO} | changes)
    assert again.results["fits"]["computed"] == computed
    assert outcome(again.results) == outcome(run(rows, **{"candidates": TWO} | changes).results)


def test_changed_data_and_damaged_entries_are_not_reused(rows, tmp_path):
    run(rows, tmp_path)
    next(tmp_path.glob("cache/*.npz")).write_bytes(b"PK broken")
    assert run(rows, tmp_path).results["fits"] == {"computed": 1, "reused": 4}
    rows.loc[0, "a"] += 1
    assert run(rows, tmp_path).results["fits"] == {"computed": 5, "reused": 0}


def test_a_change_in_the_users_helper_module_is_seen(rows, tmp_path):
    (tmp_path / "own_model.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB):\n"
        "    def fit(self, X, y):\n"
        "        from own_helper import labels\n"
        "        return super().fit(X, labels(y))\n"
    )
    path = write_job(tmp_path, rows, candidates={"mine": {"model": "own_model.Mine"}}, execution={"workers": 0})
    found = []
    for labels in ("y", "y", "1 - y"):
        (tmp_path / "own_helper.py").write_text(f"def labels(y):\n    return {labels}\n")
        result = selector.run(path, out=tmp_path / "run")
        found.append((result.results["fits"]["computed"], by_name(result)["mine"]["roc_auc"] > 0.5))
    assert found == [(5, True), (0, True), (5, False)]


def test_someone_elses_folder_is_refused(rows, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        run(rows, tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["report.html"]
