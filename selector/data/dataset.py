"""A table and a config become labelled, typed rows with their costs."""

from dataclasses import dataclass

import numpy as np

from selector.config.costs import check_direction, read_cost_section
from selector.config.problem import build_problem
from selector.config.schema import Config
from selector.core.errors import listing
from selector.core.labels import Classes
from selector.core.notices import Notice
from selector.core.problem import Problem
from selector.core.record import Rows
from selector.core.scores import Outside
from selector.core.split import Split
from selector.data.cost_columns import read_cost_columns, telling_costs
from selector.data.feature_choice import Roles, choose_features
from selector.data.outside import describe_outside, outside_scores
from selector.data.split_column import SplitValues
from selector.data.target import labelled_rows
from selector.tables.features import Features
from selector.tables.table import Table


@dataclass(frozen=True)
class Dataset:
    target: str
    rows: Rows
    features: Features
    problem: Problem
    outside: dict[str, tuple[Outside, np.ndarray]]  # by candidate, with its scores
    split: Split
    split_values: SplitValues
    left_out: dict[str, str]  # column -> reason
    notices: tuple[Notice, ...]

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def truth(self) -> np.ndarray:
        return self.rows.truth

    @property
    def classes(self) -> Classes:
        return self.rows.classes


def build_dataset(table: Table, config: Config, classes: Classes, split: Split | None = None) -> Dataset:
    """`split` is one that is already settled, if there is one."""
    target = table.header(config.data.target, ("data", "target"))
    positions, truth, notices = labelled_rows(table, target, classes)
    if len(positions) < len(table):
        table = table.take(positions)

    cost_columns = read_cost_section(config.costs, classes)[1].columns
    cost_headers = {each.column: table.header(each.column, ("costs",)) for each in cost_columns}
    scoring_only = tuple(telling_costs(table, cost_columns, truth))
    values = read_cost_columns(table, cost_columns, truth, scoring_only)
    rows = Rows(classes, positions, truth, columns=values, scoring_only=scoring_only)
    problem = build_problem(config, rows)
    check_direction(problem.mean_costs)
    if scoring_only:
        message = (
            f"The cost in {listing(scoring_only)} gives the target away, so it is used for scoring only; "
            "decisions use its mean."
        )
        notices.append(Notice("cost_gives_target_away", message))

    outside = {
        name: describe_outside(candidate, table, classes, ("candidates", name))
        for name, candidate in config.listed.items()
        if candidate.kind in ("scores", "labels")
    }
    telling = frozenset(cost_headers[name] for name in scoring_only)
    roles = Roles(
        target=target,
        known_costs=frozenset(cost_headers.values()) - telling,
        scoring_only=telling,
        candidates=frozenset(column for source in outside.values() for column in source.columns),
    )
    chosen = choose_features(table, config, truth, roles, split)
    return Dataset(
        target=target,
        rows=rows,
        features=chosen.features,
        problem=problem,
        outside={name: (source, outside_scores(source, table, classes)) for name, source in outside.items()},
        split=chosen.split,
        split_values=chosen.split_values,
        left_out=chosen.left_out,
        notices=(*notices, *chosen.notices),
    )
