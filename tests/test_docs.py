"""Runs every sh, yaml and python example in the README and docs, on a made-up table of loans."""

import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

import selector
from selector.config.yaml_file import parse_yaml
from tests.support import ROOT, command, imblearn_works, make_rows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BASE = {
    "data": {"path": "loans.csv", "target": "risk", "positive": "bad"},
    "costs": {"false_negative": 5, "false_positive": 1},
    "candidates": {"logistic": {}},
}


def loans(seed):
    rows = make_rows(300, seed)
    return pd.DataFrame(
        {
            "customer_id": np.arange(300),
            "amount": rows.b.fillna(500).abs(),
            "region": rows.kind,
            "opened": pd.date_range("2025-01-01", periods=300),
            "points": (620 - 40 * rows.a).round(),
            "rule_says": np.where(rows.a > 0.5, "bad", "good"),
            "risk": rows.y,
        }
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "configs", "configs")
    loans(0).to_csv("loans.csv", index=False)
    loans(1).drop(columns="risk").to_csv("new_loans.csv", index=False)
    loans(2).to_csv("last_quarter.csv", index=False)
    names = {}
    for language, example in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(example, names)
        elif language == "yaml" and ("imblearn" not in example or imblearn_works()):
            assert selector.run(BASE | parse_yaml(example, page.name)[0]).results["failed"] == []
        elif language == "sh":
            for line in example.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "selector"
                command(*arguments, cwd=tmp_path)
