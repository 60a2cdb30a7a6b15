"""Keeps an estimator's own parallel work in threads."""

from contextlib import AbstractContextManager


def in_threads() -> AbstractContextManager[object]:
    """joblib's processes would outlive the run, and a forked worker hangs on the pool that it inherits."""
    from joblib import parallel_config

    return parallel_config("threading")
