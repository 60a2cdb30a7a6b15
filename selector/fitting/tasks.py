"""The work done in a worker: one fit of one recipe."""

import copy
import random
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from selector.core.folds import Folds
from selector.core.record import ShuffledScores
from selector.core.threads import in_threads
from selector.data.dataset import Dataset
from selector.fitting.execution.worker import stop_the_clock
from selector.fitting.texts import LearntTexts
from selector.learners.by_column import translated
from selector.learners.encoding import Encoder, Encoding, fit_encoder
from selector.learners.final_fit import FinalFit, finalise
from selector.learners.monotone import require_monotone
from selector.learners.predictor import Predictor
from selector.learners.recipe import Recipe
from selector.learners.shuffling import shuffled_scores
from selector.learners.training import TrainingRows, fit_predictor
from selector.tables.features import Features, Parts
from selector.tables.sparse import stored_arrays

KEPT_BYTES = 300e6  # of encoded folds in each worker


@dataclass(frozen=True)
class FoldTask:
    recipe: Recipe
    fold: int
    shuffle: bool  # whether to score with each feature shuffled too


@dataclass(frozen=True)
class FinalTask:
    recipe: Recipe
    to_store: bool
    threads: int


@dataclass(frozen=True)
class FoldFit:
    scores: np.ndarray
    seconds: float
    warnings: tuple[str, ...]
    shuffled: ShuffledScores | None
    overhead: float = 0.0  # seconds of encoding and shuffling


