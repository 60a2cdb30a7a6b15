import json
import re
import shutil
import zlib
from pathlib import Path

import pandas as pd
import pytest

import selector
from selector import InputError
from selector.learners.catalogue import CATALOGUE
from selector.learners.portable.form import Form
from selector.store import folder
from tests.store.across_versions import NAMES
from tests.support import command, run, with_wild_field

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
    expected = pd.read_csv(VERSION_1 / "decided.csv")
    pd.testing.assert_frame_equal(result.model.decide(pd.read_csv(VERSION_1 / "rows.csv")), expected, check_dtype=False)
    assert result.evaluate(VERSION_1 / "rows.csv")["incumbent"]["name"] == "today"


@pytest.mark.parametrize("version", ["version_1", "version_2"])
def test_every_built_in_model_of_a_released_folder_scores_as_it_did(version):
    """The folders were written under scikit-learn 1.9, and scores.csv by the estimators themselves."""
    home = Path(__file__).with_name(version) / "every_model"
    before = {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}
    model, expected = selector.load(home / "run").model, pd.read_csv(home / "scores.csv")
    features = model.apply(model.table(home / "rows.csv")).features
    assert set(model.predictors) == set(NAMES if version == "version_1" else CATALOGUE) and model.notices == ()
    for name, predictor in model.predictors.items():
        assert isinstance(predictor.estimators[0], Form)
        assert predictor.scores(features) == pytest.approx(expected.filter(regex=f"^{name}:").to_numpy(), abs=1e-6)
    assert model.predict_proba(home / "rows.csv") == pytest.approx(expected.filter(regex="^p:").to_numpy(), abs=1e-5)
    assert before == {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}


def test_a_released_default_model_with_text_and_copies_decides_as_it_did():
    home = Path(__file__).with_name("version_2") / "defaults"
    model, expected = selector.load(home / "run").model, pd.read_csv(home / "decided.csv")
    assert model.description.texts and model.description.known_rows
    pd.testing.assert_frame_equal(model.decide(home / "rows.csv"), expected, check_dtype=False, atol=1e-6)


def test_a_version_1_report_gives_its_estimate_to_the_winner(old_run):
    loser = selector.load(old_run).leaderboard.name.iloc[-1]
    edit(old_run / "results.json", lambda results: results.update(shipped=loser))
    result = selector.load(old_run)
    assert f"The best tried is {result.winner}," in repr(result) and f"{loser} is stored as `ship` asks" in repr(result)


def test_a_version_1_archive_with_a_wild_node_is_an_error(tmp_path):
    run_folder = shutil.copytree(VERSION_1 / "every_model/run", tmp_path / "run")
    key = json.loads((run_folder / "model.json").read_text())["estimators"]["random_forest"]
    path = run_folder / f"estimators/{key}.skops"
    path.write_bytes(with_wild_field(path.read_bytes(), "left_child"))
    edit(path.with_suffix(".json"), lambda manifest: manifest.update(checksum=zlib.crc32(path.read_bytes())))
    assert (
        "a node of a tree"
        in command("predict", "run", VERSION_1 / "every_model/rows.csv", cwd=tmp_path, status=2).stderr
    )


def test_any_edit_of_a_model_file_is_an_error(rows, tmp_path):
    step = {"step": "sklearn.preprocessing.StandardScaler"}
    candidates = {"lightgbm": {}, "knn": {"steps": [step]}, "mix": {"blend": ["lightgbm", "knn"]}}
    run(rows, tmp_path, candidates=candidates, ship="mix")
    files = [tmp_path / "model.json", *tmp_path.glob("estimators/*")]
    assert len(files) == 6
    for file in files:
        whole = file.read_bytes()
        digit = re.search(rb"[1-8]", whole[len(whole) // 2 :]).start() + len(whole) // 2
        for edited in (b"", whole[: len(whole) // 2], whole[:digit] + b"9" + whole[digit + 1 :]):
            file.write_bytes(edited)
            with pytest.raises(InputError, match="damaged"):
                selector.load(tmp_path).model  # noqa: B018
        file.write_bytes(whole.replace(b"\n", b"\r\n") if file.suffix == ".json" else whole)
    assert selector.load(tmp_path).model.name == "mix"


def test_a_loaded_result_is_a_snapshot(rows, tmp_path):
    first = run(rows, tmp_path)
    loaded = selector.load(tmp_path)
    run(rows, tmp_path, candidates={"knn": {}})
    assert loaded.winner == loaded.model.name == "logistic"
    assert loaded.model.predict_proba(rows) == pytest.approx(first.model.predict_proba(rows))
    pd.testing.assert_frame_equal(loaded.out_of_fold, first.out_of_fold)


def test_a_run_that_is_published_during_a_read_is_read_whole(rows, tmp_path, monkeypatch):
    run(rows, tmp_path)
    read_bytes, reruns = Path.read_bytes, [{"knn": {}}]

    def interrupted(path):
        if path.name == "model.json" and reruns:
            run(rows, tmp_path, candidates=reruns.pop())
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", interrupted)
    loaded = selector.load(tmp_path)
    assert loaded.winner == loaded.model.name == "knn"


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
        patch.setattr(folder, "finish_publishing", lambda _: None)
        later = run(rows, tmp_path, candidates={"knn": {}})
    opened = selector.load(tmp_path)
    assert opened.winner == opened.model.name == "knn"
    pd.testing.assert_frame_equal(opened.out_of_fold, later.out_of_fold)
