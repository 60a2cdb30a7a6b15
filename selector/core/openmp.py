"""LightGBM and XGBoost load the system's OpenMP library, which pip cannot install."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from selector.core.errors import RunError

_SYMPTOMS = (
    r"libgomp\.so[.\d]*: (cannot open shared object file|No such file or directory)",  # Linux
    r"Library not loaded: \S*libomp\.dylib",  # macOS
    r"lib_lightgbm\.dll' \(or one of its dependencies\)",  # Windows
    r"OpenMP runtime is not installed",  # XGBoost's guess, on any system
)
_ADVICE = """\
Install it, then try again:
  Debian, Ubuntu: apt-get install libgomp1
  Fedora: dnf install libgomp
  Alpine: apk add libgomp
  macOS: brew install libomp
  Windows: install the Microsoft Visual C++ Redistributable"""


def stop_if_openmp_is_missing(failure: BaseException | str) -> None:
    """For code that would otherwise blame a candidate or a stored model. It goes by the words, since a failure in a
    worker arrives as text.
    """
    if symptom := re.search("|".join(_SYMPTOMS), str(failure)):
        raise RunError(
            f"LightGBM and XGBoost need the system's OpenMP library, which is missing ({symptom[0]}). {_ADVICE}"
        ) from None


@contextmanager
def needing_openmp() -> Iterator[None]:
    """Around code that may import such a library. Other errors pass through."""
    try:
        yield
    except Exception as error:
        stop_if_openmp_is_missing(error)
        raise
