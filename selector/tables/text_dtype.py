"""The one dtype in which tables hold text, whichever pandas is installed.

Never write `astype(str)` or "str" for it: before pandas 3 they turn a blank into the word "nan".
"""

import numpy as np
import pandas as pd
import pyarrow as pa

# Arrow strings with NaN for no value. It is pandas 3's `str`, which pandas 2.2 knows by another name.
TEXT = pd.StringDtype("pyarrow_numpy") if pd.__version__.startswith("2.2.") else pd.StringDtype("pyarrow", np.nan)
# What this pandas gives text unasked, and so what the user's own estimators expect.
USUAL_TEXT = pd.Series([""]).dtype
# The `types_mapper` of Arrow's `to_pandas`, which may otherwise make a Python object of each cell.
text_for_arrow = {pa.string(): TEXT, pa.large_string(): TEXT}.get


def as_text_dtype(column: pd.Series) -> pd.Series:
    """Python strings become TEXT. A column that mixes strings with other values stays as it is."""
    is_strings = column.dtype == np.dtype(object) and pd.api.types.infer_dtype(column) == "string"
    return column.astype(TEXT) if is_strings else column


def with_text_dtype(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name in [name for name, dtype in frame.dtypes.items() if dtype == np.dtype(object)]:
        frame[name] = as_text_dtype(frame[name])
    return frame


def with_usual_text(frame: pd.DataFrame) -> pd.DataFrame:
    """As an estimator gets it. A blank is then NaN on every pandas, never None, which encoders tell apart from it."""
    frame = with_text_dtype(frame)
    return frame.astype({name: USUAL_TEXT for name, dtype in frame.dtypes.items() if dtype == TEXT})
