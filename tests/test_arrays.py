"""The functions on arrays check their input as a config is checked."""

import numpy as np
import pandas as pd
import pytest

from selector import InputError, confusion_metrics, cost_scorer, tune_threshold
from tests.support import run

LABELS, SCORES = [0, 1, 0, 1], [0.1, 0.6, 0.4, 0.9]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_flagged": 20}, "max_flagged: expected less than or equal to 1"),
        ({"min_recall": -0.1}, "min_recall"),
        ({"min_recal": 0.9}, "Did you mean 'min_recall'"),
        ({"y_true": [0, 1, np.nan, 1]}, "no label at position 2"),
        ({"y_true": ["a", None, "b", "a"]}, "no label at position 1"),
        ({"y_true": ["a", np.nan, "b", "a"]}, "no label at position 1"),
        ({"y_true": pd.Series(["a", "b", " ", "a"])}, "no label at position 2"),
        ({"y_true": pd.Series([0, 1, None, 1], dtype="Int64")}, "no label at position 2"),
        ({"y_true": [0, 1, 2, 1]}, "needs two classes"),
        ({"scores": list("abcd")}, "hold numbers"),
        ({"scores": np.ones((4, 2))}, "one number for each"),
        ({"scores": [0, 1, np.inf, 1]}, "finite"),
        ({"false_negative": True}, "false_negative"),
        ({"false_negative": -5, "false_positive": -1}, "no mistake costs more"),
    ],
)
def test_tune_threshold_refuses(changes, message):
    with pytest.raises(InputError, match=message):
        tune_threshold(**{"y_true": LABELS, "scores": SCORES} | changes)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["0", "1", "0", "1"], 1),
        ([False, True, False, True], 1),
        (["ok", "Bad", "OK", "bad "], "bad"),
        ([2, 1, 2, 1], 1),
    ],
)
def test_labels_match_as_in_a_config(labels, positive):
    cut = tune_threshold(labels, SCORES, positive=positive, min_recall=None)
    assert (cut.threshold, cut.total_cost) == (0.5, 0)


def test_the_other_functions_refuse():
    with pytest.raises(InputError, match="look like scores"):
        confusion_metrics(np.arange(50) % 2, np.linspace(0, 1, 50))
    with pytest.raises(InputError, match="one label for each row"):
        confusion_metrics(LABELS, np.ones((4, 2)))
    with pytest.raises(InputError, match="no mistake costs more"):
        confusion_metrics(LABELS, LABELS, {"false_negative": -1, "false_positive": -1})
    with pytest.raises(InputError, match="Did you mean 'false_negative'"):
        cost_scorer({"false_negativ": 5, "false_positive": 1})


def test_report_formats(rows):
    result = run(rows)
    assert result.report("markdown").startswith("# Which model")
    with pytest.raises(InputError, match="no report format 'pdf'"):
        result.report("pdf")
