"""Local execution. A task that crashes its process or runs out of time fails alone.

joblib loses the whole call when one worker dies, and starts workers by importing everything again.
"""

import multiprocessing
import os
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol

import cloudpickle
from threadpoolctl import ThreadpoolController

from selector.fitting.execution import worker
from selector.fitting.execution.worker import Failure

CAN_FORK = sys.platform == "linux"  # elsewhere the system's own libraries do not survive it

Work = Callable[[Any], Any]


class Executor(Protocol):
    @property
    def width(self) -> int: ...

    def has_room(self) -> bool: ...

    def submit(self, ticket: object, task: object) -> None: ...

    def collect(self, seconds: float) -> tuple[Any, Any] | None:
        """Waits for a task to end; gives its ticket, and its result or a `Failure`. None after so many seconds."""

    def running_for(self, ticket: object) -> float:
        """The seconds that its task is known to have taken so far."""

    def cancel(self, ticket: object) -> None: ...

    def close(self) -> None: ...


class Inline:
    """Runs each task in the calling process."""

    width = 1

    def __init__(self, work: Work) -> None:
        self._work, self._threads = work, ThreadpoolController()
        self._waiting: list[tuple[object, object]] = []

    def has_room(self) -> bool:
        return not self._waiting

    def submit(self, ticket: object, task: object) -> None:
        self._waiting.append((ticket, task))

    def running_for(self, ticket: object) -> float:
        return 0.0

    def cancel(self, ticket: object) -> None:
        self._waiting.clear()

    def collect(self, seconds: float) -> tuple[Any, Any]:
        ticket, task = self._waiting.pop()
        with self._threads.limit(limits=1):
            return ticket, worker.attempt(self._work, task)

    def close(self) -> None:
        self._waiting.clear()


@dataclass
class _Worker:
    process: Any
    connection: Connection
    ticket: object = None
    message: bytes | None = None  # the task it holds
    retried: bool = False
    started: float = float("inf")
    deadline: float = float("inf")

    def stop(self) -> None:
        worker.kill_group(self.process.pid)
        if self.process.is_alive():
            with suppress(OSError):  # it may have ended meanwhile, which Windows calls a denied access
                os.kill(self.process.pid, 9)
        self.process.join()
        self.connection.close()


@contextmanager
def _as_no_daemon() -> Iterator[None]:
    """Python lets a daemon have no children, lest they be orphaned. Workers end with their parent anyway."""
    current = multiprocessing.current_process()
    was_daemon, current.daemon = current.daemon, False
    try:
        yield
    finally:
        current.daemon = was_daemon


class Pool:
    """Forked workers start at once and share the parent's memory; spawned ones suit any code and platform."""

    def __init__(self, work: Any, size: int, fork: bool, timeout: float | None) -> None:
        self._work, self.width, self._fork, self._timeout = work, size, fork, timeout
        self._workers: list[_Worker] = []

    def _busy(self) -> list[_Worker]:
        return [each for each in self._workers if each.message is not None]

    def has_room(self) -> bool:
        return len(self._busy()) < self.width

    def submit(self, ticket: object, task: object) -> None:
        self._send(ticket, cloudpickle.dumps(task), retried=False)

    def _send(self, ticket: object, message: bytes, retried: bool) -> None:
        idle = next((each for each in self._workers if each.message is None), None) or self._start()
        idle.ticket, idle.message, idle.retried = ticket, message, retried
        idle.started = idle.deadline = float("inf")
        with suppress(OSError):  # a dead worker shows in `collect`
            idle.connection.send_bytes(message)

    def _start(self) -> _Worker:
        if self._fork:
            context: Any = multiprocessing.get_context("fork")
        else:
            from joblib.externals.loky.backend import get_context

            context = get_context("loky")  # unlike multiprocessing's spawn, it does not run the user's script again
        ours, theirs = multiprocessing.Pipe()
        process = context.Process(
            target=worker.main, args=(theirs, os.getpid(), self._work if self._fork else None), daemon=False
        )
        with warnings.catch_warnings(), _as_no_daemon():
            # Python warns of any fork beside threads; callers choose it only for code known to be safe with it.
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
            process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours))
        if not self._fork:
            with suppress(OSError):
                ours.send_bytes(cloudpickle.dumps(self._work))
        return self._workers[-1]

    def _holder(self, ticket: object) -> _Worker:
        return next(each for each in self._busy() if each.ticket is ticket)

    def running_for(self, ticket: object) -> float:
        return max(time.monotonic() - self._holder(ticket).started, 0.0)

    def cancel(self, ticket: object) -> None:
        self._remove(self._holder(ticket))

    def collect(self, seconds: float) -> tuple[Any, Any] | None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            busy = self._busy()
            soonest = min(until, *(each.deadline for each in busy)) - time.monotonic()
            ready = wait([each.connection for each in busy], min(max(soonest, 0), 1.0))
            for each in busy:
                ticket = each.ticket
                if (outcome := self._attend(each, each.connection in ready)) is not None:
                    return ticket, outcome
        return None

    def do(self, task: object) -> Any:
        """For a pool that has one task at a time."""
        self.submit(None, task)
        ended = self.collect(float("inf"))
        assert ended is not None
        return ended[1]

    def _attend(self, each: _Worker, has_news: bool) -> Any:
        if not has_news and each.process.is_alive():
            if time.monotonic() < each.deadline:
                return None
            self._remove(each)
            return Failure(f"timed out: a fit took longer than the fit_timeout of {self._timeout:g} s")
        try:
            reply = each.connection.recv_bytes() if has_news else None
        except (EOFError, OSError):
            reply = None
        if reply is None:
            return self._after_crash(each)
        if reply == worker.STARTED:
            each.started = time.monotonic()
            each.deadline = each.started + (self._timeout or float("inf"))
            return None
        if reply == worker.FITTED:
            each.deadline = float("inf")
            return None
        each.message = None
        return worker.attempt(pickle.loads, reply)

    def _after_crash(self, each: _Worker) -> Failure | None:
        """The first death may be bad luck, such as memory taken by a neighbour, so the task gets one more try."""
        each.process.join(1)
        self._remove(each)
        if not each.retried and each.message is not None:
            self._send(each.ticket, each.message, retried=True)
            return None
        code = each.process.exitcode
        hint = "; it may have run out of memory" if code == -9 else ""
        return Failure(f"its worker process crashed twice (exit code {code}{hint})")

    def _remove(self, each: _Worker) -> None:
        each.stop()
        self._workers.remove(each)

    def close(self) -> None:
        for each in list(self._workers):
            self._remove(each)
