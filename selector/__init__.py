"""Choose a classifier and its threshold by what its mistakes cost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from selector.api.estimator import CostSelector
    from selector.api.metrics import confusion_metrics, cost_scorer
    from selector.api.runs import Document, Result, compare, load, run
    from selector.api.thresholds import Cut, tune_threshold
    from selector.core.errors import InputError, RunError, SelectorWarning
    from selector.core.query import Query
    from selector.model.model import Model

__all__ = [
    "CostSelector",
    "Cut",
    "Document",
    "InputError",
    "Model",
    "Query",
    "Result",
    "RunError",
    "SelectorWarning",
    "compare",
    "confusion_metrics",
    "cost_scorer",
    "load",
    "run",
    "tune_threshold",
]

# Imported on first use, so that the command starts quickly.
_HOMES = {
    "api.runs": ("Document", "Result", "compare", "load", "run"),
    "api.metrics": ("confusion_metrics", "cost_scorer"),
    "api.thresholds": ("Cut", "tune_threshold"),
    "core.errors": ("InputError", "RunError", "SelectorWarning"),
    "core.query": ("Query",),
    "api.estimator": ("CostSelector",),
    "model.model": ("Model",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"selector.{module}"), name)
    raise AttributeError(f"module 'selector' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
