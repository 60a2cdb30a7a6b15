"""The steps that several commands share."""

import gc
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selector.config.schema import Config
    from selector.config.source import Source
    from selector.core.results.evaluation import Evaluation
    from selector.core.results.run import Results
    from selector.store.finished import Finished
    from selector.workflows.gate import Requirement
    from selector.workflows.plan import Plan


def opened(path: Path, overrides: list[str] | None) -> tuple["Source", "Config"]:
    from selector.config.schema import Config
    from selector.config.source import open_config

    source = open_config(path, overrides or ())
    return source, source.validate(Config)


def planned(source: "Source", config: "Config", afresh: bool = False) -> "Plan":
    """`afresh`: its time starts now, since other runs came first."""
    source = replace(source, opened=time.monotonic()) if afresh else source
    # The imports that come with planning live as long as the process, so no collection need ever look at them.
    gc.disable()
    try:
        from selector.workflows.plan import make_plan

        with redirect_stdout(sys.stderr):  # the user's modules may print
            return make_plan(source, config)
    finally:
        gc.freeze()
        gc.enable()


def requirements_of(texts: list[str] | None) -> list["Requirement"]:
    if not texts:
        return []
    from selector.workflows.gate import parse_requirement

    return [parse_requirement(text) for text in texts]


def enforce(found: "Results | Evaluation", requirements: list["Requirement"], strict: bool) -> None:
    from selector.workflows.gate import unmet

    if problems := unmet(found, requirements, strict):
        stop("\n".join(f"not met: {problem}" for problem in problems), 3)


def enforce_all(runs: Sequence["Finished"], requirements: list["Requirement"], strict: bool) -> None:
    from selector.workflows.gate import unmet

    problems = [
        f"not met{f' by {run.folder}' * (len(runs) > 1)}: {problem}"
        for run in runs
        for problem in unmet(run.results, requirements, strict, run.notices)
    ]
    if problems:
        stop("\n".join(problems), 3)


def stop(message: str, status: int) -> None:
    from selector.report.text import printable

    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(status)
