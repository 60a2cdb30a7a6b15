import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

import selector
from tests.support import ROOT, command, command_json, make_rows, outcome, write_job


def test_the_quick_start_beats_refusing_everyone(tmp_path):
    results = command_json(
        "run", ROOT / "configs/german_credit.yaml", "--strict", "--require", "savings>=0.1", cwd=tmp_path
    )
    assert results["ranking"][0]["cost"] < 0.58
    assert min(each["cost"] for each in results["baselines"]) == 0.7
    assert "blend" in [row["name"] for row in results["ranking"]]
    folder = tmp_path / "runs/german_credit"
    for name, format in (
        ("report.html", "html"),
        ("report.md", "md"),
        ("leaderboard.csv", "csv"),
        ("results.json", "json"),
    ):
        assert command("report", folder, "--format", format, cwd=tmp_path).stdout == (folder / name).read_text()


@pytest.mark.parametrize(
    ("name", "metric", "low", "high"), [("cancer_screening", "f_beta", 0.94, 1), ("hpc_jobs", "cost", 0, 0.5)]
)
def test_the_other_examples(name, metric, low, high):
    quicker = ["candidates.logistic={}", "validation.repeats=1"]
    assert low < selector.run(ROOT / f"configs/{name}.yaml", overrides=quicker).leaderboard[metric][0] < high


def test_overrides_gates_and_the_resolved_config(tmp_path):
    path = write_job(tmp_path, make_rows().assign(same=1))
    done = command(
        "run",
        path,
        "--set",
        "costs.false_negative=1e1",
        "--require",
        "savings>0.99",
        "--strict",
        cwd=tmp_path,
        status=3,
    )
    assert done.stdout.startswith("Use logistic, flagging each row where")
    assert "not met: savings>0.99" in done.stderr and "not met: --strict" in done.stderr
    folder = tmp_path / "runs/job--costs.false_negative=1e1"
    first = selector.load(folder).results
    assert first["costs"]["matrix"]["bad"]["good"] == 10
    assert outcome(selector.run(folder / "config.yaml").results) == outcome(first)
    assert "Did you mean 'savings'?" in command("run", path, "--require", "saving>0", cwd=tmp_path, status=2).stderr


def test_init_then_check(tmp_path):
    rows = make_rows()
    rows = rows.assign(**{"row id": np.arange(400), "told: yes": rows.y.str.upper()})
    rows.to_csv(tmp_path / "my data.csv", index=False, sep=";")
    shown = command("init", "my data.csv", "--target", "Y", "--out", "sub/job.yaml", cwd=tmp_path).stdout
    assert f"bad: {np.sum(rows.y == 'bad')} rows" in shown
    written = yaml.safe_load((tmp_path / "sub/job.yaml").read_text())
    assert written["data"] == {
        "path": "../my data.csv",
        "target": "y",
        "positive": "bad",
        "drop": ["row id", "told: yes"],
    }
    assert "400 rows" in command("check", "sub/job.yaml", cwd=tmp_path).stdout
    assert not (tmp_path / "runs").exists()
    assert (
        "exists already"
        in command("init", "my data.csv", "--target", "y", "--out", "sub/job.yaml", cwd=tmp_path, status=2).stderr
    )


def test_score_prefers_the_model_with_more_errors(tmp_path):
    ranking = command_json("score", ROOT / "configs/part_defects.yaml", cwd=tmp_path)["ranking"]
    assert [(row["name"], row["total_cost"]) for row in ranking] == [("model_b", 32), ("model_a", 64)]


def test_score_gives_the_scania_challenge_results(tmp_path):
    entries = {"third": (398, 15), "first": (542, 9), "second": (490, 12)}
    matrices = {name: {"tp": 375 - fn, "fp": fp, "fn": fn, "tn": 15625 - fp} for name, (fp, fn) in entries.items()}
    (tmp_path / "m.yaml").write_text(
        yaml.safe_dump({"costs": {"false_negative": 500, "false_positive": 10}, "matrices": matrices})
    )
    assert [row["total_cost"] for row in command_json("score", "m.yaml", cwd=tmp_path)["ranking"]] == [
        9920,
        10900,
        11480,
    ]


def test_score_with_named_classes(tmp_path):
    counts = pd.DataFrame([[40, 2, 0], [1, 9, 0], [3, 0, 5]], *[["tire", "wheel", "hub"]] * 2).to_dict("index")
    matrices = {"m": {"actual": {name: {"predicted": row} for name, row in counts.items()}}}
    costs = {"default": 1, "actual": {"hub": {"predicted": {"tire": 10}}}}
    (tmp_path / "m.yaml").write_text(yaml.safe_dump({"costs": costs, "matrices": matrices}))
    assert "total cost 33 " in command("score", "m.yaml", cwd=tmp_path).stdout


def test_light_commands_import_nothing_heavy():
    code = (
        "import sys; from selector.cli import app;"
        "app(['score', 'configs/part_defects.yaml'], standalone_mode=False);"
        "print({'pandas', 'sklearn', 'scipy', 'optuna'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).endswith("set()\n")
