"""`selector init`."""

from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import DataFile, Dates, Decimal, Sheet
from selector.core.errors import InputError


def init(
    data: DataFile,
    target: Annotated[str, typer.Option(metavar="COL", help="The column to predict.")],
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class to flag.")] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The config to write.")] = Path("selector.yaml"),
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Write a commented config fitted to a data file."""
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or choose another name with --out.")
    from selector.core.files import write_whole
    from selector.report import terminal
    from selector.tables.table import Spelling
    from selector.workflows.init import starter_config

    text = starter_config(data, target, positive, out, Spelling(decimal, dates), sheet)
    write_whole(out, text.encode())
    terminal.say(text, wrap=False)
    terminal.aside(f"\nWrote {out}. Put in your own costs, then: selector run {out}")
