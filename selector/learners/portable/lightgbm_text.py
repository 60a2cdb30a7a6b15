"""LightGBM's model text. LightGBM trusts every index in it, so it only ever gets text that is written here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from selector.learners.portable.form import require, within

Tree = Mapping[str, np.ndarray]  # LightGBM's names for the arrays of a tree
CATEGORICAL, MISSING_GO_LEFT, MISSING_IS_NAN = 1, 2, 8  # bits of `decision_type`

_WHOLE = (
    *("num_leaves", "num_cat", "is_linear", "split_feature", "decision_type", "left_child", "right_child"),
    *("cat_boundaries", "cat_threshold", "num_features", "leaf_features", "leaf_count", "internal_count"),
)
_REAL = ("threshold", "leaf_value", "leaf_const", "leaf_coeff")
_PER_SPLIT = ("split_feature", "threshold", "decision_type", "left_child", "right_child")
_OBJECTIVE = re.compile(
    r"(binary|cross_entropy|multiclass(ova)? num_class:(?P<outputs>\d+))( sigmoid:\d[\d.e+-]*)?", re.ASCII
)


@dataclass(frozen=True)
class Ensemble:
    """All that scoring needs. With many classes, the trees take turns by class."""

    objective: str
    width: int
    trees: Sequence[Tree]
    averaged: bool = False

    @property
    def outputs(self) -> int:
        found = _OBJECTIVE.fullmatch(self.objective)
        if found is None:
            raise ValueError(f"the objective {self.objective[:40]!r} is not one for classes")
        return int(found["outputs"] or 1)

    def text(self) -> str:
        lines = [
            *("tree", "version=v4", "label_index=0"),
            f"num_class={self.outputs}",
            f"num_tree_per_iteration={self.outputs}",
            f"max_feature_idx={self.width - 1}",
            f"objective={self.objective}",
            *(["average_output"] if self.averaged else []),
            "feature_names=" + " ".join(f"Column_{index}" for index in range(self.width)),
            "feature_infos=" + " ".join(["none"] * self.width),
            "",
        ]
        for number, tree in enumerate(self.trees):
            arrays = [f"{name}={' '.join(map(repr, values.tolist()))}" for name, values in tree.items()]
            lines += [f"Tree={number}", *arrays, "", ""]
        return "\n".join([*lines, "end of trees", ""])

    def check(self, width: int) -> None:
        require(self.width == width, "the number of columns")
        require(self.trees and self.outputs and len(self.trees) % self.outputs == 0, "the number of trees")
        for tree in self.trees:
            check_tree(tree, width)


def parse(text: str) -> Ensemble:
    """Raises ValueError or KeyError for text that is no model."""
    header = _entries(text.partition("\nTree=")[0])
    width = int(header["max_feature_idx"]) + 1
    return Ensemble(header["objective"], width, parse_trees(text), "average_output" in header)


def parse_trees(text: str) -> list[Tree]:
    return [
        {
            name: np.array(values.split(), np.int64 if name in _WHOLE else float)
            for name, values in _entries(block).items()
            if name in _WHOLE or name in _REAL
        }
        for block in text.partition("\nend of trees")[0].split("\nTree=")[1:]
    ]


def _entries(block: str) -> dict[str, str]:
    return {name: values for name, _, values in (line.partition("=") for line in block.split("\n"))}


def check_tree(tree: Tree, width: int) -> None:
    leaves, categories = tree["num_leaves"].item(), tree["num_cat"].item()
    require(len(tree["leaf_value"]) == leaves and all(len(tree[name]) == leaves - 1 for name in _PER_SPLIT), "a tree")
    require(within(tree["split_feature"], width) and within(tree["decision_type"], 16), "a split of a tree")
    if leaves > 1 and "leaf_count" in tree:
        require(len(tree["leaf_count"]) == len(tree["internal_count"]) + 1 == leaves, "the rows of a tree")
    own = np.arange(leaves - 1)
    for children in (tree["left_child"], tree["right_child"]):
        # Leaf n is written as -1 - n. A split must lead on to a later one, so that every walk ends.
        sound = np.where(children < 0, children >= -leaves, (children > own) & (children < leaves - 1))
        require(sound.all(), "a node of a tree")

    sets = tree["threshold"][tree["decision_type"] & CATEGORICAL > 0]  # there, it numbers a set of categories
    require(((sets >= 0) & (sets < categories)).all(), "a set of categories")
    if categories:
        edges = tree["cat_boundaries"]
        require(len(edges) == categories + 1 and edges[0] == 0 and (np.diff(edges) >= 0).all(), "a set of categories")
        require(edges[-1] == len(tree["cat_threshold"]), "a set of categories")

    if "is_linear" in tree and tree["is_linear"].item():
        counts, used = tree["num_features"], tree["leaf_features"]
        require(len(counts) == len(tree["leaf_const"]) == leaves and within(counts, width + 1), "a linear leaf")
        require(counts.sum() == len(used) == len(tree["leaf_coeff"]) and within(used, width), "a linear leaf")
