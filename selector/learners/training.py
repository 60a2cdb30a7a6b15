"""Fits a recipe to encoded rows."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from selector.core.tally import ratio
from selector.learners.encoding import Encoder
from selector.learners.monotone import with_directions, wrong_signs
from selector.learners.predictor import Predictor
from selector.learners.recipe import Recipe, fit_takes, weight_parameter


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
    weights: np.ndarray | None = None  # the user's
    directions: np.ndarray | None = None  # by input, if some are monotone
    class_factors: tuple[float, ...] = ()  # as in `Predictor`


def fit_predictor(recipe: Recipe, encoder: Encoder | None, training: TrainingRows) -> Predictor:
    from sklearn.exceptions import ConvergenceWarning

    thrift = recipe.thrift_left
    *steps, last = recipe.parts
    recipe = replace(recipe, parts=(*steps, last.with_params(thrift.grown(last.params, *training.inputs.shape))))
    with warnings.catch_warnings():
        if thrift.is_rough:
            warnings.simplefilter("ignore", ConvergenceWarning)
            training = replace(training, inputs=training.inputs.astype(np.float32))
        return Predictor(encoder, _fit_estimators(recipe, training), training.classes, training.class_factors)


def _fit_estimators(recipe: Recipe, training: TrainingRows) -> list[Any]:
    *steps, last = recipe.parts
    if training.directions is not None:
        last = with_directions(last, training.directions)
    model, inputs, truth = last.build(training.seed), training.inputs, training.truth
    if truth.min() == truth.max():
        from sklearn.dummy import DummyClassifier

        return [DummyClassifier().fit(inputs, truth)]
    if not recipe.leaves_input_alone:
        inputs = inputs.copy()
    weights = training.weights if weight_parameter(model) else None
    if recipe.weights == "costs":
        weights = training.regrets if weights is None else training.regrets * weights

    aside: dict[str, Any] = {}
    weights_aside = None
    stops_early = _stops_early(model, len(truth))
    if stops_early and training.must_keep_units and not fit_takes(model, "X_val"):
        if getattr(model, "early_stopping", None) != "auto":
            raise ValueError("its early stopping draws random rows, which would split groups or times. Turn it off")
        model.set_params(early_stopping=False)  # nobody asked for it
    if stops_early and training.stopping is not None and fit_takes(model, "X_val"):
        held = training.stopping
        aside = {"X_val": inputs[held], "y_val": truth[held]}
        inputs, truth = inputs[~held], truth[~held]
        weights, weights_aside = (None, None) if weights is None else (weights[~held], weights[held])
        model.set_params(early_stopping=True)

    kept = []
    for step in (part.build(training.seed) for part in steps):
        if hasattr(step, "fit_resample"):
            inputs, truth, weights = _resampled(step, inputs, truth, weights)
            continue
        fit_both = getattr(step, "fit_transform", None)
        inputs = fit_both(inputs, truth) if fit_both else step.fit(inputs, truth).transform(inputs)
        kept.append(step)
        if aside:
            aside["X_val"] = step.transform(aside["X_val"])

    if recipe.weights == "balanced":  # after any resampling, which changes the classes' sizes
        factors = ratio(np.ones(1), np.bincount(truth, weights, training.classes))
        weights = factors[truth] * (1 if weights is None else weights)
        if aside:
            weights_aside = factors[aside["y_val"]] * (1 if weights_aside is None else weights_aside)
    if weights is not None:
        # With a mean of 1, the unit of the weights does not change how strongly a model is regularised.
        aside |= {"sample_weight_val": weights_aside / weights.mean()} if weights_aside is not None else {}
        aside[str(weight_parameter(model))] = weights / weights.mean()
    most = recipe.thrift.rows_per_tree
    if most and len(truth) > most and model.max_samples is None and model.bootstrap:
        model.set_params(max_samples=most)
    _fit(model, inputs, truth, aside, training.threads if recipe.takes_threads else 1)
    if training.directions is not None:
        _mend_signs(model, inputs, truth, aside, training.directions)
    return [*kept, model]


def _resampled(
    sampler: Any, inputs: Any, truth: np.ndarray, weights: np.ndarray | None
) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """A row that the sampler makes up gets the mean weight of its class."""
    inputs, sampled = sampler.fit_resample(inputs, truth)
    if weights is None:
        return inputs, sampled, None
    if hasattr(sampler, "sample_indices_"):
        return inputs, sampled, weights[sampler.sample_indices_]
    return inputs, sampled, ratio(np.bincount(truth, weights), np.bincount(truth))[sampled]


def _mend_signs(model: Any, inputs: Any, truth: np.ndarray, options: dict[str, Any], directions: np.ndarray) -> None:
    """Fits a linear model again without the inputs whose coefficients point the wrong way."""
    unused = np.zeros(len(directions), bool)
    while len(wrong := wrong_signs(model, directions)):
        unused[wrong] = True
        model.fit(inputs * ~unused, truth, **options)
        model.coef_[:, unused] = 0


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
    if threads > 1:
        model.set_params(n_jobs=threads)
    model.fit(inputs, truth, **options)
    if threads > 1:  # on several threads it would sum the votes of its trees in varying order
        model.set_params(n_jobs=None)
