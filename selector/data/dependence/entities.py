"""Tells an entity, whose rows must stay together, from a category, whose levels return in new rows.

Both have labels that persist within a level. An entity also shows other signs: few rows each, counts that are more
even than chance, or other columns that persist too.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from selector.data.dependence import quick_model
from selector.data.dependence.columns import Key
from selector.data.dependence.statistics import (
    KNOTS,
    beyond_trend,
    indicators,
    means_by,
    numbered,
    persistence,
    some_rows,
    unevenness,
)
from selector.tables.features import Features
from selector.tables.screening import is_named_like_id

FEWEST_LEVELS = 15
FEW_ROWS = 12  # in the level of the median row
MANY_ROWS = 25  # in the mean level; with so many, fixed attributes such as a city are those of a category
FEWEST_REPEATED = 0.1  # share of the rows that repeat a level
FAINTEST = 0.03  # persistence of the label that is worth a cautious split
CONSTANT = 0.95  # persistence from which a label counts as belonging to the level
SCREENED_ROWS = 40_000
MOST_ROWS_OF_A_LEVEL = 60
MOST_OTHER_COLUMNS = 100
MOST_TRIED = 3


@dataclass(frozen=True)
class Counts:
    """What the sizes of a column's levels say."""

    few: bool
    even: bool
    many: bool

    @classmethod
    def of(cls, levels: np.ndarray) -> "Counts":
        sizes = np.bincount(levels)
        # Counts that come by chance vary as much as their mean, less the one row that every level has.
        free = max(len(sizes) - 1, 1)
        least_by_chance = min(chdtri(free, 0.9999) / free, 0.5) * (sizes.mean() - 1)
        return cls(
            few=bool(np.median(sizes[levels]) < FEW_ROWS),
            even=bool(sizes.var() < least_by_chance),
            many=bool(sizes.mean() >= MANY_ROWS),
        )


@dataclass(frozen=True)
class Entity:
    key: Key
    is_id: bool  # rather than a measurement that happens to tell entities apart
    mixed: bool
    strength: float
    rows: np.ndarray  # a sample of whole levels


def find_entity(keys: Iterable[Key], features: Features, classes: np.ndarray) -> Entity | None:
    suspects = [found for key in keys if _gives_cause(key, classes) and (found := _judge(key, features, classes))]
    suspects.sort(key=lambda each: (not each.is_id, -each.strength))
    return next((each for each in suspects[:MOST_TRIED] if _matters(each, features, classes)), None)


def _gives_cause(key: Key, classes: np.ndarray) -> bool:
    """Whether the label persists within the levels, beyond any smooth effect of a number."""
    if len(key.filled) < len(classes) / 2:
        return False
    rows = key.filled[some_rows(len(key.filled), SCREENED_ROWS)]
    if not key.is_whole and len(key.filled) == len(rows) and _is_mostly_single(key.values[rows]):
        return False
    levels, labels = numbered(key.values[rows]), indicators(classes[rows])
    if levels.max() + 1 < FEWEST_LEVELS or not persistence(levels, labels).at_least(FAINTEST):
        return False
    is_label = key.kind == "category" or is_named_like_id(key.name)
    return is_label or persistence(levels, beyond_trend(levels, labels)).at_least(FAINTEST)


def _is_mostly_single(values: np.ndarray) -> bool:
    """A quick way out for measurements, which are most columns."""
    return len(np.unique(values)) > 0.6 * len(values)


def _judge(key: Key, features: Features, classes: np.ndarray) -> Entity | None:
    """None for a category."""
    all_levels = numbered(key.values[key.filled])
    if all_levels.max() + 1 > (1 - FEWEST_REPEATED) * len(all_levels):
        return None
    counts, chosen = Counts.of(all_levels), _whole_levels(all_levels)
    rows, levels = key.filled[chosen], numbered(all_levels[chosen])
    strength = persistence(levels, indicators(classes[rows])).share
    constant_label, is_id = strength >= CONSTANT, _could_be_id(key)
    if not is_id and not (counts.even or (counts.few and constant_label and _is_erratic(levels, classes[rows]))):
        return None
    is_id = is_id or (key.is_whole and not _has_trend(levels, classes[rows]))
    measurements, attributes = _persisting(key, features.take(rows).without([key.name]), levels)
    others_persist = measurements or (attributes and (constant_label or not counts.many))
    shaped_like_entity = counts.few or counts.even
    if not shaped_like_entity and (not others_persist or _follows_from_a_category(key, features)):
        return None
    is_clear = constant_label or (shaped_like_entity and others_persist)
    return Entity(key, is_id, mixed=not is_clear, strength=strength, rows=rows)


