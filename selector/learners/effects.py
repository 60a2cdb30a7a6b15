"""How much each column moves one fitted model's score of a row.

Boosted trees give their Shapley values and forests the steps along each path. Any other model is asked again with
the column at its typical value, which is exact for one that is linear in the log-odds.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from selector.learners.portable.form import Form
from selector.learners.predictor import Predictor
from selector.tables.features import Features

Lean = Callable[[np.ndarray], np.ndarray]  # from raw scores to calibrated log-odds of the class that is explained
TINY = 1e-9


def effects_of(predictor: Predictor, rows: Features, typical: Features, labels: np.ndarray, lean: Lean) -> np.ndarray:
    """Shaped (rows, `rows.used`), in calibrated log-odds of each row's class in `labels`. `typical` is one row."""
    names = [column.name for column in rows.used]
    if predictor.encoder is None:
        return _of_frame(predictor, rows, typical, names, lean)
    inputs, owners = predictor.encoder.transform(rows), predictor.encoder.ownership(rows)
    scores, model = predictor.scores_of(inputs.copy()), predictor.estimators[-1]
    if isinstance(model, Form) and (exact := model.contributions(inputs, labels)) is not None:
        return _in_log_odds(exact @ owners, model.adds_up_to_probability, scores, labels, lean)
    usual, before = predictor.encoder.transform(typical)[0], lean(scores)
    effects = np.zeros((len(rows), len(names)))
    for place in np.flatnonzero(owners.any(0)):
        own = np.flatnonzero(owners[:, place])
        kept, inputs[:, own] = inputs[:, own].copy(), usual[own]
        effects[:, place] = before - lean(predictor.scores_of(inputs if isinstance(model, Form) else inputs.copy()))
        inputs[:, own] = kept
    return effects


def _in_log_odds(
    parts: np.ndarray, are_probabilities: bool, scores: np.ndarray, labels: np.ndarray, lean: Lean
) -> np.ndarray:
    """Scaled so that together they are the step from the model's usual score to the row's."""
    rows, total = np.arange(len(parts)), parts.sum(1)
    own = (scores if scores.ndim == 1 else scores[rows, labels]).clip(TINY, 1 - TINY)
    usual = (own - total if are_probabilities else expit(logit(own) - total)).clip(TINY, 1 - TINY)
    if scores.ndim == 1:
        start = usual
    else:
        start = scores * ((1 - usual) / (1 - own))[:, None]
        start[rows, labels] = usual
    step = lean(scores) - lean(start)
    return parts * np.divide(step, total, out=np.zeros(len(total)), where=np.abs(total) > TINY).clip(0)[:, None]


def _of_frame(predictor: Predictor, rows: Features, typical: Features, names: list[str], lean: Lean) -> np.ndarray:
    frame, usual = rows.frame, typical.frame
    assert frame is not None and usual is not None
    before, effects = lean(predictor.scores_of(frame.copy())), np.zeros((len(rows), len(names)))
    for place, name in enumerate(names):
        column = pd.Series(usual[name].array.repeat(len(frame)), frame.index)
        effects[:, place] = before - lean(predictor.scores_of(frame.assign(**{name: column})))
    return effects
