"""`selector compare`: what differs between runs, and what that did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from selector.core.costs import Costs
from selector.core.documents import FORMAT_VERSION
from selector.core.errors import InputError
from selector.core.record import Record
from selector.core.results.comparison import ChangedDecisions, ComparedRun, Comparison, Move
from selector.core.tally import ratio
from selector.ranking.blocks import choose_blocks
from selector.ranking.paired import paired_mean, unseen_tails
from selector.store.finished import Finished
from selector.workflows.differences import config_differences, data_differences, data_path

MOST_ROWS_LISTED = 1000


@dataclass(frozen=True)
class _Judged:
    """A run's held-out decisions. Labels and actions go by name, since runs may order them differently."""

    run: Finished
    record: Record | None
    positions: np.ndarray  # of its distinct rows, in the table as given
    rows: np.ndarray  # for each decision, its place among those
    truth: pd.Categorical  # of each distinct row
    decided: pd.Categorical
    costs: np.ndarray  # of each decision, under the run's own costs
    is_first_repeat: np.ndarray

    @classmethod
    def of(cls, run: Finished) -> "_Judged":
        table, record = run.decisions(), None
        with suppress(InputError):  # format version 1 may hold too little for one
            record = run.record()
        positions, first, rows = np.unique(table["row"], return_index=True, return_inverse=True)
        truth, decided = (pd.Categorical(table[name]).rename_categories(str) for name in ("truth", "decision"))
        costs, is_first_repeat = table["cost"].to_numpy(), table["repeat"].to_numpy() == 0
        return cls(run, record, positions, rows, truth[first], decided, costs, is_first_repeat)

    def in_record(self) -> np.ndarray:
        assert self.record is not None
        return np.searchsorted(self.record.rows.positions, self.positions)

    def weights(self, prevalence: Mapping[str, float] | None) -> np.ndarray:
        given = None if self.record is None else self.record.rows.weights
        weights = np.ones(len(self.positions)) if given is None else given[self.in_record()]
        if prevalence is None:
            return weights
        shares = np.array([prevalence[name] for name in self.truth.categories])
        return weights * (shares / np.bincount(self.truth.codes, weights))[self.truth.codes]


def compare(runs: Sequence[Finished]) -> Comparison:
    if len(runs) < 2:
        raise InputError(f"expected two or more runs to compare, found {len(runs)}.")
    first, names, notes, compared = _Judged.of(runs[0]), _names(runs), dict[str, str](), []
    for name, run in zip(names, runs, strict=True):
        row, why = _against(first, first if run is runs[0] else _Judged.of(run), name)
        compared.append(row)
        notes |= {name: why} if why else {}
    about = runs[0].results
    return Comparison(
        format_version=FORMAT_VERSION,
        target=about.data.target,
        unit=about.unit,
        has_costs=about.has_costs,
        runs=tuple(compared),
        notes=notes,
    )


def _names(runs: Sequence[Finished]) -> list[str]:
    """The folders' own names, with as much of the path as tells them apart."""
    paths = [run.folder.absolute() if run.folder else Path(f"run {place}") for place, run in enumerate(runs, 1)]
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    names = [str(Path(*path.parts[-depth:])) for path in paths]
    return [name if names.index(name) == place else f"{name} ({place + 1})" for place, name in enumerate(names)]


def _against(first: _Judged, other: _Judged, name: str) -> tuple[ComparedRun, str | None]:
    results, base = other.run.results, first.run.results
    same_costs, shared = _cost_terms(first) == _cost_terms(other), _shared_rows(first, other)
    theirs = _row_costs(other, first, shared, same_costs) if set(results.classes) == set(base.classes) else None
    priced = difference = interval = why = None
    if theirs is None:
        why = "It cannot be priced under the first run's costs: its classes, actions or cost columns differ."
    else:
        prevalence = first.run.description().prevalence
        shares = dict(zip(base.classes, prevalence, strict=True)) if prevalence else None
        known = ~np.isnan(theirs)
        measured = float(np.average(theirs[known], weights=other.weights(shares)[known]))
        # Its allowance for having been picked carries over, in proportion if the costs are others.
        own = results.featured.cost
        luck = (results.estimate.cost - own) * (1 if same_costs or not own else abs(measured / own))
        priced = results.estimate.cost if same_costs else measured + luck
        difference = priced - base.estimate.cost
        if shared is None:
            why = (
                "It judged other rows than the first run, so the difference has no interval, and may be "
                "due to the rows."
            )
        else:
            ours = _row_costs(first, first, None, same_costs=True)
            assert ours is not None
            gaps, weights = theirs[shared[1]] - ours[shared[0]], first.weights(shares)[shared[0]]
            gap = _paired(first, shared[0], gaps, weights, _tails(first, other, shared, weights))
            shift = luck - (base.estimate.cost - base.featured.cost)
            difference, interval = gap[0] + shift, (gap[1] + shift, gap[2] + shift)
    row = ComparedRun(
        name=name,
        model=results.featured.name,
        started=results.run.started if results.run else None,
        cost=results.estimate.cost,
        cost_interval=(results.estimate.low, results.estimate.high) if results.rank_by == "cost" else None,
        savings=results.estimate.savings,
        rank_by=results.rank_by,
        value=results.estimate.value,
        judged_rows=results.data.judged_rows,
        recall=results.featured.recall,
        precision=results.featured.precision,
        same_costs=same_costs,
        priced=priced,
        difference=difference,
        interval=interval,
        config=config_differences(base, results),
        data=data_differences(base, results),
        changed=None if shared is None else _changes(first, other, shared),
        cautions=tuple(each.message for each in results.warnings if each.serious),
    )
    return row, why


