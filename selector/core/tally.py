"""The sums that every metric is a function of."""

from dataclasses import dataclass

import numpy as np

from selector.core.actions import Actions

SUPPORT, HITS, WRONGLY_CHOSEN, COST, FLAGGED = range(5)
FEW_ROWS = 30  # in a class; under this, its error rates are not to be trusted


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """top / bottom, and 0 where that is undefined."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)


def recall_share(metric: str, beta: float) -> float:
    """Each of these metrics is hits over a mix of a class's rows and the decisions for it; this is the mix."""
    return {"precision": 0.0, "recall": 1.0, "f1": 0.5, "f_beta": beta**2 / (1 + beta**2)}[metric]


def confusion_matrix(
    truth: np.ndarray, actions: np.ndarray, shape: tuple[int, ...], weights: np.ndarray | None = None
) -> np.ndarray:
    """Counts (or summed weights), actual classes in rows and actions in columns."""
    cells = np.multiply(truth, shape[1], dtype=np.intp)
    cells += actions
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


@dataclass(frozen=True)
class Confusion:
    """How rows were decided. Leading axes hold many rules at once."""

    counts: np.ndarray  # weighted rows, shaped (..., classes, actions)
    costs: np.ndarray  # of all the rows of each class, shaped (..., classes)

    def cost(self) -> np.ndarray:
        """For each row. einsum is several times faster than `sum` over such short axes."""
        return ratio(np.einsum("...c->...", self.costs), np.einsum("...ca->...", self.counts))


@dataclass(frozen=True)
class Tally:
    """Five sums for each class, shaped (..., 5, classes). Unlike a matrix, it stays small with many classes."""

    sums: np.ndarray

    @classmethod
    def of(cls, confusion: Confusion, actions: Actions) -> "Tally":
        def by_class(cells: np.ndarray) -> np.ndarray:
            return np.einsum("...ca,ca->...c", confusion.counts, cells.astype(float))

        wrong_by_action = np.einsum("...ca,ca->...a", confusion.counts, (~actions.right).astype(float))
        wrongly_chosen = wrong_by_action @ np.equal.outer(actions.outcomes, range(len(actions.classes)))
        support = by_class(np.ones(actions.shape))
        parts = [support, by_class(actions.right), wrongly_chosen, confusion.costs, by_class(actions.flags)]
        return cls(np.stack(parts, axis=-2))

    @property
    def support(self) -> np.ndarray:
        return self.sums[..., SUPPORT, :]

    @property
    def hits(self) -> np.ndarray:
        return self.sums[..., HITS, :]

    @property
    def chosen(self) -> np.ndarray:
        return self.hits + self.sums[..., WRONGLY_CHOSEN, :]

    def _per_row(self, part: int) -> np.ndarray:
        return ratio(self.sums[..., part, :].sum(-1), self.support.sum(-1))

    def cost(self) -> np.ndarray:
        return self._per_row(COST)

    def accuracy(self) -> np.ndarray:
        return self._per_row(HITS)

    def flagged(self) -> np.ndarray:
        return self._per_row(FLAGGED)

    def score(self, metric: str, beta: float = 1.0, average: str | None = None) -> np.ndarray:
        """precision, recall, f1 or f_beta: per class, or for `average` (positive, macro, weighted, micro)."""
        share = recall_share(metric, beta)
        base = share * self.support + (1 - share) * self.chosen
        if average == "micro":
            return ratio(self.hits.sum(-1), base.sum(-1))
        per_class = ratio(self.hits, base)
        if average is None:
            return per_class
        if average == "positive":
            return per_class[..., 1]
        weights = self.support if average == "weighted" else self.support + self.chosen > 0
        return ratio((per_class * weights).sum(-1), weights.sum(-1))

    def mcc(self) -> np.ndarray:
        rows = self.support.sum(-1)
        agreement = self.hits.sum(-1) * rows - (self.support * self.chosen).sum(-1)
        spread = (rows**2 - (self.support**2).sum(-1)) * (rows**2 - (self.chosen**2).sum(-1))
        return ratio(agreement, np.sqrt(np.maximum(spread, 0)))
