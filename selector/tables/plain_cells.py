"""The cells of a single new row that need no reading and no remark, which are nearly all.

Reading a column takes a tenth of a millisecond however short it is, so these cells go round that.
"""

from math import isnan, nan

import numpy as np
import pandas as pd

from selector.core.labels import plain
from selector.tables.features import UNSEEN, Column
from selector.tables.numbers import ERRORS, FALSE, INFINITIES, NO_VALUE, TRUE

EXACT = 2**53  # beyond this, a float may be a long id that has lost digits

_TRUTH_VALUES = dict.fromkeys(TRUE, 1.0) | dict.fromkeys(FALSE, 0.0)
_REMARKED = ERRORS | INFINITIES


def plain_cell(cell: object, column: Column) -> tuple[float, bool] | None:
    """Its number or code, and whether it is blank. None if it must be read as a column is."""
    if isinstance(cell, np.generic) and cell.dtype.kind in "biuf":
        cell = cell.item()
    if cell is None or cell is pd.NA or (isinstance(cell, float) and isnan(cell)):
        cell = ""
    if not isinstance(cell, str) and not (isinstance(cell, int | float) and abs(cell) < EXACT):
        return None
    if column.kind == "category":
        level = plain(cell, column.apart)
        code = column.code(level, was_text=True)
        return None if code == UNSEEN or level in _REMARKED else (code, level in NO_VALUE)
    if column.kind not in ("number", "boolean") or column.first_part:
        return None
    if not isinstance(cell, str):
        return cell, False
    if column.kind == "boolean" and cell.lower() in _TRUTH_VALUES:
        return _TRUTH_VALUES[cell.lower()], False
    return (nan, True) if not cell and column.had_blanks else None
