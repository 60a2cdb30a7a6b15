"""Scores and decisions that were made elsewhere and arrive as columns."""

from collections.abc import Sequence

import numpy as np

from selector.config.candidates import Candidate
from selector.core.actions import Actions
from selector.core.errors import InputError, Key, listing
from selector.core.labels import Classes
from selector.core.scores import Outside, are_probabilities
from selector.data.grades import find_grades, grade_scores
from selector.data.target import class_indices
from selector.tables.numbers import required_numbers
from selector.tables.table import Table


def outside_scores(outside: Outside, table: Table, classes: Classes, actions: Actions) -> np.ndarray:
    if outside.holds_actions:
        return action_indices(table, outside.columns[0], classes, actions)
    if outside.is_labels:
        decided = class_indices(table, outside.columns[0], classes, blanks_allowed=False)
        return decided.astype(float) if len(classes.labels) == 2 else np.eye(len(classes.labels))[decided]
    columns = [_column(table, name, outside.grades) for name in outside.columns]
    if not outside.weights:
        return np.column_stack(columns)
    scores = np.full(len(table), outside.constant)
    for weight, values in zip(outside.weights, columns, strict=True):
        scores += weight * values
    return scores


def action_indices(table: Table, name: str, classes: Classes, actions: Actions) -> np.ndarray:
    """A column may name an action, or a class, which stands for the action that is right for it."""
    names = Classes((*actions.names, *(each for each in classes.names if actions.index(each) is None)))
    meant = [
        *range(len(actions.names)),
        *(actions.for_class[classes.find(each, ())] for each in names.names[len(actions.names) :]),
    ]
    return np.array(meant, np.int16)[class_indices(table, name, names, blanks_allowed=False, what="actions")]


def _column(table: Table, name: str, grades: Sequence[str]) -> np.ndarray:
    return grade_scores(table, name, grades) if grades else required_numbers(table, name, "a score")


def describe_outside(candidate: Candidate, table: Table, classes: Classes, actions: Actions, key: Key) -> Outside:
    if candidate.labels is not None:
        header = table.header(candidate.labels, (*key, "labels"))
        return Outside((header,), is_labels=True, holds_actions=not actions.are_classes)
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
    if candidate.grades and (size > 2 or len(by_class) != 1):
        raise InputError(
            "grades are one column for two classes. Remove them, or give a single column.", (*key, "grades")
        )
    if size > 2 or not by_class:
        if len(by_class) < size:
            raise InputError(
                f"expected a column for each of {listing(classes.names)}. Write {{CLASS: column, ...}}.", given
            )
        return Outside(tuple(by_class[index] for index in range(size)))

    (points_to, name), *others = by_class.items()
    if grades := () if others else candidate.grades or find_grades(table, name, given):
        return Outside((name,), weights=(1.0 if points_to else -1.0,), grades=grades)

    def values(label: int) -> np.ndarray:
        return required_numbers(table, by_class[label], "a score")

    if others and not np.allclose(values(0) + values(1), 1, atol=0.02):
        return Outside((by_class[1], by_class[0]), weights=(1.0, -1.0))
    if 1 in by_class:
        return Outside((by_class[1],), weights=(1.0,))
    return Outside((by_class[0],), weights=(-1.0,), constant=float(are_probabilities(values(0))))
