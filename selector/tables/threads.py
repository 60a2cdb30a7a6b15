"""Large tables are read on several threads. Arrow, numpy and the decompressors let the others run meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

FEWEST_ROWS = 50_000  # under this, the time goes into Python, which threads do not speed up
MOST_THREADS = 8
Given = TypeVar("Given")
Found = TypeVar("Found")


def by_column(work: Callable[[Given], Found], columns: Sequence[Given], rows: int) -> Iterator[Found]:
    """In order. The threads have ended by the last result, so the process can be forked afterwards."""
    if rows < FEWEST_ROWS:
        yield from map(work, columns)
        return
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as threads:
        yield from threads.map(work, columns)


def read_ahead(blocks: Iterator[str]) -> Iterator[str]:
    """Each block is fetched while the caller works on the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = thread.submit(next, blocks, None)
            yield block
