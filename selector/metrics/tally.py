"""The per-class sums that every metric is a function of."""

from dataclasses import dataclass

import numpy as np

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
    cells = truth.astype(np.intp) * shape[1] + actions
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


@dataclass(frozen=True)
class Tally:
    """Sums shaped (..., 5, classes). Leading axes hold many rules or resamples at once.

    A reviewed row ends up decided correctly, so it is a hit. Any action but class 0 is a flag.
    """

    sums: np.ndarray

    @classmethod
    def of_confusion(cls, counts: np.ndarray, class_costs: np.ndarray) -> "Tally":
        """From a confusion matrix and the total cost of each actual class's rows."""
        classes = len(counts)
        right, support = counts.diagonal(), counts.sum(1)
        hits = right + counts[:, classes:].sum(1)
        wrongly_chosen = counts[:, :classes].sum(0) - right
        return cls(np.array([support, hits, wrongly_chosen, class_costs, support - counts[:, 0]], float))

    @classmethod
    def of_flags(cls, flagged: np.ndarray, support: np.ndarray, class_costs: np.ndarray) -> "Tally":
        """For two classes and two actions, from the flagged rows of each class, shaped (rules, 2)."""
        sums = np.empty((len(flagged), 5, 2))
        sums[:, SUPPORT], sums[:, COST], sums[:, FLAGGED] = support, class_costs, flagged
        sums[:, HITS, 0], sums[:, HITS, 1] = support[0] - flagged[:, 0], flagged[:, 1]
        sums[:, WRONGLY_CHOSEN, 0], sums[:, WRONGLY_CHOSEN, 1] = support[1] - flagged[:, 1], flagged[:, 0]
        return cls(sums)

    @classmethod
    def by_block(
        cls, truth: np.ndarray, actions: np.ndarray, cost: np.ndarray, blocks: np.ndarray, classes: int
    ) -> "Tally":
        """One tally for each block of rows."""
        shape = (int(blocks.max()) + 1, classes)
        decided = np.where(actions >= classes, truth, actions)
        hit = decided == truth
        parts = [(truth, None), (truth, hit), (decided, ~hit), (truth, cost), (truth, actions > 0)]
        return cls(np.stack([confusion_matrix(blocks, by, shape, weight) for by, weight in parts], axis=1))

    def at_prevalence(self, prevalence: float | None) -> "Tally":
        """The sums that the same number of rows would give if this share of them were positive."""
        if prevalence is None:
            return self
        weights = class_weights(self.support, prevalence)
        sums = self.sums * weights[..., None, :]
        sums[..., WRONGLY_CHOSEN, :] = self.sums[..., WRONGLY_CHOSEN, :] * weights[..., ::-1]
        return Tally(sums)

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

    def false_positive_rate(self) -> np.ndarray:
        return ratio(self.sums[..., WRONGLY_CHOSEN, 1], self.support[..., 0])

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


def class_weights(support: np.ndarray, prevalence: float | None) -> np.ndarray:
    """The weight of a row of each class that turns the sample's share of positives into `prevalence`."""
    if prevalence is None:
        return np.ones(support.shape)
    return ratio(np.array([1 - prevalence, prevalence]) * support.sum(-1, keepdims=True), support)
