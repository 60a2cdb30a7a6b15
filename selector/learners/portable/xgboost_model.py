"""XGBoost, in its own model format, which its later versions promise to read."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from selector.learners.portable.form import Form, NotPortable, Saved, State, for_labels, require, with_negative, within


@dataclass(frozen=True)
class XgBoost(Form):
    is_opaque: ClassVar[bool] = True

    classes_: np.ndarray
    model: bytes
    missing: float

    @cached_property
    def _booster(self) -> Any:
        from xgboost import Booster

        return Booster({"verbosity": 0}, model_file=bytearray(self.model))

    def check(self, width: int) -> None:
        check_booster(self._booster)

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        from xgboost import DMatrix

        return with_negative(self._booster.predict(DMatrix(inputs, missing=self.missing)))

    def contributions(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        from xgboost import DMatrix

        found = self._booster.predict(DMatrix(inputs, missing=self.missing), pred_contribs=True)
        return for_labels(found, labels, inputs.shape[1])


def check_booster(booster: Any) -> None:
    learner = json.loads(booster.save_raw("json"))["learner"]
    sizes, boosted = learner["learner_model_param"], learner["gradient_booster"]
    model = boosted.get("gbtree", boosted)["model"]
    outputs = max(int(sizes["num_class"]), 1)
    require(within(np.array(model.get("tree_info", []), int), outputs), "the class of a tree")
    for tree in model.get("trees", []):
        left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
        splits = left != -1
        # Pruning frees nodes for use elsewhere, so they are in no order. With one parent each, every walk ends.
        children = np.concatenate([left[splits], right[splits]])
        require(within(children - 1, len(left) - 1) and len(set(children)) == len(children), "a node of a tree")
        require(within(left[splits] + 1, len(left)), "a node of a tree")  # XGBoost may take it for the right child
        require(within(np.array(tree["split_indices"])[splits], int(sizes["num_feature"])), "a column of a tree")


def from_xgboost(state: State) -> XgBoost:
    if state["objective"] not in ("binary:logistic", "multi:softprob"):
        raise NotPortable("its objective does not give probabilities")
    booster = state["_Booster"]
    if isinstance(booster, Saved):
        # A snapshot is the binary JSON of {"Config": ..., "Model": ...}, and only the model is a stable format.
        snapshot = booster.state["handle"]
        model = snapshot[snapshot.index(b"Model{") + len(b"Model") : -1]
    else:
        model = booster.save_raw("ubj")
    return XgBoost(np.arange(state["n_classes_"]), bytes(model), float(state["missing"]))
