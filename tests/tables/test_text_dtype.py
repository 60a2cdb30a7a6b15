"""Text and its blanks mean the same on every pandas."""

import numpy as np
import pandas as pd
import pytest

from selector.tables.table import as_text
from selector.tables.text_dtype import USUAL_TEXT
from tests.support import make_rows, plan_for

AS_READ = {"logistic": {"preprocess": False}}


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA])
def test_a_blank_never_becomes_a_word(blank):
    assert as_text(pd.Series(["a", blank, 2], dtype=object)).to_pylist() == ["a", "", "2"]


@pytest.mark.parametrize("dtype", [object, USUAL_TEXT])
def test_an_estimator_gets_trimmed_text_and_the_users_frame_is_left_alone(dtype):
    rows = make_rows(90).assign(kind=pd.Series([" bar ", "shop  ", None] * 30, dtype=dtype))
    before = rows.copy()
    given = plan_for(rows, candidates=AS_READ).dataset.features.frame.kind
    pd.testing.assert_series_equal(given, pd.Series(["bar", "shop", np.nan] * 30, name="kind"))
    pd.testing.assert_frame_equal(rows, before)
