"""Scores and decisions that were made elsewhere and arrive as columns."""

import numpy as np

from selector.config.candidates import Candidate
from selector.core.errors import InputError, Key, listing
from selector.core.labels import Classes
from selector.core.scores import Outside, are_probabilities
from selector.data.target import class_indices
from selector.tables.numbers import required_numbers
from selector.tables.table import Table


def outside_scores(outside: Outside, table: Table, classes: Classes) -> np.ndarray:
    if outside.is_labels:
        decided = class_indices(table, outside.columns[0], classes, blanks_allowed=False)
        return decided.astype(float) if len(classes.labels) == 2 else np.eye(len(classes.labels))[decided]
    values = np.column_stack([required_numbers(table, name, "a score") for name in outside.columns])
    return outside.constant + values @ outside.weights if outside.weights else values


def describe_outside(candidate: Candidate, table: Table, classes: Classes, key: Key) -> Outside:
    if candidate.labels is not None:
        return Outside((table.header(candidate.labels, (*key, "labels")),), is_labels=True)
    size, given = len(classes.labels), (*key, "scores")
    if isinstance(candidate.scores, dict):
        if candidate.higher_is is not None:
            raise InputError("each column already names its class. Remove `higher_is`.", (*key, "higher_is"))
        by_class = {
            classes.find(label, (*given, label)): table.header(column, (*given, label))
            for label, column in candidate.scores.items()
        }
    else:
        points_to = 1 if candidate.higher_is is None else classes.find(candidate.higher_is, (*key, "higher_is"))
        by_class = {points_to: table.header(str(candidate.scores), given)}
    if size > 2 or not by_class:
        if len(by_class) < size:
            raise InputError(
                f"expected a column for each of {listing(classes.names)}. Write {{CLASS: column, ...}}.", given
            )
        return Outside(tuple(by_class[index] for index in range(size)))

    values = {index: required_numbers(table, name, "a score") for index, name in by_class.items()}
    if len(values) == 2 and not np.allclose(values[0] + values[1], 1, atol=0.02):
        return Outside((by_class[1], by_class[0]), weights=(1.0, -1.0))
    if 1 in values:
        return Outside((by_class[1],), weights=(1.0,))
    return Outside((by_class[0],), weights=(-1.0,), constant=float(are_probabilities(values[0])))
