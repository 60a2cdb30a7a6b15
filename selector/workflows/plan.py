"""Everything that is settled, and checked, before any fit."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow

from selector.config.portfolios import MOST_REPEATS, REPEATED_ROWS
from selector.config.schema import Config
from selector.config.source import Source
from selector.core.folds import Folds
from selector.core.notices import Notice
from selector.data.checks import Subject, check_costs, run_checks
from selector.data.classes import Expected, find_classes
from selector.data.dataset import Dataset, build_dataset
from selector.data.folds import holdout_rows, make_folds
from selector.decision.confidence import require_enough_rows
from selector.decision.crossfit import slot_problem
from selector.learners.user_code import root_of
from selector.store.tracking import require_mlflow
from selector.tables.table import Table
from selector.tables.typed import given_table
from selector.workflows.plan_files import holdout_table, input_files, paths_beside, spelling_of, training_table
from selector.workflows.plan_recipes import Recipes, build_recipes, own_modules, unweighted_notes


@dataclass(frozen=True)
class Plan:
    config: Config
    source: Source
    has_own_rows: bool  # handed over in Python, in place of `data.path`
    header: Table  # the data's columns and spelling, without its rows
    dataset: Dataset
    holdout: Table | None
    folds: Folds
    recipes: Recipes
    modules: dict[str, Path]  # the user's own, with their files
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
        for name, file in self.modules.items():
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
        table = training_table(source, config) if data is None else given_table(data, spelling_of(config.data))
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

        recipes, set_aside = build_recipes(config, dataset, [source.folder, *paths_beside(source, config.code)])
        modules = own_modules(recipe for recipe, _ in recipes.values())
        return Plan(
            config=config,
            source=source,
            has_own_rows=data is not None,
            header=header,
            dataset=dataset,
            holdout=holdout,
            folds=folds,
            recipes=recipes,
            modules=modules,
            set_aside=set_aside,
            notices=(
                *about_reading,
                *about_classes,
                *dataset.notices,
                *about_folds,
                *checked,
                *check_costs(dataset.problem, config),
                *unweighted_notes(recipes, dataset),
            ),
            inputs=(*input_files(source, config, reads_data=data is None), *modules.values()),
        )


def _with_default_repeats(config: Config, dataset: Dataset) -> Config:
    """On small data one split is noisy, and more are cheap."""
    validation = config.validation
    if config.listed or "repeats" in validation.model_fields_set or dataset.split.time or dataset.split.fold:
        return config
    repeats = int(np.clip(REPEATED_ROWS[config.effort] // len(dataset), 1, MOST_REPEATS))
    return config.model_copy(update={"validation": validation.model_copy(update={"repeats": repeats})})


def _set_aside(source: Source, config: Config, table: Table, dataset: Dataset) -> tuple[Dataset, Table | None]:
    holdout = config.validation.holdout
    if holdout is None:
        return dataset, None
    if isinstance(holdout, str):
        return dataset, holdout_table(source, config.data, holdout)
    held = holdout_rows(dataset, config.validation, holdout)
    kept = dataset.rows.positions[~held]
    # Built again, so that not even a column's type is learnt from the holdout.
    training = build_dataset(table.take(kept), config, dataset.classes, dataset.split)
    unlabelled = tuple(notice for notice in dataset.notices if notice.code == "unlabelled_rows")
    training = replace(training, rows=replace(training.rows, positions=kept), notices=unlabelled + training.notices)
    return training, table.take(dataset.rows.positions[held])
