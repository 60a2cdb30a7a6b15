"""Decision trees, random forests and extra trees."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from selector.core.threads import on_threads
from selector.learners.portable.form import Form, NotPortable, State, check_children, require, state_of, within

LEAF = -1
WALKS = 32_000  # rows times trees that go down together: enough to hide numpy's overhead, few enough for the cache
FIRST_STEPS, LATER_STEPS = 10, 5  # between looks at which walks have ended


@dataclass(frozen=True)
class _Walkway:
    """The nodes laid out for speed. Each takes two places, so that adding `goes right` finds its child.

    A leaf is its own child, so a walk that has ended may go on stepping.
    """

    children: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    splits: np.ndarray
    leaf_numbers: np.ndarray


@dataclass(frozen=True)
class Forest(Form):
    """The nodes of all trees, one tree after another. A row goes left if its value is at most the threshold."""

    adds_up_to_probability: ClassVar[bool] = True

    classes_: np.ndarray
    roots: np.ndarray
    left: np.ndarray  # LEAF at a leaf
    right: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray  # float32, as the rows are
    leaves: np.ndarray  # the class shares in each leaf, in order
    sizes: np.ndarray  # the training weight in each leaf

    def check(self, width: int) -> None:
        splits = self.left != LEAF
        check_children(self.left, self.right, splits)
        require(len(self.roots) and within(self.roots, len(splits)), "the root of a tree")
        require(self.features.shape == self.thresholds.shape == splits.shape, "the size of a tree")
        require(within(self.features[splits], width), "a column of a tree")
        require(self.leaves.shape == (np.sum(~splits), len(self.classes_)), "the leaves of a tree")
        require(self.sizes.shape == self.leaves.shape[:1], "the leaves of a tree")

    @cached_property
    def _walkway(self) -> _Walkway:
        splits = self.left != LEAF
        children = np.where(splits, [self.left, self.right], np.arange(len(splits)))
        return _Walkway(
            children=2 * children.T.astype(np.intp).ravel(),
            features=np.repeat(np.where(splits, self.features, 0).astype(np.intp), 2),
            thresholds=np.repeat(self.thresholds, 2),
            splits=np.repeat(splits, 2),
            leaf_numbers=np.cumsum(~splits) - 1,
        )

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        walkway = self._walkway
        if len(inputs) <= WALKS:
            return self._votes(inputs, walkway)
        parts = np.array_split(inputs, -(-len(inputs) // WALKS))
        walks = len(inputs) * len(self.roots)
        return np.concatenate(list(on_threads(lambda part: self._votes(part, walkway), parts, walks)))

    @cached_property
    def _shares(self) -> np.ndarray:
        """Of the classes, in every node."""
        splits = self.left != LEAF
        weights = np.zeros((len(splits), len(self.classes_)))
        weights[~splits] = self.leaves * self.sizes[:, None]
        by_depth = [self.roots[splits[self.roots]]]
        while len(by_depth[-1]):
            children = np.unique([self.left[by_depth[-1]], self.right[by_depth[-1]]])
            by_depth.append(children[splits[children]])
        for nodes in reversed(by_depth):
            weights[nodes] = weights[self.left[nodes]] + weights[self.right[nodes]]
        return weights / weights.sum(1, keepdims=True).clip(1e-300)

    def contributions(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each step down a tree credits its column with the change in the class's share (Saabas's method)."""
        values, found = np.asarray(inputs, np.float32), np.zeros(inputs.shape)
        for root in self.roots:
            rows, nodes = np.arange(len(values)), np.full(len(values), root)
            while (goes_on := self.left[nodes] != LEAF).any():
                rows, nodes = rows[goes_on], nodes[goes_on]
                columns = self.features[nodes]
                below = np.where(values[rows, columns] > self.thresholds[nodes], self.right[nodes], self.left[nodes])
                found[rows, columns] += self._shares[below, labels[rows]] - self._shares[nodes, labels[rows]]
                nodes = below
        return found / len(self.roots)

    def _votes(self, inputs: np.ndarray, walkway: _Walkway) -> np.ndarray:
        rows = np.ascontiguousarray(inputs, np.float32)
        total, together = np.zeros((len(rows), len(self.classes_))), max(WALKS // len(rows), 1)
        for start in range(0, len(self.roots), together):
            reached = _walk(walkway, self.roots[start : start + together], rows)
            shares = self.leaves.take(reached, axis=0).reshape(-1, *total.shape)
            # Tree by tree, so that a row's sum does not depend on how many rows come with it.
            shares[0] += total
            total = np.add.reduce(shares, axis=0)
        return total / len(self.roots)


def _walk(walkway: _Walkway, roots: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The leaf that each row reaches in each of these trees. `wrap` skips a bounds check that `check` has made."""
    values = rows.ravel()
    places = np.repeat(2 * roots.astype(np.intp), len(rows))
    row_starts = np.tile(np.arange(len(rows)) * rows.shape[1], len(roots))
    walks, ends, steps = np.arange(len(places)), np.empty_like(places), FIRST_STEPS
    while len(walks):
        for _ in range(steps):
            cells = walkway.features.take(places, mode="wrap")
            cells += row_starts
            places += values.take(cells, mode="wrap") > walkway.thresholds.take(places, mode="wrap")
            places = walkway.children.take(places, mode="wrap")
        ends[walks], steps = places, LATER_STEPS
        going = np.flatnonzero(walkway.splits.take(places, mode="wrap"))
        walks, places, row_starts = (each.take(going, mode="wrap") for each in (walks, places, row_starts))
    return walkway.leaf_numbers.take(ends >> 1)


def from_forest(state: State) -> Forest:
    """Also of a single tree."""
    if state.get("is_categorical_") is not None:
        raise NotPortable("it splits on categories")
    members = [state_of(each) for each in state["estimators_"]] if "estimators_" in state else [state]
    trees = [state_of(member["tree_"]) for member in members]
    sizes = [len(tree["nodes"]) for tree in trees]
    roots = np.cumsum(sizes) - sizes

    def column(name: str) -> np.ndarray:
        return np.concatenate([tree["nodes"][name] for tree in trees])

    is_leaf, shift = column("left_child") == LEAF, np.repeat(roots, sizes)
    left, right = (np.where(is_leaf, LEAF, column(name) + shift) for name in ("left_child", "right_child"))
    exact = column("threshold")
    rounded = exact.astype(np.float32)
    return Forest(
        classes_=state["classes_"],
        roots=roots,
        left=left.astype(np.int32),
        right=right.astype(np.int32),
        features=column("feature").astype(np.int32),
        thresholds=np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded),  # never up
        leaves=np.concatenate([tree["values"][:, 0] for tree in trees])[is_leaf],
        sizes=column("weighted_n_node_samples")[is_leaf].astype(np.float32),
    )
