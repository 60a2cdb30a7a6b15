"""Known changes in scikit-learn, made up for so that an older estimator computes what it did."""

from importlib import import_module
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin

from selector.learners.archive.trees import add_unused_attributes

NEW_CALIBRATION = (1, 10)  # from here on, calibrators get log-odds rather than probabilities


def upgrade(value: Any, saved_by: str) -> None:
    """One object of an archive that scikit-learn's version `saved_by` wrote."""
    attributes = getattr(value, "__dict__", {})
    if type(attributes.get("tree_")).__name__ == "Tree":
        add_unused_attributes(value)
    elif type(value).__name__ == "_CalibratedClassifier":
        _keep_old_inputs(value, saved_by)
    elif "bsplines_" in attributes:  # 1.10 skips constant columns; older versions skipped none
        attributes.setdefault("_unique_knot_mask", np.zeros(len(value.bsplines_), bool))
        attributes.setdefault("handle_missing", "error")  # 1.6 had no choice


def loss_module() -> str:
    """The name of the module of the compiled losses, which 1.6 gives without its package."""
    return import_module("sklearn._loss._loss").CyLossFunction.__module__


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))


class _AsMargins(ClassifierMixin, BaseEstimator):
    """Offers only `decision_function`, which every version passes on to the calibrator as it is."""

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.classes_ = estimator, estimator.classes_

    def decision_function(self, inputs: Any) -> np.ndarray:
        if hasattr(self.estimator, "decision_function"):
            return self.estimator.decision_function(inputs)
        probabilities = self.estimator.predict_proba(inputs)
        return probabilities[:, 1] if len(self.classes_) == 2 else probabilities


def _keep_old_inputs(calibrated: Any, saved_by: str) -> None:
    if not _release(saved_by) < NEW_CALIBRATION <= _release(sklearn.__version__):
        return
    # A temperature over probabilities takes their logarithms in every version.
    if calibrated.method != "temperature" or hasattr(calibrated.estimator, "decision_function"):
        calibrated.estimator = _AsMargins(calibrated.estimator)
