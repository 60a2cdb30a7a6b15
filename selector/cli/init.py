"""`selector init`."""

from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import Dates, Decimal, Encoding, Header, OptionalData, Query, Sheet
from selector.core.errors import InputError


def init(
    data: OptionalData = None,
    target: Annotated[str | None, typer.Option(metavar="COL", help="The column to predict.")] = None,
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class to flag.")] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The config to write.")] = Path("selector.yaml"),
    example: Annotated[
        bool, typer.Option("--example", help="Write example data and a config for it, in place of using DATA.")
    ] = False,
    query: Query = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Write a commented config for a data file, or an example to try."""
    if example:
        if any((data, target, positive, query, sheet, header, encoding, decimal, dates)):
            raise InputError("--example brings its own data. Give it no DATA, and no option but --out.")
        _write_example(out)
        return
    if not data or target is None:
        raise InputError(
            "expected a data file and its column of labels, as in `selector init loans.csv --target risk`. With no "
            "data at hand, try `selector init --example`."
        )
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


def _write_example(config: Path) -> None:
    from selector.report import terminal
    from selector.workflows.example import next_commands, write_example

    written = write_example(config)
    terminal.say(f"Wrote {', '.join(map(str, written))}. Next:", wrap=False)
    for command in next_commands(config):
        terminal.say(f"  {command}", wrap=False)