def _cost_terms(run: _Judged) -> object:
    about = run.run.description()
    formulas = {(each.actual, each.action, each.text) for each in about.cost_formulas}
    return about.actions.classes, about.actions.names, about.fixed_costs, formulas, about.prevalence


def _shared_rows(first: _Judged, other: _Judged) -> tuple[np.ndarray, np.ndarray] | None:
    """The places, in each, of the rows that both judged; None unless they come from the same table."""
    _, ours, theirs = np.intersect1d(first.positions, other.positions, assume_unique=True, return_indices=True)
    labels = first.truth[ours]
    agree = np.array_equal(labels.codes, other.truth[theirs].set_categories(labels.categories).codes)
    # In a file that is sorted by class, equal labels prove nothing.
    is_mixed = np.count_nonzero(np.diff(labels.codes)) > 10 + len(labels.categories)
    one, two = first.run.results, other.run.results
    is_same_source = one.data.fingerprint == two.data.fingerprint or data_path(one) == data_path(two) != []
    return (ours, theirs) if len(ours) and agree and (is_mixed or is_same_source) else None


def _row_costs(
    run: _Judged, first: _Judged, shared: tuple[np.ndarray, np.ndarray] | None, same_costs: bool
) -> np.ndarray | None:
    """What each of its rows costs under the first run's costs, as a mean over repeats. NaN where that is not known."""
    if same_costs:
        costs = run.costs
    else:
        about = first.run.description()
        truth = run.truth.set_categories(about.actions.classes).codes[run.rows]
        actions = run.decided.set_categories(about.actions.names).codes
        pricing = Costs(np.array(about.fixed_costs), about.cost_formulas)
        columns = _cost_columns(pricing, run, first, shared)
        if columns is None or (actions < 0).any():
            return None
        costs = pricing.on(columns).take(run.rows).incurred(truth, actions)
        for values in columns.values():
            costs = np.where(np.isnan(values[run.rows]), np.nan, costs)
    return np.bincount(run.rows, costs) / np.bincount(run.rows)


def _cost_columns(
    pricing: Costs, run: _Judged, first: _Judged, shared: tuple[np.ndarray, np.ndarray] | None
) -> dict[str, np.ndarray] | None:
    """For the run's rows: from the first run's record where they are the same rows, or else from its own."""
    keys, columns = {source.key for formula in pricing.formulas for source in formula.inputs}, {}
    for key in keys:
        if shared and first.record and key in first.record.rows.columns:
            columns[key] = np.full(len(run.positions), np.nan)
            columns[key][shared[1]] = first.record.rows.columns[key][first.in_record()[shared[0]]]
        elif run.record and key in run.record.rows.columns:
            columns[key] = run.record.rows.columns[key][run.in_record()]
        else:
            return None
    return columns


def _paired(
    first: _Judged, rows: np.ndarray, gaps: np.ndarray, weights: np.ndarray, tails: np.ndarray
) -> tuple[float, float, float]:
    units, by_time = np.arange(len(rows)), False
    if first.record:
        units, by_time = first.record.folds.units[first.in_record()[rows]], first.record.folds.by_time
    found = paired_mean(gaps, weights, choose_blocks(units, by_time, None, gaps * weights, seed=0), tails)
    return found.value, found.low, found.high


def _first_decisions(first: _Judged, other: _Judged, shared: tuple[np.ndarray, np.ndarray]) -> list[pd.Categorical]:
    """Those of each run on the shared rows, in the first repeat."""
    return [each.decided[each.is_first_repeat][places] for each, places in zip((first, other), shared, strict=True)]


def _tails(first: _Judged, other: _Judged, shared: tuple[np.ndarray, np.ndarray], weights: np.ndarray) -> np.ndarray:
    base = first.run.results
    truth = first.truth[shared[0]].set_categories(base.classes).codes
    ours, theirs = (each.set_categories(base.actions).codes for each in _first_decisions(first, other, shared))
    costs = np.array([[base.costs.matrix[label][action] for action in base.actions] for label in base.classes])
    row_weights = ratio(*(np.bincount(truth, each, len(costs)) for each in (weights, None)))  # of each class
    return unseen_tails(truth, ours, theirs, costs * row_weights[:, None], weights.sum())


def _changes(first: _Judged, other: _Judged, shared: tuple[np.ndarray, np.ndarray]) -> ChangedDecisions:
    ours, theirs = _first_decisions(first, other, shared)
    moved = np.flatnonzero(ours.codes != theirs.set_categories(ours.categories).codes)
    moves = Counter(zip(ours[moved], theirs[moved], strict=True))
    return ChangedDecisions(
        of=len(ours),
        count=len(moved),
        moves=tuple(Move(first=before, this=after, rows=rows) for (before, after), rows in moves.most_common()),
        rows=tuple(first.positions[shared[0][moved[:MOST_ROWS_LISTED]]].tolist()),
    )
