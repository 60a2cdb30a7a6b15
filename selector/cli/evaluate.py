"""`selector evaluate`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from selector.cli.options import (
    AsJson,
    Data,
    Dates,
    Decimal,
    Encoding,
    Header,
    PageFile,
    Query,
    Require,
    RunFolder,
    Sheet,
    Strict,
    Trust,
)
from selector.cli.shared import enforce, requirements_of


def evaluate(
    folder: RunFolder,
    data: Data,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Break the figures down by this column.")
    ] = None,
    as_json: AsJson = False,
    out: PageFile = None,
    require: Require = None,
    strict: Strict = False,
    trust: Trust = None,
    query: Query = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Score the stored model, unchanged, on new labelled rows."""
    requirements = requirements_of(require)
    from selector.report import terminal
    from selector.report.formats import write_beside
    from selector.workflows.evaluate import evaluate_file
    from selector.workflows.given_data import GivenData

    given = GivenData.of(data, query=query, sheet=sheet, header=header, encoding=encoding, decimal=decimal, dates=dates)
    with redirect_stdout(sys.stderr):  # the user's estimator may print
        found = evaluate_file(folder, given, trust or (), by, out)
    terminal.show_notices(found.warnings)
    terminal.show_json(found) if as_json else terminal.show_evaluation(found)
    if out:
        write_beside(out, found)
    enforce(found, requirements, strict)
