"""Runs a page's examples in this process, as a reader would in a clone."""

import gc
import io
import os
import re
import shlex
import shutil
import sys
import textwrap
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import selector
from experiments.manual.pages import ROOT, Example, examples_in
from selector.cli import main
from selector.config.yaml_file import parse_yaml
from selector.core.threads import one_thread_for_algebra

WIDTH = 88
# A config without a file name shows only the keys in question. It is laid over this one.
BASE = {
    "data": {"path": "configs/data/german_credit.csv", "target": "risk", "positive": "bad"},
    "costs": {"false_negative": 5, "false_positive": 1},
    "candidates": {"logistic": {}},
}
_PROGRESS = re.compile(r"\s+[\d,]+ of [\d,]+ fits")
_SHOWING_A_FILE = ("cat ", "head ", "selector init ")
_STATUS = re.compile(r"# exits with status (\d)")


def run_examples(page: str, folder: Path) -> list[str]:
    """What each example printed. One that fails raises an error."""
    shutil.copytree(ROOT / "configs", folder / "configs")
    names: dict[str, Any] = {}
    with chdir(folder), patch.dict(os.environ, COLUMNS=str(WIDTH)), one_thread_for_algebra(), warnings.catch_warnings():
        warnings.simplefilter("ignore", selector.SelectorWarning)
        return [_printed_by(example, names) for example in examples_in(page)]


def _printed_by(example: Example, names: dict[str, Any]) -> str:
    printed = io.BytesIO()
    terminal = io.TextIOWrapper(printed, encoding="utf-8", write_through=True)
    try:
        with redirect_stdout(terminal), redirect_stderr(terminal):
            _run(example, names)
    except Exception as error:
        error.add_note(f"in the example\n{example.code}\nwhich printed\n{printed.getvalue().decode()}")
        raise
    return _tidy(printed.getvalue().decode(), wrap=not example.code.startswith(_SHOWING_A_FILE))


def _run(example: Example, names: dict[str, Any]) -> None:
    if example.file:
        Path(example.file).write_text(example.code, encoding="utf-8")
    elif example.language == "python":
        exec(example.code, names)
    elif example.language == "yaml":
        if failed := selector.run(BASE | parse_yaml(example.code, "example")[0]).results["failed"]:
            raise RuntimeError(f"candidates failed: {failed}")
    else:
        for line in example.code.replace("\\\n", " ").splitlines():
            _shell(line)


def _shell(line: str) -> None:
    match shlex.split(line, comments=True):
        case ["selector", *arguments]:
            expected = int(found[1]) if (found := _STATUS.search(line)) else 0
            if (status := _command(arguments)) != expected:
                raise RuntimeError(f"expected the exit status {expected}, found {status}")
        case ["cat", file]:
            print(Path(file).read_text(encoding="utf-8"), end="")
        case ["head", "-n", count, file]:
            print(*Path(file).read_text(encoding="utf-8").splitlines()[: int(count)], sep="\n")
        case ["mkdir", folder]:
            Path(folder).mkdir()
        case ["cd", folder]:
            os.chdir(folder)
        case _:
            raise ValueError(f"cannot run {line!r}")


def _command(arguments: list[str]) -> object:
    try:
        with patch.object(sys, "argv", ["selector", *arguments]):
            main()
    except SystemExit as stopped:
        return stopped.code
    finally:
        gc.unfreeze()  # the command expects its process to end
    return 0


def _tidy(printed: str, wrap: bool) -> str:
    """Without the counts of fits, which depend on the machine. Long sentences are wrapped to fit the page."""
    lines = [line.rstrip() for line in printed.splitlines() if not _PROGRESS.match(line)]
    return "".join(f"{textwrap.fill(line, WIDTH) if wrap else line}\n" for line in lines)
