"""`selector report`."""

import sys
from typing import Annotated, Literal

import typer

from selector.cli.options import (
    OutFile,
    RunFolder,
)


def report(
    folder: RunFolder,
    format: Annotated[
        Literal["html", "md", "csv", "json"] | None,
        typer.Option(help="By default, the format follows the ending of --out, or else is Markdown."),
    ] = None,
    out: OutFile = None,
) -> None:
    """Render a finished run again, without the data."""
    from selector.core.files import write_whole
    from selector.report.formats import format_for, render
    from selector.store.results_file import read_results
    from selector.store.snapshot import take_snapshot
    from selector.workflows.outputs import refuse_overwriting

    snapshot = take_snapshot(folder)
    if out:
        refuse_overwriting(out, snapshot)
    text = render(read_results(snapshot), format or format_for(out)).encode()
    write_whole(out, text) if out else sys.stdout.buffer.write(text)
