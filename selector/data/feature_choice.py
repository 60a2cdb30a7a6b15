"""Which columns are features, and which decide the folds instead."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from selector.config.schema import NO_SPLIT, Config, Validation
from selector.core.errors import InputError, listing
from selector.core.notices import Note, Notice
from selector.core.split import Split
from selector.data.dependence.choice import choose_split
from selector.data.dependence.clocks import mark_times
from selector.data.directions import with_directions
from selector.data.leaks import find_leaks
from selector.data.spellings import apart_by_label
from selector.data.split_column import SplitValues, read_split
from selector.tables.features import Features
from selector.tables.frames import remember_spellings
from selector.tables.inference import infer_features
from selector.tables.screening import CONSTANT, FEWEST_ROWS, ID_LIKE, NESTED, rises_throughout
from selector.tables.table import Table

LEAK, DROPPED = "leak", "dropped"
_SCREENED = {
    ID_LIKE: ("id_column", "they look like ids"),
    CONSTANT: ("constant_column", "they never change"),
    NESTED: ("nested_column", "their cells hold lists"),
}
UNASKED = (LEAK, *_SCREENED)  # the reasons for which selector leaves a column out by itself
_MOST_EXPLAINED = 12


@dataclass(frozen=True)
class Roles:
    """The jobs that the config gives to columns, by their headers."""

    target: str
    known_costs: frozenset[str] = frozenset()
    scoring_only: frozenset[str] = frozenset()
    candidates: frozenset[str] = frozenset()
    weight: str | None = None


@dataclass(frozen=True)
class FeatureChoice:
    features: Features
    left_out: dict[str, str]  # column -> reason
    split: Split
    split_values: SplitValues
    notices: tuple[Notice, ...]


def named_split(table: Table, validation: Validation) -> Split:
    """`none` names no column, unless the table has one of that name."""
    headers = {
        role: table.header(name, ("validation", role))
        for role, name in validation.named.items()
        if name.lower() != NO_SPLIT or (name in table.frame.columns and len(validation.named) == 1)
    }
    return Split(group=headers.get("group"), time=headers.get("time"), fold=headers.get("fold"))


def choose_features(
    table: Table, config: Config, truth: np.ndarray, roles: Roles, split: Split | None
) -> FeatureChoice:
    """`split` is one that is already settled, if there is one."""
    data, stated = config.data, named_split(table, config.validation)
    drop = {table.header(name, ("data", "drop", index)) for index, name in enumerate(data.drop)}
    keep = {table.header(name, ("data", "keep", index)) for index, name in enumerate(data.keep)}
    types = {table.header(name, ("data", "types", name)): kind for name, kind in data.types.items()}
    jobs = _other_jobs(roles, stated)
    if clash := keep & {*drop, roles.target, *roles.scoring_only}:
        message = f"{listing(sorted(clash))} cannot be a feature: it is dropped, or it is or tells the target."
        raise InputError(message, ("data", "keep"))

    named = {name: job for name, job in jobs.items() if name not in keep | drop}
    left_out = {name: DROPPED for name in table.frame.columns if name in drop} | named
    names = [name for name in table.frame.columns if name != roles.target and name not in left_out]
    fitted = [candidate for candidate in config.lineup.values() if candidate.kind == "model"]
    if not fitted:
        left_out, names = left_out | dict.fromkeys(names, "not needed"), []
    directions = {table.header(name, ("data", "monotone", name)): way for name, way in data.monotone.items()}
    vouched_for = keep | roles.known_costs | directions.keys()
    features, screened, notices = infer_features(table, names, types, vouched_for, partial(apart_by_label, truth=truth))
    serials = [name for name in _numbered_by_class(features, truth) if name not in vouched_for]
    features, screened = features.without(serials), screened | dict.fromkeys(serials, ID_LIKE)

    # A leak explains the label away, so the search for dependent rows must not see it. Those rows in turn make
    # chance look like a leak, so leaks are looked for again once groups are known.
    values = read_split(table, split or stated)
    leaks = find_leaks(features, table, truth, values.groups)
    if split is None and not stated.columns:
        skipped = {roles.target, *roles.candidates, *roles.scoring_only, roles.weight or ""}
        split = choose_split(table, features.without(leaks), truth, skipped, config.validation)
        values = read_split(table, split)
        if split.group:
            leaks = find_leaks(features, table, truth, values.groups)
    split = split or stated
    taken = {name: role for name, role in split.taken.items() if name not in keep and name not in left_out}
    if features.used and all(column.name in taken | leaks for column in features.used):
        taken = {}  # with nothing else to learn from they stay, and the folds still keep the figures honest
    leaks = {name: why for name, why in leaks.items() if name not in taken}
    removed = {name: LEAK for name in leaks if name not in keep} | taken
    screened = {name: reason for name, reason in screened.items() if name not in removed}

    features = with_directions(mark_times(features.without(removed)), directions, truth)
    if any(not candidate.preprocess for candidate in fitted):
        features = remember_spellings(features, table)
    if named and fitted:
        message = f"Not used as features, since the config gives them another job: {listing(named)}."
        notices.append(Note("named_column", message))
    notices += [*_about_screened(screened), *_about_leaks(leaks, keep)]
    return FeatureChoice(features, left_out | screened | removed, split, values, tuple(notices))


def _numbered_by_class(features: Features, truth: np.ndarray) -> list[str]:
    """In a file that is sorted by class, whole numbers that rise throughout were given out in that order."""
    if np.count_nonzero(np.diff(truth)) > truth.max() or len(truth) < FEWEST_ROWS:
        return []
    return [
        column.name
        for column, block in features.blocks()
        if column.kind == "number" and rises_throughout(block[:, 0]) and not (block % 1).any()
    ]


def _other_jobs(roles: Roles, split: Split) -> dict[str, str]:
    """A cost that is known when deciding is a feature like any other."""
    jobs = dict.fromkeys(sorted(roles.scoring_only), "cost") | dict.fromkeys(sorted(roles.candidates), "candidate")
    jobs |= {roles.weight: "weight"} if roles.weight else {}
    jobs |= {name: role for role, name in split.columns.items()}
    if job := "cost" if roles.target in roles.known_costs else jobs.get(roles.target):
        raise InputError(f"{roles.target!r} cannot be both the target and a {job} column.", ("data", "target"))
    return jobs


def _about_screened(screened: Mapping[str, str]) -> Iterator[Notice]:
    for reason, (code, why) in _SCREENED.items():
        if columns := [name for name, found in screened.items() if found == reason]:
            yield Notice(
                code, f"Left out {listing(columns)}: {why}. `data.drop` confirms this and `data.keep` undoes it."
            )


def _about_leaks(leaks: Mapping[str, str], keep: set[str]) -> Iterator[Notice]:
    def explained(names: list[str]) -> str:
        rest = f" and {len(names) - _MOST_EXPLAINED:,} more" if len(names) > _MOST_EXPLAINED else ""
        return ", ".join(f"{listing([name])} ({leaks[name]})" for name in names[:_MOST_EXPLAINED]) + rest

    if removed := [name for name in leaks if name not in keep]:
        yield Notice(
            "target_leak",
            f"Left out, since they give the target away: {explained(removed)}. `data.drop` confirms this; list one "
            "under `data.keep` if it is known at the time of deciding.",
        )
    # One of a pair is harmless once the other is left out.
    if kept := [name for name in leaks if name in keep and not any(repr(other) in leaks[name] for other in removed)]:
        yield Notice(
            "target_leak",
            f"These columns are kept, although they give the target away: {explained(kept)}. If they are not known "
            "at the time of deciding, the results are too good to be true.",
            serious=True,
        )
