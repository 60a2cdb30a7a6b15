"""The splits that all candidates share, and the final holdout."""

from itertools import pairwise

import numpy as np

from selector.config.schema import Validation
from selector.core import limits
from selector.core.errors import InputError
from selector.core.folds import Fold, Folds
from selector.core.notices import Note, Notice
from selector.core.numbering import renumbered
from selector.data.dataset import Dataset
from selector.data.duplicates import copies
from selector.data.near_copies import near_copies

GROUP_PARTS = 3


def make_folds(dataset: Dataset, validation: Validation) -> tuple[Folds, list[Notice]]:
    exact, notices = _exact_units(dataset, validation)
    units, about_texts = _with_near_copies(exact, dataset, validation)
    notices += about_texts
    given = dataset.split_values
    if given.times is not None:
        return _time_folds(given.times, given.groups, validation), notices
    if given.folds is not None:
        if not 2 <= (count := given.folds.max() + 1) <= limits.FOLDS:
            raise InputError(
                f"expected from 2 to the limit of {limits.FOLDS} different folds, found {count:,}. For many "
                "groups, use `group`.",
                ("validation", "fold"),
            )
        assignments = [given.folds]
    else:
        if (count := units.max() + 1) < validation.folds:
            raise InputError(
                f"{validation.folds} folds need as many {'rows' if given.groups is None else 'groups'}, found {count}. "
                "Use fewer folds.",
                ("validation", "folds"),
            )
        rng = np.random.default_rng(validation.seed)
        assignments = [
            (_dealing_order(units, dataset.truth, rng) % validation.folds)[units] for _ in range(validation.repeats)
        ]

    folds, size = [], len(dataset)
    for repeat, assigned in enumerate(assignments):
        start, end = repeat * size, (repeat + 1) * size
        edges = start + np.concatenate([[0], np.cumsum(np.bincount(assigned))])
        for number, (low, high) in enumerate(pairwise(edges.tolist())):
            folds.append(Fold(repeat, number, low, high, tuning=((start, low), (high, end))))
    rows = np.concatenate([np.argsort(assigned.astype(np.int16), kind="stable") for assigned in assignments])
    return Folds(
        tuple(folds), rows, units, len(assignments), groups=given.groups, has_near_copies=units is not exact
    ), notices


def holdout_rows(dataset: Dataset, validation: Validation, share: float) -> np.ndarray:
    """A mask of whole units: the latest ones by time, otherwise a stratified draw."""
    units, _ = _with_near_copies(_exact_units(dataset, validation)[0], dataset, validation)
    if dataset.split.time:
        held = units >= np.quantile(units, 1 - share, method="higher")
        if (groups := dataset.split_values.groups) is not None:
            held = _latest_groups(units, groups, share)
    else:
        place = _dealing_order(units, dataset.truth, np.random.default_rng(validation.seed))
        held = (np.floor((place + 1) * share + 0.5) > np.floor(place * share + 0.5))[units]
    if held.all() or not held.any():
        raise InputError(f"a share of {share} leaves one side with no rows. Change it.", ("validation", "holdout"))
    return held


def _latest_groups(times: np.ndarray, groups: np.ndarray, share: float) -> np.ndarray:
    """The rows of the groups that appear last."""
    first_seen = np.full(groups.max() + 1, times.max())
    np.minimum.at(first_seen, groups, times)
    places = np.argsort(np.argsort(first_seen, kind="stable"))[groups]
    return places >= np.quantile(places, 1 - share, method="higher")


def _exact_units(dataset: Dataset, validation: Validation) -> tuple[np.ndarray, list[Notice]]:
    values = dataset.split_values
    if values.times is not None:
        return values.times, []
    given = np.arange(len(dataset)) if values.groups is None else values.groups
    split_by = values.folds if values.groups is None else values.groups
    twins = copies(dataset.features, dataset.truth, validation.folds)
    if twins is None:
        return given, []
    repeats = len(twins) - twins.max() - 1
    first_copy = np.unique(twins, return_index=True)[1][twins]
    if split_by is None or dataset.split.by_order:
        message = f"{repeats:,} row(s) duplicate the features of another row; duplicates share a fold."
        return renumbered(given[first_copy]), [Notice("duplicate_rows", message)]

    first = split_by[first_copy]
    straddling = int(np.sum(first != split_by))
    if not straddling:
        return twins if values.groups is None else given, []
    if values.groups is not None and (joined := _joined(given, given, first, validation)) is not None:
        message = f"{straddling:,} row(s) duplicate a row of another group; such groups share a fold."
        return joined, [Notice("duplicate_rows", message)]
    message = (
        f"{straddling:,} row(s) duplicate a row in another {'fold' if values.groups is None else 'group'}, which "
        "flatters models that memorise. Remove the copies."
    )
    return given, [Notice("duplicate_rows", message, serious=straddling > 0.02 * len(given))]


