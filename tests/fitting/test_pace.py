import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from selector import RunError
from selector.core.progress import Progress
from selector.fitting.pace import Deadline, Pace, Workload
from selector.report import terminal
from tests.support import by_name, codes, command, command_json, drawn, make_rows, run, write_job

HANGS = {"model": "unruly.Scorer", "params": {"habit": "hang"}}


@pytest.fixture
def folder(tmp_path):
    shutil.copy(Path(__file__).with_name("unruly.py"), tmp_path)
    return tmp_path


class Stopped(Deadline):
    """A clock that stands still."""

    def left(self):
        return self.limit


def load(fits_left, seconds=None, running=(), complete=0, closing_fits=None, effort=1):
    return Workload(effort, fits_left, seconds, running, complete, closing_fits)


def pace(left, *storable):
    return Pace(Stopped(0, left), 2, storable, rehearse=lambda: None)


def test_what_cannot_finish_is_cut_and_the_rest_goes_on():
    loads = {"done": load(0, 1.0, complete=1), "quick": load(4, 2.0), "slow": load(5, running=(9.0,)), "new": load(5)}
    assert pace(20, *([name] for name in loads)).to_cut(loads) == ["slow"]
    assert pace(60, *([name] for name in loads)).to_cut(loads) == []


def test_time_is_kept_for_the_refits_of_a_blend():
    loads = {name: load(0, 10.0, complete=1) for name in "abcd"} | {
        "search": load(100, 0.1, complete=2, closing_fits=0)
    }
    assert pace(20, *"abcd", ["search"]).to_cut(loads) == []
    assert pace(20, "abcd", ["search"]).to_cut(loads) == ["search"]


def test_the_time_left_counts_fits_to_come_by_their_effort():
    loads = {"timed": load(4, 2.0), "waiting": load(5, effort=3)}
    fitting, refit = (4 * 2 + 5 * 6) / 2, 6
    assert fitting + refit < pace(1000, ["timed"], ["waiting"]).progress(loads, 1).seconds_left < fitting + 2 * refit
    assert pace(7, ["timed"], ["waiting"]).progress(loads, 1) == Progress(1, 10, 7)


def test_progress_shows_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "FIRST_LINE_SECONDS", -1)
    with terminal.progress(35) as advance:
        advance(Progress(7, 35, 600))
    assert "7 of 35 fits, about 10 min left" in capsys.readouterr().err


def test_a_time_limit_uses_what_has_finished_and_says_what_was_cut(folder):
    """Without the limit, neither the fits that hang nor the search would end."""
    candidates = {"stuck": HANGS, "logistic": {}, "knn": {"search": "auto"}, "mix": {"blend": ["stuck", "logistic"]}}
    job = write_job(folder, make_rows(), candidates=candidates, search={"trials": 10_000}, execution={"time_limit": 14})
    results = command_json("run", job, "--out", "run", cwd=folder, timeout=120)
    assert {row["name"] for row in results["ranking"]} == {"logistic", "knn"} and not results["failed"]
    assert [each["name"] for each in results["dropped"]] == ["stuck", "mix"]
    warnings = {each["code"]: each["message"] for each in results["warnings"]}
    assert "'stuck'" in warnings["time_limit"] and "of 10000 trials" in warnings["search_cut_short"]
    assert "stuck is not ranked" in (folder / "run/report.html").read_text()
    assert len(command("predict", "run", "rows.csv", cwd=folder).stdout.splitlines()) == 401


def test_a_limit_that_nothing_meets_is_an_error():
    with pytest.raises(RunError, match=r"too short for any candidate.*execution\.time_limit"):
        run(make_rows(), execution={"workers": 0, "time_limit": 1e-6})


def test_a_limit_that_does_not_bind_changes_nothing(rows):
    candidates = {"logistic": {}, "knn": {"search": "auto"}}
    free, bound = (
        run(rows, candidates=candidates, search={"trials": 6}, execution={"workers": 0} | limit)
        for limit in ({}, {"time_limit": 3600})
    )
    assert bound.results["estimate"] == free.results["estimate"] and codes(bound) == codes(free)


def test_a_search_says_when_its_timeout_ended_it(rows):
    result = run(rows, candidates={"logistic": {"search": "auto"}}, search={"timeout": 1e-6})
    assert "search_cut_short" in codes(result) and by_name(result)["logistic"]["search"]["cut_by"] == "search.timeout"


@pytest.fixture(scope="module")
def curved():
    """Large enough for a trial fold. No line separates the classes."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(12_000, 2)).round(3), columns=["a", "b"])
    return rows.assign(y=drawn(rng, 3 * rows.a * rows.b - 1))


CANDIDATES = {"logistic": {}, "lightgbm": {"params": {"n_estimators": 30}}, "twin": {"model": "lightgbm_small"}}


def test_dropping_a_hopeless_candidate_saves_its_fits_and_leaves_the_estimate(curved):
    kept, dropped = (
        run(curved, candidates=CANDIDATES, validation={"folds": 3}, execution={"workers": 0} | asked).results
        for asked in ({}, {"drop_hopeless": True})
    )
    assert not kept["dropped"] and "logistic" in [each["name"] for each in dropped["dropped"]]
    assert dropped["fits"]["computed"] == kept["fits"]["computed"] - 2 * len(dropped["dropped"])
    assert dropped["estimate"] == pytest.approx(kept["estimate"]) and not dropped["failed"]


def test_the_portfolio_drops_its_own_but_not_what_the_config_needs(curved):
    settings = {"candidates": {}, "effort": "quick", "validation": {"folds": 3}}
    assert "spline_logistic" in [each["name"] for each in run(curved, **settings).results["dropped"]]
    assert "spline_logistic" in by_name(run(curved, incumbent="spline_logistic", **settings))
