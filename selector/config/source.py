"""Where a config came from: loading it, overriding keys, and saying where an error lies."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from selector.config.layers import Layer, layers_of, merged
from selector.config.yaml_file import parse_yaml
from selector.core import limits
from selector.core.errors import InputError, Key
from selector.core.passwords import without_passwords

Schema = TypeVar("Schema", bound=BaseModel)
ConfigLike = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Source:
    document: dict[str, Any]
    layers: Sequence[Layer]  # the config, then those that it extends
    overrides: tuple[str, ...] = ()
    overridden: tuple[Key, ...] = ()
    opened: float = field(default_factory=time.monotonic)  # when the run's time starts

    @property
    def path(self) -> Path | None:
        return self.layers[0].path

    @property
    def folder(self) -> Path:
        return self.layers[0].folder

    def validate(self, schema: type[Schema]) -> Schema:
        with self.locating():
            try:
                return schema.model_validate(self.document)
            except ValidationError as error:
                raise _first_problem(error) from None

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Puts the file, line and key before any error that blames a config entry."""
        try:
            yield
        except InputError as error:
            if not error.key:
                raise
            raise InputError(f"{self._place(error.key)}: {error}") from None

    def _place(self, key: Key) -> str:
        key = tuple(part for part in key if part != "")
        dotted = ".".join(map(str, key))
        if any(key[: len(changed)] == changed for changed in self.overridden):
            return f"--set {dotted}"
        # The file that spells out most of the key, and of those the uppermost.
        known = ((each, each.lines.get(key[:size])) for size in range(len(key), 0, -1) for each in self.layers)
        layer, line = next((each for each in known if each[1]), (self.layers[0], None))
        return layer.name + (f", line {line}" if line else "") + (f": {dotted}" if dotted else "")


def open_config(config: ConfigLike, overrides: Sequence[str] = ()) -> Source:
    """A YAML file or a mapping, with each `KEY=VALUE` of `overrides` applied."""
    top = Layer.of(_plain_copy(config), "config", {}, None) if isinstance(config, Mapping) else Layer.read(Path(config))
    layers = layers_of(top)
    document = _plain_copy(merged(layers))
    return Source(document, layers, tuple(overrides), tuple(_override(document, text) for text in overrides))


def _plain_copy(value: Any, depth: int = 0) -> Any:
    """Unshares aliased sections, so that an override changes one place only."""
    if depth > limits.CONFIG_DEPTH:
        raise InputError(f"the config nests past the limit of {limits.CONFIG_DEPTH} levels.")
    if isinstance(value, Mapping):
        return {_plain_copy(key): _plain_copy(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain_copy(item, depth + 1) for item in value]
    if isinstance(value, PathLike):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def _override(document: dict[str, Any], text: str) -> Key:
    dotted, equals, value = text.partition("=")
    *parents, last = dotted.strip().split(".")
    if not equals or not last:
        raise InputError(f"--set {text}: expected KEY=VALUE, as in --set costs.false_negative=10.")
    section = document
    for part in parents:
        if section.get(part) is None:
            section[part] = {}
        section = section[part]
        if not isinstance(section, dict):
            raise InputError(f"--set {text}: {part!r} has no keys under it. Set {part!r} as a whole.")
    section[last] = parse_yaml(value, f"--set {dotted}")[0]
    return (*parents, last)


_BRANCHES = ("<single>", "<mapping>", "<list>", "<formula>", "<classes>", "<grade>", "<share>", "<path>")
_WORDING = {
    "model_type": "expected keys with values",
    "dict_type": "expected keys with values",
    "tuple_type": "expected a list such as [a, b]",
    "list_type": "expected a list of choices, or {low: ..., high: ...}",
    "float_parsing": "expected a plain number such as 1200.5, with no unit or separator",
    "float_type": "expected a number",
    "bool_parsing": "expected true or false",
}


def _first_problem(error: ValidationError) -> InputError:
    problem = error.errors(include_url=False)[0]
    # The empty first part keeps the key non-empty for errors about the document as a whole.
    key = ("", *(part for part in problem["loc"] if part not in _BRANCHES))
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return InputError(str(cause), (*key, *cause.key))
    if problem["type"] == "missing":
        return InputError(f"this key is required. Add `{key[-1]}:`.", key)
    expected = _WORDING.get(problem["type"]) or problem["msg"].replace("Input should be", "expected")
    if problem["type"] in ("less_than_equal", "too_long"):
        expected += " (the limit)"
    return InputError(f"{expected}, found {without_passwords(repr(problem['input']))[:80]}.", key)
