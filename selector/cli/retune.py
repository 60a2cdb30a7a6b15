"""`selector retune`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import (
    AsJson,
    Dates,
    Decimal,
    Encoding,
    Header,
    Overrides,
    Query,
    Require,
    RunFolder,
    Sheet,
    Strict,
    Trust,
)
from selector.cli.shared import enforce_all, requirements_of


def retune(
    folder: RunFolder,
    out: Annotated[Path, typer.Option(metavar="DIR2", help="The new run folder.")],
    overrides: Overrides = None,
    data: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Recent labelled rows for the calibration and the rule.")
    ] = None,
    as_json: AsJson = False,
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
    """Give a stored model new costs or constraints, with no new fit."""
    requirements = requirements_of(require)
    from selector.report import terminal
    from selector.store.finished import open_run
    from selector.workflows import retune as workflow
    from selector.workflows.given_data import GivenData

    old, recent, words = open_run(folder, trust or ()), None, list[object]()
    with redirect_stdout(sys.stderr):  # the user's estimator may print
        if data:
            options = {
                "query": query,
                "sheet": sheet,
                "header": header,
                "encoding": encoding,
                "decimal": decimal,
                "dates": dates,
            }
            given = GivenData.of(data, **options)
            recent, words = given.labelled_for(old.description()), given.as_words(options)
        new = workflow.retune(old, overrides or (), recent, words, out)
    terminal.show_finished(new.results, new.notices, out, as_json)
    enforce_all([new], requirements, strict)
