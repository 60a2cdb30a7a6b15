import numpy as np
import optuna
import pytest
from optuna.storages.journal import JournalFileBackend
from scipy.special import expit
from sklearn.metrics import log_loss

from selector.decision.guides import standing
from selector.decision.methods import Method
from selector.fitting.tasks import Fitter
from tests.support import by_name, codes, make_rows, outcome, problem, run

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
    assert [each["params"] for each in trials(longer)[:12]] == [each["params"] for each in trials(short)]
    assert outcome(longer.results) == outcome(fresh.results)
    done = {trial["number"]: trial["folds"] for trial in trials(short)}
    added = sum(max(trial["folds"] - done.get(trial["number"], 0), 0) for trial in trials(longer))
    assert longer.results["fits"]["computed"] <= added < fresh.results["fits"]["computed"]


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
        costs, search = {"false_negative": 1, "false_positive": 1}, {"trials": 30, "guide": "raw"}
        result = run(rows, candidates=candidates, costs=costs, search=search)
        gaps.append(result.results["estimate"]["value"] - min(each["value"] or 9 for each in trials(result, "lucky")))
    assert sum(gaps) / 5 > 0.02


def test_a_built_in_space_does_not_warn_of_its_own_edges(rows):
    result = run(rows, candidates={"lightgbm": {"search": "auto"}}, search={"trials": 1})
    assert by_name(result)["lightgbm"]["search"]["best_params"]["colsample_bytree"] == 1  # the end of its range
    assert "search_edge" not in codes(result)


def test_most_trials_take_one_fit_and_the_best_of_them_go_on():
    result = run(make_rows(1500), candidates=TREE, search={"trials": 50})
    folds = [trial["folds"] for trial in trials(result)[1:]]
    assert (folds.count(1), folds.count(2), folds.count(5)) == (41, 4, 4)


def test_a_trial_that_fails_on_a_later_fold_makes_room_for_the_next(monkeypatch):
    fit, doomed = Fitter._fold, set()

    def failing(fitter, task):
        if task.fold == 3 and task.recipe.params and len(doomed) < 2:
            doomed.add(task.recipe.fingerprint())
            raise ValueError("no luck")
        return fit(fitter, task)

    monkeypatch.setattr(Fitter, "_fold", failing)
    states = [trial["state"] for trial in trials(run(make_rows(1500), candidates=TREE, search={"trials": 20}))[1:]]
    assert (states.count("failed"), states.count("complete")) == (2, 3)


def test_being_too_sure_counts_against_a_trial_but_does_not_decide():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 2, 5000)
    rows = problem((rng.random(5000) < expit(log_odds)).astype(int))

    def loss(scores):
        return standing(expit(scores), rows, Method("quick"), "log_loss")[1]

    assert loss(log_odds) == pytest.approx(log_loss(rows.truth, expit(log_odds)))
    assert loss(log_odds) < loss(1.5 * log_odds) <= loss(5 * log_odds) < loss(0.5 * (log_odds + rng.normal(0, 2, 5000)))
