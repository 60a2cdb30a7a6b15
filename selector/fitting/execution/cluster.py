"""Execution on a Dask cluster.

The data goes to each Dask worker once, as a plugin. Each fit runs in a child process of that worker, so
that a crash or a timeout means the same as it does locally and never takes the worker down.
"""

import pickle
import sys
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

from selector.core.errors import InputError, RunError, describe
from selector.core.versions import FITTING_LIBRARIES, versions
from selector.fitting.cache import learners_digest
from selector.fitting.execution.pool import Pool
from selector.fitting.execution.worker import Failure
from selector.learners.user_code import local_modules

CONNECT_SECONDS = 4
NO_WORKER_SECONDS = 60
CHECK_SECONDS = 2  # between looks at whether there are workers


@dataclass(frozen=True)
class _Packed:
    """Passes through the scheduler and the Dask worker unopened, and unpickles as its content."""

    content: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.content,)


@dataclass(frozen=True)
class _Mismatch:
    differences: list[str]


def _environment(packages: list[str]) -> dict[str, str]:
    """The versions that a fit depends on, and under which it is cached."""
    installed = versions()
    found = {name: installed[name] for name in FITTING_LIBRARIES if name in installed}
    found["python"] = installed["python"].rpartition(".")[0]
    found["selector"] = learners_digest()[:12]
    for package in packages:
        with suppress(ImportError):
            found[package] = str(getattr(import_module(package), "__version__", ""))
    return found


class _Host(WorkerPlugin):
    def __init__(self, work: bytes, timeout: float | None, packages: list[str]) -> None:
        self.work, self.timeout, self.packages = work, timeout, packages
        self.expected = _environment(packages)
        self.differences: list[str] | None = None  # found by each worker for itself, so one that joins late is too
        self.pools: list[Pool] = []
        self.idle: list[Pool] = []

    def run(self, task: bytes) -> Any:
        if self.differences is None:
            here = _environment(self.packages)
            self.differences = [
                f"{name} {here.get(name, 'not at all')} (here {version})"
                for name, version in self.expected.items()
                if here.get(name) != version
            ]
        if self.differences:
            return _Mismatch(self.differences)
        try:
            pool = self.idle.pop()
        except IndexError:
            self.pools.append(pool := Pool(_Packed(self.work), 1, fork=False, timeout=self.timeout))
        outcome = pool.do(_Packed(task))
        self.idle.append(pool)
        return outcome

    def teardown(self, worker: Any) -> None:
        for pool in self.pools:
            pool.close()


class _Janitor(SchedulerPlugin):
    """Removes the host when its client goes, even by kill -9."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
            scheduler.remove_plugin(self.name)


def _run(name: str, task: bytes) -> Any:
    return get_worker().plugins[name].run(task)


class Cluster:
    def __init__(self, address: str, work: Any, modules: Collection[str], timeout: float | None) -> None:
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {address} ({describe(error)}). Start one with `dask scheduler`, "
                "or remove this key to fit locally.",
                ("execution", "scheduler"),
            ) from None
        self._name = f"selector-{uuid.uuid4().hex}"
        self._own_code = [sys.modules[name] for each in modules for name in local_modules(each) if name in sys.modules]
        libraries = {name.partition(".")[0] for name in modules if name != "__main__" and not local_modules(name)}
        packages = sorted(libraries - sys.stdlib_module_names)
        self._running: dict[Any, object] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()
        self.width, self._checked = 0, 0.0
        try:
            self._await_workers(4 * CONNECT_SECONDS)
            self._client.register_plugin(_Janitor(self._name, self._client.id), name=self._name)
            self._client.register_plugin(_Host(self._pack(work), timeout, packages), name=self._name)
        except Exception as error:
            self.close()
            if isinstance(error, RunError):
                raise
            raise RunError(
                f"the cluster cannot run selector ({describe(error)}). Install it on every machine."
            ) from None

    def _pack(self, value: object) -> bytes:
        """The user's own modules travel by value, so that workers need no shared disk."""
        modules = {
            module for module in self._own_code if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        }
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(value)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def _await_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise RunError(f"the Dask cluster has had no worker for {seconds:g} s. Start one with `dask worker`.")
            time.sleep(0.2)
        self.width, self._checked = threads, time.monotonic()

    def has_room(self) -> bool:
        return len(self._running) < 2 * self.width

    def submit(self, ticket: object, task: object) -> None:
        future = self._client.submit(_run, self._name, self._pack(task), pure=False, retries=2)
        self._running[future] = ticket
        future.add_done_callback(self._done.put)

    def running_for(self, ticket: object) -> float:
        return 0.0  # it may still be waiting for its turn

    def cancel(self, ticket: object) -> None:
        future = next(future for future, held in self._running.items() if held is ticket)
        del self._running[future]
        future.cancel()

    def _next_done(self, seconds: float) -> Any:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            with suppress(Empty):
                if (future := self._done.get(timeout=min(left, CHECK_SECONDS))) in self._running:
                    return future
            if time.monotonic() > self._checked + CHECK_SECONDS:
                self._await_workers(NO_WORKER_SECONDS)
        return None

    def collect(self, seconds: float) -> tuple[Any, Any] | None:
        try:
            if (future := self._next_done(seconds)) is None:
                return None
            ticket = self._running.pop(future)
            outcome = future.result()
        except KilledWorker:
            return ticket, Failure("every Dask worker that tried it died; it may have run out of memory")
        except RunError:
            raise
        except Exception as error:
            raise RunError(f"lost the Dask cluster ({describe(error)}). Finished fits are kept: run again.") from None
        if isinstance(outcome, _Mismatch):
            raise InputError(
                f"a Dask worker has other versions, so its fits could differ: {'; '.join(outcome.differences)}. "
                "Install the same ones on every machine.",
                ("execution", "scheduler"),
            )
        return ticket, outcome

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=CONNECT_SECONDS)