def _with_near_copies(units: np.ndarray, dataset: Dataset, validation: Validation) -> tuple[np.ndarray, list[Notice]]:
    """Time and the user's own folds leave no room for this."""
    if not dataset.features.texts or dataset.split.time or dataset.split.fold:
        return units, []
    links = units[np.concatenate([near_copies(each) for each in dataset.features.texts.values()], axis=1)]
    if (links[0] == links[1]).all() or (joined := _joined(units, links[0], links[1], validation)) is None:
        return units, []
    message = f"{units.max() - joined.max():,} text(s) are near copies of others; they share a fold."
    return joined, [Note("near_copies", message)]


def _joined(units: np.ndarray, ones: np.ndarray, others: np.ndarray, validation: Validation) -> np.ndarray | None:
    """With each of `ones` made one unit with its `others`. None if a unit would outgrow a fold."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = units.max() + 1
    links = coo_array((np.ones(len(ones)), (ones, others)), shape=(size, size))
    joined = connected_components(links, directed=False)[1][units]
    fits = np.bincount(joined).max() <= max(np.bincount(units).max() * 2, len(units) / validation.folds)
    return joined if fits else None


def _dealing_order(units: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each unit's place in a shuffle sorted by rarest class and rough size; dealing that out in turn stratifies it.

    scikit-learn's StratifiedGroupKFold loops in Python over rows and groups, which is too slow for large data.
    """
    sizes = np.bincount(units)
    rarity = np.argsort(np.argsort(np.bincount(truth), kind="stable"))
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, units, rarity[truth])
    shuffled = rng.permutation(len(sizes))
    strata = (64 * rarest - np.log2(sizes).astype(int)).astype(np.int16)  # numpy sorts such narrow numbers by counting
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def _time_folds(times: np.ndarray, groups: np.ndarray | None, validation: Validation) -> Folds:
    """count + 2 blocks: the first only trains, the second only tunes, the rest are judged by what came before."""
    count = validation.folds
    blocks, moments = count + 2, times.max() + 1
    if moments < blocks:
        raise InputError(
            f"{count} folds by time need {blocks} different times, found {moments}. Use fewer folds.",
            ("validation", "time"),
        )
    order = np.argsort(times, kind="stable")
    ends = np.cumsum(np.bincount(times))
    edges, last = [], -1
    for block in range(1, blocks + 1):
        nearest = int(np.abs(ends - len(times) * block / blocks).argmin())
        last = min(max(nearest, last + 1), moments - 1 - (blocks - block))
        edges.append(int(ends[last]))
    tested = [order[start:stop] for start, stop in pairwise(edges)]
    parts = _group_parts(groups, order[: edges[-2]], tested[-1], validation.seed)

    folds, rows, start = [], [], 0
    for number, period in enumerate(tested):
        tuning = ((0, start),) if number else ()
        for test in [period] if parts is None else [period[parts[period] == part] for part in np.unique(parts[period])]:
            folds.append(Fold(0, number, start, start + len(test), tuning))
            rows.append(test)
            start += len(test)
    return Folds(tuple(folds), np.concatenate(rows), times, by_time=True, groups=groups)


def _group_parts(groups: np.ndarray | None, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray | None:
    """A fold never trains on the groups that it tests. If they live long, it can only test a part of them at a time."""
    if groups is None or np.isin(groups[train], groups[test]).mean() < 1 / (2 * GROUP_PARTS):
        return None
    return (np.random.default_rng(seed).permutation(groups.max() + 1) % GROUP_PARTS)[groups]
