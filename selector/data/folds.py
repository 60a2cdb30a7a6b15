"""The splits that all candidates share, and the final holdout."""

from itertools import pairwise

import numpy as np

from selector.config.schema import Validation
from selector.core import limits
from selector.core.errors import InputError
from selector.core.folds import Fold, Folds
from selector.core.notices import Notice
from selector.data.dataset import Dataset
from selector.data.duplicates import copies

GROUP_PARTS = 3


def make_folds(dataset: Dataset, validation: Validation) -> tuple[Folds, list[Notice]]:
    units, notices = _units(dataset, validation)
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
    rows = np.concatenate([np.argsort(assigned, kind="stable") for assigned in assignments])
    return Folds(tuple(folds), rows, units, len(assignments), groups=given.groups), notices


def holdout_rows(dataset: Dataset, validation: Validation, share: float) -> np.ndarray:
    """A mask of whole units: the latest ones by time, otherwise a stratified draw."""
    units, _ = _units(dataset, validation)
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


def _units(dataset: Dataset, validation: Validation) -> tuple[np.ndarray, list[Notice]]:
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
        return np.unique(given[first_copy], return_inverse=True)[1], [Notice("duplicate_rows", message)]

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first = split_by[first_copy]
    straddling = int(np.sum(first != split_by))
    if not straddling:
        return twins if values.groups is None else given, []
    if values.groups is not None:
        size = given.max() + 1
        links = coo_array((np.ones(len(given)), (given, first)), shape=(size, size))
        joined = connected_components(links, directed=False)[1][given]
        if np.bincount(joined).max() <= max(np.bincount(given).max() * 2, len(given) / validation.folds):
            message = f"{straddling:,} row(s) duplicate a row of another group; such groups share a fold."
            return joined, [Notice("duplicate_rows", message)]
    message = (
        f"{straddling:,} row(s) duplicate a row in another {'fold' if values.groups is None else 'group'}, which "
        "flatters models that memorise. Remove the copies."
    )
    return given, [Notice("duplicate_rows", message, serious=straddling > 0.02 * len(given))]


def _dealing_order(units: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each unit's place in a shuffle sorted by rarest class and rough size; dealing that out in turn stratifies it.

    scikit-learn's StratifiedGroupKFold loops in Python over rows and groups, which is too slow for large data.
    """
    sizes = np.bincount(units)
    rarity = np.argsort(np.argsort(np.bincount(truth), kind="stable"))
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, units, rarity[truth])
    shuffled = rng.permutation(len(sizes))
    order = shuffled[np.lexsort((-np.log2(sizes[shuffled]).astype(int), rarest[shuffled]))]
    return np.argsort(order)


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