def _follows_from_a_category(key: Key, features: Features) -> bool:
    """As a city follows from a store. What persists within the city is then only its stores."""
    rows = key.filled[some_rows(len(key.filled), SCREENED_ROWS)]
    own = numbered(key.values[rows])
    for column, block in features.blocks()[:MOST_OTHER_COLUMNS]:
        _, first_rows, finer = np.unique(block[rows, 0], return_index=True, return_inverse=True)
        if column.name != key.name and finer.max() > own.max() and np.mean(own == own[first_rows][finer]) > 0.99:
            counts = Counts.of(finer)
            if not counts.few and not counts.even:
                return True
    return False


def _could_be_id(key: Key) -> bool:
    """Ids that are numbers are whole, and spread evenly where measurements bunch up."""
    if key.kind != "number":
        return key.kind == "category"
    if not key.is_whole:
        return False
    distinct = np.unique(key.values[key.filled])
    digits = np.log10(np.maximum(np.abs(distinct), 1)).astype(int)
    long_codes = digits.min() == digits.max() >= 5
    counted = np.mean(np.diff(distinct) == 1) > 0.8
    drawn = len(distinct) >= 50 and unevenness(distinct) < 1.7 / np.sqrt(len(distinct))
    return bool(is_named_like_id(key.name) or long_codes or counted or drawn)


def _is_erratic(levels: np.ndarray, classes: np.ndarray) -> bool:
    """A label that a measurement settles is constant within its values too, but changes seldom along them."""
    labels = indicators(classes)
    return bool(beyond_trend(levels, labels).var(0).sum() > labels.var(0).sum() / 2)


def _has_trend(levels: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the size of a number says something of the label, as that of an id does not."""
    means = means_by(levels, indicators(classes))
    explained = 1 - beyond_trend(np.arange(len(means)), means).var(0).sum() / means.var(0).sum()
    return bool(explained * len(means) > chdtri(KNOTS - 1, 0.01))


def _whole_levels(levels: np.ndarray) -> np.ndarray:
    """The positions of a bounded sample that keeps levels together, up to a bounded size each."""
    rng, sizes = np.random.default_rng(0), np.bincount(levels)
    order = rng.permutation(len(sizes))
    chosen = np.zeros(len(sizes), bool)
    chosen[order] = np.cumsum(np.minimum(sizes, MOST_ROWS_OF_A_LEVEL)[order]) <= quick_model.ROWS
    return np.flatnonzero(chosen[levels] & (rng.random(len(levels)) * sizes[levels] < MOST_ROWS_OF_A_LEVEL))


def _persisting(key: Key, others: Features, levels: np.ndarray) -> tuple[bool, bool]:
    """Whether some other column persists within the levels while it varies; and whether one is fixed within them."""
    measurements = attributes = False
    first_rows = np.unique(levels, return_index=True)[1]
    for column, block in others.blocks()[:MOST_OTHER_COLUMNS]:
        codes = numbered(block[:, 0])
        if column.kind == "category":
            values = indicators(numbered(np.minimum(codes, 20)))
        else:
            values = quick_model.standardised(block[:, :1])
        if persistence(levels, values if key.kind == "category" else beyond_trend(levels, values)).at_least(0.3):
            is_fixed = np.mean(codes == codes[first_rows][levels]) > 0.99
            measurements, attributes = measurements or not is_fixed, attributes or is_fixed
    return bool(measurements), bool(attributes)


def _matters(entity: Entity, features: Features, classes: np.ndarray) -> bool:
    """Whether the label still persists once the features have explained what they can on other levels."""
    if not features.blocks():
        return True
    levels = numbered(entity.key.values[entity.rows])
    sample = features.take(entity.rows).without([entity.key.name] if entity.is_id else [])
    errors = quick_model.held_out_errors(sample, numbered(classes[entity.rows]), [quick_model.random_parts(levels)])
    return persistence(levels, errors).at_least(FAINTEST)
