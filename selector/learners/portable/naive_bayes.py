"""Gaussian naive Bayes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from selector.learners.portable.form import Form, State


@dataclass(frozen=True)
class NaiveBayes(Form):
    classes_: np.ndarray
    priors: np.ndarray
    means: np.ndarray  # (classes, inputs)
    variances: np.ndarray

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        distances = [
            ((inputs - means) ** 2 / variances).sum(1)
            for means, variances in zip(self.means, self.variances, strict=True)
        ]
        with np.errstate(divide="ignore"):  # a prior may be 0
            constants = np.log(self.priors) - np.log(self.variances).sum(1) / 2
        return softmax(constants - np.column_stack(distances) / 2, axis=1)


def from_naive_bayes(state: State) -> NaiveBayes:
    return NaiveBayes(state["classes_"], state["class_prior_"], state["theta_"], state["var_"])
