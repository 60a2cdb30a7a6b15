"""`selector run`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import (
    AsJson,
    ConfigFile,
    Overrides,
    Require,
    Strict,
)
from selector.cli.shared import enforce, planned, requirements_of


def run(
    config: ConfigFile,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. [default: runs/NAME, or a folder beside it under --set]"),
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    require: Require = None,
    strict: Strict = False,
) -> None:
    """Cross-validate the candidates, rank them and store the one to use."""
    requirements = requirements_of(require)
    source, plan = planned(config, overrides)
    from selector.report import terminal
    from selector.workflows.outputs import default_folder
    from selector.workflows.run import run_plan

    out = out or default_folder(config, overrides or ())
    terminal.show_notices(plan.notices)
    with source.locating(), redirect_stdout(sys.stderr), terminal.progress(plan.most_fits) as on_progress:
        results = run_plan(plan, out, on_progress).results
    terminal.show_problems(results, already={notice.message for notice in plan.notices})
    terminal.show_json(results) if as_json else terminal.show_run(results)
    terminal.aside(f"Report: {out / 'report.html'}")
    enforce(results, requirements, strict)
