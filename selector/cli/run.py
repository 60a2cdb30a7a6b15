"""`selector run`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selector.cli.options import AsJson, Overrides, Require, Strict
from selector.cli.shared import enforce_all, opened, planned, requirements_of

if TYPE_CHECKING:
    from selector.store.finished import Finished


def run(
    configs: Annotated[
        list[Path], typer.Argument(metavar="CONFIG...", help="A YAML config, or several to run and compare.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The run folder; with several configs, the folder of theirs. By default it is runs/NAME, or "
            "under --set a folder beside that.",
        ),
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    require: Require = None,
    strict: Strict = False,
) -> None:
    """Rank the candidates on held-out rows, and store the one to use."""
    requirements = requirements_of(require)
    sources = [opened(config, overrides) for config in configs]  # a slip in the last shows before the first runs
    finished: list[Finished] = []
    for source, config in sources:
        plan = planned(source, config, afresh=bool(finished))
        from selector.report import terminal
        from selector.workflows.outputs import folders_for
        from selector.workflows.run import run_plan

        folders = folders_for(configs, overrides or (), out)
        terminal.show_notices(plan.notices)
        with source.locating(), redirect_stdout(sys.stderr), terminal.progress(plan.most_fits) as on_progress:
            done = run_plan(plan, home := folders[len(finished)], on_progress, folders)
        shown = {notice.message for notice in plan.notices}
        terminal.show_finished(done.results, done.notices, home, as_json, shown, alone=len(configs) == 1)
        finished.append(done)
    if len(finished) > 1:
        from selector.workflows.compare import compare

        (terminal.show_json if as_json else terminal.show_comparison)(compare(finished))
    enforce_all(finished, requirements, strict)
