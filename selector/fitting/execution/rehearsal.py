"""Tries work that could crash its process in another one first."""

from collections.abc import Callable

from selector.fitting.execution.pool import CAN_FORK, Pool
from selector.fitting.execution.worker import Failure


def rehearse(work: Callable[[], object]) -> None:
    """Raises ValueError if the work raises or crashes."""

    def attempt(_: None) -> bool:
        work()
        return True

    pool = Pool(attempt, 1, fork=CAN_FORK, timeout=None)
    try:
        outcome = pool.do(None)
    finally:
        pool.close()
    if isinstance(outcome, Failure):
        raise ValueError(outcome.message.removeprefix("ValueError: "))
