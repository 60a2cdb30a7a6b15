"""A small boosted model, fitted on a sample, that shows what a way of splitting does to the answer."""

from itertools import product

import numpy as np
import pandas as pd

from selector.core.openmp import needing_openmp
from selector.data.dependence.statistics import indicators
from selector.tables.features import Features

ROWS = 6000
PARTS = 3
MOST_COLUMNS = 40
_SETTINGS = {
    "num_leaves": 12,
    "learning_rate": 0.25,
    "lambda_l2": 5.0,
    "min_data_per_group": 20,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}
_ROUNDS = 25


def relevance(numbers: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """How much each column goes with the label, in a straight line."""
    labels = indicators(classes)
    return np.abs(standardised(numbers).T @ (labels - labels.mean(0))).sum(1)


def standardised(numbers: np.ndarray) -> np.ndarray:
    """By ranks, so that no outlier decides; gaps count as the middle."""
    return np.nan_to_num(pd.DataFrame(numbers).rank(pct=True).to_numpy() - 0.5)


def held_out_errors(
    features: Features, classes: np.ndarray, partitions: list[np.ndarray], extra: np.ndarray | None = None
) -> np.ndarray:
    """Each row's class indicators less their held-out probabilities.

    A row is predicted from the rows that lie in another part than its own, in each of the `partitions`.
    """
    with needing_openmp():
        import lightgbm

    numbers = features.numbers[:, np.argsort(-relevance(features.numbers, classes), kind="stable")[:MOST_COLUMNS]]
    codes = features.codes[:, :MOST_COLUMNS]
    inputs = np.column_stack([codes, numbers, np.zeros(len(classes)) if extra is None else extra])
    labels = indicators(classes)
    outputs = len(labels.T)
    settings = _SETTINGS | (
        {"objective": "binary"} if outputs == 1 else {"objective": "multiclass", "num_class": outputs}
    )
    errors, parts = labels - labels.mean(0), np.column_stack(partitions)
    for cell in product(range(PARTS), repeat=len(partitions)):
        test, train = (parts == cell).all(1), (parts != cell).all(1)
        if test.any() and train.any():
            rows = lightgbm.Dataset(inputs[train], classes[train], categorical_feature=list(range(len(codes.T))))
            model = lightgbm.train(settings, rows, _ROUNDS)
            errors[test] = labels[test] - np.reshape(model.predict(inputs[test], num_threads=1), (-1, outputs))
    return errors


def random_parts(levels: np.ndarray) -> np.ndarray:
    """Whole levels, dealt out at random."""
    return (np.random.default_rng(0).permutation(levels.max() + 1) % PARTS)[levels]
