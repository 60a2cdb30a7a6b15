"""`data.monotone`: the features along which the positive class's probability may move one way only."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from selector.core.errors import InputError
from selector.tables.features import Features

_SIGNS = {"increasing": 1, "decreasing": -1}


def with_directions(features: Features, directions: Mapping[str, str], truth: np.ndarray) -> Features:
    """`directions` are by header."""
    if not directions:
        return features
    key = ("data", "monotone")
    if truth.max() > 1:
        raise InputError("a direction is that of the positive class, which takes two classes. Remove it.", key)
    kinds = {column.name: column.kind for column in features.used}
    for name in directions:
        if name not in kinds:
            message = f"{name!r} is no feature of a fitted model. Remove it here, or list it under `data.keep`."
            raise InputError(message, (*key, name))
        if kinds[name] not in ("number", "boolean"):
            message = f"{name!r} is a {kinds[name]}, so it has no direction. Turn it into a number first."
            raise InputError(message, (*key, name))
    signs = {name: _SIGNS[way] for name, way in directions.items()}
    return replace(
        features, columns=tuple(replace(each, direction=signs.get(each.name, 0)) for each in features.columns)
    )
