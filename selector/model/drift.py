"""Whether new rows look like the training rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from selector.core.errors import listing
from selector.core.notices import Notice
from selector.core.results.evaluation import Drift
from selector.tables.features import UNSEEN, Features
from selector.tables.new_rows import Oddities

BINS = 10
DRIFTED = 0.25  # population stability index
NEARLY_DISTINCT = 0.5  # different values for each row
FEWEST_ROWS = 10
_TRAINING_SAMPLE, _BATCH_SAMPLE = 50_000, 5000


@dataclass(frozen=True)
class Profile:
    """A feature's distribution in training. The last share is that of blanks, or of unseen categories."""

    name: str
    marks: tuple[float, ...]  # bin edges, or the codes of the common categories
    shares: tuple[float, ...]
    rows: int


def _count(values: np.ndarray, marks: Sequence[float]) -> np.ndarray:
    if values.dtype.kind == "f":
        bins = np.where(np.isnan(values), len(marks) + 1, np.searchsorted(marks, values))
    else:
        place = np.searchsorted(marks, values).clip(max=len(marks) - 1)
        bins = np.where(values == UNSEEN, len(marks) + 1, np.where(np.array(marks)[place] == values, place, len(marks)))
    return np.bincount(bins, minlength=len(marks) + 2)


def _watched(features: Features, most: int) -> Iterator[tuple[str, np.ndarray]]:
    """Dates always move on, so they are not watched."""
    step = max(1, len(features) // most)
    return ((column.name, block[::step, 0]) for column, block in features.blocks() if column.kind != "date")


def _are_names(values: np.ndarray) -> bool:
    """Whether nearly every row has a value of its own, as with names or a counter. New rows always differ there."""
    is_sorted = bool((np.diff(values) >= 0).all())
    if not is_sorted and (values[:100] % 1 > 0).any():
        return False
    distinct = np.unique(values)
    if len(distinct) < NEARLY_DISTINCT * len(values):
        return False
    if values.dtype.kind != "f":
        return True
    is_counter = not (distinct % 1 > 0).any() and len(distinct) > 1 and np.median(np.diff(distinct)) == 1
    return bool(len(distinct) > 0.9 * len(values) and (is_counter or is_sorted))


def profile(features: Features, unwatched: Collection[str | None]) -> tuple[Profile, ...]:
    found = []
    for name, values in _watched(features, _TRAINING_SAMPLE):
        if name in unwatched or _are_names(values):
            continue
        if values.dtype.kind == "f":
            present = values[~np.isnan(values)]
            marks = (
                np.unique(np.quantile(present, np.arange(1, BINS) / BINS, method="lower")) if len(present) else present
            )
        else:
            marks = np.sort(np.argsort(-np.bincount(values), kind="stable")[:BINS])
        shares = _count(values, marks.tolist()) / len(values)
        if values.dtype.kind != "f":
            # About as many new rows have an unseen category as training had categories of one row (Good, 1953).
            unseen = min(np.sum(np.bincount(values) == 1) / len(values), shares[-2])
            shares[-2:] += (-unseen, unseen)
        found.append(Profile(name, tuple(map(float, marks)), tuple(shares.tolist()), len(values)))
    return tuple(found)


class Watch:
    """Gathers the odd cells and the distribution of new rows, batch by batch."""

    def __init__(self, profiles: Sequence[Profile], flag_rate: float | None) -> None:
        self._profiles, self._flag_rate = {each.name: each for each in profiles}, flag_rate
        self._counts = {each.name: np.zeros(len(each.shares)) for each in profiles}
        self._rows = self._flags = 0
        self.oddities = Oddities()

    def add(self, features: Features, actions: np.ndarray) -> None:
        self._rows += len(actions)
        self._flags += int(np.count_nonzero(actions))
        for name, values in _watched(features, _BATCH_SAMPLE) if self._rows >= FEWEST_ROWS else ():
            if name in self._counts:
                self._counts[name] += _count(values, self._profiles[name].marks)

    def drift(self) -> list[Drift]:
        found = []
        for name, counts in self._counts.items():
            trained, rows = self._profiles[name], counts.sum()
            before = np.array(trained.shares)
            now, before = (counts + before) / (rows + 1) + 1e-3, before + 1e-3
            index = float((now - before) @ np.log(now / before))
            by_chance = 4 * len(counts) * (1 / max(rows, 1) + 1 / trained.rows)
            found.append(Drift(feature=name, psi=index, drifted=bool(index > max(DRIFTED, by_chance))))
        return sorted(found, key=lambda each: -each.psi)

    def notices(self) -> Iterator[Notice]:
        yield from self.oddities.notices()
        if self._rows < FEWEST_ROWS:
            return
        if drifted := [each.feature for each in self.drift() if each.drifted]:
            message = (
                f"These columns have drifted far from the training data: {listing(drifted)}. Check their units and "
                "source."
            )
            yield Notice("drift", message)
        if (usual := self._flag_rate) is None:
            return
        rate, spread = self._flags / self._rows, usual * (1 - usual)
        if abs(rate - usual) > max(
            min(usual, 1 - usual) * 0.6, 4 * np.sqrt(spread / self._rows) + 1 / self._rows, 0.005
        ):
            yield Notice("flag_rate", f"{rate:.1%} of the rows are flagged, against {usual:.1%} in training.")
