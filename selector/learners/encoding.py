"""Features become the matrix a model wants.

An `Encoder` is fitted on training rows only, and is plain data: it is stored as JSON, outlives library
upgrades, and transforms one row in microseconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal

import numpy as np

from selector.core.documents import Matrix, frozen_list, frozen_matrix
from selector.core.tally import confusion_matrix, ratio
from selector.core.wild_values import tame_range
from selector.tables.features import Column, Features

ONE_HOT_LEVELS = 64
PRIOR_ROWS = 20  # shrinks a level's class rates to the overall ones
SPLINES = 6
PAIRED_COLUMNS = 6
LARGEST = 1e30  # trees work in float32
PLACEHOLDER_ROWS = 3
_SAMPLE = 50_000
_INNER_FOLDS = 5


@dataclass(frozen=True)
class Encoding:
    scale: Literal["none", "standard", "soft"] = "standard"  # soft also pulls outliers in
    impute: bool = True
    categories: Literal["one_hot", "rate"] = "one_hot"
    splines: bool = False
    pairs: bool = False  # differences, products and ratios, which trees cannot form by themselves


@dataclass(frozen=True)
class NumberStep:
    column: int
    fill: float | None = None
    mark_gaps: bool = False
    centre: float = 0.0
    spread: float = 1.0
    knots: Matrix = ()  # values, and the share of rows below each
    usual: tuple[float, float] = (-LARGEST, LARGEST)  # narrower for times, and where training had wild values
    wild_are_gaps: bool = False  # if not, values beyond `usual` are pulled in to it

    def encode(self, values: np.ndarray, soft: bool) -> Iterator[np.ndarray]:
        gaps = np.isnan(values)
        if self.wild_are_gaps:
            gaps |= (values < self.usual[0]) | (values > self.usual[1])
        values = np.clip(values if self.fill is None else np.where(gaps, self.fill, values), *self.usual)
        scaled = (values - self.centre) / self.spread
        yield scaled / np.sqrt(1 + (scaled / 3) ** 2) if soft else scaled
        if self.mark_gaps:
            yield gaps
        if self.knots:
            place = np.interp(values, self.knots[0], self.knots[1]) * (SPLINES - 2) + 0.5
            for peak in range(SPLINES):  # quadratic B-splines, evenly spaced over the ranks
                away = np.abs(place - peak)
                yield np.where(away < 0.5, 0.75 - away**2, np.maximum(1.5 - away, 0) ** 2 / 2)

    def names(self, name: str) -> list[str]:
        curves = [f"{name} (curve {n + 1})" for n in range(SPLINES if self.knots else 0)]
        return [name, *([f"{name} is missing"] if self.mark_gaps else []), *curves]


@dataclass(frozen=True)
class CategoryStep:
    column: int
    one_hot: tuple[int, ...] = ()
    rates: Matrix = ()  # for each class but the first: its rate in each level, then in an unseen one

    @cached_property
    def _rates(self) -> np.ndarray:
        return np.array(self.rates)

    def encode(self, codes: np.ndarray) -> Iterator[np.ndarray]:
        yield from (rates[codes] for rates in self._rates)
        yield from (codes == code for code in self.one_hot)

    def names(self, name: str, levels: tuple[str, ...]) -> list[str]:
        return [f"{name} (class rate)"] * len(self.rates) + [
            f"{name} = {levels[code] or 'blank'}" for code in self.one_hot
        ]


@dataclass(frozen=True)
class Encoder:
    numbers: tuple[NumberStep, ...]
    categories: tuple[CategoryStep, ...]
    soft: bool = False
    pairs: tuple[tuple[int, int], ...] = ()
    fills_pairs: bool = False  # with 0, where a value is missing or a ratio has none

    @cached_property
    def width(self) -> int:
        numbers = sum(len(step.names("")) for step in self.numbers)
        return max(
            1, numbers + sum(len(step.rates) + len(step.one_hot) for step in self.categories) + 3 * len(self.pairs)
        )

    def transform(self, features: Features, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Fills the matrix column by column, so that no second copy of the rows is ever held."""
        matrix = np.zeros((len(features.numbers[rows, :0]), self.width), order="F")
        for position, column in enumerate(self._columns(features, rows)):
            matrix[:, position] = column
        return matrix

    def _columns(self, features: Features, rows: np.ndarray | slice) -> Iterator[np.ndarray]:
        for category in self.categories:
            yield from category.encode(features.codes[:, category.column][rows])
        for number in self.numbers:
            yield from number.encode(features.numbers[:, number.column][rows], self.soft)
        for pair in self.pairs:
            first, second = (np.clip(features.numbers[:, column][rows], -LARGEST, LARGEST) for column in pair)
            divisor = np.where(np.abs(second) > 1 / LARGEST, second, np.nan)
            for values in (first - second, first * second, first / divisor):
                yield np.nan_to_num(values).clip(-LARGEST, LARGEST) if self.fills_pairs else values

    def sources(self, features: Features) -> list[tuple[str, bool]]:
        """For each input but the pairs: the column that it comes from, and whether it is that column's own value."""
        owners = [column for column in features.columns for _ in column.number_names]
        found = [
            (features.categories[step.column].name, False)
            for step in self.categories
            for _ in range(len(step.rates) + len(step.one_hot))
        ]
        for step in self.numbers:
            owner = owners[step.column]
            found += [(owner.name, place == 0 and not owner.parts) for place in range(len(step.names("")))]
        return found

    def ownership(self, features: Features) -> np.ndarray:
        """Shaped (inputs, used columns): how much of each input is each column's. A pair is half of each."""
        places = {column.name: place for place, column in enumerate(features.used)}
        owners = [places[column.name] for column in features.columns for _ in column.number_names]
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

    def transform(self, features: Features, rows: np.ndarray | slice = slice(None)) -> Any:
        matrix = features.sparse[rows].copy()
        matrix.data = np.clip(np.nan_to_num(matrix.data) if self.fills_gaps else matrix.data, -LARGEST, LARGEST)
        if self.factors:
            matrix.data *= self._factors[matrix.indices]
        return matrix

    def names(self, features: Features) -> list[str]:
        return [f"x{position}" for position in range(features.sparse.shape[1])]


