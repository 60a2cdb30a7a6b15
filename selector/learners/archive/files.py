"""Writes and loads archives. Loading builds only the types on the allow-list, and those that the user trusts."""

import json
import warnings
from collections.abc import Collection
from typing import Any

from selector.core.documents import Json
from selector.core.errors import InputError, listing
from selector.learners.archive.allowed import is_allowed
from selector.learners.archive.schema import as_call, as_tuple, path_of, with_nodes_changed
from selector.learners.archive.soundness import check_soundness, objects_in
from selector.learners.archive.stand_ins import rebuild, rebuild_spline, with_stand_ins
from selector.learners.archive.trees import rebuild_tree

_REBUILDERS = [f"{function.__module__}.{function.__name__}" for function in (rebuild, rebuild_spline, rebuild_tree)]


def dump_estimators(estimators: list[Any]) -> bytes:
    import skops.io

    return skops.io.dumps(with_stand_ins(estimators))


class Archive:
    def __init__(self, content: bytes) -> None:
        import skops.io

        self._saved_by = ""  # scikit-learn's version
        self._content = with_nodes_changed(content, self._visit)
        self._types = skops.io.get_untrusted_types(data=self._content)
        self.foreign = tuple(path for path in self._types if path not in _REBUILDERS and not is_allowed(path))

    def _visit(self, node: Json) -> Json:
        if node["__loader__"] == "DictNode" and "_sklearn_version" in node["content"]:
            self._saved_by = json.loads(node["content"]["_sklearn_version"]["content"])
        return _rebuilt_here(node)

    def require_trust(self, trust: Collection[str]) -> None:
        if untrusted := [path for path in self.foreign if path not in trust]:
            raise InputError(
                f"the model holds types outside the allow-list: {listing(untrusted)}. Loading them can run their code. "
                f"If you trust this run folder, pass {trust_options(untrusted)} (in Python, trust=[...])."
            )

    def load(self, trust: Collection[str]) -> list[Any]:
        import skops.io

        from selector.learners.archive.upgrades import upgrade

        self.require_trust(trust)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # libraries warn of another version; the probe rows settle that
            estimators = skops.io.loads(self._content, trusted=self._types)
        for value in objects_in(estimators):
            check_soundness(value)
            upgrade(value, self._saved_by)
        return estimators


def trust_options(paths: Collection[str]) -> str:
    return " ".join(f"--trust {path}" for path in paths)


def _rebuilt_here(node: Json) -> Json:
    """Has trees and stand-ins built by selector's own functions."""
    if node["__loader__"] == "TreeNode":
        return as_call(node, rebuild_tree, as_tuple(node["__reduce__"]["args"], node["content"]))
    if node["__loader__"] == "LossNode" and node["__module__"] in ("_loss", "sklearn._loss._loss"):
        from selector.learners.archive.upgrades import loss_module

        return node | {"__module__": loss_module()}
    if node["__loader__"] == "ConstructorFromReduceNode" and path_of(node).startswith("selector."):
        return as_call(node, rebuild, node["content"])
    if node["__class__"] == "BSpline" and node["__loader__"] == "ObjectNode":  # format version 1 had no stand-ins
        state = node["content"]["content"]
        if isinstance(state, list):  # from SciPy 1.18 on, it wraps another spline
            state = state[0]["content"]["content"]
        parts = {name.removeprefix("_"): part for name, part in state.items()}
        return as_call(node, rebuild_spline, as_tuple(*(parts[name] for name in ("t", "c", "k", "extrapolate"))))
    return node
