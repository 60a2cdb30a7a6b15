"""The final model: a plain-data description, and the estimators it names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from selector.config.costs import CostColumn
from selector.config.labels import Classes, Label
from selector.data.features import Column, Features, read_features
from selector.data.frames import with_frame
from selector.data.outside import Outside
from selector.data.reading import read_table
from selector.data.row_costs import read_costs
from selector.data.table import Spelling, Table
from selector.decision.policy import Decisions, Policy
from selector.errors import InputError, describe
from selector.metrics.goal import Goal
from selector.models.archive import Trained
from selector.prediction.drift import Profile
from selector.records import REVIEW, Matrix, Notice


@dataclass(frozen=True)
class Decider:
    name: str
    members: tuple[str, ...]
    policy: Policy


@dataclass(frozen=True)
class Promise:
    """What cross-validation led the user to expect."""

    cost: float
    low: float | None
    high: float | None
    flag_rate: float | None


@dataclass(frozen=True)
class Description:
    """Stored as model.json. Its field names, and those of the records inside it, are part of the format."""

    format_version: int
    versions: dict[str, str]
    target: str
    labels: tuple[Label, ...]
    columns: tuple[Column, ...]
    missing: tuple[str, ...]
    decimal: str | None
    separator: str | None
    fixed_costs: Matrix
    deciding_costs: Matrix  # with the means of the scoring-only columns added
    cost_columns: tuple[CostColumn, ...]
    scoring_only: tuple[str, ...]
    goal: Goal
    shipped: Decider
    incumbent: Decider | None
    estimators: dict[str, str]  # member -> key of its files
    outside: dict[str, Outside]
    code_folder: str | None  # where the user's own classes were found
    promise: Promise
    profiles: tuple[Profile, ...]
    group: str | None
    time: str | None


@dataclass(frozen=True)
class Applied:
    features: Features
    decisions: Decisions
    expected: np.ndarray  # cost of each action
    notices: list[Notice]

    @property
    def saving(self) -> np.ndarray:
        """Of the action taken, against not flagging."""
        return self.expected[:, 0] - self.expected[np.arange(len(self.expected)), self.decisions.actions]


class Model:
    """A fitted classifier with its calibration and decision rule.

    Methods take a DataFrame, a dict or Series of one row, or a path. Columns match by name; others are ignored.
    """

    def __init__(self, description: Description, trained: Mapping[str, Trained]) -> None:
        self.description, self.trained = description, dict(trained)
        self._classes = Classes(description.labels)

    def __repr__(self) -> str:
        return f"<selector.Model {self.name!r} for {self.description.target!r}>"

    @property
    def name(self) -> str:
        return self.description.shipped.name

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels, in the order of `predict_proba`'s columns. With two, the positive one is last."""
        return self.description.labels

    @property
    def threshold(self) -> float | None:
        """Rows are flagged at or above this calibrated probability; None where no single number says it."""
        return self.description.shipped.policy.threshold

    def predict(self, rows: Any) -> np.ndarray:
        """The label decided for each row, or 'review'."""
        return self.action_labels()[self.apply(self.table(rows)).decisions.actions]

    def predict_proba(self, rows: Any) -> np.ndarray:
        """Calibrated probabilities, shaped (rows, classes)."""
        return self.apply(self.table(rows)).decisions.probabilities

    def decide(self, rows: Any, top: int | None = None) -> pd.DataFrame:
        """What `selector predict` writes. With `top`, only the `top` flags that save most are kept."""
        table = self.table(rows)
        applied = self.apply(table)
        actions = applied.decisions.actions
        if top is not None:
            self.check_capacity(top)
            flagged = np.flatnonzero(actions)
            kept = flagged[most_saving(applied.saving[flagged], top)]
            actions = np.where(np.isin(np.arange(len(actions)), kept), actions, 0)
        return pd.DataFrame(self.output(applied.decisions.probabilities, applied.expected, actions), table.frame.index)

    def class_index(self, label: object) -> int:
        return self._classes.find(label, ())

    def check_capacity(self, top: int) -> None:
        if len(self.classes) > 2:
            raise InputError(f"`top` limits flags, which takes two classes; this model has {len(self.classes)}.")
        if top < 0:
            raise InputError(f"`top` is a number of rows: expected 0 or more, found {top}.")

    def table(self, rows: Any) -> Table:
        spelling = Spelling(missing=self.description.missing)
        if isinstance(rows, str | PathLike):
            return read_table(Path(rows), self.needed_columns(), spelling)
        rows = rows.to_dict() if isinstance(rows, pd.Series) else rows
        rows = [rows] if isinstance(rows, Mapping) and not any(np.ndim(value) for value in rows.values()) else rows
        return Table.of(rows, spelling)

    def action_labels(self) -> np.ndarray:
        labels = list(self.classes)
        if len(self.description.fixed_costs[0]) > len(labels):
            labels.append(REVIEW)
        plain_numbers = len(set(map(type, labels))) == 1 and not isinstance(labels[0], str)
        return np.array(labels, dtype=None if plain_numbers else object)

    def output(self, probabilities: np.ndarray, expected: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        columns = {"decision": self.action_labels()[actions]}
        columns |= {f"p_{name}": column for name, column in zip(self._classes.names, probabilities.T, strict=True)}
        columns["expected_cost"] = expected[np.arange(len(actions)), actions]
        if len(self.classes) == 2:
            columns["expected_saving"] = expected[:, 0] - expected[:, 1]
        return columns

    def _needs(self, decider: Decider) -> tuple[list[Column], bool, list[CostColumn]]:
        """The feature columns, whether any member takes the frame as read, and the cost terms."""
        about = self.description
        summaries = [self.trained[name].summary for name in decider.members if name in about.estimators]
        as_read = any(summary.encoder is None for summary in summaries)
        columns = [column for column in about.columns if summaries and (as_read or column.kind != "unused")]
        return (columns, as_read, [term for term in about.cost_columns if term.column not in about.scoring_only])

    def needed_columns(self, decider: Decider | None = None) -> list[str]:
        decider = decider or self.description.shipped
        columns, _, terms = self._needs(decider)
        outside = [self.description.outside[name] for name in decider.members if name in self.description.outside]
        return (
            [c.name for c in columns] + [t.column for t in terms] + [name for each in outside for name in each.columns]
        )

    def apply(self, table: Table, decider: Decider | None = None) -> Applied:
        about = self.description
        decider = decider or about.shipped
        if not len(table):
            raise InputError(f"{table.origin} has no rows.")
        table.require(self.needed_columns(decider))
        if table.separator == about.separator and about.decimal:
            table = replace(table, usual_decimal=about.decimal)
        columns, as_read, terms = self._needs(decider)
        features, notices = read_features(table, columns)
        features = with_frame(features, table) if as_read else features
        costs = read_costs(table, np.array(about.deciding_costs), terms)
        members = [
            about.outside[name].scores(table, self._classes)
            if name in about.outside
            else self._scores(name, features, table)
            for name in decider.members
        ]
        decisions = decider.policy.apply(members, costs)
        return Applied(features, decisions, costs.expected(decisions.probabilities), notices)

    def _scores(self, name: str, features: Features, table: Table) -> np.ndarray:
        fitted = self.trained[name].fitted
        try:
            return fitted.scores(features)
        except Exception as error:
            raise InputError(f"{name} cannot score the rows of {table.origin}: {describe(error)}") from error


def most_saving(savings: np.ndarray, top: int) -> np.ndarray:
    """The positions of the `top` largest savings, in order; among equals, the earliest."""
    return np.sort(np.argsort(-savings, kind="stable")[:top])
