"""Held-out scores with each feature shuffled. They do not depend on costs, so importance never needs a refit."""

import numpy as np

from selector.core.record import ShuffledScores
from selector.learners.predictor import Predictor
from selector.tables.features import Features

MOST_COLUMNS = 200
SCORES = 4000  # in each fold


def shuffled_scores(
    predictor: Predictor, features: Features, test: np.ndarray, truth: np.ndarray, seed: int
) -> ShuffledScores | None:
    """Of a sample of the `test` rows, with equally many of each class."""
    count, classes, rng = len(features.used), predictor.classes, np.random.default_rng(seed)
    if not 0 < count <= MOST_COLUMNS:
        return None
    each_class = max(-(-int(np.clip(SCORES / count, 30, 400)) // classes), 2)
    by_class = [rng.permutation(np.flatnonzero(truth[test] == label))[:each_class] for label in range(classes)]
    chosen = np.concatenate(by_class)
    donors = features.take(test[rng.permutation(len(test))[: len(chosen)]])
    shuffled = features.take(np.tile(test[chosen], count + 1))
    blocks, given = ({column.name: block for column, block in each.blocks()} for each in (shuffled, donors))
    for index, column in enumerate(features.used, 1):
        rows = slice(index * len(chosen), (index + 1) * len(chosen))
        if column.name in blocks:
            blocks[column.name][rows] = given[column.name]
        if predictor.encoder is None and shuffled.frame is not None and donors.frame is not None:
            shuffled.frame.iloc[rows, shuffled.frame.columns.get_loc(column.name)] = donors.frame[column.name].array
    return ShuffledScores(chosen, predictor.scores(shuffled))
