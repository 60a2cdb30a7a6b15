"""How long the rest of a run will take, and what must be cut for it to end within `execution.time_limit`."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from selector.core.errors import RunError
from selector.core.progress import Progress

FINAL_FIT = 1.4  # in fold fits: it has more rows, and is checked and stored
BEYOND_DECIDING = 1.3  # the report and the run folder take time too
CLOSING_SECONDS = 0.4
CLOSING_MARGIN = 1.5  # a search's best trials may be among its slowest
FIXED_SIZE = 1.0  # the part of ranking that does not grow with the candidates, in candidates
LEEWAY = 0.05  # of the limit, for the last candidate that could still finish


@dataclass(frozen=True)
class Deadline:
    started: float  # on the monotonic clock
    limit: float | None

    def left(self) -> float:
        return float("inf") if self.limit is None else self.started + self.limit - time.monotonic()

    def check(self) -> None:
        if self.left() < 0:
            raise self.missed()

    def missed(self, name: str | None = None) -> RunError:
        return RunError(
            f"the time limit of {self.limit:g} s is too short for {name or 'any candidate'} to finish. Raise "
            "`execution.time_limit`, or use `effort: quick`, fewer folds or fewer rows. Finished fits are kept."
        )


@dataclass(frozen=True)
class Workload:
    """A fitted candidate, at one moment."""

    effort: float
    fits_left: float
    fit_seconds: float | None  # the mean of its finished fits
    running: tuple[float, ...]  # how long each of its unfinished fits has taken so far
    complete: int  # settings that are fitted on all folds
    closing_fits: float | None  # of a search: those that it needs if no further trial starts

    @property
    def is_search(self) -> bool:
        return self.closing_fits is not None

    @property
    def known_seconds(self) -> float:
        """The least that a fit takes."""
        return max([self.fit_seconds or 0.0, *self.running])


Workloads = Mapping[str, Workload]


class Pace:
    """`rehearse` does all deciding and ranking for the candidates that are complete, so that it can be timed.

    `storable` are the sets of candidates that could be refitted together for the stored model.
    """

    def __init__(
        self, deadline: Deadline, width: int, storable: Sequence[Collection[str]], rehearse: Callable[[], None]
    ) -> None:
        self._deadline, self._width, self._storable, self._rehearse = deadline, width, storable, rehearse
        self._rehearsed_size, self._rehearsed_seconds = 0.0, 0.0

    def progress(self, loads: Workloads, done: int) -> Progress:
        measured = [each for each in loads.values() if each.fit_seconds is not None]
        most = done + round(sum(each.fits_left for each in loads.values()))
        if not measured:
            return Progress(done, most, None)
        per_effort = sum(each.known_seconds for each in measured) / sum(each.effort for each in measured)
        seconds = {
            name: max(each.known_seconds, each.effort * per_effort * (each.fit_seconds is None))
            for name, each in loads.items()
            if each.fits_left or each.complete
        }
        fitting = sum(seconds[name] * loads[name].fits_left - sum(loads[name].running) for name in seconds)
        left = max(fitting, 0) / self._width + self._afterwards(loads, seconds)
        return Progress(done, most, max(min(left, self._deadline.left()), 0))

    def to_cut(self, loads: Workloads) -> list[str]:
        """The candidates that cannot finish in time, and the searches that must stop now."""
        if self._deadline.limit is None:
            return []
        finished = {name: each.known_seconds for name, each in loads.items() if each.complete}
        self._measure(loads, finished)
        spare = {}
        for name, each in loads.items():
            if each.fits_left:
                fitting = max(each.known_seconds * each.fits_left - sum(each.running), 0)
                if each.closing_fits is not None:
                    fitting = CLOSING_MARGIN * each.known_seconds * each.closing_fits
                afterwards = self._afterwards(loads, finished | {name: each.known_seconds})
                spare[name] = self._deadline.left() - fitting / self._width - afterwards
        if spare and not finished:
            spare[max(spare, key=lambda name: spare[name])] += LEEWAY * self._deadline.limit
        return [name for name, seconds in spare.items() if seconds < 0]

    def _measure(self, loads: Workloads, finished: Collection[str]) -> None:
        """Again whenever there is twice as much to decide, as long as that takes little of the time left."""
        size = self._size(loads, finished)
        if size and size >= 2 * self._rehearsed_size and self._deciding(size) < 0.1 * self._deadline.left():
            started = time.monotonic()
            self._rehearse()
            self._rehearsed_size, self._rehearsed_seconds = size, time.monotonic() - started

    def _size(self, loads: Workloads, names: Collection[str]) -> float:
        """How much there is to decide, in plain candidates."""
        trials = sum(loads[name].complete for name in names if loads[name].is_search)
        blended = (len(set(members) & set(names)) for members in self._storable)
        return len(names) + trials / 2 + sum(count / 2 for count in blended if count > 1)

    def _deciding(self, size: float) -> float:
        return self._rehearsed_seconds * (size + FIXED_SIZE) / (self._rehearsed_size + FIXED_SIZE)

    def _afterwards(self, loads: Workloads, fit_seconds: Mapping[str, float]) -> float:
        """From the last fold fit to the end, if these candidates finish."""
        refits = [0.0]
        for members in self._storable:
            seconds = [FINAL_FIT * fit_seconds[name] for name in members if name in fit_seconds]
            # A search's choice is also fitted on two folds again, for importance.
            seconds += [fit_seconds[name] for name in members if name in fit_seconds and loads[name].is_search] * 2
            refits += [*seconds, sum(seconds) / self._width]
        return max(refits) + BEYOND_DECIDING * self._deciding(self._size(loads, fit_seconds)) + CLOSING_SECONDS
