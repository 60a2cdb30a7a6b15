"""Makes a model monotone in the columns of `data.monotone`, or says why it cannot be."""

from dataclasses import replace
from typing import Any

import numpy as np

from selector.learners.by_column import DIRECTIONS
from selector.learners.part import Part
from selector.learners.predictor import Predictor
from selector.learners.recipe import Recipe
from selector.tables.features import Features

PROBED_ROWS, PROBED_VALUES = 20, 12
_PARAMETERS = {
    **dict.fromkeys(("LGBMClassifier", "XGBClassifier", "CatBoostClassifier"), "monotone_constraints"),
    **dict.fromkeys(("DecisionTreeClassifier", "ExtraTreeClassifier", "RandomForestClassifier"), "monotonic_cst"),
    **dict.fromkeys(("ExtraTreesClassifier", "HistGradientBoostingClassifier"), "monotonic_cst"),
}


def why_not_monotone(recipe: Recipe) -> str | None:
    model = recipe.parts[-1]
    if recipe.encoding is None or any(not hasattr(step.source, "fit_resample") for step in recipe.parts[:-1]):
        return "its own preprocessing hides which input each column becomes"
    if model.kind.__name__ not in _PARAMETERS and not is_linear(model.kind):
        return f"{model.kind.__name__} takes no such constraint"
    if any(value is not None for name, value in (model.defaults() | model.params).items() if name in DIRECTIONS):
        return "it has directions of its own among its parameters; move them to `data.monotone`"
    return None


def is_linear(kind: type) -> bool:
    module = kind.__module__
    return module.startswith("sklearn.linear_model.") or (
        module.startswith("sklearn.") and kind.__name__ == "LinearSVC"
    )


def with_directions(model: Part, directions: np.ndarray) -> Part:
    """`directions` are by encoded input. A linear model has no such parameter; see `wrong_signs`."""
    if (name := _PARAMETERS.get(model.kind.__name__)) is None:
        return model
    as_demanded = tuple if model.kind.__name__ == "XGBClassifier" else list
    return model.with_params({name: as_demanded(directions.tolist())})


def wrong_signs(model: Any, directions: np.ndarray) -> np.ndarray:
    """The inputs that a fitted linear model must do without."""
    return np.flatnonzero(model.coef_[0] * directions < 0) if is_linear(type(model)) else np.array([], int)


def require_monotone(predictor: Predictor, features: Features) -> None:
    """Some settings make a library ignore the constraint, so it is tried on a few rows."""
    rows = np.linspace(0, len(features) - 1, PROBED_ROWS).astype(int).repeat(PROBED_VALUES)
    for position, (column, block) in enumerate(features.blocks()):
        if not column.direction or np.isnan(block).all():
            continue
        probe = replace(features, frame=None).take(rows)
        values = np.nanquantile(block[:: max(len(block) // 10_000, 1)], np.linspace(0, 1, PROBED_VALUES))
        probe.blocks()[position][1][:, 0] = np.tile(values, PROBED_ROWS)
        steps = np.diff(predictor.scores(probe).reshape(PROBED_ROWS, PROBED_VALUES))
        if (column.direction * steps < -1e-7).any():
            raise ValueError(f"with these settings it is not monotone in {column.name!r}, so it is set aside")
