"""The numbers that stand for the text columns in each fold, and in the final fit. All candidates share them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from selector.core.folds import Folds
from selector.core.results.run import TellingWord
from selector.data.dataset import Dataset
from selector.learners.text.learning import Corpus, Labelled, learn_text
from selector.learners.text.scorer import TextScorer
from selector.learners.text.telling_words import telling_words
from selector.tables.features import Parts


@dataclass(frozen=True)
class LearntTexts:
    parts: Mapping[int | None, Mapping[str, Parts]] = field(default_factory=dict)  # by fold (None: all rows) and column
    scorers: Mapping[str, TextScorer] = field(default_factory=dict)  # from all rows, of the columns that tell something
    words: tuple[TellingWord, ...] = ()


def learn_texts(dataset: Dataset, folds: Folds, check_time: Callable[[], None]) -> LearntTexts:
    def labelled(rows: np.ndarray) -> Labelled:
        given = dataset.problem.given_weights
        weights = np.ones(len(rows)) if given is None else given[rows] / given[rows].mean()
        return Labelled(rows, dataset.truth[rows], folds.inner_units[rows], weights, dataset.classes.names)

    everything = labelled(np.arange(len(dataset)))
    parts: dict[int | None, dict[str, Parts]] = {key: {} for key in (None, *range(len(folds.folds)))}
    scorers, words = {}, list[TellingWord]()
    for name, texts in dataset.features.texts.items():
        corpus = Corpus.of(texts)
        for index, fold in enumerate(folds.folds):
            check_time()
            parts[index][name] = learn_text(corpus, labelled(folds.train(fold)))[1]
        scorer, parts[None][name] = learn_text(corpus, everything)
        if not scorer.is_silent:
            scorers[name] = scorer
            words += telling_words(name, corpus, everything)
    return LearntTexts(parts, scorers, tuple(words))
