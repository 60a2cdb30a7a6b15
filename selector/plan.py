"""Everything that is settled, and checked, before any fit."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow

from selector import limits
from selector.config.candidates import Candidate, Threshold
from selector.config.schema import Config
from selector.config.source import Source
from selector.data.checks import check_data
from selector.data.dataset import Dataset, build_dataset
from selector.data.folds import holdout_rows, make_folds
from selector.data.holdout import check_holdout
from selector.data.reading import read_table
from selector.data.table import Spelling, Table
from selector.data.target import find_classes
from selector.decision.policy import Method
from selector.errors import InputError, Key, listing, suggestion
from selector.models.catalogue import PORTFOLIO, PORTFOLIO_BLEND
from selector.models.encoding import widest
from selector.records import Folds, Notice

if TYPE_CHECKING:
    from selector.models.recipe import Recipe, Space


@dataclass(frozen=True)
class Plan:
    config: Config
    folder: Path  # that paths in the config are relative to
    header: Table  # the data's columns and spelling, without its rows
    dataset: Dataset
    holdout: Table | None
    folds: Folds
    candidates: dict[str, Candidate]
    recipes: dict[str, tuple["Recipe", "Space"]]
    methods: dict[str, Method]
    notices: tuple[Notice, ...]

    @property
    def most_fits(self) -> int:
        return len(self.folds.folds) * sum(
            self.config.search.trials if space else 1 for _, space in self.recipes.values()
        )

    def outline(self) -> list[str]:
        """What a run would do, in words."""
        data, validation = self.dataset, self.config.validation
        counts = ", ".join(
            f"{name} {count:,}" for name, count in zip(data.classes.names, data.problem.support, strict=True)
        )
        kinds = Counter(column.kind for column, _ in data.features.blocks())
        by = "".join(f" by {role} ({name})" for role, name in validation.columns.items())
        return [
            f"Data: {len(data):,} rows; target {data.target}: {counts}"
            + (f"; positive: {data.classes.positive}" if data.classes.positive else ""),
            f"Features: {', '.join(f'{count} {kind}' for kind, count in kinds.items()) or 'none'}",
            f"Left out: {', '.join(f'{name} ({why})' for name, why in data.left_out.items()) or 'nothing'}",
            f"Validation: {len(self.folds.judged) // validation.repeats} folds{by}, {validation.repeats} repeat(s)"
            + (f", {len(self.holdout):,} rows held out" if self.holdout else ""),
            f"Candidates: {', '.join(self.candidates)}",
            f"A run would make up to {self.most_fits:,} fold fits and rank by {self.config.rank_by}.",
        ]


def make_plan(source: Source, config: Config, data: Any = None) -> Plan:
    """`data` is a DataFrame that replaces `data.path`."""
    with source.locating():
        candidates = _candidates(config)
        spelling = Spelling(config.data.decimal, config.data.dates, config.data.missing)
        table = _read(source, config, ("data", "path"), config.data.path) if data is None else Table.of(data, spelling)
        target = table.header(config.data.target, ("data", "target"))
        classes = find_classes(table, target).with_positive(config.data.positive, ("data", "positive"))
        dataset, holdout = _set_aside(source, config, table, build_dataset(table, config, classes))
        header = table.take(np.arange(0))
        del table
        pyarrow.default_memory_pool().release_unused()  # before workers are forked
        config = _with_default_repeats(config, len(dataset))
        folds, about_folds = make_folds(dataset, config.validation)
        notices = (*dataset.notices, *about_folds, *check_data(dataset, folds, config.validation))
        methods = {name: _method(name, each, config, dataset) for name, each in candidates.items()}
        recipes = {
            name: _recipe(name, each, dataset, source) for name, each in candidates.items() if each.kind == "model"
        }
        return Plan(config, source.folder, header, dataset, holdout, folds, candidates, recipes, methods, notices)


def _candidates(config: Config) -> dict[str, Candidate]:
    candidates = config.listed
    if config.wants_portfolio:
        portfolio = {name: Candidate() for name in PORTFOLIO} | {PORTFOLIO_BLEND: Candidate(blend=PORTFOLIO)}
        candidates = portfolio | candidates
    for name, candidate in candidates.items():
        for member in candidate.blend or ():
            _check_named(member, candidates, ("candidates", name, "blend"))
            if candidates[member].kind == "blend":
                raise InputError(f"{member!r} is a blend itself. List its members.", ("candidates", name, "blend"))
    for key, chosen in (("incumbent", config.incumbent), ("ship", config.ship)):
        if chosen is not None:
            _check_named(chosen, candidates, (key,))
    return candidates


def _with_default_repeats(config: Config, rows: int) -> Config:
    """On small data, one split is too noisy to choose well among the portfolio, and more are cheap."""
    validation = config.validation
    if config.listed or "repeats" in validation.model_fields_set or validation.time or validation.fold:
        return config
    repeats = 4 if rows <= 3000 else 2 if rows <= 6000 else 1
    return config.model_copy(update={"validation": validation.model_copy(update={"repeats": repeats})})


def _check_named(name: str, candidates: dict[str, Candidate], key: Key) -> None:
    if name not in candidates:
        raise InputError(f"there is no candidate {name!r}. {suggestion(name, candidates)}", key)


def _read(source: Source, config: Config, key: Key, path: str | None) -> Table:
    data = config.data
    if path is None:
        raise InputError("this key is required. Name the data file.", key)
    spelling = Spelling(data.decimal, data.dates, data.missing)
    try:
        return read_table(source.folder / Path(path).expanduser(), [data.target], spelling, data.sheet)
    except InputError as error:
        raise InputError(str(error), key) from None


def _set_aside(source: Source, config: Config, table: Table, dataset: Dataset) -> tuple[Dataset, Table | None]:
    holdout = config.validation.holdout
    if holdout is None:
        return dataset, None
    if isinstance(holdout, str):
        rows = _read(source, config, ("validation", "holdout"), holdout)
        return replace(
            dataset, notices=(*dataset.notices, *check_holdout(rows, table, dataset, config.validation))
        ), rows
    held = holdout_rows(dataset, config.validation, holdout)
    kept = dataset.positions[~held]
    # Built again, so that not even a column's type is learnt from the holdout.
    training = build_dataset(table.take(kept), config, dataset.classes)
    unlabelled = tuple(notice for notice in dataset.notices if notice.code == "unlabelled_rows")
    return replace(training, positions=kept, notices=unlabelled + training.notices), table.take(dataset.positions[held])


def _method(name: str, candidate: Candidate, config: Config, dataset: Dataset) -> Method:
    problem, threshold = dataset.problem, candidate.threshold or config.threshold
    key = ("candidates", name, "threshold") if candidate.threshold else ("threshold",)
    if candidate.kind == "labels":
        return Method("given", 0.5 if problem.classes == 2 else None)
    _check_threshold(threshold, dataset, key)
    if threshold.fixed is None:
        return Method(threshold.tuner, seed=config.validation.seed)
    return Method(
        "given", dataset.outside[name][0].cutoff(threshold.fixed) if name in dataset.outside else threshold.fixed
    )


def _check_threshold(threshold: Threshold, dataset: Dataset, key: Key) -> None:
    problem = dataset.problem
    if threshold.fixed is not None and problem.classes > 2:
        raise InputError(f"one cut-off cannot choose among {problem.classes} classes. Use `tuner: formula`.", key)
    if threshold.tuner == "exact" and problem.costs.actions > 2:
        raise InputError(f"the exact sweep is for two actions, and there are {problem.costs.actions}. Use optuna.", key)
    if threshold.tuner == "formula" and (problem.goal.constraints or problem.goal.metric != "cost"):
        raise InputError("the formula only minimises cost; it cannot meet constraints or serve F. Use optuna.", key)


def _recipe(name: str, candidate: Candidate, dataset: Dataset, source: Source) -> tuple["Recipe", "Space"]:
    from selector.models.recipe import build_recipe

    recipe, space = build_recipe(name, candidate, dataset.classes, source.folder)
    features = dataset.features
    if not (features.blocks() if recipe.encoding else features.columns):
        raise InputError(
            f"no feature is left to learn from; left out: {listing(dataset.left_out) or 'none'}. Put a column back "
            "with `data.keep`, or rank only `scores` and `labels`.",
            ("data",),
        )
    width = widest(features, recipe.encoding, dataset.problem.classes) if recipe.encoding else 0
    if width > limits.ENCODED_WIDTH or width * len(dataset) > limits.ENCODED_CELLS:
        raise InputError(
            f"the features encode to {width:,} columns of {len(dataset):,} rows, over the limit of "
            f"{limits.ENCODED_WIDTH:,} columns or {limits.ENCODED_CELLS:,} cells. Drop some columns.",
            ("candidates", name),
        )
    return recipe, space
