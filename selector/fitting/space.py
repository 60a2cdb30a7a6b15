"""A search space in Optuna's terms, and back."""

import json
import math
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from selector.config.candidates import Range
from selector.core.documents import Params
from selector.learners.recipe import Recipe, Space

EDGE = 0.03  # of a range


def _label(choice: Any) -> str:
    """Optuna sees every choice as text: it warns about lists, and takes 1 and True for the same."""
    return json.dumps(choice, default=repr)


def _is_whole(dimension: Range) -> bool:
    return isinstance(dimension.low, int) and isinstance(dimension.high, int)


def distributions(space: Space, recipe: Recipe) -> dict[str, BaseDistribution]:
    found: dict[str, BaseDistribution] = {}
    for name, each in space.items():
        if not isinstance(each, Range):
            found[name] = CategoricalDistribution(list(dict.fromkeys(map(_label, each))))
        elif _is_whole(each) and not isinstance(recipe.value(name), float):
            found[name] = IntDistribution(int(each.low), int(each.high), log=each.log)
        else:
            found[name] = FloatDistribution(each.low, each.high, log=each.log)
    return found


def values(space: Space, drawn: Params) -> Params:
    return {
        name: drawn[name] if isinstance(each, Range) else next(c for c in each if _label(c) == drawn[name])
        for name, each in space.items()
    }


def untuned_point(space: Space, recipe: Recipe) -> Params | None:
    """The recipe as it stands, if the space holds it."""
    point = {}
    for name, each in space.items():
        value = recipe.value(name)
        if not isinstance(each, Range):
            value = _label(value)
            if value not in map(_label, each):
                return None
        elif isinstance(value, bool) or not isinstance(value, int | float) or not each.low <= value <= each.high:
            return None
        point[name] = value
    return point


def at_edges(space: Space, params: Params) -> dict[str, float]:
    """The ranges whose chosen value lies at one end, with that end."""
    ends = {}
    for name, each in space.items():
        if isinstance(each, Range):
            scale = math.log if each.log else float
            place = (scale(params[name]) - scale(each.low)) / (scale(each.high) - scale(each.low))
            if not EDGE < place < 1 - EDGE:
                ends[name] = each.low if place < 0.5 else each.high
    return ends
