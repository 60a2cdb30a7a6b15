"""CatBoost, in its own model format."""

import json
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from selector.learners.portable.form import THREADED_ROWS, Form, State, for_labels, require


@dataclass(frozen=True)
class CatBoost(Form):
    is_opaque: ClassVar[bool] = True

    model: bytes

    @cached_property
    def _classifier(self) -> Any:
        from catboost import CatBoostClassifier

        return CatBoostClassifier().load_model(blob=self.model)

    @property
    def classes_(self) -> np.ndarray:
        return self._classifier.classes_

    def check(self, width: int) -> None:
        check_classifier(self._classifier)

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        return self._classifier.predict_proba(inputs, thread_count=1 if len(inputs) < THREADED_ROWS else -1)

    def contributions(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        from catboost import Pool

        found = self._classifier.get_feature_importance(Pool(inputs), type="ShapValues")
        return for_labels(found, labels, inputs.shape[1])


def check_classifier(classifier: Any) -> None:
    """Writing the model as JSON follows every index in it, those that few rows would reach included."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        classifier.save_model(str(path), format="json")
        model = json.loads(path.read_bytes())
    outputs = max(len(model["scale_and_bias"][1]), 1)
    for tree in model.get("oblivious_trees", []):
        require(len(tree["leaf_values"]) == outputs * 2 ** len(tree["splits"] or ()), "the leaves of a tree")


def from_catboost(state: State) -> CatBoost:
    return CatBoost(bytes(state["__model"]))
