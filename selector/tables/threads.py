"""A file's next block is unpacked while the last is parsed. Arrow and the decompressors let other threads run."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor


def read_ahead(blocks: Iterator[str]) -> Iterator[str]:
    """Each block is fetched while the caller works on the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = thread.submit(next, blocks, None)
            yield block
