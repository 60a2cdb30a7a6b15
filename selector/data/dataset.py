"""A table and a config become labelled, typed rows with their costs."""

from dataclasses import dataclass, replace

import numpy as np

from selector.config.costs import CostColumn, check_direction, cost_cells
from selector.config.goal import build_goal
from selector.config.labels import Classes
from selector.config.schema import Config
from selector.data.features import Features
from selector.data.frames import remember_spellings
from selector.data.inference import CONSTANT, FREE_TEXT, ID_LIKE, infer_features
from selector.data.outside import Outside, describe_outside
from selector.data.row_costs import read_costs, telling_costs
from selector.data.split_column import split_values
from selector.data.table import Table
from selector.data.target import labelled_rows
from selector.errors import InputError, listing
from selector.metrics.problem import Problem
from selector.records import Notice

_SCREENED = {
    ID_LIKE: ("id_column", "they look like ids"),
    CONSTANT: ("constant_column", "they never change"),
    FREE_TEXT: ("free_text", "they hold free text"),
}


@dataclass(frozen=True)
class Dataset:
    target: str
    classes: Classes
    positions: np.ndarray  # of each row in the table as given
    features: Features
    problem: Problem
    cost_columns: tuple[CostColumn, ...]
    scoring_only: tuple[str, ...]  # cost columns that decisions may not see
    outside: dict[str, tuple[Outside, np.ndarray]]  # by candidate, with its scores
    split_by: np.ndarray | None  # the group, time or fold of each row
    left_out: dict[str, str]  # column -> reason
    notices: tuple[Notice, ...]

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def truth(self) -> np.ndarray:
        return self.problem.truth


def build_dataset(table: Table, config: Config, classes: Classes) -> Dataset:
    target = table.header(config.data.target, ("data", "target"))
    positions, truth, notices = labelled_rows(table, target, classes)
    if len(positions) < len(table):
        table = table.take(positions)

    fixed, terms = cost_cells(config.costs, classes.names, classes.find)
    terms = tuple(replace(term, column=table.header(term.column, ("costs",))) for term in terms)
    scoring_only = telling_costs(table, terms, truth)
    costs = read_costs(table, fixed, terms, truth, scoring_only)
    check_direction(mean_costs := costs.mean(truth))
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
    roles = {term.column: "cost" for term in terms}
    roles |= {column: "candidate" for source in outside.values() for column in source.columns}
    roles |= {table.header(name, ("validation", role)): role for role, name in config.validation.columns.items()}
    if target in roles:
        raise InputError(f"{target!r} cannot be both the target and a {roles[target]} column.", ("data", "target"))
    features, left_out, about_columns = _choose_features(table, config, target, roles, scoring_only)
    return Dataset(
        target=target,
        classes=classes,
        positions=positions,
        features=features,
        problem=Problem(truth, costs, build_goal(config, config.constraints, mean_costs, classes.find)),
        cost_columns=terms,
        scoring_only=tuple(scoring_only),
        outside={name: (source, source.scores(table, classes)) for name, source in outside.items()},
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
        notices.append(Notice("named_column", message, "note"))
    for reason, (code, why) in _SCREENED.items():
        if columns := [name for name, found in screened.items() if found == reason]:
            message = f"Left out {listing(columns)}: {why}. `data.drop` confirms this and `data.keep` undoes it."
            notices.append(Notice(code, message))
    return features, left_out | screened, notices
