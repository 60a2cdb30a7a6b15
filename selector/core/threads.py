"""How many threads the libraries may use, and that they use no processes."""

import os
from contextlib import AbstractContextManager, nullcontext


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
