"""A table and a config become labelled, typed rows with their costs."""

from dataclasses import dataclass

import numpy as np

from selector.config.costs import check_direction, read_cost_section
from selector.config.problem import build_problem
from selector.config.schema import Config
from selector.core.errors import InputError, listing
from selector.core.labels import Classes
from selector.core.notices import Note, Notice
from selector.core.problem import Problem
from selector.core.record import Rows
from selector.core.scores import Outside
from selector.data.cost_columns import read_cost_columns, telling_costs
from selector.data.outside import describe_outside, outside_scores
from selector.data.split_column import split_values
from selector.data.target import labelled_rows
from selector.tables.features import Features
from selector.tables.frames import remember_spellings
from selector.tables.inference import CONSTANT, FREE_TEXT, ID_LIKE, infer_features
from selector.tables.table import Table

_SCREENED = {
    ID_LIKE: ("id_column", "they look like ids"),
    CONSTANT: ("constant_column", "they never change"),
    FREE_TEXT: ("free_text", "they hold free text"),
}


@dataclass(frozen=True)
class Dataset:
    target: str
    rows: Rows
    features: Features
    problem: Problem
    outside: dict[str, tuple[Outside, np.ndarray]]  # by candidate, with its scores
    split_by: np.ndarray | None  # the group, time or fold of each row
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


def build_dataset(table: Table, config: Config, classes: Classes) -> Dataset:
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
    roles = dict.fromkeys(cost_headers.values(), "cost")
    roles |= {column: "candidate" for source in outside.values() for column in source.columns}
    roles |= {table.header(name, ("validation", role)): role for role, name in config.validation.columns.items()}
    if target in roles:
        raise InputError(f"{target!r} cannot be both the target and a {roles[target]} column.", ("data", "target"))
    telling = [cost_headers[name] for name in scoring_only]
    features, left_out, about_columns = _choose_features(table, config, target, roles, telling)
    return Dataset(
        target=target,
        rows=rows,
        features=features,
        problem=problem,
        outside={name: (source, outside_scores(source, table, classes)) for name, source in outside.items()},
        split_by=next((split_values(table, *each) for each in config.validation.columns.items()), None),
        left_out=left_out,
        notices=(*notices, *about_columns),
    )


def _choose_features(
    table: Table, config: Config, target: str, roles: dict[str, str], scoring_only: list[str]
) -> tuple[Features, dict[str, str], list[Notice]]:
    data = config.data
    drop = {table.header(name, ("data", "drop", index)) for index, name in enumerate(data.drop)}
    keep = {table.header(name, ("data", "keep", index)) for index, name in enumerate(data.keep)}
    types = {table.header(name, ("data", "types", name)): kind for name, kind in data.types.items()}
    if clash := keep & {*drop, target, *scoring_only}:
        raise InputError(
            f"{listing(sorted(clash))} cannot be a feature: it is dropped, or it is or tells the target.",
            ("data", "keep"),
        )
    named = {name: role for name, role in roles.items() if name not in keep | drop}
    left_out = {name: "dropped" for name in table.frame.columns if name in drop} | named
    fitted = [candidate for candidate in config.listed.values() if candidate.kind == "model"]
    names = [name for name in table.frame.columns if name != target and name not in left_out]
    if not fitted and not config.wants_portfolio:
        return Features.allocate([], len(table)), left_out | dict.fromkeys(names, "not needed"), []

    features, screened, notices = infer_features(table, names, types, keep)
    if any(not candidate.preprocess for candidate in fitted):
        features = remember_spellings(features, table)
    if named:
        message = f"Not used as features, since the config gives them another job: {listing(named)}."
        notices.append(Note("named_column", message))
    for reason, (code, why) in _SCREENED.items():
        if columns := [name for name, found in screened.items() if found == reason]:
            message = f"Left out {listing(columns)}: {why}. `data.drop` confirms this and `data.keep` undoes it."
            notices.append(Notice(code, message))
    return features, left_out | screened, notices
