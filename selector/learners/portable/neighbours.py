"""Nearest neighbours. The model is its rows, so the installed scikit-learn indexes them afresh."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from selector.learners.portable.form import Form, NotPortable, State, require

_SETTINGS = ("n_neighbors", "weights", "leaf_size", "metric", "p", "metric_params")


@dataclass(frozen=True)
class Neighbours(Form):
    classes_: np.ndarray
    rows: np.ndarray
    labels: np.ndarray  # positions in `classes_`
    settings: str  # JSON

    @cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(**json.loads(self.settings)).fit(self.rows, self.labels)

    def check(self, width: int) -> None:
        require(self.rows.shape == (len(self.labels), width), "the table of neighbours")

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        return self._index.predict_proba(inputs)


def from_neighbours(state: State) -> Neighbours:
    # The method is kept as it was chosen, since methods break ties between equally near rows differently.
    settings = {name: state[name] for name in _SETTINGS} | {"algorithm": state["_fit_method"]}
    try:
        return Neighbours(state["classes_"], state["_fit_X"], state["_y"], json.dumps(settings))
    except TypeError:
        raise NotPortable("a setting is a function or an array") from None
