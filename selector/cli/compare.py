"""`selector compare`."""

from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import AsJson, PageFile


def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run folders. The first is the base.")],
    as_json: AsJson = False,
    out: PageFile = None,
) -> None:
    """Show what differs between runs, and what that did."""
    from selector.report import terminal
    from selector.report.formats import write_beside
    from selector.store.finished import open_run
    from selector.store.snapshot import take_snapshot
    from selector.workflows import compare as workflow
    from selector.workflows.outputs import refuse_overwriting

    if out:
        for folder in folders:
            refuse_overwriting(out, take_snapshot(folder))
    found = workflow.compare([open_run(folder) for folder in folders])
    terminal.show_json(found) if as_json else terminal.show_comparison(found)
    if out:
        write_beside(out, found)
