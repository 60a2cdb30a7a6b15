"""Tells a clock from an attribute. Holding out whole stretches of a clock costs more than shuffled folds do."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from selector.data.dependence import quick_model
from selector.data.dependence.columns import Key
from selector.data.dependence.statistics import (
    SURE,
    beyond_trend,
    indicators,
    means_by,
    numbered,
    persistence,
    some_rows,
    stretches,
    unevenness,
)
from selector.tables.features import Features

# The last word says what a column holds: `order_day` and `week_no` count time, `day_minutes` and `monthly_fee` do not.
_TIME_NAME = re.compile(
    r"(?:^|_)(date|time|datetime|timestamp|day|week|month|year|quarter|period|epoch|t|ts|dt|at|on)"
    r"(?:_?(?:id|no|nr|num|number|index))?$"
)
_EPOCHS = [(6e8 * 1000**power, 4e9 * 1000**power) for power in range(4)]  # since 1970, in seconds to nanoseconds
# Up to this, a number that is so named may be the day, the hour or the month, which come round again.
_CYCLES = {"day": 31, "date": 31, "time": 24, "month": 12}
FEWEST_MOMENTS = 8
FEWEST_UNNAMED_MOMENTS = 40
MOST_UNEVEN = 0.25
MOST_BLANKS = 0.2
SCREENED_ROWS = 20_000
STRETCHES = 12
MOST_TRIED = 2
MOST_STEPS = 2
MOMENTS_FOR_A_STEP = 25  # with fewer, steps would explain every spell away
MOST_NUMBERS = 10  # features whose effects are allowed for, and looked at
SURE_OF_A_DATE = 3.0  # standard errors; fewer than usual, as few columns tell the time
SCALES = (16, 32, 64, 128, 256, 512, 2048)  # stretches


def tells_time(key: Key) -> bool:
    """Whether its type, name or range say so."""
    if key.kind != "number" or not len(key.filled):
        return key.kind in ("date", "period")
    if found := _TIME_NAME.search(_in_words(key.name)):
        return bool(np.nanmax(key.values) > _CYCLES.get(found[1], 0))
    return _is_timestamp(key)


def _in_words(name: str) -> str:
    """`OrderDay` and `order day` as `order_day`."""
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def mark_times(features: Features) -> Features:
    """Notes the features that are timestamps, or count time steadily."""
    times = set()
    for column, block in features.blocks():
        key = Key(column.name, column.kind, block[:, 0], is_feature=True)
        if column.kind in ("number", "date") and tells_time(key) and _passes_steadily(key, key.values[key.filled]):
            times.add(column.name)
    return replace(features, columns=tuple(replace(each, tells_time=each.name in times) for each in features.columns))


def _passes_steadily(key: Key, values: np.ndarray) -> bool:
    """Durations and amounts bunch up, whatever their names."""
    return _is_timestamp(key) or unevenness(values) <= MOST_UNEVEN


def _is_timestamp(key: Key) -> bool:
    """A date, or a feature that is one written as a number. An id that was left out may look the same."""
    if key.kind != "number" or not key.is_feature:
        return key.kind in ("date", "period")
    low, high = np.nanmin(key.values), np.nanmax(key.values)
    if any(first <= low and high <= last for first, last in _EPOCHS):
        return True
    for scale in (1, 100):  # yyyymm, yyyymmdd
        if 1900_00 * scale <= low and high <= 2100_00 * scale:
            months = key.values[key.filled] // scale % 100
            return bool(((months >= 1) & (months <= 12)).all())
    return False


@dataclass(frozen=True)
class _Swings:
    """How surely something comes and goes along a column."""

    errors: float = 0.0
    everywhere: bool = False  # rather than in one part of its range


def find_clock(keys: Iterable[Key], features: Features, classes: np.ndarray, groups: np.ndarray | None) -> Key | None:
    found = [(_swings(key, features, classes, groups), key) for key in keys if key.kind != "category"]
    for swings, key in sorted(found, key=lambda each: -each[0].errors)[:MOST_TRIED]:
        # Swings all along are what a held-out stretch cannot know, so they need no model to show it.
        if swings.errors and (swings.everywhere or stretches_cost_more(key, features, classes, groups)):
            return key
    return None


def _swings(key: Key, features: Features, classes: np.ndarray, groups: np.ndarray | None) -> _Swings:
    """Of the label, or of what the features say about it."""
    if len(key.filled) < (1 - MOST_BLANKS) * len(classes):
        return _Swings()
    rows = key.filled[some_rows(len(key.filled), SCREENED_ROWS)]
    values, evident = key.values[rows], tells_time(key)
    if not evident and not (key.is_feature and (key.is_whole or (np.diff(values) >= 0).all())):
        return _Swings()
    if not _passes_steadily(key, values):
        return _Swings()
    places, labels = numbered(values), indicators(classes[rows])
    if places.max() + 1 < (FEWEST_MOMENTS if evident else FEWEST_UNNAMED_MOMENTS):
        return _Swings()
    if not evident:
        # It may as well number the stores, so neighbouring values must be alike, not just rows of one value.
        means = means_by(places, labels)
        order = np.arange(len(means))
        return _roughness(order, _beyond_steps(order, means), None, least=0.05, errors=SURE)

    numbers = _plain_numbers(key, features, rows)
    left = _beyond_steps(places, labels, numbers, *(_calendar(values) if key.kind == "date" else ()))
    sampled_groups = None if groups is None else groups[rows]
    found = [_roughness(places, left, sampled_groups, least=0.003, errors=SURE_OF_A_DATE)]
    for column in numbers.T:
        effect = beyond_trend(places, left * column[:, None])
        found.append(_roughness(places, effect, sampled_groups, least=0.003, errors=SURE))
    return max(found, key=lambda each: each.errors)


def _beyond_steps(places: np.ndarray, labels: np.ndarray, *causes: np.ndarray) -> np.ndarray:
    """Beyond the trend and the sharpest steps. One or two, as at a pension age, last and make no clock."""
    steps: list[np.ndarray] = []
    left = beyond_trend(places, labels, *causes)
    for _ in range(min(places.max() // MOMENTS_FOR_A_STEP, MOST_STEPS)):
        # What is left changes sign at a step, so its running sum peaks there.
        running = sum(np.cumsum(np.bincount(places, column)) ** 2 for column in left.T)
        steps.append(places > np.argmax(running))
        left = beyond_trend(places, labels, *causes, *steps)
    return left


def _plain_numbers(key: Key, features: Features, rows: np.ndarray) -> np.ndarray:
    blocks = [block for column, block in features.blocks() if column.kind == "number" and column.name != key.name]
    columns = [block[rows] for block in blocks[:MOST_NUMBERS]]
    return quick_model.standardised(np.column_stack([np.zeros((len(rows), 0)), *columns]))


def _calendar(days: np.ndarray) -> list[np.ndarray]:
    """The hours, weekdays and seasons, if they come round often enough to be told from a spell."""
    span, found = np.ptp(days), []
    if span >= 14:
        found.append(np.eye(24)[(days % 1 * 24).astype(int) % 24])
    if span >= 70:
        found.append(np.eye(7)[np.floor(days).astype(int) % 7])
    if span >= 2 * 350:
        turns = 2 * np.pi * days / 365.25
        found += [np.sin(turns), np.cos(turns)]
    if span >= 4 * 350:
        found.append(np.eye(12)[np.floor(days).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12])
    return found


def _roughness(places: np.ndarray, left: np.ndarray, groups: np.ndarray | None, least: float, errors: float) -> _Swings:
    """At the scale where it is clearest. Rows of one group in one stretch count once."""
    best = _Swings()
    for count in (count for count in SCALES if count <= len(places) / 2):
        runs, values = stretches(places, count), left
        if groups is not None:
            _, first_rows, cells = np.unique(groups * count + runs, return_index=True, return_inverse=True)
            runs, values = runs[first_rows], means_by(cells, left)
        if (found := persistence(runs, values)).at_least(least, max(errors, best.errors)):
            quarters = [runs * 4 // count == quarter for quarter in range(4)]
            swinging = sum(
                persistence(runs[rows], values[rows]).at_least(found.share / 5, 1) for rows in quarters if rows.any()
            )
            best = _Swings(found.errors, everywhere=swinging >= 3 and found.errors >= errors + 1)
    return best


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
