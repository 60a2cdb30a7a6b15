"""The versions that results depend on."""

import platform
from functools import cache
from importlib import metadata

FITTING_LIBRARIES = ("scikit-learn", "lightgbm", "numpy", "scipy", "pandas")
_PACKAGES = ("cost-selector", *FITTING_LIBRARIES, "optuna", "skops", "xgboost", "xgboost-cpu", "catboost")


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _PACKAGES:
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return found
