"""YAML as people expect it: 1.2 scalars, no duplicate keys, bounded size, and the line of every key."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from selector.core import limits
from selector.core.errors import InputError, Key
from selector.core.text_files import decode

_TAG = "tag:yaml.org,2002:"
_CORE_SCHEMA = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict] = {  # type: ignore[misc]
        None: [(_TAG + tag, re.compile(f"(?:{pattern})$")) for tag, pattern in _CORE_SCHEMA.items()]
    }


def _integer(_: yaml.SafeLoader, node: yaml.ScalarNode) -> int:
    return int(node.value, 0 if node.value[:2] in ("0o", "0x") else 10)


_Loader.add_constructor(_TAG + "int", _integer)


def read_yaml(path: Path) -> tuple[Any, dict[Key, int]]:
    try:
        with path.open("rb") as file:
            data = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the file ({error.strerror}). Check the path.") from None
    if len(data) > limits.CONFIG_BYTES:
        raise InputError(f"{path}: over the limit of {limits.CONFIG_BYTES:,} bytes. Is this a data file?")
    if (text := decode(data)) is None:
        raise InputError(f"{path}: expected YAML text, found binary data. Save the config as UTF-8.")
    return parse_yaml(text, str(path))


def parse_yaml(text: str, origin: str) -> tuple[Any, dict[Key, int]]:
    """The document, and the line on which each key stands."""
    lines: dict[Key, int] = {}
    try:
        _check_size(text, origin)
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None, lines
        _index_keys(root, (), lines, origin)
        return loader.construct_document(root), lines
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(error, text, origin)) from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{origin}: not valid YAML: {' '.join(str(error).split())[:200]}") from None


def _syntax_message(error: yaml.MarkedYAMLError, text: str, origin: str) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    line = "".join(text.splitlines()[number : number + 1])
    started = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
    fix = "Use spaces, not tabs." if "\t" in line else "Check the indentation, and quote text such as '>50K'."
    return f"{origin}, line {number + 1}: not valid YAML: {error.problem}{started}. {fix}"


def _check_size(text: str, origin: str) -> None:
    """Counts values on the event stream, so that nothing is built from a document that would explode."""
    values = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = values - start
        elif isinstance(event, yaml.AliasEvent):
            contains_itself = any(anchor == event.anchor for anchor, _ in opened)
            values += limits.CONFIG_VALUES if contains_itself else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values))
            values += 1
        if len(opened) > limits.CONFIG_DEPTH or values > limits.CONFIG_VALUES:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(
                f"{origin}, line {line}: over the limit of {limits.CONFIG_DEPTH} levels of "
                f"nesting or {limits.CONFIG_VALUES:,} values once aliases are expanded. Simplify the config."
            )


def _index_keys(node: yaml.Node, path: Key, lines: dict[Key, int], origin: str) -> None:
    if len(path) > limits.CONFIG_DEPTH:
        raise InputError(f"{origin}: aliases nest past the limit of {limits.CONFIG_DEPTH} levels.")
    if isinstance(node, yaml.SequenceNode):
        for position, item in enumerate(node.value):
            lines[*path, position] = item.start_mark.line + 1
            _index_keys(item, (*path, position), lines, origin)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            here, line = (*path, str(key.value)), key.start_mark.line + 1
            if here in lines:
                raise InputError(
                    f"{origin}, line {line}: duplicate key {key.value!r}, first given on line {lines[here]}. "
                    "Keep one of them."
                )
            lines[here] = line
            if isinstance(key, yaml.ScalarNode) and key.tag != _TAG + "merge" and "params" not in path:
                key.tag = _TAG + "str"  # keys are names: a class called 007 or null stays what it is
            _index_keys(value, here, lines, origin)
