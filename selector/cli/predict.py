"""`selector predict`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from selector.cli.options import (
    Data,
    Dates,
    Decimal,
    Encoding,
    Header,
    OutFile,
    Query,
    RunFolder,
    Sheet,
    Trust,
)
from selector.core.errors import InputError


def predict(
    folder: RunFolder,
    data: Data,
    out: OutFile = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the N flags or reviews that save most.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="AMOUNT", help="Spend at most this on these rows, where it saves most.")
    ] = None,
    reasons: Annotated[
        int, typer.Option(metavar="N", help="Name the N columns that pushed each flagged row most.")
    ] = 0,
    ids: Annotated[list[str] | None, typer.Option("--id", metavar="COL", help="Copy a column to the output.")] = None,
    trust: Trust = None,
    query: Query = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Decide each row of a new file with the stored model."""
    if out and out.suffix.lower() in (".xlsx", ".xls", ".gz", ".tsv", ".json"):
        raise InputError(f"--out {out}: predictions are written as CSV or Parquet. End the name in .csv or .parquet.")
    from selector.report import terminal
    from selector.workflows.given_data import GivenData
    from selector.workflows.predict import predict_file

    given = GivenData.of(data, query=query, sheet=sheet, header=header, encoding=encoding, decimal=decimal, dates=dates)
    target = out or sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # the user's estimator may print
        notices = predict_file(folder, given, target, trust or (), ids or (), top, budget, reasons)
    terminal.show_notices(notices)
