"""`selector init`."""

from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import Data, Dates, Decimal, Encoding, Header, Query, Sheet
from selector.core.errors import InputError


def init(
    data: Data,
    target: Annotated[str, typer.Option(metavar="COL", help="The column to predict.")],
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class to flag.")] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The config to write.")] = Path("selector.yaml"),
    query: Query = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Write a commented config fitted to a data file."""
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or choose another name with --out.")
    from selector.core.files import write_whole
    from selector.report import terminal
    from selector.workflows.given_data import GivenData
    from selector.workflows.init import starter_config

    given = GivenData.of(data, query=query, sheet=sheet, header=header, encoding=encoding, decimal=decimal, dates=dates)
    text = starter_config(given, target, positive, out)
    write_whole(out, text.encode())
    terminal.say(text, wrap=False)
    terminal.aside(f"\nWrote {out}. Put in your own costs, then: selector run {out}")
