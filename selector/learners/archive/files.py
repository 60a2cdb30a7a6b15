"""Writes and loads archives. Loading builds only the types on the allow-list, and those that the user trusts."""

import warnings
from collections.abc import Callable, Collection
from typing import Any

from selector.core.documents import Json
from selector.core.errors import InputError, listing
from selector.learners.archive.allowed import is_allowed
from selector.learners.archive.schema import path_of, with_nodes_changed
from selector.learners.archive.soundness import check_soundness, objects_in
from selector.learners.archive.stand_ins import rebuild, with_stand_ins
from selector.learners.archive.trees import add_unused_attributes, rebuild_tree

_REBUILDERS = [f"{function.__module__}.{function.__name__}" for function in (rebuild, rebuild_tree)]


def dump_estimators(estimators: list[Any]) -> bytes:
    import skops.io

    return skops.io.dumps(with_stand_ins(estimators))


class Archive:
    def __init__(self, content: bytes) -> None:
        import skops.io

        self._content = with_nodes_changed(content, _rebuilt_here)
        self._types = skops.io.get_untrusted_types(data=self._content)
        self.foreign = tuple(path for path in self._types if path not in _REBUILDERS and not is_allowed(path))

    def require_trust(self, trust: Collection[str]) -> None:
        if untrusted := [path for path in self.foreign if path not in trust]:
            raise InputError(
                f"the model holds types outside the allow-list: {listing(untrusted)}. Loading them can run their code. "
                f"If you trust this run folder, pass {trust_options(untrusted)} (in Python, trust=[...])."
            )

    def load(self, trust: Collection[str]) -> list[Any]:
        import skops.io

        self.require_trust(trust)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # libraries warn of another version; the probe rows settle that
            estimators = skops.io.loads(self._content, trusted=self._types)
        for value in objects_in(estimators):
            check_soundness(value)
            if type(getattr(value, "__dict__", {}).get("tree_")).__name__ == "Tree":
                add_unused_attributes(value)
        return estimators


def trust_options(paths: Collection[str]) -> str:
    return " ".join(f"--trust {path}" for path in paths)


def _rebuilt_here(node: Json) -> Json:
    """Has trees and stand-ins built by selector's own functions."""
    if node["__loader__"] == "TreeNode":
        parts = [node["__reduce__"]["args"], node["content"]]
        arguments = {"__class__": "tuple", "__module__": "builtins", "__loader__": "TupleNode", "content": parts}
        return _call(rebuild_tree, arguments, node)
    if node["__loader__"] == "ConstructorFromReduceNode" and path_of(node).startswith("selector."):
        return _call(rebuild, node["content"], node)
    return node


def _call(function: Callable[..., Any], arguments: Json, node: Json) -> Json:
    return {
        "__class__": function.__name__,
        "__module__": function.__module__,
        "__loader__": "ConstructorFromReduceNode",
        "__id__": node.get("__id__"),
        "content": arguments,
    }
