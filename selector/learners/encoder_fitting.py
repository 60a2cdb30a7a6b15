"""Learns an encoder from training rows."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from selector.core.documents import Matrix, frozen_matrix
from selector.core.numbering import renumbered
from selector.core.tally import confusion_matrix
from selector.core.wild_values import tame_range
from selector.learners.encoding import Encoder, Encoding, SparseEncoder
from selector.learners.encoding_steps import LARGEST, SPLINES, CategoryStep, NumberStep, first_places
from selector.tables.features import Column, Features

ONE_HOT_LEVELS = 64
PRIOR_ROWS = 20  # shrinks a level's class rates to the overall ones
PAIRED_COLUMNS = 6
PLACEHOLDER_ROWS = 3
_SAMPLE = 50_000
_INNER_FOLDS = 5


def widest(features: Features, encoding: Encoding, classes: int) -> int:
    """An upper bound on the encoded width, without fitting."""
    gaps = int(sum(np.isnan(column).any() for column in features.numbers.T))
    width = features.numbers.shape[1] * (1 + SPLINES * encoding.splines) + gaps * encoding.impute
    for column in features.categories:
        rates, levels = _category_plan(len(column.levels), encoding, classes)
        width += rates * (classes - 1) + levels
    return width


def fit_encoder(features: Features, rows: np.ndarray, truth: np.ndarray, classes: int, encoding: Encoding) -> Encoder:
    """`truth` holds the labels of `rows`."""
    if features.sparse is not None:
        return SparseEncoder.of(features.sparse[rows], encoding)
    numbers = [
        _number_step(index, values[rows], owner, encoding)
        for index, (values, owner) in enumerate(zip(features.numbers.T, features.number_owners, strict=True))
    ]
    categories = [
        _category_step(index, codes[rows], len(owner.levels), truth, classes, encoding)
        for index, (codes, owner) in enumerate(zip(features.codes.T, features.categories, strict=True))
    ]
    encoder = Encoder(tuple(filter(None, numbers)), tuple(filter(None, categories)), encoding.scale == "soft")
    if not encoding.pairs:
        return encoder
    return replace(encoder, pairs=_pairs(encoder, features, rows, truth), fills_pairs=encoding.impute)


def training_inputs(
    encoder: Encoder, features: Features, rows: np.ndarray, truth: np.ndarray, units: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """Encodes the `kept` positions among the `rows` that the encoder was fitted on, whose groups are `units`.

    In a small level a row's own label would show through its rate, so there these rows get rates from others.
    """
    inputs = encoder.transform(features, rows[kept])
    for step, first in zip(encoder.categories, first_places(encoder.categories), strict=True):
        if not step.rates or len(step.rates[0]) <= ONE_HOT_LEVELS:
            continue
        codes, levels = features.codes[:, step.column][rows], len(step.rates[0]) - 1
        if np.count_nonzero(np.bincount(codes)) <= ONE_HOT_LEVELS:
            continue
        inner = renumbered(units) % _INNER_FOLDS
        for part in range(_INNER_FOLDS):
            rates = _rates(codes[inner != part], truth[inner != part], levels, len(step.rates) + 1)
            here = inner[kept] == part
            inputs[here, first : first + len(rates)] = rates[:, codes[kept][here]].T
    return inputs


def _category_step(
    column: int, codes: np.ndarray, size: int, truth: np.ndarray, classes: int, encoding: Encoding
) -> CategoryStep | None:
    counts = np.bincount(codes, minlength=size)
    if (seen := int(np.count_nonzero(counts))) < 2:
        return None
    with_rates, levels = _category_plan(seen, encoding, classes)
    rates = frozen_matrix(_rates(codes, truth, size, classes)) if with_rates else ()
    return CategoryStep(column, tuple(np.argsort(-counts, kind="stable")[:levels].tolist()), rates)


def _category_plan(levels: int, encoding: Encoding, classes: int) -> tuple[bool, int]:
    """Whether a category gets class rates, and how many of its levels get a column each."""
    if encoding.categories == "rate" and (classes == 2 or levels > ONE_HOT_LEVELS):
        return True, 0
    if levels > ONE_HOT_LEVELS:
        return True, ONE_HOT_LEVELS // 2
    return False, 1 if levels == 2 else levels


def _rates(codes: np.ndarray, truth: np.ndarray, levels: int, classes: int) -> np.ndarray:
    counts = confusion_matrix(codes, truth, (levels + 1, classes))
    overall = counts.sum(0) / max(len(truth), 1)
    return ((counts + PRIOR_ROWS * overall) / (counts.sum(1, keepdims=True) + PRIOR_ROWS)).T[1:]


def _spaced(values: np.ndarray, most: int = _SAMPLE) -> np.ndarray:
    return values[:: max(1, len(values) // most)]


def _number_step(column: int, values: np.ndarray, owner: Column, encoding: Encoding) -> NumberStep | None:
    present = np.clip(values[~np.isnan(values)], -LARGEST, LARGEST)
    has_gaps = len(present) < len(values)
    if not len(present) or (present.min() == present.max() and not has_gaps):
        return None
    fill = float(np.median(_spaced(present))) if encoding.impute else None
    if encoding.scale == "none":
        return NumberStep(column, fill, has_gaps and encoding.impute)
    usual, wild_are_gaps = (-LARGEST, LARGEST), False
    if tame := tame_range(present):
        is_wild = (present < tame[0]) | (present > tame[1])
        # One that keeps coming up is a placeholder. A lone one may be a real extreme, so it keeps its direction.
        wild_are_gaps = bool(np.unique(present[is_wild], return_counts=True)[1].max() >= PLACEHOLDER_ROWS)
        wild_are_gaps &= not owner.direction  # a gap at either end would break the direction
        margin = (tame[1] - tame[0]) * wild_are_gaps  # so that a new extreme is not taken for a placeholder
        usual = (
            tame[0] - margin if present.min() < tame[0] else -LARGEST,
            tame[1] + margin if present.max() > tame[1] else LARGEST,
        )
        present, has_gaps = present[~is_wild], has_gaps or wild_are_gaps
        fill = float(np.median(_spaced(present)))
    if owner.tells_time and not wild_are_gaps:
        usual = (float(present.min()), float(present.max()))  # a slope over time must not run on for ever
    knots: Matrix = ()
    if encoding.splines and not owner.direction and len(np.unique(ordered := np.sort(_spaced(present)))) > SPLINES:
        at = np.unique(ordered[np.linspace(0, len(ordered) - 1, 65).astype(int)])
        ranks = (np.searchsorted(ordered, at) + np.searchsorted(ordered, at, "right")) / (2 * len(ordered))
        ranks[0], ranks[-1] = 0, 1
        knots = frozen_matrix(np.array([at, ranks]))
    return NumberStep(
        column, fill, has_gaps, float(present.mean()), float(present.std()) or 1.0, knots, usual, wild_are_gaps
    )


def _pairs(encoder: Encoder, features: Features, rows: np.ndarray, truth: np.ndarray) -> tuple[tuple[int, int], ...]:
    """Pairs of the continuous columns that a few small trees find most useful."""
    rows, truth = _spaced(rows, 10_000), _spaced(truth, 10_000)
    continuous = [step.column for step in encoder.numbers if len(np.unique(features.numbers[rows, step.column])) > 6]
    owners = features.number_owners
    continuous = [column for column in continuous if not owners[column].direction]  # a ratio has no direction
    if len(continuous) > PAIRED_COLUMNS and truth.min() < truth.max():
        from lightgbm import LGBMClassifier

        trees = LGBMClassifier(
            n_estimators=30, num_leaves=8, learning_rate=0.2, importance_type="gain", verbose=-1, n_jobs=1
        ).fit(encoder.transform(features, rows), truth)
        columns = [step.column for step in encoder.numbers for _ in range(step.width)]
        gain = np.bincount(columns, trees.feature_importances_[-len(columns) :])
        continuous.sort(key=lambda column: -gain[column])
    return tuple(combinations(continuous[:PAIRED_COLUMNS], 2))
