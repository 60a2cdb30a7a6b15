import optuna
import pytest
from optuna.storages.journal import JournalFileBackend

from tests.support import by_name, codes, make_rows, outcome, run

TREE = {"decision_tree": {"search": "auto"}}


def trials(result, name="decision_tree"):
    return by_name(result)[name]["search"]["trials"]


def test_a_search_starts_untuned_prunes_and_is_stored_for_optuna(rows, tmp_path):
    result = run(rows, tmp_path, candidates=TREE | {"plain": {"model": "decision_tree"}}, search={"trials": 25})
    history, found = trials(result), by_name(result)["decision_tree"]
    assert history[0]["params"] == {"min_samples_leaf": 1, "max_depth": None, "criterion": "gini"}
    assert any(trial["state"] == "pruned" and trial["folds"] < 5 for trial in history)
    assert history[found["search"]["best_trial"]]["state"] == "complete"
    assert found["cost"] < by_name(result)["plain"]["cost"]
    assert sum(found["search"]["importances"].values()) == pytest.approx(1)
    storage = optuna.storages.JournalStorage(JournalFileBackend(str(tmp_path / "optuna.journal")))
    study = optuna.load_study(study_name="decision_tree", storage=storage)
    assert (len(study.trials), study.best_trial.number) == (25, found["search"]["best_trial"])


def test_more_trials_extend_a_search_on_any_number_of_workers(rows, tmp_path):
    short = run(rows, tmp_path, candidates=TREE, search={"trials": 12})
    longer = run(rows, tmp_path, candidates=TREE, search={"trials": 20})
    fresh = run(rows, candidates=TREE, search={"trials": 20}, execution={"workers": 3})
    assert trials(longer)[:12] == trials(short)
    assert outcome(longer.results) == outcome(fresh.results)
    assert short.results["fits"]["computed"] + longer.results["fits"]["computed"] == fresh.results["fits"]["computed"]


def test_repeated_points_are_not_refitted_and_bad_ones_fail_alone(rows):
    result = run(rows, candidates={"knn": {"search": {"n_neighbors": [5, 30, -1]}}}, search={"trials": 15})
    assert result.results["fits"]["computed"] <= 10
    assert "failed_trials" in codes(result)


def test_step_parameters_and_the_edge_of_a_range(rows):
    step = {"step": "sklearn.feature_selection.SelectKBest", "search": {"k": [2, 3]}}
    candidate = {"steps": [step], "search": {"n_neighbors": {"low": 1, "high": 2}}}
    result = run(rows, candidates={"knn": candidate}, search={"trials": 8})
    assert set(by_name(result)["knn"]["search"]["best_params"]) == {"steps.0.k", "n_neighbors"}
    assert "search_edge" in codes(result)


def test_the_timeout_ends_a_search(rows):
    assert len(trials(run(rows, candidates=TREE, search={"trials": 5000, "timeout": 1e-6}))) == 1


def test_a_search_over_seeds_gains_nothing_by_luck():
    seeds = {"random_state": {"low": 0, "high": 10**6}}
    candidates = {"lucky": {"model": "sklearn.tree.ExtraTreeClassifier", "search": seeds}}
    gaps = []
    for seed in range(5):
        rows = make_rows(200, seed).assign(y=["bad", "good"] * 100)
        result = run(
            rows, candidates=candidates, costs={"false_negative": 1, "false_positive": 1}, search={"trials": 30}
        )
        gaps.append(result.results["estimate"]["value"] - min(each["value"] or 9 for each in trials(result, "lucky")))
    assert sum(gaps) / 5 > 0.02


def test_a_built_in_space_does_not_warn_of_its_own_edges(rows):
    result = run(rows, candidates={"lightgbm": {"search": "auto"}}, search={"trials": 1})
    assert by_name(result)["lightgbm"]["search"]["best_params"]["colsample_bytree"] == 1  # the end of its range
    assert "search_edge" not in codes(result)
