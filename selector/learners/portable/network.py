"""Logistic regression and multi-layer perceptrons. The first is a network with no hidden layer."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from selector.learners.portable.form import Form, State, with_negative

_ACTIVATIONS = {
    "identity": lambda values: values,
    "logistic": expit,
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0, out=values),
}


@dataclass(frozen=True)
class Network(Form):
    classes_: np.ndarray
    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    activation: str = "identity"

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        values = inputs @ self.weights[0] + self.biases[0]
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            values = _ACTIVATIONS[self.activation](values) @ weights + biases
        return with_negative(expit(values)) if values.shape[1] == 1 else softmax(values, axis=1)


def from_logistic(state: State) -> Network:
    return Network(state["classes_"], (state["coef_"].T,), (np.atleast_1d(state["intercept_"]),))


def from_perceptron(state: State) -> Network:
    return Network(state["classes_"], tuple(state["coefs_"]), tuple(state["intercepts_"]), state["activation"])
