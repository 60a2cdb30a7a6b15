"""Learns a text column's scores from training rows alone.

A training row's scores come from inner folds that leave it out. Otherwise the models that follow would trust the
text far more than it deserves on new rows.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from selector.core.documents import frozen_list, packed
from selector.core.numbering import renumbered
from selector.learners.text.scorer import TermScores, TextScorer
from selector.learners.text.terms import SHAPES, TERMS, shape
from selector.tables.features import Parts
from selector.tables.texts import Texts

FEWEST_ROWS = 3  # that a term must stand in to be used, and so to be stored
MOST_TERMS = 50_000  # of each kind: the commonest
MOST_CHARACTERS = 2_000_000  # in a column whose letters are counted; beyond, words have rows enough
INNER_FOLDS = 4
EVIDENCE = 3.3  # standard errors of correlation with a class, under which a score or shape is left out
STRENGTH = 0.5  # the support vector machine's C
SMOOTHING = 0.1  # of naive Bayes


@dataclass(frozen=True)
class Corpus:
    """Which terms each distinct text holds. No label goes into it, so all folds share it."""

    codes: np.ndarray
    counts: Mapping[str, tuple[np.ndarray, Any]]  # by kind: the terms, and a sparse matrix of texts by terms
    shapes: Parts  # by row

    @classmethod
    def of(cls, texts: Texts) -> "Corpus":
        from sklearn.feature_extraction.text import CountVectorizer

        counts = {}
        for kind in TERMS if sum(map(len, texts.distinct)) <= MOST_CHARACTERS else ["words"]:
            counter = CountVectorizer(analyzer=TERMS[kind], dtype=np.float32)
            matrix = csr_array(counter.fit_transform(texts.distinct))
            common = np.flatnonzero(np.bincount(texts.codes, minlength=len(texts.distinct)) @ matrix >= FEWEST_ROWS)
            terms = np.empty(matrix.shape[1], object)  # `get_feature_names_out` would sort all terms again
            terms[list(counter.vocabulary_.values())] = list(counter.vocabulary_)
            counts[kind] = terms[common], matrix[:, common].sorted_indices()
        return cls(texts.codes, counts, {name: shape(name, texts.distinct)[texts.codes] for name in SHAPES})


@dataclass(frozen=True)
class Labelled:
    """The training rows."""

    rows: np.ndarray
    truth: np.ndarray
    units: np.ndarray  # rows of one unit share an inner fold
    weights: np.ndarray  # with a mean of 1
    classes: Sequence[str]

    def take(self, rows: np.ndarray) -> "Labelled":
        weights = self.weights[rows]
        return Labelled(self.rows[rows], self.truth[rows], self.units[rows], weights / weights.mean(), self.classes)

    @property
    def scored_classes(self) -> range:
        """Of two classes, the positive's score says it all."""
        return range(1, 2) if len(self.classes) == 2 else range(len(self.classes))


def learn_text(corpus: Corpus, training: Labelled) -> tuple[TextScorer, Parts]:
    """The scorer, and the parts of every row of the corpus."""
    scores, parts = [], dict[str, np.ndarray]()
    for kind in corpus.counts:
        if found := _learn_terms(corpus, kind, training):
            scores.append(found[0])
            parts |= found[1]
    shapes = {
        name: values
        for name, values in corpus.shapes.items()
        if any(abs(_evidence(values, label, training)) > EVIDENCE for label in training.scored_classes)
    }
    parts |= shapes
    usual = {name: float(np.median(values[training.rows])) for name, values in parts.items()}
    return TextScorer(tuple(scores), tuple(shapes), usual), parts


def _learn_terms(corpus: Corpus, kind: str, training: Labelled) -> tuple[TermScores, Parts] | None:
    from sklearn.preprocessing import normalize

    terms, counts = corpus.counts[kind]
    rows_with = np.bincount(corpus.codes[training.rows], minlength=counts.shape[0]) @ counts
    used = np.sort(np.argsort(-rows_with, kind="stable")[: min(MOST_TERMS, np.sum(rows_with >= FEWEST_ROWS))])
    if not len(used):
        return None
    rarity = 1 + np.log((1 + len(training.rows)) / (1 + rows_with[used]))
    matrix = counts[:, used].astype(float)
    matrix.data *= rarity[matrix.indices]
    matrix = normalize(matrix, copy=False)

    inner, codes = _inner_folds(training), corpus.codes[training.rows]
    fits = [
        _linear_scores(matrix[codes[others]], training.truth[others], training.weights[others], training.scored_classes)
        for others in (inner != part for part in range(INNER_FOLDS))
    ]
    mean = np.mean(fits, axis=0)  # for new rows, on the same scale as the scores of the training rows
    values = (matrix @ mean[:-1] + mean[-1])[corpus.codes]
    for part, fit in enumerate(fits):
        values[training.rows[inner == part]] = matrix[codes[inner == part]] @ fit[:-1] + fit[-1]

    named = [(f"{kind}{way}", label) for label in training.scored_classes for way in ("", ", naive Bayes")]
    kept = [at for at, (_, label) in enumerate(named) if _evidence(values[:, at], label, training) > EVIDENCE]
    if not kept:
        return None
    names = tuple(f"{named[at][0]}, for {training.classes[named[at][1]]}" for at in kept)
    table = packed(np.column_stack([rarity, mean[:-1, kept]]), "<f4")
    scores = TermScores(kind, tuple(terms[used].tolist()), names, table, frozen_list(mean[-1, kept]))
    return scores, dict(zip(names, values[:, kept].T, strict=True))


def _inner_folds(training: Labelled) -> np.ndarray:
    which = renumbered(training.units)
    if which.max() + 1 < 2 * INNER_FOLDS:  # as in the first block of a split by month
        which = np.arange(len(which))
    return (np.random.default_rng(0).permutation(which.max() + 1) % INNER_FOLDS)[which]


def _linear_scores(matrix: Any, truth: np.ndarray, weights: np.ndarray, labels: range) -> np.ndarray:
    """A weight for each term and then a bias, in two columns for each label against the rest.

    The support vector machine does best where the words nearly settle the class, and naive Bayes where they hint.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    found = np.zeros((matrix.shape[1] + 1, 2 * len(labels)))
    for place, label in enumerate(labels):
        is_label = truth == label
        if is_label.all() or not is_label.any():
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the scores are judged as they come out
            machine = LinearSVC(C=STRENGTH, dual=True, tol=0.1, max_iter=50, random_state=0)
            machine.fit(matrix, is_label, sample_weight=weights)
        found[:, 2 * place] = np.append(machine.coef_[0], machine.intercept_)
        within, outside = ((weights * side) @ matrix + SMOOTHING for side in (is_label, ~is_label))
        found[:-1, 2 * place + 1] = np.log(within / within.sum()) - np.log(outside / outside.sum())
    return found


def _evidence(values: np.ndarray, label: int, training: Labelled) -> float:
    """Their correlation with the class among the training rows, in standard errors."""
    values, is_label = values[training.rows], training.truth == label
    if np.ptp(values) == 0 or is_label.all() or not is_label.any():
        return 0.0
    return float(np.corrcoef(values, is_label)[0, 1] * np.sqrt(len(values)))
