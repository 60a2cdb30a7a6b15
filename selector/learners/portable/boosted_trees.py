"""LightGBM, and scikit-learn's histogram boosting, whose trees LightGBM scores as well and sooner."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from selector.core.openmp import needing_openmp
from selector.learners.portable.form import (
    THREADED_ROWS,
    Form,
    NotPortable,
    State,
    check_children,
    for_labels,
    state_of,
    with_negative,
)
from selector.learners.portable.lightgbm_text import MISSING_GO_LEFT, MISSING_IS_NAN, Ensemble, Tree, parse

LARGEST = 1e300  # stands for infinity, as in LightGBM's own text


@dataclass(frozen=True)
class BoostedTrees(Form):
    classes_: np.ndarray
    text: bytes  # in LightGBM's format

    @cached_property
    def _ensemble(self) -> Ensemble:
        return parse(self.text.decode())

    @cached_property
    def _booster(self) -> Any:
        with needing_openmp():
            from lightgbm import Booster

        return Booster(model_str=self._ensemble.text())

    def __getstate__(self) -> dict[str, Any]:
        """LightGBM cannot write out a model that it read without the statistics of training."""
        return {"classes_": self.classes_, "text": self.text}

    def check(self, width: int) -> None:
        self._ensemble.check(width)

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        threads = 1 if len(inputs) < THREADED_ROWS else 0  # 0: as many as OpenMP allows
        return with_negative(self._booster.predict(inputs, num_threads=threads, verbose=-1))

    def contributions(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
        if any("leaf_const" in tree or "leaf_count" not in tree for tree in self._ensemble.trees):
            return None
        found = self._booster.predict(inputs, pred_contrib=True, verbose=-1)
        return for_labels(np.nan_to_num(found), labels, inputs.shape[1])


def from_lightgbm(state: State) -> BoostedTrees:
    text = state_of(state["_Booster"])["_handle"].partition("\nfeature_importances:")[0]
    if "\nobjective=" not in text:
        raise NotPortable("it has an objective of its own")
    return BoostedTrees(state["_classes"], text.encode())


def from_histogram_boosting(state: State) -> BoostedTrees:
    if state["is_categorical_"] is not None or state["loss"] != "log_loss":
        raise NotPortable("it splits on categories, or has a loss of its own")
    baselines = state["_baseline_prediction"].ravel()
    trees = [
        _as_lightgbm(state_of(predictor)["nodes"], 0.0 if iteration else baseline)
        for iteration, predictors in enumerate(state["_predictors"])
        for predictor, baseline in zip(predictors, baselines, strict=True)
    ]
    objective = "binary sigmoid:1" if len(baselines) == 1 else f"multiclass num_class:{len(baselines)}"
    return BoostedTrees(state["classes_"], Ensemble(objective, state["n_features_in_"], trees).text().encode())


def _as_lightgbm(nodes: np.ndarray, baseline: float) -> Tree:
    is_leaf = nodes["is_leaf"] > 0
    check_children(nodes["left"], nodes["right"], ~is_leaf)
    splits = nodes[~is_leaf]
    numbers = np.where(is_leaf, -np.cumsum(is_leaf.astype(int)), np.cumsum(~is_leaf) - 1)
    return {
        "num_leaves": np.array([is_leaf.sum()]),
        "num_cat": np.array([0]),
        "split_feature": splits["feature_idx"],
        "threshold": splits["num_threshold"].clip(-LARGEST, LARGEST),
        "decision_type": MISSING_IS_NAN + MISSING_GO_LEFT * splits["missing_go_to_left"],
        "left_child": numbers[splits["left"]],
        "right_child": numbers[splits["right"]],
        "leaf_value": nodes["value"][is_leaf] + baseline,
        "leaf_count": nodes["count"][is_leaf],
        "internal_count": splits["count"],
    }
