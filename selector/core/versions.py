"""The versions that results depend on."""

import platform
from functools import cache
from importlib import metadata

FITTING_LIBRARIES = ("scikit-learn", "lightgbm", "numpy", "scipy", "pandas")
_PACKAGES = ("cost-selector", "scikit-learn", "lightgbm", "numpy", "scipy", "pandas", "optuna", "skops")


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in (*_PACKAGES, "xgboost", "xgboost-cpu", "catboost"):
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return found
