"""`--out`, and the folder of a run with overrides. The command runs in this process, which keeps these quick."""

import json
import shutil
import stat
from pathlib import Path

import pandas as pd
import pytest

import selector
from selector import InputError
from selector.cli import app
from tests.support import config, make_rows, run, write_job


def selector_command(*arguments):
    app(list(arguments), standalone_mode=False)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    home = tmp_path / "project"
    home.mkdir()
    monkeypatch.chdir(home)
    for seed, name in enumerate(("later.csv", "new.csv"), 1):
        make_rows(100, seed).to_csv(name, index=False)
    write_job(home, make_rows(), validation={"holdout": "later.csv"}, execution={"workers": 0})
    selector_command("run", "job.yaml")
    return home


@pytest.mark.parametrize("moved", [False, True])
def test_out_never_replaces_an_input(project, moved, monkeypatch):
    if moved:
        monkeypatch.chdir(shutil.move(project, project.with_name("elsewhere")))
    Path("link.csv").symlink_to("rows.csv")
    of_run = ["rows.csv", "link.csv", "later.csv", "job.yaml", "runs/job/scores.parquet", "runs/job/config.yaml"]
    before = {name: Path(name).read_bytes() for name in [*of_run, "new.csv"]}
    for name in before:
        with pytest.raises(InputError, match="would overwrite"):
            selector_command("predict", "runs/job", "new.csv", "--out", name)
    for name in [*of_run, "runs/job/model.json"]:
        with pytest.raises(InputError, match="would overwrite"):
            selector_command("report", "runs/job", "--out", name)
    assert before == {name: Path(name).read_bytes() for name in before}
    selector_command("report", "runs/job", "--out", "runs/job/report.html")


def test_a_run_does_not_replace_its_own_data(project):
    job = config({"path": "runs/job/out_of_fold.parquet", "target": "truth"}, candidates={"s": {"scores": "p_bad"}})
    with pytest.raises(InputError, match="would replace its own input"):
        selector.run(job, out="runs/job")


def test_out_writes_through_a_link_keeps_the_mode_and_knows_parquet(project):
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    for name in ("link.csv", "a.pq", "b.PARQUET"):
        selector_command("predict", "runs/job", "new.csv", "--out", name)
    assert Path("link.csv").is_symlink() and stat.S_IMODE(Path("private.csv").stat().st_mode) == 0o600
    assert len(pd.read_csv("private.csv")) == len(pd.read_parquet("a.pq")) == len(pd.read_parquet("b.PARQUET")) == 100


def test_a_run_with_overrides_gets_its_own_folder_and_shares_the_fits(project):
    plain = Path("runs/job/results.json").read_bytes()
    for override in ("costs.false_negative=9", "report.unit=../EUR", "report.unit=../eur"):
        selector_command("run", "job.yaml", "--set", override)
    variants = sorted(Path("runs").glob("job--*"))
    assert Path("runs/job/results.json").read_bytes() == plain and len(variants) == 3
    shutil.rmtree("runs/job")
    for folder in variants:
        assert json.loads((folder / "results.json").read_text())["fits"] == {"computed": 0, "reused": 5}
        assert selector.load(folder).model.name == "logistic"


def test_large_files_are_written_in_parts_and_outlast_a_later_run(rows, tmp_path, monkeypatch):
    whole = run(rows).out_of_fold
    monkeypatch.setattr("selector.store.row_tables.PART_ROWS", 70)
    monkeypatch.setattr("selector.store.folder.MAPPED_BYTES", 0)
    run(rows, tmp_path)
    loaded = selector.load(tmp_path)
    run(rows[:200], tmp_path)
    assert loaded.out_of_fold.to_dict("list") == whole.to_dict("list")
    assert loaded.retune().results["data"]["rows"] == len(rows)