def widest(features: Features, encoding: Encoding, classes: int) -> int:
    """An upper bound on the encoded width, without fitting."""
    gaps = int(sum(np.isnan(column).any() for column in features.numbers.T))
    width = features.numbers.shape[1] * (1 + SPLINES * encoding.splines) + gaps * encoding.impute
    for column in features.categories:
        rates, levels = _category_plan(len(column.levels), encoding, classes)
        width += rates * (classes - 1) + levels
    return width


def fit_encoder(
    features: Features, rows: np.ndarray, truth: np.ndarray, classes: int, units: np.ndarray, encoding: Encoding
) -> tuple[Encoder, np.ndarray]:
    """The encoder and the encoded `rows`, whose labels are `truth` and whose groups are `units`."""
    if features.sparse is not None:
        scaler = SparseEncoder.of(features.sparse[rows], encoding)
        return scaler, scaler.transform(features, rows)
    owners = [column for column in features.columns for _ in column.number_names]
    steps = (
        _number_step(index, values[rows], owners[index], encoding) for index, values in enumerate(features.numbers.T)
    )
    numbers = tuple(step for step in steps if step)
    categories, crowded, position = [], [], 0
    for index, column in enumerate(features.categories):
        codes, size = features.codes[:, index][rows], len(column.levels)
        counts = np.bincount(codes, minlength=size)
        if (seen := np.count_nonzero(counts)) < 2:
            continue
        with_rates, levels = _category_plan(int(seen), encoding, classes)
        rates = frozen_matrix(_rates(codes, truth, size, classes)) if with_rates else ()
        categories.append(CategoryStep(index, tuple(np.argsort(-counts, kind="stable")[:levels].tolist()), rates))
        if seen > ONE_HOT_LEVELS:
            crowded.append((position, codes, size))
        position += len(rates) + levels
    encoder = Encoder(numbers, tuple(categories), encoding.scale == "soft")
    if encoding.pairs:
        encoder = replace(encoder, pairs=_pairs(encoder, features, rows, truth), fills_pairs=encoding.impute)
    matrix = encoder.transform(features, rows)

    # In a small level a row's own label would show through its rate, so training rows get rates from others.
    inner = np.unique(units, return_inverse=True)[1] % _INNER_FOLDS if crowded else units
    for position, codes, size in crowded:
        for part in range(_INNER_FOLDS):
            here = inner == part
            others = _rates(codes[~here], truth[~here], size, classes)
            matrix[here, position : position + classes - 1] = others[:, codes[here]].T
    return encoder, matrix


