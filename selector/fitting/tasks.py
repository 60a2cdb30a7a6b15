"""The work done in a worker: one fit of one recipe."""

import random
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from selector.core.folds import Folds
from selector.core.numbering import renumbered
from selector.core.record import ShuffledScores
from selector.core.threads import in_threads
from selector.data.dataset import Dataset
from selector.fitting.execution.worker import stop_the_clock
from selector.fitting.texts import LearntTexts
from selector.learners.by_column import translated
from selector.learners.encoder_fitting import fit_encoder, training_inputs
from selector.learners.encoding import Encoder, Encoding
from selector.learners.final_fit import FinalFit, finalise
from selector.learners.monotone import require_monotone
from selector.learners.predictor import Predictor
from selector.learners.recipe import Recipe
from selector.learners.shuffling import shuffled_scores
from selector.learners.training import TrainingRows, fit_predictor
from selector.tables.features import Features, Parts
from selector.tables.sparse import stored_arrays

KEPT_BYTES = 300e6  # of encoded folds in each worker
KEPT_ENCODERS = 40


@dataclass(frozen=True)
class FoldTask:
    recipe: Recipe
    fold: int
    shuffle: bool  # whether to score with each feature shuffled too
    threads: int = 1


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
    _encoders: dict[tuple[int | None, Encoding], Encoder] = field(default_factory=dict)
    _encoded: dict[tuple[object, ...], np.ndarray] = field(default_factory=dict)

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
        fold, features = self.folds.folds[task.fold], self._features(task.fold)
        encoder, training = self._training(task.recipe, features, task.fold, self.folds.train(fold))
        started = time.perf_counter()
        predictor = _fit(task.recipe, features, encoder, replace(training, threads=task.threads))
        del training  # large inputs make room for the test rows
        test_rows = self.folds.test(fold)
        scores = predictor.scores(features, test_rows)
        seconds = time.perf_counter() - started
        shuffled = shuffled_scores(predictor, features, test_rows, self.truth, self.seed) if task.shuffle else None
        return FoldFit(scores, seconds, (), shuffled, time.perf_counter() - received - seconds)

    def _final(self, task: FinalTask) -> FinalFit:
        features = self._features(None)
        encoder, training = self._training(task.recipe, features, None, np.arange(len(self.truth)))
        predictor = _fit(task.recipe, features, encoder, replace(training, threads=task.threads))
        stop_the_clock()  # storing is selector's work, and can take longer than a small fit
        return finalise(predictor, features, task.to_store)

    def _training(
        self, recipe: Recipe, features: Features, fold: int | None, rows: np.ndarray
    ) -> tuple[Encoder | None, TrainingRows]:
        """The encoder learns from all of `rows`. The model may do with a sample of them."""
        kept, factors = recipe.thrift_left.sample(self.truth[rows], self.classes, self.seed)
        if recipe.encoding is None:
            encoder, inputs = None, features.take(rows).frame
        else:
            encoder = self._encoder(features, fold, rows, recipe.encoding)
            inputs = self._inputs((fold, recipe.encoding, factors), encoder, features, rows, kept)
        stopping, rows = self._stopping(rows), rows[kept]
        return encoder, TrainingRows(
            inputs=inputs,
            truth=self.truth[rows],
            classes=self.classes,
            regrets=self.regrets[rows],
            stopping=None if stopping is None else stopping[kept],
            must_keep_units=self.must_keep_units,
            seed=self.seed,
            weights=None if self.weights is None else self.weights[rows],
            directions=encoder.directions(features) if encoder and features.has_directions else None,
            class_factors=factors,
        )

    def _encoder(self, features: Features, fold: int | None, rows: np.ndarray, encoding: Encoding) -> Encoder:
        if (fold, encoding) not in self._encoders:
            if len(self._encoders) == KEPT_ENCODERS:
                del self._encoders[next(iter(self._encoders))]
            self._encoders[fold, encoding] = fit_encoder(features, rows, self.truth[rows], self.classes, encoding)
        return self._encoders[fold, encoding]

    def _inputs(
        self, key: tuple[object, ...], encoder: Encoder, features: Features, rows: np.ndarray, kept: np.ndarray
    ) -> np.ndarray:
        inputs = self._encoded.get(key)
        if inputs is None:
            inputs = training_inputs(encoder, features, rows, self.truth[rows], self.folds.inner_units[rows], kept)
            self._encoded[key] = inputs
        while sum(array.nbytes for each in self._encoded.values() for array in stored_arrays(each)) > KEPT_BYTES:
            del self._encoded[next(iter(self._encoded))]
        return inputs

    def _stopping(self, rows: np.ndarray) -> np.ndarray | None:
        """A tenth of the rows, in whole units: the latest by time, otherwise a random draw."""
        units = self.folds.units
        if self.folds.by_time:
            held = units[rows] >= np.quantile(units[rows], 0.9, method="higher")
        elif units.max() + 1 < len(units):
            which = renumbered(units[rows])
            held = (np.random.default_rng(self.seed).permutation(which.max() + 1) % 10 == 0)[which]
        else:
            return None
        # The model must still see every class, so one that only those rows hold stays in training.
        held &= np.isin(self.truth[rows], self.truth[rows][~held])
        return held if held.any() else None


def _fit(recipe: Recipe, features: Features, encoder: Encoder | None, training: TrainingRows) -> Predictor:
    if encoder and recipe.by_column:
        recipe = _for_encoder(recipe, features, encoder)
    predictor = fit_predictor(recipe, encoder, training)
    if features.has_directions:
        require_monotone(predictor, features)
    return predictor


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
