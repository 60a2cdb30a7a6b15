"""The stored model: a plain-data description, and the predictors that it names."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from selector.core import limits
from selector.core.costs import Costs
from selector.core.errors import InputError, SelectorWarning, describe
from selector.core.labels import Classes, Label
from selector.core.notices import Notice
from selector.core.openmp import stop_if_openmp_is_missing
from selector.core.query import Query
from selector.data.cost_columns import costs_on, inputs_of
from selector.data.outside import outside_scores
from selector.decision.policy import Decisions
from selector.learners.predictor import Predictor
from selector.learners.text.scorer import with_text_scores
from selector.model.capacity import Capacity, Claims
from selector.model.description import Description, StoredCandidate
from selector.model.drift import Watch
from selector.model.reasons import reasons_for
from selector.tables.categories import category_levels
from selector.tables.features import Column, Features
from selector.tables.frames import with_frame
from selector.tables.new_rows import Oddities, read_features
from selector.tables.reading import read_table
from selector.tables.table import Table
from selector.tables.typed import as_one_row, given_table


@dataclass(frozen=True)
class Prediction:
    features: Features
    scored: Features  # with the scores of any text
    decisions: Decisions
    costs: Costs  # of these rows
    expected: np.ndarray  # cost of each action


class Model:
    """A fitted classifier with its calibration and decision rule, as `Result.model` gives it.

    Its methods take `rows` as a pandas, Polars or Arrow table, a dict or Series of one row, one or more paths, or a
    `Query`. Columns match by name, and others are ignored. What `selector predict` would warn of is issued as a
    `SelectorWarning`. The examples of its members continue the one here.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> model = selector.run(config, rows).model
    >>> new = {"mean radius": [9.5, 21.0], "mean texture": [14.0, 25.0]}
    >>> model.predict(new).tolist()
    ['benign', 'malignant']
    """

    def __init__(
        self, description: Description, predictors: Mapping[str, Predictor], notices: Sequence[Notice] = ()
    ) -> None:
        self.description, self.predictors = description, dict(predictors)
        self.notices = tuple(notices)  # about the model itself, from loading it
        self._classes, self._deciding_costs = Classes(description.labels), description.costs(deciding=True)

    def __repr__(self) -> str:
        return f"<selector.Model {self.name!r} for {self.description.target!r}>"

    @property
    def name(self) -> str:
        """The candidate that this model is.

        Returns
        -------
        str
            Its name in the ranking.

        Examples
        --------
        >>> model.name
        'logistic'
        """
        return self.description.shipped.name

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels, in the order of `predict_proba`'s columns.

        Returns
        -------
        tuple
            With two classes, the positive one is last.

        Examples
        --------
        >>> model.classes
        ('benign', 'malignant')
        """
        return self.description.labels

    @property
    def threshold(self) -> float | None:
        """The calibrated probability at or above which a row is flagged.

        Returns
        -------
        float or None
            None where no single number says it, as with several actions or costs that differ from row to row.

        Examples
        --------
        >>> 0 < model.threshold < 0.5  # since a miss costs more than a false alarm
        True
        """
        return self.description.shipped.policy.threshold

    def predict(self, rows: Any) -> np.ndarray:
        """Decide each row by the stored rule.

        Parameters
        ----------
        rows : table, dict, path or Query
            The rows to decide.

        Returns
        -------
        ndarray of shape (rows,)
            For each row a label, `"review"` or the name of an action. It need not be the likeliest class.

        Examples
        --------
        >>> model.predict({"mean radius": 21.0, "mean texture": 25.0}).tolist()
        ['malignant']
        """
        return self.description.action_labels()[self._apply_and_warn(self.table(rows)).decisions.actions]

    def predict_proba(self, rows: Any) -> np.ndarray:
        """Give each row's calibrated probabilities.

        Parameters
        ----------
        rows : table, dict, path or Query
            The rows to score.

        Returns
        -------
        ndarray of shape (rows, classes)
            The columns are in the order of `classes`.

        Examples
        --------
        >>> model.predict_proba(new).round(1).tolist()
        [[1.0, 0.0], [0.0, 1.0]]
        """
        return self._apply_and_warn(self.table(rows)).decisions.probabilities

    def decide(self, rows: Any, top: int | None = None, budget: float | None = None, reasons: int = 0) -> pd.DataFrame:
        """Give the table that `selector predict` writes.

        Parameters
        ----------
        rows : table, dict, path or Query
            The rows to decide.
        top : int, optional
            Keep only so many flags or reviews: those that save most.
        budget : float, optional
            Spend at most this on these rows, at the prices of `constraints.budget`, where it saves most.
        reasons : int, default 0
            Name so many of the columns that pushed each flagged row most.

        Returns
        -------
        DataFrame
            `decision`, `p_<class>`, `expected_cost`, with two classes the `expected_saving` of flagging, and any
            reasons from `reason_1` on. It has the index of `rows`.

        Examples
        --------
        >>> model.decide(new, reasons=1)["reason_1"].tolist()
        ['', 'mean radius = 21.0']
        >>> int((model.decide(rows, top=10)["decision"] == "malignant").sum())
        10
        """
        table, capacity = self.table(rows), self.capacity(top, budget)
        prediction = self._apply_and_warn(table)
        actions = prediction.decisions.actions
        if capacity:
            claims = self.claims(prediction, capacity)
            actions, contested = capacity.otherwise(claims), capacity.contested(claims)
            actions[contested] = capacity.settle(claims.take(contested))
        columns = self.output(prediction.decisions.probabilities, prediction.expected, actions)
        return pd.DataFrame(columns | self.reasons(table, prediction, actions, reasons), table.frame.index, copy=False)

    def reasons(self, table: Table, prediction: Prediction, actions: np.ndarray, count: int) -> dict[str, np.ndarray]:
        """With two classes, for the rows that these actions flag. With more, for every row and its decided class."""
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 0 <= count <= limits.REASONS:
            raise InputError(f"expected from 0 to {limits.REASONS} reasons, found {count!r}.")
        if not count:
            return {}
        if table.sparse is not None:
            raise InputError("reasons name columns, and a sparse matrix has none. Use a DataFrame.")
        about, found = self.description, np.full((len(table), count), "", object)
        rows, labels = np.flatnonzero(actions > 0), np.ones(len(table), int)
        if len(self.classes) > 2:
            rows, outcomes = np.arange(len(table)), np.array(about.actions.outcomes)[actions]
            labels = np.where(outcomes >= 0, outcomes, prediction.decisions.probabilities.argmax(1))
        if len(rows):
            features = prediction.scored.take(rows)
            given = reasons_for(about, self.predictors, table.take(rows), features, labels[rows], actions[rows], count)
            found[rows, : given.shape[1]] = given
        return {f"reason_{place + 1}": found[:, place] for place in range(count)}

    def capacity(self, top: int | None, budget: float | None) -> Capacity | None:
        about = self.description
        if top is None and budget is None:
            return None
        capacity = Capacity.of(about.actions, about.goal, about.fixed_prices is not None, top, budget)
        return replace(capacity, may_add=False) if about.shipped.policy.rule.is_given else capacity

    def claims(self, prediction: Prediction, capacity: Capacity, first_row: int = 0) -> Claims:
        rule, decisions = self.description.shipped.policy.rule, prediction.decisions
        costs, rows = prediction.expected, len(decisions.actions)
        if capacity.budget is not None and not capacity.may_add and rule.offsets and rule.uses_costs:
            costs = replace(rule, price=0.0).priced(decisions.probabilities, prediction.costs)  # minds the other limits
        return capacity.claims(first_row, decisions.actions, costs, prediction.costs.spending(rows))

    def class_index(self, label: object) -> int:
        return self._classes.find(label, ())

    def _apply_and_warn(self, table: Table) -> Prediction:
        watch = self.watch()
        prediction = self.apply(table, watch=watch)
        for notice in (*self.notices, *table.notices, *watch.notices()):
            warnings.warn(SelectorWarning(notice.message, notice.code), stacklevel=3)
        return prediction

    def watch(self, flag_rate: bool = True) -> Watch:
        """To gather what is odd about new rows, over one or many calls of `apply`."""
        about = self.description
        profiles = about.profiles if self._feature_columns(about.shipped) else ()
        return Watch(profiles, about.promise.flag_rate if flag_rate else None)

    def table(self, rows: Any) -> Table:
        about = self.description
        if isinstance(rows, Query):
            return read_table(rows, [], about.spelling())
        paths = rows if isinstance(rows, list | tuple) else [rows]
        if paths and all(isinstance(each, str | PathLike) for each in paths):
            return read_table(list(map(Path, paths)), self.needed_columns(), about.spelling(), about.layout())
        rows = rows.to_dict() if isinstance(rows, pd.Series) else rows
        if isinstance(rows, Mapping) and (row := as_one_row(rows)) is not None:
            rows = row
        if isinstance(rows, pd.DataFrame) and any(rows.index.names):  # a named index is a column, as in Parquet
            names = [name for name in rows.index.names if isinstance(name, str) and name not in rows.columns]
            rows = rows.assign(**{name: rows.index.get_level_values(name) for name in names})
        return given_table(rows, about.spelling())

    def output(self, probabilities: np.ndarray, expected: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        columns = {"decision": self.description.action_labels()[actions]}
        columns |= {f"p_{name}": column for name, column in zip(self._classes.names, probabilities.T, strict=True)}
        columns["expected_cost"] = expected[np.arange(len(actions)), actions]
        if len(self.classes) == 2:
            columns["expected_saving"] = expected[:, 0] - expected[
                :, np.equal(self.description.actions.outcomes, 1)
            ].min(1)
        return columns

    def _feature_columns(self, candidate: StoredCandidate) -> list[Column]:
        if not any(name in self.predictors for name in candidate.members):
            return []
        as_read = self._takes_frame(candidate)
        return [column for column in self.description.columns if as_read or column.kind != "unused"]

    def _takes_frame(self, candidate: StoredCandidate) -> bool:
        return any(self.predictors[name].encoder is None for name in candidate.members if name in self.predictors)

    def needed_columns(self, candidate: StoredCandidate | None = None) -> list[str]:
        candidate, outside = candidate or self.description.shipped, self.description.outside
        return [
            *(column.name for column in self._feature_columns(candidate)),
            *(source.name for source in inputs_of(self._deciding_costs.all_formulas)),
            *(column for name in candidate.members if name in outside for column in outside[name].columns),
        ]

    def apply(self, table: Table, candidate: StoredCandidate | None = None, watch: Watch | None = None) -> Prediction:
        about = self.description
        candidate = candidate or about.shipped
        if not len(table):
            raise InputError(f"{table.origin} has no rows.")
        table.require(self.needed_columns(candidate))
        if table.separator == about.separator and about.decimal:
            table = replace(table, usual_decimal=about.decimal)
        features = read_features(table, self._feature_columns(candidate), watch.oddities if watch else Oddities())
        if self._takes_frame(candidate):
            features = with_frame(features, table)
        costs = costs_on(table, self._deciding_costs)
        scored = with_text_scores(features, about.texts)
        members = [
            outside_scores(about.outside[name], table, self._classes, about.actions)
            if name in about.outside
            else self._scores(name, scored, table)
            for name in candidate.members
        ]
        factors = None
        if candidate is about.shipped:
            factors = about.known_rows.factors_of(features) if about.known_rows else self._group_factors(table)
        decisions = candidate.policy.apply(members, costs, factors)
        if watch:
            watch.add(features, decisions.actions)
        return Prediction(features, scored, decisions, costs, costs.expected(decisions.probabilities))

    @cached_property
    def _known_groups(self) -> tuple[Column, np.ndarray] | None:
        """As a category, whose unseen level has the last row of factors: all 1."""
        known, name = self.description.known_groups, self.description.group
        if known is None or name is None:
            return None
        return Column(name, "category", known.names), np.array([*known.factors, (1.0,) * len(self.classes)])

    def _group_factors(self, table: Table) -> np.ndarray | None:
        """Without the group's column, every row counts as one of a new group."""
        if self._known_groups is None or not table.find(self._known_groups[0].name):
            return None
        column, factors = self._known_groups
        codes, levels = category_levels(table, column.name)
        return factors[[column.code(level, was_text=False) for level in levels]][codes]

    def _scores(self, name: str, features: Features, table: Table) -> np.ndarray:
        try:
            return self.predictors[name].scores(features)
        except Exception as error:
            stop_if_openmp_is_missing(error)
            raise InputError(f"{name} cannot score the rows of {table.origin}: {describe(error)}") from error