@dataclass
class Fitter:
    """The data, sent to each worker once, and the encoded folds that its candidates share."""

    features: Features
    truth: np.ndarray
    classes: int
    regrets: np.ndarray
    folds: Folds
    seed: int
    must_keep_units: bool  # in inner splits too, as the config has asked for groups or time
    weights: np.ndarray | None = None
    text_parts: Mapping[int | None, Mapping[str, Parts]] = field(default_factory=dict)  # by fold; None for all rows
    _encoded: dict[tuple[int, Encoding], tuple[Encoder, np.ndarray, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, folds: Folds, seed: int, texts: LearntTexts) -> "Fitter":
        problem = dataset.problem
        truth, right = problem.truth, problem.actions.for_class
        total = sum(problem.costs.incurred(truth, action) for action in right)
        regrets = (total - problem.classes * problem.costs.incurred(truth, right[truth])) / (problem.classes - 1)
        regrets = np.maximum(regrets, 0) * problem.class_factors[truth]
        must_keep_units = bool(dataset.split.group or dataset.split.time) and not dataset.split.automatic
        return cls(
            dataset.features,
            problem.truth,
            problem.classes,
            regrets,
            folds,
            seed,
            must_keep_units,
            problem.given_weights,
            texts.parts,
        )

    def __call__(self, task: FoldTask | FinalTask) -> FoldFit | FinalFit:
        with warnings.catch_warnings(record=True) as caught, _seeded(self.seed), in_threads():
            warnings.simplefilter("always")
            if isinstance(task, FinalTask):
                return self._final(task)
            fit = self._fold(task)
        said = (f"{each.category.__name__}: {str(each.message).strip().partition(chr(10))[0][:200]}" for each in caught)
        return replace(fit, warnings=tuple(dict.fromkeys(said))[:3])

    def _features(self, fold: int | None) -> Features:
        return self.features.with_parts(self.text_parts.get(fold, {}))

    def _fold(self, task: FoldTask) -> FoldFit:
        received = time.perf_counter()
        fold, features, encoder = self.folds.folds[task.fold], self._features(task.fold), None
        train_rows, test_rows = self.folds.train(fold), self.folds.test(fold)
        if task.recipe.encoding is None:
            train, test = features.take(train_rows).frame, features.take(test_rows).frame
        else:
            encoder, train, test = self._encode(features, task.fold, task.recipe.encoding)
        started = time.perf_counter()
        predictor = self._fit(task.recipe, features, encoder, train, train_rows)
        scores = predictor.scores_of(test if task.recipe.leaves_input_alone else copy.copy(test))
        seconds = time.perf_counter() - started
        shuffled = shuffled_scores(predictor, features, test_rows, self.truth, self.seed) if task.shuffle else None
        return FoldFit(scores, seconds, (), shuffled, time.perf_counter() - received - seconds)

    def _encode(self, features: Features, index: int, encoding: Encoding) -> tuple[Encoder, np.ndarray, np.ndarray]:
        if (index, encoding) not in self._encoded:
            while self._encoded_bytes() > KEPT_BYTES:
                del self._encoded[next(iter(self._encoded))]
            fold = self.folds.folds[index]
            encoder, train = self._fit_encoder(features, self.folds.train(fold), encoding)
            self._encoded[index, encoding] = encoder, train, encoder.transform(features, self.folds.test(fold))
        return self._encoded[index, encoding]

    def _encoded_bytes(self) -> int:
        matrices = [matrix for _, train, test in self._encoded.values() for matrix in (train, test)]
        return sum(array.nbytes for matrix in matrices for array in stored_arrays(matrix))

    def _fit_encoder(self, features: Features, rows: np.ndarray, encoding: Encoding) -> tuple[Encoder, np.ndarray]:
        return fit_encoder(features, rows, self.truth[rows], self.classes, self.folds.inner_units[rows], encoding)

    def _fit(
        self,
        recipe: Recipe,
        features: Features,
        encoder: Encoder | None,
        inputs: Any,
        rows: np.ndarray,
        threads: int = 1,
    ) -> Predictor:
        if encoder and recipe.by_column:
            recipe = _for_encoder(recipe, features, encoder)
        training = TrainingRows(
            inputs,
            self.truth[rows],
            self.classes,
            self.regrets[rows],
            self._stopping(rows),
            self.must_keep_units,
            self.seed,
            threads,
            weights=None if self.weights is None else self.weights[rows],
            directions=encoder.directions(features) if encoder and features.has_directions else None,
        )
        predictor = fit_predictor(recipe, encoder, training)
        if features.has_directions:
            require_monotone(predictor, features)
        return predictor

    def _stopping(self, rows: np.ndarray) -> np.ndarray | None:
        """A tenth of the rows, in whole units: the latest by time, otherwise a random draw."""
        units = self.folds.units
        if self.folds.by_time:
            held = units[rows] >= np.quantile(units[rows], 0.9, method="higher")
        elif units.max() + 1 < len(units):
            present, which = np.unique(units[rows], return_inverse=True)
            held = (np.random.default_rng(self.seed).permutation(len(present)) % 10 == 0)[which]
        else:
            return None
        # The model must still see every class, so one that only those rows hold stays in training.
        held &= np.isin(self.truth[rows], self.truth[rows][~held])
        return held if held.any() else None

    def _final(self, task: FinalTask) -> FinalFit:
        self._encoded.clear()
        rows, recipe, features = np.arange(len(self.truth)), task.recipe, self._features(None)
        encoder, inputs = (
            self._fit_encoder(features, rows, recipe.encoding) if recipe.encoding else (None, features.frame)
        )
        predictor = self._fit(recipe, features, encoder, inputs, rows, task.threads)
        stop_the_clock()  # storing is selector's work, and can take longer than a small fit
        return finalise(predictor, features, task.to_store)


def _for_encoder(recipe: Recipe, features: Features, encoder: Encoder) -> Recipe:
    (model,), sources = recipe.parts, encoder.sources(features)
    names = [column.name for column in features.used]
    given = model.defaults() | model.params
    moved = {name: translated(name, value, names, sources) for name, value in given.items()}
    return replace(
        recipe, parts=(model.with_params({name: moved[name] for name in given if moved[name] is not given[name]}),)
    )


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """For estimators that draw from the global generators, which are then put back."""
    before = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
