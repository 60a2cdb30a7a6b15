"""The split that the data calls for, where the config names none."""

from collections.abc import Collection

import numpy as np

from selector.config.schema import Validation
from selector.core.split import Split
from selector.data.dependence.clocks import find_clock, tells_time
from selector.data.dependence.columns import keys_of
from selector.data.dependence.entities import find_entity
from selector.data.dependence.row_order import order_matters
from selector.data.dependence.statistics import merged_classes
from selector.data.split_column import ORDER_STRETCHES, split_values
from selector.tables.features import Features
from selector.tables.screening import is_named_like_id
from selector.tables.table import Table

FEWEST_ROWS = 60


def choose_split(
    table: Table, features: Features, truth: np.ndarray, skipped: Collection[str], validation: Validation
) -> Split:
    if len(truth) < FEWEST_ROWS or truth.min() == truth.max():
        return Split()
    classes, keys = merged_classes(truth), list(keys_of(table, features, skipped))
    entity = clock = groups = None
    if validation.group is None:
        entity = find_entity(
            [key for key in keys if not tells_time(key) or is_named_like_id(key.name)], features, classes
        )
    if entity and len(np.unique(entity.key.values[entity.key.filled])) < validation.folds:
        entity = None
    if entity:
        keys = [key for key in keys if key is not entity.key]
        groups = split_values(table, "group", entity.key.name, lenient=True)
    if validation.time is None:
        clock = find_clock(keys, features, classes, groups)
    if clock and len(np.unique(clock.values[clock.filled])) < validation.folds + 2:
        clock = None

    if entity is None and clock is None:
        may_follow_order = validation.time is None and validation.folds <= ORDER_STRETCHES
        by_order = may_follow_order and order_matters(features, truth, classes)
        return Split(by_order=by_order, automatic=by_order)
    # A text that recurs is still worth reading, and a model that served returning texts would have to store them.
    is_text = bool(entity and entity.key.name in features.texts)
    return Split(
        group=entity.key.name if entity else None,
        time=clock.name if clock else None,
        automatic=True,
        mixed=bool(entity and entity.mixed) and not is_text,
        group_is_feature=bool(entity and not entity.is_id) or is_text,
    )
