"""Fits a recipe to encoded rows, and gets scores from the result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from selector.data.features import Features
from selector.metrics.tally import ratio
from selector.models.encoding import Encoder
from selector.models.recipe import Recipe, weight_parameter


@dataclass(frozen=True)
class Fitted:
    encoder: Encoder | None
    estimators: list[Any]  # the transforming steps, then the model
    classes: int

    def scores(self, features: Features) -> np.ndarray:
        return self.scores_of(self.encoder.transform(features) if self.encoder else features.frame)

    def scores_of(self, inputs: Any) -> np.ndarray:
        """(rows,) for the positive of two classes, otherwise (rows, classes)."""
        *steps, model = self.estimators
        for step in steps:
            inputs = step.transform(inputs)
        seen = np.asarray(getattr(model, "classes_", range(self.classes))).astype(int)
        absent = 0.0
        if hasattr(model, "predict_proba"):
            found = np.asarray(model.predict_proba(inputs), float)
        elif hasattr(model, "decision_function"):
            found = np.asarray(model.decision_function(inputs), float)
            found = np.column_stack([-found, found]) if found.size == len(found) else found
            absent = -10.0
        else:
            decided = np.asarray(model.predict(inputs)).ravel()
            if not np.isin(decided, seen).all():
                raise ValueError("predict returned something other than the class indices that fit was given")
            found = (decided[:, None] == seen).astype(float)
        if found.shape != (inputs.shape[0], len(seen)):
            raise ValueError(f"expected scores shaped {(inputs.shape[0], len(seen))}, found {found.shape}")
        if not np.isfinite(found).all():
            raise ValueError("the model returned NaN or infinite scores")
        scores = np.full((len(found), self.classes), absent)
        scores[:, seen] = found
        return scores[:, 1].copy() if self.classes == 2 else scores


@dataclass(frozen=True)
class Training:
    inputs: Any
    truth: np.ndarray
    classes: int
    regrets: np.ndarray  # of getting each row wrong
    stopping: np.ndarray | None  # rows for early stopping, where a random draw would split groups or times
    must_keep_units: bool
    seed: int
    threads: int = 1


def fit_estimators(recipe: Recipe, training: Training) -> list[Any]:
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
