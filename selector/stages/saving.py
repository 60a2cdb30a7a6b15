"""Writes a finished run to its folder."""

from pathlib import Path

from selector.config.writing import yaml_text
from selector.report.formats import render
from selector.stages.finishing import Run
from selector.store import folder
from selector.store.model_file import model_json


def save(out: Path, run: Run, journal: str | None) -> None:
    labels_as_text = run.out_of_fold.astype({"truth": str, "decision": str})
    files = {
        folder.RESULTS: render(run.results, "json").encode(),
        "leaderboard.csv": render(run.results, "csv").encode(),
        "report.html": render(run.results, "html").encode(),
        "report.md": render(run.results, "md").encode(),
        folder.CONFIG: yaml_text(run.results["config"]).encode(),
        folder.MODEL: model_json(run.model),
        folder.OUT_OF_FOLD: labels_as_text.to_parquet(),
        folder.SCORES: run.scores.to_parquet(use_dictionary=False),
    }
    if journal:
        files[folder.JOURNAL] = journal.encode()
    folder.publish(out, files, run.model.description.estimators.values())
