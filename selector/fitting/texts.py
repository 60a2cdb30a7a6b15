"""The numbers that stand for the text columns in each fold, and in the final fit. All candidates share them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from selector.core.errors import RunError
from selector.core.folds import Folds
from selector.core.results.run import TellingWord
from selector.data.dataset import Dataset
from selector.fitting.execution.pool import CAN_FORK, Inline, Pool, Work
from selector.fitting.execution.worker import Failure
from selector.learners.text.learning import Corpus, Labelled, learn_text
from selector.learners.text.scorer import TextScorer
from selector.learners.text.telling_words import telling_words
from selector.tables.features import Parts

FEWEST_POOLED_TERMS = 1_500_000  # over all texts; with fewer, starting workers takes longer than it saves


@dataclass(frozen=True)
class LearntTexts:
    parts: Mapping[int | None, Mapping[str, Parts]] = field(default_factory=dict)  # by fold (None: all rows) and column
    scorers: Mapping[str, TextScorer] = field(default_factory=dict)  # from all rows, of the columns that tell something
    words: tuple[TellingWord, ...] = ()


def learn_texts(dataset: Dataset, folds: Folds, workers: int, check_time: Callable[[], None]) -> LearntTexts:
    given = dataset.problem.given_weights
    everything = Labelled(
        rows=np.arange(len(dataset)),
        truth=dataset.truth,
        units=folds.inner_units,
        weights=np.ones(len(dataset)) if given is None else given / given.mean(),
        classes=dataset.classes.names,
    )
    keys = [None, *range(len(folds.folds))]
    parts: dict[int | None, dict[str, Parts]] = {key: {} for key in keys}
    scorers, words = {}, list[TellingWord]()
    for name, texts in dataset.features.texts.items():
        corpus = Corpus.of(texts)
        learn = partial(_learn, corpus, everything, folds)
        is_large = sum(matrix.nnz for _, matrix in corpus.counts.values()) >= FEWEST_POOLED_TERMS
        for key, (scorer, found) in _in_workers(learn, keys, workers if is_large else 0, check_time):
            parts[key][name] = found
            if key is None and not scorer.is_silent:
                scorers[name] = scorer
                words += telling_words(name, corpus, everything)
    return LearntTexts(parts, scorers, tuple(words))


def _learn(corpus: Corpus, everything: Labelled, folds: Folds, fold: int | None) -> tuple[TextScorer, Parts]:
    return learn_text(corpus, everything if fold is None else everything.take(folds.train(folds.folds[fold])))


def _in_workers(work: Work, keys: Sequence[Any], workers: int, check_time: Callable[[], None]) -> Iterator[Any]:
    """Each key with its result, as they end. Threads would share one random generator within liblinear."""
    waiting, left = list(reversed(keys)), len(keys)
    with closing(Pool(work, workers, fork=CAN_FORK, timeout=None) if workers > 1 else Inline(work)) as executor:
        while left:
            check_time()
            while waiting and executor.has_room():
                key = waiting.pop()
                executor.submit(key, key)
            if ended := executor.collect(1.0):
                if isinstance(ended[1], Failure):
                    raise RunError(f"the text could not be learnt: {ended[1].message}")
                left -= 1
                yield ended
