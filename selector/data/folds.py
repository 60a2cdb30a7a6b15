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


def make_folds(dataset: Dataset, validation: Validation) -> tuple[Folds, list[Notice]]:
    units, notices = _units(dataset, validation)
    if validation.time:
        return _time_folds(units, validation.folds), notices
    if validation.fold:
        assert dataset.split_by is not None
        if not 2 <= (count := dataset.split_by.max() + 1) <= limits.FOLDS:
            raise InputError(
                f"expected from 2 to the limit of {limits.FOLDS} different folds, found {count:,}. For many "
                "groups, use `group`.",
                ("validation", "fold"),
            )
        assignments = [dataset.split_by]
    else:
        if (count := units.max() + 1) < validation.folds:
            raise InputError(
                f"{validation.folds} folds need as many {'groups' if validation.group else 'rows'}, found {count}. "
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
    return Folds(tuple(folds), rows, units, len(assignments), by_time=False, by_group=bool(validation.group)), notices


def holdout_rows(dataset: Dataset, validation: Validation, share: float) -> np.ndarray:
    """A mask of whole units: the latest ones by time, otherwise a stratified draw."""
    units, _ = _units(dataset, validation)
    if validation.time:
        held = units >= np.quantile(units, 1 - share, method="higher")
    else:
        place = _dealing_order(units, dataset.truth, np.random.default_rng(validation.seed))
        held = (np.floor((place + 1) * share + 0.5) > np.floor(place * share + 0.5))[units]
    if held.all() or not held.any():
        raise InputError(f"a share of {share} leaves one side with no rows. Change it.", ("validation", "holdout"))
    return held


def _units(dataset: Dataset, validation: Validation) -> tuple[np.ndarray, list[Notice]]:
    given = np.arange(len(dataset)) if dataset.split_by is None or validation.fold else dataset.split_by
    twins = None if validation.time else copies(dataset.features, validation.folds)
    if twins is None:
        return given, []
    repeats = len(twins) - twins.max() - 1
    if dataset.split_by is None:
        message = f"{repeats:,} row(s) duplicate the features of another row; duplicates share a fold."
        return twins, [Notice("duplicate_rows", message)]

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first = dataset.split_by[np.unique(twins, return_index=True)[1]][twins]
    straddling = int(np.sum(first != dataset.split_by))
    if not straddling:
        return twins if validation.fold else given, []
    if validation.group:
        size = given.max() + 1
        links = coo_array((np.ones(len(given)), (given, first)), shape=(size, size))
        joined = connected_components(links, directed=False)[1][given]
        if np.bincount(joined).max() <= max(np.bincount(given).max() * 2, len(given) / validation.folds):
            message = f"{straddling:,} row(s) duplicate a row of another group; such groups share a fold."
            return joined, [Notice("duplicate_rows", message)]
    message = (
        f"{straddling:,} row(s) duplicate a row in another {'group' if validation.group else 'fold'}, which "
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


def _time_folds(times: np.ndarray, count: int) -> Folds:
    """count + 2 blocks: the first only trains, the second only tunes, the rest are judged by what came before."""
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
    starts = [edge - edges[0] for edge in edges]
    folds = tuple(
        Fold(0, number, start, stop, tuning=((0, start),) if number else ())
        for number, (start, stop) in enumerate(pairwise(starts))
    )
    return Folds(folds, order[edges[0] :], times, 1, by_time=True)
