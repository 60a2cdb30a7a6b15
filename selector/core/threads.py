"""Work on threads; how many the libraries may use, and that they use no processes."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

FEWEST_ROWS = 50_000  # under this, the time goes into Python, which threads do not speed up
MOST_THREADS = 6
Given = TypeVar("Given")
Found = TypeVar("Found")


def on_threads(work: Callable[[Given], Found], items: Iterable[Given], rows: int) -> Iterator[Found]:
    """In order, for work on so many rows. The threads have ended by the last result, so the process can then fork."""
    if rows < FEWEST_ROWS:
        yield from map(work, items)
        return
    from joblib import cpu_count

    with ThreadPoolExecutor(min(cpu_count(), MOST_THREADS)) as threads:
        yield from threads.map(work, items)


def in_threads() -> AbstractContextManager[object]:
    """joblib's processes would outlive the run, and a forked worker hangs on the pool that it inherits."""
    from joblib import parallel_config

    return parallel_config("threading")


def one_thread_for_algebra() -> AbstractContextManager[object]:
    """Tuning makes many small products, on which numpy's and SciPy's threads only get in each other's way."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return nullcontext()
    import scipy.linalg  # noqa: F401 its library must be loaded to be limited
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")
