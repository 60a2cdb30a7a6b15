"""The border between typed records and JSON. Only code that writes or reads a document crosses it."""

import base64
import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np

Json = dict[str, Any]
Params = dict[str, Any]  # an estimator's settings, which can be anything
Matrix = tuple[tuple[float, ...], ...]
Typed = TypeVar("Typed")

FORMAT_VERSION = 2


def frozen_matrix(values: np.ndarray) -> Matrix:
    return tuple(map(tuple, values.tolist()))


def frozen_list(values: np.ndarray) -> tuple[float, ...]:
    return tuple(values.tolist())


def packed(values: np.ndarray, dtype: str) -> str:
    """Many numbers as one text, in Base64, which is far smaller and quicker to read than a list."""
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def unpacked(text: str, dtype: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), dtype)


def _key(field_name: str) -> str:
    """A field that would be a Python keyword, such as `class_`, ends in an underscore. Its key does not."""
    return field_name.removesuffix("_")


def as_json(value: Any) -> Any:
    """What strict JSON can hold: null for NaN and infinity, and the text of any foreign object."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if is_dataclass(value) and type(value).__module__.startswith("selector."):
        return {_key(field.name): as_json(getattr(value, field.name)) for field in fields(value)}
    return repr(value)


def json_text(value: object) -> str:
    return json.dumps(as_json(value), indent=1, allow_nan=False) + "\n"


def from_json(kind: type[Typed], document: object) -> Typed:
    """Raises ValueError if the document does not have the shape of `kind`."""
    return _reader(kind).validate_python([document])[0]  # type: ignore[arg-type]


@cache
def _reader(kind: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    # pydantic takes settings for a list of dataclasses, but not for a bare one.
    return TypeAdapter(list[kind], config=ConfigDict(alias_generator=_key))
