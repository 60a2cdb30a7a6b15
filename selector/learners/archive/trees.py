"""scikit-learn's trees inside an archive: checked, and laid out as the installed version wants them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from selector.learners.portable.forest import LEAF
from selector.learners.portable.form import check_children, require, within


@cache
def _stump(width: int) -> Any:
    """A fresh tree of one split, which shows the installed version's layout and its defaults."""
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=1).fit(np.outer([0, 1], np.ones(width)), [0, 1])


def rebuild_tree(arguments: tuple[Any, ...], state: Mapping[str, Any]) -> Any:
    nodes, width = state["nodes"], arguments[0]
    splits = nodes["left_child"] != LEAF
    check_children(nodes["left_child"], nodes["right_child"], splits)
    require(within(nodes["feature"][splits], width), "a column of a tree")
    require(state["node_count"] == len(nodes), "the size of a tree")

    kind, usual_arguments, usual = _stump(width).tree_.__reduce__()
    if nodes.dtype != usual["nodes"].dtype:
        converted = usual["nodes"][np.where(splits, 0, 1)]  # the stump's split, or its leaf
        for name in set(converted.dtype.names) & set(nodes.dtype.names):
            converted[name] = nodes[name]
        nodes, arguments = converted, (*arguments[:3], *usual_arguments[3:])
    tree = kind(*arguments)
    tree.__setstate__({**state, "nodes": nodes})
    return tree


def add_unused_attributes(owner: Any) -> None:
    """A newer version looks for attributes that say a newer feature is off."""
    for name, value in vars(_stump(owner.tree_.n_features)).items():
        if value is None:
            vars(owner).setdefault(name, None)
