"""What an encoder does to each column, and the same for all columns at once.

A step is stored. A block is made from the steps of one kind, and takes as few numpy calls for fifty columns as for one,
which is what a single row's time goes into. Its arrays have the rows last.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.core.documents import Matrix

SPLINES = 6
LARGEST = 1e30  # trees work in float32
_PEAKS = np.arange(SPLINES, dtype=float)[:, None]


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

    @property
    def width(self) -> int:
        return 1 + self.mark_gaps + SPLINES * bool(self.knots)

    def names(self, name: str) -> list[str]:
        curves = [f"{name} (curve {n + 1})" for n in range(SPLINES if self.knots else 0)]
        return [name, *([f"{name} is missing"] if self.mark_gaps else []), *curves]


@dataclass(frozen=True)
class CategoryStep:
    column: int
    one_hot: tuple[int, ...] = ()
    rates: Matrix = ()  # for each class but the first: its rate in each level, then in an unseen one

    @property
    def width(self) -> int:
        return len(self.rates) + len(self.one_hot)

    def names(self, name: str, levels: tuple[str, ...]) -> list[str]:
        rates = [f"{name} (class rate)"] * len(self.rates)
        return rates + [f"{name} = {levels[code] or 'blank'}" for code in self.one_hot]


def first_places(steps: Sequence[NumberStep | CategoryStep], start: int = 0) -> np.ndarray:
    """Where each step's inputs begin."""
    widths = np.array([step.width for step in steps], np.intp)
    return start + np.cumsum(widths) - widths


def _upright(values: Sequence[object], dtype: type = float) -> np.ndarray:
    """One value for each column, which then applies to all of its rows."""
    return np.array(values, dtype).reshape(-1, 1)


def _clip(values: np.ndarray, low: np.ndarray | float = -LARGEST, high: np.ndarray | float = LARGEST) -> np.ndarray:
    """In place. `np.clip` takes several times as long to start."""
    return np.minimum(np.maximum(values, low, out=values), high, out=values)


class CategoryBlock:
    def __init__(self, steps: Sequence[CategoryStep]) -> None:
        rated: list[tuple[int, int]] = []  # an input's place and its column
        marked: list[tuple[int, int, int]] = []  # the same, and the level
        for step, first in zip(steps, first_places(steps).tolist(), strict=True):
            rated += [(place, step.column) for place, _ in enumerate(step.rates, first)]
            marked += [(place, step.column, code) for place, code in enumerate(step.one_hot, first + len(step.rates))]
        self._rate_places, self._rate_columns = np.array(rated, np.intp).reshape(-1, 2).T.copy()
        self._mark_places, self._mark_columns, levels = np.array(marked, np.intp).reshape(-1, 3).T.copy()
        self._levels = levels[:, None].astype(np.int32)
        # All rates in one array. An unseen level has the code -1, so its rate goes before those of the others.
        tables = [np.roll(rates, 1) for step in steps for rates in step.rates]
        self._rates = np.concatenate([np.zeros(0), *tables])
        self._rate_starts = np.cumsum([1, *map(len, tables)])[:-1, None]

    def write(self, codes: np.ndarray, inputs: np.ndarray) -> None:
        if len(self._rate_places):
            inputs[self._rate_places] = self._rates.take(codes.take(self._rate_columns, 0) + self._rate_starts)
        if len(self._mark_places):
            inputs[self._mark_places] = codes.take(self._mark_columns, 0) == self._levels


class NumberBlock:
    def __init__(self, steps: Sequence[NumberStep], start: int, soft: bool) -> None:
        self._columns = np.array([step.column for step in steps], np.intp)
        self._places = first_places(steps, start)
        self._fills = _upright([np.nan if step.fill is None else step.fill for step in steps])
        self._lows = _upright([step.usual[0] for step in steps])
        self._highs = _upright([step.usual[1] for step in steps])
        self._wild_are_gaps = _upright([step.wild_are_gaps for step in steps], bool)
        self._has_placeholders = bool(self._wild_are_gaps.any())
        self._centres = _upright([step.centre for step in steps])
        self._spreads = _upright([step.spread for step in steps])
        self._is_scaled = bool(self._centres.any() or (self._spreads != 1).any())
        self._soft = soft
        self._marked = np.flatnonzero([step.mark_gaps for step in steps])
        self._mark_places = self._places[self._marked] + 1
        self._knots = [(index, *np.array(step.knots)) for index, step in enumerate(steps) if step.knots]
        ends = np.array([self._places[index] + steps[index].width for index, _, _ in self._knots], np.intp)
        self._curve_places = (ends[:, None] + np.arange(-SPLINES, 0)).ravel()

    def write(self, numbers: np.ndarray, inputs: np.ndarray) -> None:
        values = numbers.take(self._columns, 0)
        gaps = np.isnan(values)
        if self._has_placeholders:
            gaps |= self._wild_are_gaps & ((values < self._lows) | (values > self._highs))
        np.copyto(values, self._fills, where=gaps)
        _clip(values, self._lows, self._highs)
        if len(self._marked):
            inputs[self._mark_places] = gaps.take(self._marked, 0)
        if self._knots:
            inputs[self._curve_places] = self._curves(values)
        if self._is_scaled:
            values -= self._centres
            values /= self._spreads
        if self._soft:
            values /= np.sqrt(1 + (values / 3) ** 2)
        inputs[self._places] = values

    def _curves(self, values: np.ndarray) -> np.ndarray:
        """Quadratic B-splines, evenly spaced over the ranks."""
        ranks = np.array([np.interp(values[index], at, below) for index, at, below in self._knots])
        away = np.abs((ranks * (SPLINES - 2) + 0.5)[:, None] - _PEAKS)
        curves = np.where(away < 0.5, 0.75 - away**2, np.maximum(1.5 - away, 0) ** 2 / 2)
        return curves.reshape(len(self._curve_places), -1)


class PairBlock:
    """The difference, product and ratio of each pair. They are the last inputs."""

    def __init__(self, pairs: Sequence[tuple[int, int]], fills: bool) -> None:
        self._columns, self._fills = np.array(pairs, np.intp).T.copy(), fills

    def write(self, numbers: np.ndarray, inputs: np.ndarray) -> None:
        first, second = _clip(numbers.take(self._columns, 0))
        own = inputs[-3 * len(first) :]
        np.subtract(first, second, out=own[0::3])
        np.multiply(first, second, out=own[1::3])
        np.divide(first, np.where(np.abs(second) > 1 / LARGEST, second, np.nan), out=own[2::3])
        if self._fills:
            own[np.isnan(own)] = 0
            _clip(own)
