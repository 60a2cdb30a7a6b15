"""Support vector machines, which weigh each pair of classes against each other."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit

from selector.learners.portable.form import Form, NotPortable, State

_KERNELS = ("linear", "poly", "rbf", "sigmoid")
_KERNEL_CELLS = 1_000_000  # at a time


@dataclass(frozen=True)
class SupportVectors(Form):
    classes_: np.ndarray
    vectors: np.ndarray  # class by class
    sizes: np.ndarray  # how many of them each class has
    coefficients: np.ndarray  # (classes - 1, vectors), laid out as in libsvm
    intercepts: np.ndarray
    kernel: str
    gamma: float
    degree: int
    offset: float

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _similarities(self, inputs: np.ndarray) -> np.ndarray:
        products = inputs @ self.vectors.T
        if self.kernel == "rbf":
            distances = (inputs**2).sum(1)[:, None] + (self.vectors**2).sum(1) - 2 * products
            return np.exp(-self.gamma * np.maximum(distances, 0))
        if self.kernel == "linear":
            return products
        scaled = self.gamma * products + self.offset
        return scaled**self.degree if self.kernel == "poly" else np.tanh(scaled)

    def _margins(self, inputs: np.ndarray) -> np.ndarray:
        """For each pair of classes, how much a row favours the first."""
        edges = np.append(0, np.cumsum(self.sizes))
        owned = [slice(edges[index], edges[index + 1]) for index in range(len(self.classes_))]
        step, margins = max(_KERNEL_CELLS // len(self.vectors), 1), []
        for start in range(0, len(inputs), step):
            similar = self._similarities(inputs[start : start + step])
            against = [similar[:, own] @ self.coefficients[:, own].T for own in owned]
            by_pair = [against[first][:, second - 1] + against[second][:, first] for first, second in self._pairs]
            margins.append(np.column_stack(by_pair))
        return np.concatenate(margins) + self.intercepts

    def decision_function(self, inputs: np.ndarray) -> np.ndarray:
        margins = self._margins(inputs)
        if len(self.classes_) == 2:
            return -margins[:, 0]
        votes, leads = np.zeros((2, len(inputs), len(self.classes_)))
        for (first, second), margin in zip(self._pairs, margins.T, strict=True):
            votes[:, first] += margin >= 0
            votes[:, second] += margin < 0
            leads[:, first] += margin
            leads[:, second] -= margin
        return votes + leads / (3 * (np.abs(leads) + 1))  # under a third of a vote, so it only breaks ties


@dataclass(frozen=True)
class CalibratedSupportVectors(SupportVectors):
    """With `probability: true`: a sigmoid for each pair, coupled as in Wu, Lin and Weng (2004), method 2."""

    slopes: np.ndarray
    biases: np.ndarray

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        classes = len(self.classes_)
        chances = expit(-(self._margins(inputs) * self.slopes + self.biases)).clip(1e-7, 1 - 1e-7)
        wins = np.zeros((len(inputs), classes, classes))
        first, second = np.transpose(self._pairs)
        wins[:, first, second], wins[:, second, first] = chances, 1 - chances
        quadratic = -wins * wins.transpose(0, 2, 1)
        quadratic[:, range(classes), range(classes)] = (wins**2).sum(1)

        # libsvm stops well short of the exact solution, so its steps and its tolerance are part of the model.
        found = np.full((len(inputs), classes), 1 / classes)
        for _ in range(max(100, classes)):
            unsettled = np.abs(_excess(quadratic, found)).max(1) >= 0.005 / classes
            if not unsettled.any():
                break
            matrices, moving = quadratic[unsettled], found[unsettled]
            for label in range(classes):
                moving[:, label] -= _excess(matrices, moving)[:, label] / matrices[:, label, label]
                moving /= moving.sum(1, keepdims=True)
            found[unsettled] = moving
        return found


def _excess(quadratic: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The gradient less its mean, which is 0 at the solution."""
    gradient = np.einsum("rij,rj->ri", quadratic, probabilities)
    return gradient - (gradient * probabilities).sum(1, keepdims=True)


def from_svm(state: State) -> SupportVectors:
    by_pairs = state["decision_function_shape"] == "ovo" and len(state["classes_"]) > 2
    if state["kernel"] not in _KERNELS or by_pairs:
        raise NotPortable("its kernel or its scores are not among the usual ones")
    plain = SupportVectors(
        classes_=state["classes_"],
        vectors=state["support_vectors_"],
        sizes=state["_n_support"],
        coefficients=state["_dual_coef_"],
        intercepts=state["_intercept_"],
        kernel=state["kernel"],
        gamma=float(state["_gamma"]),
        degree=state["degree"],
        offset=state["coef0"],
    )
    if not len(state.get("_probA", ())):
        return plain
    return CalibratedSupportVectors(**vars(plain), slopes=state["_probA"], biases=state["_probB"])
