"""All of the stored model but its predictors. These field names, and those of the records inside, are a format."""

from dataclasses import dataclass, field, replace

import numpy as np

from selector.core.actions import Actions
from selector.core.costs import CostFormula, Costs
from selector.core.documents import Matrix
from selector.core.goal import Goal
from selector.core.labels import Label
from selector.core.scores import Outside
from selector.data.fingerprints import Fingerprints
from selector.decision.policy import Policy
from selector.learners.text.scorer import TextScorer
from selector.model.drift import Profile
from selector.model.known_rows import KnownRows
from selector.tables.features import Column
from selector.tables.files import Layout
from selector.tables.table import Spelling


@dataclass(frozen=True)
class StoredCandidate:
    name: str
    members: tuple[str, ...]
    policy: Policy


@dataclass(frozen=True)
class KnownGroups:
    """For each group of training, by its name in the `group` column, a factor on each class's probability."""

    names: tuple[str, ...]
    factors: Matrix


@dataclass(frozen=True)
class Promise:
    """What cross-validation led the user to expect."""

    cost: float
    low: float | None
    high: float | None
    flag_rate: float | None


@dataclass(frozen=True, kw_only=True)
class Description:
    format_version: int
    versions: dict[str, str]

    # How to read new rows.
    target: str
    labels: tuple[Label, ...]
    columns: tuple[Column, ...]
    missing: tuple[str, ...]
    decimal: str | None
    separator: str | None
    group: str | None
    time: str | None
    weight: str | None = None
    segments: tuple[str, ...] = ()  # `report.by`
    respelled: dict[str, str] = field(default_factory=dict)  # `data.labels`
    encoding: str | None = None
    unwritten_header: tuple[str, ...] = ()  # all names of a training file that had no header

    # The problem, without its rows.
    actions: Actions
    fixed_costs: Matrix
    deciding_costs: Matrix  # with the means added of the formulas that are not known when deciding
    cost_formulas: tuple[CostFormula, ...]
    fixed_prices: Matrix | None = None  # what each action takes from a budget
    price_formulas: tuple[CostFormula, ...] = ()
    goal: Goal
    prevalence: tuple[float, ...] | None
    has_costs: bool = True  # if not, every mistake counts 1
    unit: str | None = None

    # How to decide.
    shipped: StoredCandidate
    incumbent: StoredCandidate | None
    estimators: dict[str, str]  # fitted member -> the name of its files
    outside: dict[str, Outside]
    code_folder: str | None  # where the user's own classes were found
    code_paths: tuple[str, ...] = ()  # their modules and packages
    known_groups: KnownGroups | None = None
    usual_texts: dict[str, str] = field(default_factory=dict)  # for the reasons of a model that takes the DataFrame
    known_rows: KnownRows | None = None
    texts: dict[str, TextScorer] = field(default_factory=dict)  # by column

    # What new rows are compared with.
    promise: Promise
    profiles: tuple[Profile, ...]
    fingerprints: Fingerprints | None = None
    tuned_on: Fingerprints | None = None  # of the recent rows of a retune

    def spelling(self, given: Spelling = Spelling()) -> Spelling:
        return replace(given, missing=self.missing, labels=self.respelled)

    def layout(self, given: Layout = Layout()) -> Layout:
        values = frozenset(word for each in self.columns for word in (*each.levels, *each.missing))
        header = self.unwritten_header if given.header is False and self.unwritten_header else given.header
        return replace(
            given,
            header=header,
            usual_encoding=self.encoding,
            usual_names=self.unwritten_header,
            target=self.target,
            usual_values=values,
        )

    def action_labels(self) -> np.ndarray:
        """An action that decides on a class goes by that class's label, as the user wrote it."""
        by_name = dict(zip(self.actions.classes, self.labels, strict=True))
        labels = [by_name.get(name, name) for name in self.actions.names]
        plain_numbers = len(set(map(type, labels))) == 1 and not isinstance(labels[0], str)
        return np.array(labels, dtype=None if plain_numbers else object)

    def costs(self, deciding: bool = False) -> Costs:
        """With no formula worked out yet. For `deciding`, without those that are known only afterwards."""
        prices = None if self.fixed_prices is None else Costs(np.array(self.fixed_prices), self.price_formulas)
        costs = Costs(np.array(self.fixed_costs), self.cost_formulas, prices=prices)
        return costs.known(np.array(self.deciding_costs)) if deciding else costs
