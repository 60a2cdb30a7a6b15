"""What Windows does differently, simulated: an open file cannot be moved, and no relative path joins two drives."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import yaml

import selector
from selector import RunError
from selector.cli import app
from selector.core.shell import shell_line
from selector.store import folder
from tests.support import make_rows, write_job

RUN = Path("runs/job")
ANOTHER_RUN = ("run", "job.yaml", "--out", RUN, "--set", "candidates.logistic.params.C=0.001")


def selector_command(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_job(tmp_path, make_rows(150), execution={"workers": 0}, validation={"folds": 2})


@contextmanager
def open_elsewhere(path):
    """Neither the file nor a folder that holds it can be moved, replaced or removed."""
    held = {path.absolute(), *path.absolute().parents}

    def guarded(change):
        def attempt(*paths, **options):
            if held & {Path(each).absolute() for each in paths}:
                raise PermissionError(13, "Access is denied", str(paths[0]))
            return change(*paths, **options)

        return attempt

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink", "remove"):
            patch.setattr(os, name, guarded(getattr(os, name)))
        yield


def published():
    return {path.name: path.read_bytes() for path in RUN.iterdir() if path.is_file()}


def scores(run):
    return selector.load(run).model.predict_proba("rows.csv").tolist()


@pytest.mark.parametrize("name", ["leaderboard.csv", "results.json", "optuna.journal"])
def test_an_open_file_leaves_the_old_run_whole_and_keeps_the_new(name):
    selector_command("run", "job.yaml")
    (RUN / "optuna.journal").touch()  # the new run has none, and so would remove it
    before, old_scores = published(), scores(RUN)
    with open_elsewhere(RUN / name):
        with pytest.raises(RunError, match=rf"whole in runs.job.unpublished\. .* close {name}"):
            selector_command(*ANOTHER_RUN)
        assert published() == before and scores(RUN) == old_scores
    assert scores(RUN) == old_scores != scores(RUN / "unpublished")
    selector_command(*ANOTHER_RUN)
    assert selector.load(RUN).results["fits"]["computed"] == 0
    assert scores(RUN) == scores(RUN / "unpublished")


def test_so_it_does_for_retune():
    selector_command("run", "job.yaml")
    selector_command("retune", RUN, "--out", "first")
    before = published()
    with open_elsewhere(RUN / "leaderboard.csv"), pytest.raises(RunError, match=r"close leaderboard\.csv"):
        selector_command("retune", "first", "--set", "costs.false_negative=9", "--out", RUN)
    assert published() == before
    assert selector.load(RUN / "unpublished").results["config"]["costs"]["false_negative"] == 9
    assert scores(RUN / "unpublished") == scores("first")


def test_a_staged_file_that_a_scanner_holds_loses_no_work():
    with open_elsewhere(RUN / ".staging/held"), pytest.raises(RunError, match=r"whole in runs.job.unpublished"):
        selector_command("run", "job.yaml")
    assert selector.load(RUN / "unpublished").model.name == "logistic"


def test_a_file_opened_just_after_the_commit_does_not_mix_two_runs(monkeypatch):
    selector_command("run", "job.yaml")
    with monkeypatch.context() as patch:
        patch.setattr(folder, "finish_publishing", lambda _: None)
        later = selector.run("job.yaml", out=RUN, overrides=["candidates.knn={}", "ship=knn"])
    with open_elsewhere(RUN / "leaderboard.csv"):
        opened = selector.load(RUN)
        assert opened.results == later.results and opened.model.name == "knn"
        with pytest.raises(RunError, match=r"leaderboard\.csv .* Close it"):
            selector_command("run", "job.yaml")
    selector.load(RUN)
    assert "knn" in (RUN / "leaderboard.csv").read_text()


@pytest.mark.parametrize(("words", "lines"), [(("predict", RUN, "rows.csv"), 150), (("report", RUN), 1)])
def test_an_open_out_file_is_kept_and_the_new_one_goes_beside_it(words, lines):
    selector_command("run", "job.yaml")
    Path("out.csv").write_text("old")
    for spare in ("out-new.csv", "out-new-2.csv"):
        with open_elsewhere(Path("out.csv")), pytest.raises(RunError, match=rf"{spare}\. .* close out\.csv"):
            selector_command(*words, "--out", "out.csv")
        assert len(pd.read_csv(spare)) == lines
    assert Path("out.csv").read_text() == "old" and not list(Path().glob(".*partial"))


def test_data_on_another_drive(monkeypatch):
    def across_drives(path, start=None):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        selector_command("init", "rows.csv", "--target", "y", "--positive", "bad", "--out", "work/job.yaml")
        result = selector.run("work/job.yaml", out=RUN, overrides=["candidates.logistic={}", "execution.workers=0"])
    assert yaml.safe_load(Path("work/job.yaml").read_text())["data"]["path"] == Path("rows.csv").resolve().as_posix()
    assert result.winner == "logistic"


def test_commands_are_quoted_for_the_command_prompt(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = shell_line("selector", "run", r"C:\My jobs\a.yaml", r"D:\runs")
    assert line == r'selector run "C:\My jobs\a.yaml" D:\runs'
