import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import selector
from selector import InputError
from selector.store import folder
from selector.versions import versions
from tests.support import run

VERSION_1 = Path(__file__).with_name("version_1")


@pytest.fixture
def old_run(tmp_path):
    return shutil.copytree(VERSION_1 / "run", tmp_path / "run")


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def test_a_version_1_folder_opens_whole(old_run):
    result = selector.load(old_run)
    assert result.out_of_fold.cost.mean() == pytest.approx(result.leaderboard.cost[0])
    assert all(result.winner in result.report(format) for format in ("html", "md", "csv", "json"))
    # The fixture's estimators are linear, which every supported scikit-learn computes alike.
    edit(old_run / "model.json", lambda model: model["versions"].update(versions()))
    expected = pd.read_csv(VERSION_1 / "decided.csv")
    pd.testing.assert_frame_equal(result.model.decide(pd.read_csv(VERSION_1 / "rows.csv")), expected, check_dtype=False)
    assert result.evaluate(VERSION_1 / "rows.csv")["incumbent"]["name"] == "today"


def test_after_an_upgrade_results_open_and_the_model_says_how_to_refit(old_run):
    edit(old_run / "model.json", lambda model: model["versions"].update({"scikit-learn": "1.2.0"}))
    result = selector.load(old_run)
    assert "Leaderboard" in result.report()
    with pytest.raises(InputError, match=r"made with scikit-learn 1\.2\.0.*selector run .*config\.yaml"):
        result.model  # noqa: B018


def test_newer_and_damaged_folders_are_refused(old_run):
    next(old_run.glob("estimators/*.skops")).write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        selector.load(old_run).model  # noqa: B018
    edit(old_run / "results.json", lambda results: results.update(format_version=99))
    with pytest.raises(InputError, match="Upgrade selector"):
        selector.load(old_run)


def test_a_run_killed_while_publishing_is_finished_by_the_next_reader(rows, tmp_path, monkeypatch):
    run(rows, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(folder, "_finish_publishing", lambda _: None)
        later = run(rows, tmp_path, candidates={"knn": {}})
    opened = selector.load(tmp_path)
    assert opened.winner == opened.model.name == "knn"
    pd.testing.assert_frame_equal(opened.out_of_fold, later.out_of_fold)
