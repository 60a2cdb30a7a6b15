"""Everything that is settled, and checked, before any fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow

from selector.config.candidates import Candidate
from selector.config.portfolios import MOST_REPEATS, REPEATED_ROWS
from selector.config.schema import Config, Data
from selector.config.source import Source
from selector.core import limits
from selector.core.errors import InputError, Key, listing
from selector.core.folds import Folds
from selector.core.notices import Note, Notice
from selector.core.query import Query
from selector.data.checks import Subject, check_costs, run_checks
from selector.data.classes import Expected, find_classes
from selector.data.dataset import Dataset, build_dataset
from selector.data.feature_choice import UNASKED
from selector.data.folds import holdout_rows, make_folds
from selector.decision.confidence import require_enough_rows
from selector.decision.crossfit import slot_problem
from selector.decision.methods import method_for
from selector.learners.catalogue import missing_extra
from selector.learners.encoder_fitting import widest
from selector.learners.encoding import Encoding
from selector.learners.user_code import local_modules, root_of
from selector.store.tracking import require_mlflow
from selector.tables.files import Layout
from selector.tables.locations import files_of
from selector.tables.reading import Stored, read_table
from selector.tables.table import Spelling, Table
from selector.tables.typed import given_table

if TYPE_CHECKING:
    from selector.learners.recipe import Recipe, Space


@dataclass(frozen=True)
class Plan:
    config: Config
    source: Source
    has_own_rows: bool  # handed over in Python, in place of `data.path`
    header: Table  # the data's columns and spelling, without its rows
    dataset: Dataset
    holdout: Table | None
    folds: Folds
    recipes: dict[str, tuple["Recipe", "Space"]]
    set_aside: dict[str, str]  # candidate -> why it is not fitted
    notices: tuple[Notice, ...]
    inputs: tuple[Path, ...]  # the files that it reads

    @property
    def confirmed(self) -> set[str]:
        """The columns that the user has vouched for."""
        return {self.header.header(name) for name in self.config.data.keep}

    @property
    def own_code(self) -> dict[Path, Path]:
        """The user's top-level modules and packages, each with the folder that it is imported from."""
        found = {}
        for name, file in _own_modules(self.recipes).items():
            root = root_of(name, file)
            found[root / file.relative_to(root).parts[0]] = root
        return found

    @property
    def most_fits(self) -> int:
        return len(self.folds.folds) * sum(
            self.config.search.trials if space else 1 for _, space in self.recipes.values()
        )

    def outline(self) -> list[str]:
        """What a run would do, in words."""
        data = self.dataset
        counts = ", ".join(
            f"{name} {count:,}" for name, count in zip(data.classes.names, data.problem.class_rows, strict=True)
        )
        kinds = Counter(column.kind for column in data.features.used)
        by = " and".join(f" by {role} ({name})" for role, name in data.split.columns.items())
        by += " by stretches of rows" * data.split.by_order + ", chosen from the data" * data.split.automatic
        return [
            f"Data: {len(data):,} rows; target {data.target}: {counts}"
            + (f"; positive: {data.classes.positive}" if data.classes.positive else ""),
            f"Features: {', '.join(f'{count} {kind}' for kind, count in kinds.items()) or 'none'}",
            f"Left out: {', '.join(f'{name} ({why})' for name, why in data.left_out.items()) or 'nothing'}",
            f"Validation: {self.folds.count} folds{by}, {self.folds.repeats} repeat(s)"
            + (f", {len(self.holdout):,} rows held out" if self.holdout else ""),
            f"Candidates: {', '.join(self.config.lineup)}",
            f"A run would make up to {self.most_fits:,} fold fits and rank by {self.config.rank_by}.",
        ]


