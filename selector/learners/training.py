"""Fits a recipe to encoded rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from selector.core.tally import ratio
from selector.learners.recipe import Recipe, weight_parameter


@dataclass(frozen=True)
class TrainingRows:
    inputs: Any
    truth: np.ndarray
    classes: int
    regrets: np.ndarray  # of getting each row wrong
    stopping: np.ndarray | None  # rows for early stopping, where a random draw would split groups or times
    must_keep_units: bool
    seed: int
    threads: int = 1


def fit_estimators(recipe: Recipe, training: TrainingRows) -> list[Any]:
    *steps, model = (part.build(training.seed) for part in recipe.parts)
    inputs, truth, regrets = training.inputs, training.truth, training.regrets
    if truth.min() == truth.max():
        from sklearn.dummy import DummyClassifier

        return [DummyClassifier().fit(inputs, truth)]
    if not recipe.leaves_input_alone:
        inputs = inputs.copy()

    aside: dict[str, Any] = {}
    stops_early = _stops_early(model, len(truth))
    if stops_early and training.must_keep_units and not has_fit_parameter(model, "X_val"):
        raise ValueError("its early stopping draws random rows, which would split groups or times. Turn it off")
    if stops_early and training.stopping is not None and has_fit_parameter(model, "X_val"):
        held = training.stopping
        aside = {"X_val": inputs[held], "y_val": truth[held]}
        inputs, truth, regrets = inputs[~held], truth[~held], regrets[~held]
        model.set_params(early_stopping=True)

    kept = []
    for step in steps:
        if hasattr(step, "fit_resample"):
            by_class = ratio(np.bincount(truth, regrets), np.bincount(truth))
            inputs, truth = step.fit_resample(inputs, truth)
            regrets = regrets[step.sample_indices_] if hasattr(step, "sample_indices_") else by_class[truth]
            continue
        fit_both = getattr(step, "fit_transform", None)
        inputs = fit_both(inputs, truth) if fit_both else step.fit(inputs, truth).transform(inputs)
        kept.append(step)
        if aside:
            aside["X_val"] = step.transform(aside["X_val"])

    if recipe.weights != "none":
        weights = regrets if recipe.weights == "costs" else 1 / np.bincount(truth)[truth]
        if aside:
            by_class = ratio(np.bincount(truth, weights, training.classes), np.bincount(truth, None, training.classes))
            aside["sample_weight_val"] = by_class[aside["y_val"]]
        aside[str(weight_parameter(model))] = weights / weights.mean()
    if recipe.rows_per_tree and len(truth) > recipe.rows_per_tree and model.max_samples is None and model.bootstrap:
        model.set_params(max_samples=recipe.rows_per_tree)
    _fit(model, inputs, truth, aside, training.threads)
    return [*kept, model]


def _stops_early(model: Any, rows: int) -> bool:
    if not type(model).__module__.startswith("sklearn.") or not getattr(model, "validation_fraction", None):
        return False
    setting = getattr(model, "early_stopping", model.n_iter_no_change is not None)
    return rows > 10_000 if setting == "auto" else bool(setting)


def _fit(model: Any, inputs: Any, truth: np.ndarray, options: dict[str, Any], threads: int) -> None:
    if type(model).__name__ == "XGBClassifier" and len(lacking := np.flatnonzero(np.bincount(truth) == 0)):
        # XGBoost refuses gaps in the labels; weightless rows stand in for the classes a fold lacks.
        weights = np.append(options.get("sample_weight", np.ones(len(truth))), np.zeros(len(lacking)))
        inputs, truth = np.vstack([inputs, inputs[: len(lacking)]]), np.append(truth, lacking)
        options = options | {"sample_weight": weights}
    # A forest grows the same trees on any number of threads, but would sum their votes in varying order.
    spread = threads > 1 and type(model).__module__ == "sklearn.ensemble._forest" and model.n_jobs is None
    if spread:
        model.set_params(n_jobs=threads)
    model.fit(inputs, truth, **options)
    if spread:
        model.set_params(n_jobs=None)
