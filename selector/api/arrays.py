"""Checks the labels, numbers and weights that are passed as plain arrays."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.core import limits
from selector.core.errors import InputError


def row_weights(given: ArrayLike, rows: int) -> np.ndarray:
    weights = checked_numbers(given, "sample_weight", rows)
    if weights.min() < 0 or not weights.any():
        found = f"found {weights.min():g}" if weights.any() else "but all are zero"
        raise InputError(f"expected each weight in `sample_weight` to be zero or more, and some above zero, {found}.")
    return weights


def checked_labels(given: ArrayLike, name: str) -> np.ndarray:
    labels = np.asarray(given)
    if labels.ndim != 1 or not len(labels):
        raise InputError(f"expected `{name}` to hold one label for each row, found the shape {labels.shape}.")
    if labels.dtype.kind in "biu":
        return labels
    codes, distinct = pd.factorize(labels)
    if len(distinct) > limits.CLASSES or (labels.dtype.kind == "f" and len(distinct) > 10 and (distinct % 1).any()):
        raise InputError(f"`{name}` has {len(distinct):,} different values, which look like scores. Give labels.")
    # NaN among text has become the text 'nan' by now.
    mixed_in = (
        () if hasattr(given, "dtype") or labels.dtype.kind != "U" else np.flatnonzero(pd.isna(np.array(given, object)))
    )
    blank = np.append([not str(label).strip() for label in distinct], True)[codes]
    if len(gaps := np.union1d(np.flatnonzero(blank), mixed_in)):
        raise InputError(f"`{name}` has no label at position {gaps[0]:.0f}. Fill it in, or leave the row out.")
    return labels


def checked_numbers(given: ArrayLike, name: str, rows: int, one_for_all: bool = False) -> np.ndarray:
    try:
        values = np.asarray(given, float)
    except (ValueError, TypeError):
        raise InputError(f"expected `{name}` to hold numbers, found {repr(given)[:60]}.") from None
    if isinstance(given, bool) or values.shape not in ((rows,), *([()] if one_for_all else [])):
        wanted = "a number, or one" if one_for_all else "one number"
        raise InputError(f"expected `{name}` to be {wanted} for each of the {rows:,} rows, found {repr(given)[:60]}.")
    if not np.isfinite(values).all():
        raise InputError(f"`{name}` holds {values[~np.isfinite(values)].flat[0]}. Give finite numbers.")
    return values
