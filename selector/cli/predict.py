"""`selector predict`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from selector.cli.options import (
    DataFile,
    Dates,
    Decimal,
    OutFile,
    RunFolder,
    Sheet,
    Trust,
)
from selector.core.errors import InputError


def predict(
    folder: RunFolder,
    data: DataFile,
    out: OutFile = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the N flags or reviews that save most.")
    ] = None,
    ids: Annotated[list[str] | None, typer.Option("--id", metavar="COL", help="Copy a column to the output.")] = None,
    trust: Trust = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Decide each row of a new file with the stored model."""
    if out and out.suffix.lower() in (".xlsx", ".xls", ".gz", ".tsv", ".json"):
        raise InputError(f"--out {out}: predictions are written as CSV or Parquet. End the name in .csv or .parquet.")
    from selector.report import terminal
    from selector.tables.table import Spelling
    from selector.workflows.predict import predict_file

    target = out or sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # the user's estimator may print
        notices = predict_file(folder, data, target, Spelling(decimal, dates), sheet, trust or (), ids or (), top)
    terminal.show_notices(notices)
