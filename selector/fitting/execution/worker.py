"""The life of a worker process. Imports little, so that a spawned one starts quickly."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from threadpoolctl import ThreadpoolController

from selector.core.errors import describe

STARTED, FITTED = b"started", b"fitted"
_serving = threading.local()  # holds the connection, in the thread of a worker that runs the tasks


@dataclass(frozen=True)
class Failure:
    message: str


def attempt(work: Callable[[Any], Any], task: Any) -> Any:
    try:
        return work(task)
    except (Exception, SystemExit) as error:
        return Failure(describe(error))


def stop_the_clock() -> None:
    """What the task does from here on does not count against `fit_timeout`."""
    if connection := getattr(_serving, "connection", None):
        connection.send_bytes(FITTED)


def main(connection: Connection, parent: int, work: Callable[[Any], Any] | None) -> None:
    """Serves tasks until the parent goes, however it goes. Without `work`, the first message brings it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)  # so that whatever an estimator starts can be ended with the worker
    os.dup2(2, 1)  # an estimator's chatter must not mix with the results
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    # OpenMP keeps its pool per thread. A new thread has none, where the forked one may have a dead one.
    server = threading.Thread(target=_serve, args=(connection, work), daemon=True)
    server.start()
    while server.is_alive() and os.getppid() == parent:
        server.join(0.1)
    kill_group(os.getpid())
    os._exit(0)


def kill_group(worker: int) -> None:
    """Ends a worker with all the processes that it started."""
    with suppress(OSError, AttributeError):  # it may be gone, and Windows has no groups
        os.killpg(worker, signal.SIGKILL)


def _serve(connection: Connection, work: Callable[[Any], Any] | None) -> None:
    _serving.connection, limited = connection, 0
    try:
        work = work or attempt(pickle.loads, connection.recv_bytes())
        while True:
            task = attempt(pickle.loads, connection.recv_bytes())
            if len(sys.modules) != limited:  # a new import may have brought a new thread pool
                ThreadpoolController().limit(limits=1)
                limited = len(sys.modules)
            connection.send_bytes(STARTED)
            broken = next((each for each in (work, task) if isinstance(each, Failure)), None)
            reply = attempt(cloudpickle.dumps, broken or attempt(work, task))
            connection.send_bytes(pickle.dumps(reply) if isinstance(reply, Failure) else reply)
    except (EOFError, OSError):
        return
