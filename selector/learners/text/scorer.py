"""A text column's fitted scores, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from selector.core.documents import unpacked
from selector.learners.text.terms import TERMS, shape
from selector.tables.features import Features, Parts
from selector.tables.texts import Texts


@dataclass(frozen=True)
class TermScores:
    """Linear scores on the TF-IDF of one kind of term."""

    kind: str  # a key of TERMS
    terms: tuple[str, ...]
    parts: tuple[str, ...]  # the name of each score
    table: str  # for each term, its inverse document frequency and a weight for each score: float32, in Base64
    biases: tuple[float, ...]

    @cached_property
    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        table = unpacked(self.table, "<f4").astype(float)
        table = table.reshape(len(self.terms), 1 + len(self.parts))
        return table[:, 0] ** 2, table[:, :1] * table[:, 1:]

    @cached_property
    def _counter(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(analyzer=TERMS[self.kind], vocabulary=self.terms, dtype=float)

    def of(self, texts: Sequence[str]) -> Parts:
        (squares, weights), counts = self._columns, self._counter.transform(texts)
        lengths = np.sqrt(counts @ squares)
        scores = counts @ weights / np.where(lengths > 0, lengths, 1)[:, None] + self.biases
        return dict(zip(self.parts, scores.T, strict=True))


@dataclass(frozen=True)
class TextScorer:
    """Holds only the scores and shapes that told something about the class."""

    scores: tuple[TermScores, ...]
    shapes: tuple[str, ...]
    usual: Mapping[str, float]  # the median of each part in training

    @property
    def is_silent(self) -> bool:
        return not self.scores and not self.shapes

    def parts(self, texts: Texts) -> Parts:
        found = {name: values for each in self.scores for name, values in each.of(texts.distinct).items()}
        found |= {name: shape(name, texts.distinct) for name in self.shapes}
        return {name: values[texts.codes] for name, values in found.items()}


def with_text_scores(features: Features, scorers: Mapping[str, TextScorer]) -> Features:
    return features.with_parts(
        {name: scorers[name].parts(features.texts[name]) for name in scorers if name in features.texts}
    )
