"""Objects that skops cannot store, or stores in a layout that changes, go into an archive as their plain parts."""

import io
import pickle
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class StandIn:
    kind: str
    parts: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        """skops stores this as a call, which loading sends to `rebuild`."""
        return StandIn, (self.kind, self.parts)


def _stand_in(value: Any) -> StandIn | None:
    if isinstance(value, pd.Index) and not isinstance(value, pd.MultiIndex):
        return StandIn("index", (value.to_numpy(), value.name))
    if isinstance(value, pd.Series) and (index := _stand_in(value.index)):
        return StandIn("series", (value.to_numpy(), index, value.name))
    if isinstance(value, pd.CategoricalDtype):
        return StandIn("categories", (_stand_in(value.categories), value.ordered))
    if isinstance(value, pd.StringDtype):
        return StandIn("dtype", (str(value),))
    if type(value).__name__ == "BSpline" and type(value).__module__.startswith("scipy."):
        return StandIn("spline", (value.t, value.c, value.k, value.extrapolate))
    if type(value).__name__ == "_RemainderColsList":  # in scikit-learn 1.6's ColumnTransformer; later ones lack it
        return StandIn("list", tuple(value.data))
    return None


def rebuild(kind: str, parts: tuple[Any, ...]) -> Any:
    if kind == "index":
        return pd.Index(parts[0], name=parts[1])
    if kind == "series":
        return pd.Series(parts[0], parts[1], name=parts[2])
    if kind == "categories":
        return pd.CategoricalDtype(*parts)
    if kind == "dtype":
        return pd.api.types.pandas_dtype(*parts)
    if kind == "list":
        return list(parts)
    return rebuild_spline(*parts)


def rebuild_spline(*parts: Any) -> Any:
    from scipy.interpolate import BSpline

    return BSpline(*parts)


def with_stand_ins(estimators: list[Any]) -> list[Any]:
    """A copy. Pickling finds every object, however deep it lies; the pickle never leaves this function."""
    kept: list[Any] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            shared = isinstance(value, type | FunctionType) or (isinstance(value, np.ndarray) and value.dtype != object)
            replacement = value if shared else _stand_in(value)
            if replacement is None:
                return None
            kept.append(replacement)
            return len(kept) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, position: int) -> Any:
            return kept[position]

    buffer = io.BytesIO()
    Writer(buffer).dump(estimators)
    buffer.seek(0)
    return Reader(buffer).load()