def make_plan(source: Source, config: Config, data: Any = None) -> Plan:
    """`data` is a DataFrame that replaces `data.path`."""
    with source.locating():
        require_mlflow(config.mlflow)
        table = _training_table(source, config) if data is None else given_table(data, spelling_of(config.data))
        about_reading, table = table.notices, replace(table, notices=())
        target = table.header(config.data.target, ("data", "target"))
        classes, about_classes = find_classes(table, target, Expected.of(config))
        classes = classes.with_positive(config.data.positive, ("data", "positive"))
        dataset, holdout = _set_aside(source, config, table, build_dataset(table, config, classes))
        config = _with_default_repeats(config, dataset)
        folds, about_folds = make_folds(dataset, config.validation)
        require_enough_rows(slot_problem(dataset.problem, folds).take(slice(None), folds.repeats))
        checked = run_checks(Subject(table, dataset, folds, config.validation, holdout))
        header = table.take(np.arange(0))
        del table
        pyarrow.default_memory_pool().release_unused()  # before workers are forked

        recipes, lacking = {}, {}
        for name, candidate in config.lineup.items():
            outside = dataset.outside[name][0] if name in dataset.outside else None
            method_for(name, config, dataset.problem, outside)  # refuses a tuner that does not suit the problem
            if name not in config.listed and name not in config.needed and (extra := missing_extra(name)):
                lacking[name] = f"it needs `pip install {extra}`"
            elif candidate.kind == "model":
                recipes[name] = _recipe(name, candidate, dataset, [source.folder, *_paths(source, config.code)])
        set_aside = _not_monotone(recipes) if dataset.features.has_directions else {}
        recipes = {name: each for name, each in recipes.items() if name not in set_aside}
        if set_aside and (not recipes or config.ship in set_aside):
            name = config.ship if config.ship in set_aside else next(iter(set_aside))
            raise InputError(f"{name} is {set_aside[str(name)]}. Use logistic or a tree model.", ("data", "monotone"))
        return Plan(
            config=config,
            source=source,
            has_own_rows=data is not None,
            header=header,
            dataset=dataset,
            holdout=holdout,
            folds=folds,
            recipes=recipes,
            set_aside=set_aside | lacking,
            notices=(
                *about_reading,
                *about_classes,
                *dataset.notices,
                *about_folds,
                *checked,
                *check_costs(dataset.problem, config),
                *_unweighted(recipes, dataset),
            ),
            inputs=_inputs(source, config, recipes, reads_data=data is None),
        )


def spelling_of(data: Data) -> Spelling:
    return Spelling(data.decimal, data.dates, data.missing, data.labels)


def _inputs(
    source: Source, config: Config, recipes: dict[str, tuple["Recipe", "Space"]], reads_data: bool
) -> tuple[Path, ...]:
    data, holdout = _stored(source, config.data), config.validation.holdout
    if isinstance(data, Query):
        files = list(filter(None, [data.filled_in().sqlite_file] if reads_data else []))
    else:
        files = files_of(data) if reads_data else list(data)
    return (
        *(each.path for each in source.layers if each.path),
        *files,
        *(files_of(_paths(source, [holdout])) if isinstance(holdout, str) else []),
        *_own_modules(recipes).values(),
    )


def _own_modules(recipes: dict[str, tuple["Recipe", "Space"]]) -> dict[str, Path]:
    modules = sorted({module for recipe, _ in recipes.values() for module in recipe.modules})
    return {name: file for module in modules for name, file in local_modules(module).items()}


