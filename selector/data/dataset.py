"""A table and a config become labelled, typed rows with their costs."""

from dataclasses import dataclass, replace

import numpy as np

from selector.config.cost_cells import stated_costs
from selector.config.problem import assumptions_of, build_problem, check_names, formulas_of
from selector.config.schema import Config
from selector.core.actions import Actions
from selector.core.costs import CostFormula
from selector.core.errors import InputError, listing
from selector.core.formula_parser import Input
from selector.core.labels import Classes
from selector.core.notices import Notice
from selector.core.problem import Problem
from selector.core.record import Rows
from selector.core.scores import Outside
from selector.core.split import Split
from selector.core.threads import on_threads
from selector.data.cost_columns import check_amounts, check_texts, read_inputs, telling_inputs
from selector.data.feature_choice import Roles, choose_features
from selector.data.outside import describe_outside, outside_scores
from selector.data.segments import segmentings
from selector.data.split_column import SplitValues
from selector.data.weights import counted_rows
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
    weight = config.data.weight and table.header(config.data.weight, ("data", "weight"))
    positions, truth, weights, notices = counted_rows(table, target, classes, weight)
    if len(positions) < len(table):
        table = table.take(positions)

    sources, telling = _cost_inputs(table, config, classes, truth)
    needed = {source: source not in telling for source in sources}
    rows = Rows(classes, positions, truth, weights, read_inputs(table, needed), tuple(each.key for each in telling))
    problem = build_problem(config, rows)
    check_amounts(table, problem.costs, rows.columns, truth)
    scoring_only = frozenset(table.header(each.name) for each in telling)
    if scoring_only:
        message = (
            f"The cost in {listing(sorted(scoring_only))} gives the target away, so it is used for scoring only; "
            "decisions use its mean."
        )
        notices.append(Notice("cost_gives_target_away", message))

    outside = _outside_candidates(table, config, classes, problem.actions)
    roles = Roles(
        target=target,
        known_costs=frozenset(table.header(each.name) for each in sources) - scoring_only,
        scoring_only=scoring_only,
        weight=weight,
        candidates=frozenset(column for source, _ in outside.values() for column in source.columns),
    )
    chosen = choose_features(table, config, truth, roles, split)
    return Dataset(
        target=target,
        rows=replace(rows, segments=segmentings(table, config.report.by, chosen.split.time, ("report", "by"))),
        features=chosen.features,
        problem=problem,
        outside=outside,
        split=chosen.split,
        split_values=chosen.split_values,
        left_out=chosen.left_out,
        notices=(*notices, *chosen.notices),
    )


def _outside_candidates(
    table: Table, config: Config, classes: Classes, actions: Actions
) -> dict[str, tuple[Outside, np.ndarray]]:
    def read(name: str) -> tuple[Outside, np.ndarray]:
        source = describe_outside(config.listed[name], table, classes, actions, ("candidates", name))
        return source, outside_scores(source, table, classes, actions)

    names = [name for name, candidate in config.listed.items() if candidate.kind in ("scores", "labels")]
    return dict(zip(names, on_threads(read, names, len(table)), strict=True))


def _cost_inputs(table: Table, config: Config, classes: Classes, truth: np.ndarray) -> tuple[list[Input], list[Input]]:
    """What the formulas take from the table, and which of that is known only afterwards."""
    check_names(config, list(table.frame.columns))
    assumptions = assumptions_of(config)
    written = [(key, formula.assuming(assumptions)) for key, formula in formulas_of(config)]
    sources = list(dict.fromkeys(source for _, formula in written for source in formula.inputs))
    check_texts(table, sources)
    formulas = list(stated_costs(config.costs, classes).formulas)
    # A review or a price applies to rows of every class.
    for_all = [(key, formula) for key, formula in written if key[1] in ("review", "budget") and formula.inputs]
    formulas += [CostFormula(actual, 0, formula.text) for _, formula in for_all for actual in range(len(classes.names))]
    telling = telling_inputs(table, formulas, truth)
    for key, formula in for_all:
        if key[1] == "budget" and (late := [each.name for each in formula.inputs if each in telling]):
            raise InputError(f"{listing(late)} gives the target away, but a price must be known when deciding.", key)
    return sources, telling
