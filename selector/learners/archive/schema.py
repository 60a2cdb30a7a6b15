"""A skops archive is a zip of arrays and of schema.json, which describes the objects. This reads and edits it."""

import io
import json
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from selector.core.documents import Json
from selector.learners.portable.form import Saved

_SCHEMA = "schema.json"


def path_of(node: Json) -> str:
    return f"{node['__module__']}.{node['__class__']}"


def as_tuple(*nodes: Json) -> Json:
    return {"__class__": "tuple", "__module__": "builtins", "__loader__": "TupleNode", "content": list(nodes)}


def as_call(node: Json, function: Callable[..., Any], arguments: Json) -> Json:
    """What stands for `node` if its object is to be made by calling `function`."""
    return {
        "__class__": function.__name__,
        "__module__": function.__module__,
        "__loader__": "ConstructorFromReduceNode",
        "__id__": node.get("__id__"),
        "content": arguments,
    }


def with_nodes_changed(archive: bytes, change: Callable[[Json], Json]) -> bytes:
    def hook(entry: Json) -> Json:
        return change(entry) if isinstance(entry.get("__loader__"), str) else entry

    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, json.dumps(json.loads(content, object_hook=hook)) if name == _SCHEMA else content)
    return changed.getvalue()


def read_plain(archive: bytes) -> Any:
    """The archive's content as containers, arrays and `Saved` objects. Nothing is imported or built."""
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        return _plain(json.loads(files.read(_SCHEMA)), files)


def _plain(node: Json, files: zipfile.ZipFile) -> Any:
    loader, content = node["__loader__"], node.get("content")
    if loader == "JsonNode":
        return json.loads(node["content"])
    if loader in ("ListNode", "TupleNode"):
        return [_plain(item, files) for item in node["content"]]
    if loader == "DictNode":
        return {key: _plain(item, files) for key, item in node["content"].items()}
    if loader == "NdArrayNode" and node["type"] == "numpy":
        array = np.load(io.BytesIO(files.read(node["file"])), allow_pickle=False)
        return array if array.ndim else array.item()
    if loader in ("BytesNode", "BytearrayNode"):
        return files.read(node["file"])
    has_state = loader in ("ObjectNode", "TreeNode") and content is not None
    return Saved(path_of(node), _plain(node["content"], files) if has_state else None)
