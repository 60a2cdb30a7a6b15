"""A fitted model with its encoder: features in, raw scores out."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from selector.core.threads import in_threads
from selector.learners.encoding import Encoder
from selector.learners.portable.form import Form
from selector.tables.features import Features

MOST_CELLS = 8_000_000  # of encoded rows at a time


@dataclass(frozen=True)
class Predictor:
    encoder: Encoder | None  # None: the model takes the DataFrame as read
    estimators: list[Any]  # the transforming steps, then the model or its portable form
    classes: int
    class_factors: tuple[float, ...] = ()  # if it was fitted on a sample: how many rows each class's rows stood for

    def inputs(self, features: Features) -> Any:
        return self.encoder.transform(features) if self.encoder else features.frame

    def scores(self, features: Features, rows: np.ndarray | None = None) -> np.ndarray:
        """Of these rows, or of all. Many rows are encoded and scored a part at a time."""
        if self.encoder is None:
            return self.scores_of((features if rows is None else features.take(rows)).frame)
        count = len(features) if rows is None else len(rows)
        if count * self.encoder.width <= MOST_CELLS:
            return self.scores_of(self.encoder.transform(features, rows))
        parts = np.array_split(np.arange(count) if rows is None else rows, count * self.encoder.width // MOST_CELLS + 1)
        return np.concatenate([self.scores_of(self.encoder.transform(features, part)) for part in parts])

    def scores_of(self, inputs: Any) -> np.ndarray:
        """(rows,) for the positive of two classes, otherwise (rows, classes)."""
        with nullcontext() if isinstance(self.estimators[-1], Form) else in_threads():
            return self._scores_of(inputs)

    def _scores_of(self, inputs: Any) -> np.ndarray:
        *steps, model = self.estimators
        for step in steps:
            inputs = step.transform(inputs)
        seen = np.asarray(getattr(model, "classes_", range(self.classes))).astype(int)
        absent = 0.0
        if hasattr(model, "predict_proba"):
            found = np.asarray(model.predict_proba(inputs), float)
        elif hasattr(model, "decision_function"):
            found = np.asarray(model.decision_function(inputs), float)
            found = np.column_stack([-found, found]) if found.size == len(found) else found
            absent = -10.0
        else:
            decided = np.asarray(model.predict(inputs)).ravel()
            if not np.isin(decided, seen).all():
                raise ValueError("predict returned something other than the class indices that fit was given")
            found = (decided[:, None] == seen).astype(float)
        if found.shape != (inputs.shape[0], len(seen)):
            raise ValueError(f"expected scores shaped {(inputs.shape[0], len(seen))}, found {found.shape}")
        if not np.isfinite(found).all():
            raise ValueError("the model returned NaN or infinite scores")
        scores = np.full((len(found), self.classes), absent)
        scores[:, seen] = found
        if self.class_factors:
            scores *= self.class_factors
            scores /= scores.sum(1, keepdims=True)
        return scores[:, 1].copy() if self.classes == 2 else scores
