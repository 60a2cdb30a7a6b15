"""Features become the matrix a model wants.

An `Encoder` is fitted on training rows only, and is plain data: it is stored as JSON, outlives library
upgrades, and transforms one row in microseconds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from selector.core.documents import frozen_list
from selector.core.tally import ratio
from selector.learners.encoding_steps import LARGEST, CategoryBlock, CategoryStep, NumberBlock, NumberStep, PairBlock
from selector.tables.features import Features

CHUNK_CELLS = 200_000  # that are encoded at a time; so many stay in the processor's cache
FEWEST_CHUNK_ROWS = 512


@dataclass(frozen=True)
class Encoding:
    scale: Literal["none", "standard", "soft"] = "standard"  # soft also pulls outliers in
    impute: bool = True
    categories: Literal["one_hot", "rate"] = "one_hot"
    splines: bool = False
    pairs: bool = False  # differences, products and ratios, which trees cannot form by themselves


@dataclass(frozen=True)
class Encoder:
    numbers: tuple[NumberStep, ...]
    categories: tuple[CategoryStep, ...]
    soft: bool = False
    pairs: tuple[tuple[int, int], ...] = ()
    fills_pairs: bool = False  # with 0, where a value is missing or a ratio has none

    @cached_property
    def width(self) -> int:
        numbers = sum(step.width for step in self.numbers)
        return max(1, sum(step.width for step in self.categories) + numbers + 3 * len(self.pairs))

    @cached_property
    def _category_block(self) -> CategoryBlock:
        return CategoryBlock(self.categories)

    @cached_property
    def _number_blocks(self) -> list[NumberBlock | PairBlock]:
        start = sum(step.width for step in self.categories)
        pairs = [PairBlock(self.pairs, self.fills_pairs)] if self.pairs else []
        return [NumberBlock(self.numbers, start, self.soft), *pairs]

    def transform(self, features: Features, rows: np.ndarray | None = None) -> np.ndarray:
        """Fills the matrix a chunk at a time, so that no second copy of the rows is ever held."""
        count = len(features) if rows is None else len(rows)
        inputs, size = np.zeros((self.width, count)), max(CHUNK_CELLS // self.width, FEWEST_CHUNK_ROWS)
        for start in range(0, count, size):
            chunk = slice(start, start + size)
            chosen, own = chunk if rows is None else rows[chunk], inputs[:, chunk]
            self._category_block.write(_by_column(features.codes, chosen), own)
            numbers = _by_column(features.numbers, chosen)
            for block in self._number_blocks:
                block.write(numbers, own)
        return inputs.T

    def sources(self, features: Features) -> list[tuple[str, bool]]:
        """For each input but the pairs: the column that it comes from, and whether it is that column's own value."""
        owners = features.number_owners
        found = [(features.categories[step.column].name, False) for step in self.categories for _ in range(step.width)]
        for step in self.numbers:
            owner = owners[step.column]
            found += [(owner.name, place == 0 and not owner.parts) for place in range(step.width)]
        return found

    def ownership(self, features: Features) -> np.ndarray:
        """Shaped (inputs, used columns): how much of each input is each column's. A pair is half of each."""
        places = {column.name: place for place, column in enumerate(features.used)}
        owners = [places[column.name] for column in features.number_owners]
        shares, sources = np.zeros((self.width, len(places))), self.sources(features)
        shares[np.arange(len(sources)), [places[name] for name, _ in sources]] = 1
        for number, pair in enumerate(self.pairs):
            for column in pair:
                shares[len(sources) + 3 * number :][:3, owners[column]] += 0.5
        return shares

    def directions(self, features: Features) -> np.ndarray:
        """For each input: 1 or -1 if the score may only rise or fall with it, otherwise 0."""
        by_name, directions = {column.name: column.direction for column in features.columns}, np.zeros(self.width, int)
        own = [by_name[name] * is_value for name, is_value in self.sources(features)]
        directions[: len(own)] = own
        return directions

    def names(self, features: Features) -> list[str]:
        columns, numbers = features.categories, features.number_names
        names = [
            n for step in self.categories for n in step.names(columns[step.column].name, columns[step.column].levels)
        ]
        names += [name for step in self.numbers for name in step.names(numbers[step.column])]
        return names + [f"{numbers[a]} {sign} {numbers[b]}" for a, b in self.pairs for sign in "-*/"]


@dataclass(frozen=True)
class SparseEncoder(Encoder):
    """Scales the columns of a sparse matrix without centring them, so that a zero stays a zero."""

    factors: tuple[float, ...] = ()  # none: as they are
    fills_gaps: bool = False

    @classmethod
    def of(cls, matrix: Any, encoding: Encoding) -> "SparseEncoder":
        if encoding.scale == "none":
            return cls((), (), fills_gaps=encoding.impute)
        # By the usual size of the values that are there. By its spread, a rare column would be blown up.
        sizes = np.minimum(np.abs(np.nan_to_num(matrix.data)), LARGEST)
        squares, counts = (np.bincount(matrix.indices, each, matrix.shape[1]) for each in (sizes**2, None))
        return cls((), (), factors=frozen_list(np.sqrt(ratio(counts, squares))), fills_gaps=encoding.impute)

    @cached_property
    def _factors(self) -> np.ndarray:
        return np.array(self.factors)

    def transform(self, features: Features, rows: np.ndarray | None = None) -> Any:
        matrix = features.sparse.copy() if rows is None else features.sparse[rows]
        matrix.data = np.clip(np.nan_to_num(matrix.data) if self.fills_gaps else matrix.data, -LARGEST, LARGEST)
        if self.factors:
            matrix.data *= self._factors[matrix.indices]
        return matrix

    def names(self, features: Features) -> list[str]:
        return [f"x{position}" for position in range(features.sparse.shape[1])]


def _by_column(values: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
    """With the rows last. `take` is quicker than indexing, but would first copy an array that is laid out otherwise."""
    if isinstance(rows, np.ndarray) and values.flags.f_contiguous:
        return values.T.take(rows, 1)
    return values[rows].T
