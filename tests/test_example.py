"""`selector init --example`."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from selector import InputError
from selector.cli import app


def selector_command(*arguments):
    app(list(arguments), standalone_mode=False)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_printed_commands_lead_to_decisions(capsys):
    selector_command("init", "--example", "--out", "my example/job.yaml")
    run, predict = (shlex.split(line)[1:] for line in capsys.readouterr().out.splitlines()[1:])
    selector_command(*run, "--set", "candidates.logistic={}", "--set", "execution.workers=0")
    selector_command(*predict)
    decided = pd.read_csv("my example/decisions.csv")
    assert len(decided) == 300 and set(decided.decision) == {"fine", "defective"}
    assert "state" not in pd.read_csv("my example/new_parts.csv")


@pytest.mark.parametrize("name", ["parts.csv", "new_parts.csv", "selector.yaml"])
def test_it_overwrites_nothing(name):
    Path(name).write_text("mine")
    with pytest.raises(InputError, match=f"would overwrite '{name}'"):
        selector_command("init", "--example")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "mine"}


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ((), "try `selector init --example`"),
        (("rows.csv",), "--target"),
        (("--example", "rows.csv"), "brings its own data"),
        (("--example", "--out", "parts.csv"), "the name of the example's data"),
    ],
)
def test_slips_get_a_message(words, says):
    with pytest.raises(InputError, match=says):
        selector_command("init", *words)
    assert not list(Path().iterdir())
