"""`extends`, several configs in one run, `compare`, and repeating a run."""

import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import selector
from selector import InputError
from selector.config.schema import Config
from selector.config.source import open_config
from tests.support import command, command_json, config, make_rows, outcome, run, write_job


def test_extends_lays_keys_over_and_keeps_each_files_paths(rows, tmp_path):
    (tmp_path / "base").mkdir()
    candidates = {
        "logistic": {"params": {"C": 2}},
        "knn": {},
        "tree": {"model": "decision_tree", "params": {"max_depth": 2}},
    }
    write_job(tmp_path / "base", rows, {"drop": ["a"]}, candidates=candidates, threshold={"tuner": "exact"})
    (tmp_path / "top.yaml").write_text(
        "extends: base/job.yaml\ndata: {drop: [b]}\ncosts: {false_negative: 9}\nthreshold: {fixed: 0.3}\n"
        "candidates: {knn: false, logistic: {params: {tol: 0.1}}, tree: {model: naive_bayes}}\n"
    )
    found = open_config(tmp_path / "top.yaml").validate(Config)
    assert (found.costs.false_negative, found.costs.false_positive, found.data.drop) == (9, 1, ("b",))
    assert {name: each.params for name, each in found.listed.items()} == {"logistic": {"C": 2, "tol": 0.1}, "tree": {}}
    assert selector.run(tmp_path / "top.yaml").results["data"]["rows"] == len(rows)


@pytest.mark.parametrize(
    ("base", "said"),
    [
        ("extends: top.yaml", "leads back"),
        ("extends: [a, b]", "one config"),
        ("extends: gone.yaml", r"base.yaml, line 1: extends: .*gone.yaml: cannot read"),
        ("data: {target: y}\ncosts:\n  false_negativ: 1", "base.yaml, line 3: costs.false_negativ"),
    ],
)
def test_a_slip_in_a_base_is_placed_there(tmp_path, base, said):
    (tmp_path / "base.yaml").write_text(base)
    (tmp_path / "top.yaml").write_text("extends: base.yaml\ncosts: {false_positive: 1}")
    with pytest.raises(InputError, match=said):
        selector.run(tmp_path / "top.yaml")


def test_several_configs_share_fits_and_are_priced_under_the_first(rows, tmp_path):
    write_job(tmp_path, rows)
    (tmp_path / "even.yaml").write_text("extends: job.yaml\ncosts: {false_negative: 1}")
    base, even = command_json("run", "job.yaml", "even.yaml", cwd=tmp_path)["runs"]
    first, second = (selector.load(tmp_path / "runs" / name) for name in ("job", "even"))
    assert second.results["fits"] == {"computed": 0, "reused": 5}
    ours, theirs = first.out_of_fold, second.out_of_fold
    repriced = np.where(theirs.truth == theirs.decision, 0, np.where(theirs.truth == "bad", 5, 1))
    gaps = repriced - ours.cost
    assert (base["name"], base["difference"], even["cost"]) == ("job", 0, pytest.approx(theirs.cost.mean()))
    assert (even["priced"], even["difference"]) == pytest.approx((repriced.mean(), gaps.mean()))
    assert even["interval"] == pytest.approx(gaps.mean() + np.array([-1.96, 1.96]) * gaps.sem(), abs=0.4 * gaps.sem())
    assert even["changed"]["rows"] == ours.row[ours.decision != theirs.decision].tolist()
    assert even["config"] == [{"key": "costs.false_negative", "first": 5, "this": 1}]

    shown = command("compare", "runs/job", "runs/even", "--out", "page.html", cwd=tmp_path).stdout
    assert "At the costs of job" in shown and "costs.false_negative" in (tmp_path / "page.html").read_text()
    assert (
        "overwrite" in command("compare", "runs/job", "runs/even", "--out", "rows.csv", cwd=tmp_path, status=2).stderr
    )


def test_runs_are_paired_only_on_the_same_rows(rows):
    first = run(rows)
    others = [
        run(rows, data={"drop": ["a"]}),
        run(rows, validation={"holdout": 0.25, "repeats": 2}),
        run(make_rows(seed=1)),
    ]
    _, blind, part, apart = selector.compare(first, *others)["runs"]
    assert blind["interval"][0] > 0 and "features.a" in [each["key"] for each in blind["data"]]
    assert part["changed"]["of"] == 300 and part["interval"][0] < part["difference"] < part["interval"][1]
    assert (
        apart["interval"] is apart["changed"] is None
        and apart["difference"] == apart["cost"] - first.results["estimate"]["cost"]
    )


def test_files_that_are_sorted_by_class_are_not_paired_for_sharing_a_config(tmp_path):
    job, runs = write_job(tmp_path, make_rows()), []
    for seed in (1, 2):
        make_rows(900, seed).groupby("y").head(150).sort_values("y").to_csv(tmp_path / f"{seed}.csv", index=False)
        runs.append(selector.run(job, overrides=[f"data.path={seed}.csv", "execution.workers=0"]))
    assert selector.compare(runs)["runs"][1]["interval"] is None


def test_runs_without_costs_are_compared_without_money(rows):
    page = selector.compare(*(run(rows, costs=None, rank_by="f_beta", beta=beta) for beta in (1, 3))).report()
    assert "F-beta" in page and "cost" not in page.lower()


def test_per_row_costs_of_the_first_price_the_others(rows):
    rows = rows.assign(amount=np.arange(len(rows)) % 17 + 0.5)
    first, flat = run(rows, costs={"false_negative": "amount", "false_positive": 1}), run(rows)
    reviewing = run(rows, costs={"false_negative": 5, "false_positive": 1, "review": 0.3})
    found, held = selector.compare([first, flat, reviewing]), flat.out_of_fold
    expected = np.where(held.truth == held.decision, 0, np.where(held.truth == "bad", rows.amount, 1)).mean()
    assert found["runs"][1]["priced"] == pytest.approx(expected)
    assert found["runs"][2]["difference"] is None and "cannot be priced" in found["notes"]["run 3"]


def test_a_version_1_folder_can_be_compared():
    old = Path(__file__).parent.parent / "store/version_1/run"
    assert selector.compare(old, old)["runs"][1]["interval"] == [0, 0]


def test_a_run_from_a_frame_with_a_module_of_ones_own_can_be_repeated(rows, tmp_path, monkeypatch):
    (home := tmp_path / "project").mkdir()
    shutil.copy(Path(__file__).parent.parent / "fitting/unruly.py", home / "repeated_models.py")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run([*git, *words], cwd=home, check=True)
    monkeypatch.chdir(home)
    first = run(
        rows, tmp_path / "run", data={"path": "other.csv"}, candidates={"own": {"model": "repeated_models.Scorer"}}
    )
    about = first.results["run"]
    assert about["commit"] == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert str(tmp_path / "rows.parquet") in about["needs"][0] and about["seconds"] > 0
    rows.to_parquet(tmp_path / "rows.parquet")
    assert outcome(command_json(*shlex.split(about["repeat"])[1:], cwd="/")) == outcome(first.results)


def test_objects_are_named_among_the_needs(rows):
    from sklearn.naive_bayes import GaussianNB

    needs = selector.run(config(candidates={"bayes": GaussianNB()}), rows).results["run"]["needs"]
    assert "'bayes' came as Python objects" in needs[1]