def _category_plan(levels: int, encoding: Encoding, classes: int) -> tuple[bool, int]:
    """Whether a category gets class rates, and how many of its levels get a column each."""
    if encoding.categories == "rate" and (classes == 2 or levels > ONE_HOT_LEVELS):
        return True, 0
    if levels > ONE_HOT_LEVELS:
        return True, ONE_HOT_LEVELS // 2
    return False, 1 if levels == 2 else levels


def _rates(codes: np.ndarray, truth: np.ndarray, levels: int, classes: int) -> np.ndarray:
    counts = confusion_matrix(codes, truth, (levels + 1, classes))
    overall = counts.sum(0) / max(len(truth), 1)
    return ((counts + PRIOR_ROWS * overall) / (counts.sum(1, keepdims=True) + PRIOR_ROWS)).T[1:]


def _spaced(values: np.ndarray, most: int = _SAMPLE) -> np.ndarray:
    return values[:: max(1, len(values) // most)]


def _number_step(column: int, values: np.ndarray, owner: Column, encoding: Encoding) -> NumberStep | None:
    present = np.clip(values[~np.isnan(values)], -LARGEST, LARGEST)
    has_gaps = len(present) < len(values)
    if not len(present) or (present.min() == present.max() and not has_gaps):
        return None
    fill = float(np.median(_spaced(present))) if encoding.impute else None
    if encoding.scale == "none":
        return NumberStep(column, fill, has_gaps and encoding.impute)
    usual, wild_are_gaps = (-LARGEST, LARGEST), False
    if tame := tame_range(present):
        is_wild = (present < tame[0]) | (present > tame[1])
        # One that keeps coming up is a placeholder. A lone one may be a real extreme, so it keeps its direction.
        wild_are_gaps = bool(np.unique(present[is_wild], return_counts=True)[1].max() >= PLACEHOLDER_ROWS)
        wild_are_gaps &= not owner.direction  # a gap at either end would break the direction
        margin = (tame[1] - tame[0]) * wild_are_gaps  # so that a new extreme is not taken for a placeholder
        usual = (
            tame[0] - margin if present.min() < tame[0] else -LARGEST,
            tame[1] + margin if present.max() > tame[1] else LARGEST,
        )
        present, has_gaps = present[~is_wild], has_gaps or wild_are_gaps
        fill = float(np.median(_spaced(present)))
    if owner.tells_time and not wild_are_gaps:
        usual = (float(present.min()), float(present.max()))  # a slope over time must not run on for ever
    knots: Matrix = ()
    if encoding.splines and not owner.direction and len(np.unique(ordered := np.sort(_spaced(present)))) > SPLINES:
        at = np.unique(ordered[np.linspace(0, len(ordered) - 1, 65).astype(int)])
        ranks = (np.searchsorted(ordered, at) + np.searchsorted(ordered, at, "right")) / (2 * len(ordered))
        ranks[0], ranks[-1] = 0, 1
        knots = frozen_matrix(np.array([at, ranks]))
    return NumberStep(
        column, fill, has_gaps, float(present.mean()), float(present.std()) or 1.0, knots, usual, wild_are_gaps
    )


def _pairs(encoder: Encoder, features: Features, rows: np.ndarray, truth: np.ndarray) -> tuple[tuple[int, int], ...]:
    """Pairs of the continuous columns that a few small trees find most useful."""
    rows, truth = _spaced(rows, 10_000), _spaced(truth, 10_000)
    continuous = [step.column for step in encoder.numbers if len(np.unique(features.numbers[rows, step.column])) > 6]
    directions = [column.direction for column in features.columns for _ in column.number_names]
    continuous = [column for column in continuous if not directions[column]]  # a ratio has no direction
    if len(continuous) > PAIRED_COLUMNS and truth.min() < truth.max():
        from lightgbm import LGBMClassifier

        trees = LGBMClassifier(
            n_estimators=30, num_leaves=8, learning_rate=0.2, importance_type="gain", verbose=-1, n_jobs=1
        ).fit(encoder.transform(features, rows), truth)
        columns = [step.column for step in encoder.numbers for _ in step.names("")]
        gain = np.bincount(columns, trees.feature_importances_[-len(columns) :])
        continuous.sort(key=lambda column: -gain[column])
    return tuple(combinations(continuous[:PAIRED_COLUMNS], 2))
