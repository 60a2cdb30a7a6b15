"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML config.")]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a finished run.")]
_ABOUT_DATA = "Files, a folder, a pattern, - for standard input, or a database URL."
Data = Annotated[list[str], typer.Argument(metavar="DATA...", help=_ABOUT_DATA)]
OptionalData = Annotated[list[str] | None, typer.Argument(metavar="[DATA...]", help=_ABOUT_DATA)]
Query = Annotated[str | None, typer.Option(metavar="SQL", help="The rows to read, if DATA is a database URL.")]
OutFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")]
PageFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML page, or a .json file.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key of the config.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
Require = Annotated[list[str] | None, typer.Option(metavar="TEST", help="Exit 3 unless, say, 'savings>=0.2'.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit 3 on any warning or failed candidate.")]
Trust = Annotated[list[str] | None, typer.Option(metavar="CLASS", help="Allow a class of your own to be loaded.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a spreadsheet.")]
Header = Annotated[str | None, typer.Option(metavar="NAMES", help="For a file with no header: false, or a,b,c.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The encoding, if not Unicode or Windows-1252.")]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark, if the file leaves it open.")]
Dates = Annotated[
    Literal["day_first", "month_first", "year_first"] | None,
    typer.Option(help="The order within dates, if the file leaves it open."),
]
