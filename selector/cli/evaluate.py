"""`selector evaluate`."""

import sys
from contextlib import redirect_stdout

from selector.cli.options import (
    AsJson,
    DataFile,
    Dates,
    Decimal,
    Require,
    RunFolder,
    Sheet,
    Strict,
    Trust,
)
from selector.cli.shared import enforce, requirements_of


def evaluate(
    folder: RunFolder,
    data: DataFile,
    as_json: AsJson = False,
    require: Require = None,
    strict: Strict = False,
    trust: Trust = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Score the stored model, unchanged, on new labelled rows."""
    requirements = requirements_of(require)
    from selector.report import terminal
    from selector.tables.table import Spelling
    from selector.workflows.evaluate import evaluate_file

    with redirect_stdout(sys.stderr):  # the user's estimator may print
        found = evaluate_file(folder, data, Spelling(decimal, dates), sheet, trust or ())
    terminal.show_notices(found.warnings)
    terminal.show_json(found) if as_json else terminal.show_evaluation(found)
    enforce(found, requirements, strict)
