"""Tells a clock from an attribute. Holding out whole stretches of a clock costs more than shuffled folds do."""

import re
from collections.abc import Iterable

import numpy as np

from selector.data.dependence import quick_model
from selector.data.dependence.columns import Key
from selector.data.dependence.statistics import (
    beyond_trend,
    indicators,
    numbered,
    persistence,
    some_rows,
    stretches,
    unevenness,
)
from selector.tables.features import Features

_TIME_NAME = re.compile(r"(?i)time|date|day|week|month|year|quarter|period|epoch|stamp|(^|[\W_])(t|ts|dt|at|on)$")
# Seconds, milliseconds, microseconds and nanoseconds since 1970; then yyyymm and yyyymmdd.
_TIME_RANGES = [*((6e8 * 1000**power, 4e9 * 1000**power) for power in range(4)), (1900e2, 2100e2), (1900e4, 2100e4)]
LONGEST_CYCLE = 31  # up to this, a number may be the hour, day or month, which come round again
FEWEST_MOMENTS = 8
FEWEST_UNNAMED_MOMENTS = 40
MOST_BLANKS = 0.2
SCREENED_ROWS = 20_000
STRETCHES = 12
MOST_TRIED = 2


def tells_time(key: Key) -> bool:
    """Whether its type, name or range say so."""
    if key.kind != "number" or not len(key.filled):
        return key.kind == "date"
    low, high = np.nanmin(key.values), np.nanmax(key.values)
    named = bool(_TIME_NAME.search(key.name)) and high > LONGEST_CYCLE
    return named or (key.is_feature and any(first <= low and high <= last for first, last in _TIME_RANGES))


def find_clock(keys: Iterable[Key], features: Features, classes: np.ndarray, groups: np.ndarray | None) -> Key | None:
    swings = [(_swings(key, features, classes), key) for key in keys if key.kind != "category"]
    suspects = [key for swing, key in sorted(swings, key=lambda each: -each[0]) if swing]
    return next((key for key in suspects[:MOST_TRIED] if stretches_cost_more(key, features, classes, groups)), None)


def _swings(key: Key, features: Features, classes: np.ndarray) -> float:
    """How surely the label, or what the features say of it, comes and goes along the column; 0 if it does not."""
    if len(key.filled) < (1 - MOST_BLANKS) * len(classes):
        return 0.0
    rows = key.filled[some_rows(len(key.filled), SCREENED_ROWS)]
    values, evident = key.values[rows], tells_time(key)
    if not evident and not (key.is_feature and (key.is_whole or (np.diff(values) >= 0).all())):
        return 0.0
    if key.kind == "number" and unevenness(values) > 0.25:  # time passes steadily; durations and amounts bunch up
        return 0.0
    places, labels = numbered(values), indicators(classes[rows])
    if places.max() + 1 < (FEWEST_MOMENTS if evident else FEWEST_UNNAMED_MOMENTS):
        return 0.0
    if not evident:
        # It may as well number the stores, so neighbouring values must be alike, not just rows of one value.
        means = np.column_stack([np.bincount(places, column) for column in labels.T]) / np.bincount(places)[:, None]
        return _roughness(np.arange(len(means)), means, smallest=3, least=0.05)
    series = [labels, *_effects(features.take(rows), classes[rows])]
    return max(_roughness(places, each, smallest=8, least=0.003) for each in series)


def _effects(features: Features, classes: np.ndarray) -> list[np.ndarray]:
    """Each row's part in the link between the label and each of the first few numbers."""
    labels = indicators(classes)
    numbers = quick_model.standardised(features.numbers[:, :10])
    return [(labels - labels.mean(0)) * column[:, None] for column in numbers.T]


def _roughness(places: np.ndarray, values: np.ndarray, smallest: int, least: float) -> float:
    left = beyond_trend(places, values)
    counts = [count for count in (16, 32, 64, 128, 256, 512) if count * smallest <= len(places)]
    found = [persistence(stretches(places, count), left) for count in counts]
    return max((each.errors for each in found if each.at_least(least)), default=0.0)


def stretches_cost_more(key: Key, features: Features, classes: np.ndarray, groups: np.ndarray | None) -> bool:
    """Both ways of splitting keep `groups` together, so that only time makes the difference."""
    rows = key.filled[some_rows(len(key.filled), quick_model.ROWS)]
    places, sample, labels = numbered(key.values[rows]), features.take(rows), numbered(classes[rows])
    by_group = [] if groups is None else [quick_model.random_parts(numbered(groups[rows]))]
    extra = None if key.is_feature else places

    def losses(parts: np.ndarray) -> np.ndarray:
        return (quick_model.held_out_errors(sample, labels, [parts, *by_group], extra) ** 2).sum(1)

    shuffled = losses(quick_model.random_parts(np.arange(len(rows))))
    added = losses(stretches(places, STRETCHES) % quick_model.PARTS) - shuffled
    return bool(added.mean() > max(0.02 * shuffled.mean(), 3 * added.std() / np.sqrt(len(added))))