def _with_default_repeats(config: Config, dataset: Dataset) -> Config:
    """On small data one split is noisy, and more are cheap."""
    validation = config.validation
    if config.listed or "repeats" in validation.model_fields_set or dataset.split.time or dataset.split.fold:
        return config
    repeats = int(np.clip(REPEATED_ROWS[config.effort] // len(dataset), 1, MOST_REPEATS))
    return config.model_copy(update={"validation": validation.model_copy(update={"repeats": repeats})})


def _paths(source: Source, paths: Sequence[str]) -> list[Path]:
    return [source.folder / Path(path).expanduser() for path in paths]


def _stored(source: Source, data: Data) -> Stored:
    return Query(data.sql.url, data.sql.query).relative_to(source.folder) if data.sql else _paths(source, data.paths)


def _training_table(source: Source, config: Config) -> Table:
    data = config.data
    if not data.paths and not data.sql:
        raise InputError("this key is required. Name the data file.", ("data", "path"))
    return _read(_stored(source, data), data, ("data", "sql" if data.sql else "path"))


def _read(where: Stored, data: Data, key: Key) -> Table:
    try:
        return read_table(where, [data.target], spelling_of(data), Layout(data.sheet, data.header, data.encoding))
    except InputError as error:
        raise InputError(str(error), key) from None


def _set_aside(source: Source, config: Config, table: Table, dataset: Dataset) -> tuple[Dataset, Table | None]:
    holdout = config.validation.holdout
    if holdout is None:
        return dataset, None
    if isinstance(holdout, str):
        return dataset, _read(_paths(source, [holdout]), config.data, ("validation", "holdout"))
    held = holdout_rows(dataset, config.validation, holdout)
    kept = dataset.rows.positions[~held]
    # Built again, so that not even a column's type is learnt from the holdout.
    training = build_dataset(table.take(kept), config, dataset.classes, dataset.split)
    unlabelled = tuple(notice for notice in dataset.notices if notice.code == "unlabelled_rows")
    training = replace(training, rows=replace(training.rows, positions=kept), notices=unlabelled + training.notices)
    return training, table.take(dataset.rows.positions[held])


def _recipe(name: str, candidate: Candidate, dataset: Dataset, folders: Sequence[Path]) -> tuple["Recipe", "Space"]:
    from selector.learners.recipe import build_recipe, for_columns

    recipe, space = build_recipe(name, candidate, dataset.classes, *folders)
    features = dataset.features
    if features.sparse is None and not (features.used if recipe.encoding else features.columns):
        raise InputError(
            f"no feature is left to learn from; left out: {listing(dataset.left_out) or 'none'}. Put a column back "
            "with `data.keep`, or rank only `scores` and `labels`.",
            ("data",),
        )
    if features.sparse is not None and recipe.encoding is None:  # there is no DataFrame; it takes the matrix as it is
        recipe = replace(recipe, encoding=Encoding("none", impute=False))
    unasked = [column for column, reason in dataset.left_out.items() if reason in UNASKED]
    recipe = for_columns(recipe, space, features, unasked, ("candidates", name))
    width = widest(features, recipe.encoding, dataset.problem.classes) if recipe.encoding else 0
    if width > limits.ENCODED_WIDTH or width * len(dataset) > limits.ENCODED_CELLS:
        raise InputError(
            f"the features encode to {width:,} columns of {len(dataset):,} rows, over the limit of "
            f"{limits.ENCODED_WIDTH:,} columns or {limits.ENCODED_CELLS:,} cells. Drop some columns.",
            ("candidates", name),
        )
    return recipe, space


def _not_monotone(recipes: dict[str, tuple["Recipe", "Space"]]) -> dict[str, str]:
    from selector.learners.monotone import why_not_monotone

    reasons = {name: why_not_monotone(recipe) for name, (recipe, _) in recipes.items()}
    return {name: f"set aside, since it cannot be monotone: {why}" for name, why in reasons.items() if why}


def _unweighted(recipes: dict[str, tuple["Recipe", "Space"]], dataset: Dataset) -> list[Notice]:
    if dataset.rows.weights is None or not recipes:
        return []
    from selector.learners.recipe import weight_parameter

    names = [name for name, (recipe, _) in recipes.items() if weight_parameter(recipe.parts[-1].source) is None]
    message = f"{listing(names)} cannot be fitted with row weights. Its calibration, rule and figures do use them."
    return [Note("unweighted_fit", message)] if names else []
