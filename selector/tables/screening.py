"""Columns that are no features: ids and constants."""

import re

import numpy as np

from selector.tables.features import Column

ID_LIKE, CONSTANT, NESTED = "id_like", "constant", "nested"
FEWEST_ROWS = 20
_SAMPLE = 2000
# An index of something is a measurement, unless that something is the row.
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(u?id|uuid|guid|key|rownames?)$|^id[\W_]|^unnamed|^((row|record|line|original)[\W_]?)?index$)"
    r"|[a-z]I[Dd]$"
)
_SERIAL_NAME = re.compile(
    r"(^|[\W_])(number|code|ref|reference|serial|seq)$|((?<!pa)id|no|nr|num|#)\.?$|"
    r"^(customer|client|account|user|member|patient|subject|participant|person)$|"
    r"^(order|invoice|ticket|policy|case|record|row)$"
)


def is_named_like_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def varies(values: np.ndarray) -> bool:
    low, high = values.min(), values.max()
    return bool(not np.isnan(values).all() if np.isnan(low) else low < high)


def reason_to_leave_out(column: Column, values: np.ndarray) -> str | None:
    if not varies(values[:, 0] if column.kind == "date" else values):
        return CONSTANT
    if column.kind == "category":
        return _of_category(column, values)
    may_be_id = column.kind == "number" and column.first_part is None and len(values) >= FEWEST_ROWS
    return ID_LIKE if may_be_id and _is_numbering(column.name, values) else None


def _of_category(column: Column, codes: np.ndarray) -> str | None:
    filled = len(codes) - (np.sum(codes == column.levels.index("")) if "" in column.levels else 0)
    share = len(column.levels) / filled if filled >= FEWEST_ROWS else 0.0
    return ID_LIKE if share > (0.3 if is_named_like_id(column.name) else 0.9) else None


def _is_numbering(name: str, values: np.ndarray) -> bool:
    head = values[:_SAMPLE]
    if (head % 1 > 0).any():
        return False
    named_like_id = is_named_like_id(name)
    if not named_like_id and np.fmax.reduce(values) - np.fmin.reduce(values) < 0.8 * len(values):
        return False  # there is no room for so many different values
    whole = np.unique(values[~np.isnan(values)])
    if named_like_id:
        return len(whole) > 0.3 * len(values)
    if len(whole) < 0.9 * len(values):
        return False
    # Measurements that are all different leave gaps between them; a counter hardly does.
    if np.mean(np.diff(whole) == 1) > 0.6:
        return True
    # A file may be sorted by an amount, so rising values make an id only under a name that suggests one.
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return bool(_SERIAL_NAME.search(words)) and rises_throughout(values)


def rises_throughout(values: np.ndarray) -> bool:
    return bool((np.diff(values) > 0).all())
