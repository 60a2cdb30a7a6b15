"""Checks the indices that compiled code follows without looking, so that a bad one is an error and no crash."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from selector.learners.portable import catboost_model, lightgbm_text, xgboost_model
from selector.learners.portable.form import check_children, require, within


def objects_in(root: object) -> Iterator[Any]:
    waiting, seen = [root], set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, str | int | float | type):
            continue
        seen.add(id(value))
        yield value
        if isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
            waiting += value.flat if isinstance(value, np.ndarray) else value
        waiting += getattr(value, "__dict__", {}).values()


def check_soundness(value: Any) -> None:
    """Of one object. Subclasses are checked like the classes they come from."""
    for kind in type(value).__mro__:
        if check := _CHECKS.get((kind.__module__.partition(".")[0], kind.__name__)):
            check(value)


def _tree(owner: Any) -> None:
    if "tree_" in vars(owner):
        require(owner.tree_.n_features == owner.n_features_in_, "the width of a tree")


def _gradient_boosting(model: Any) -> None:
    if "estimators_" in vars(model):
        require(all(each.tree_.n_features == model.n_features_in_ for each in model.estimators_.flat), "a tree")


def _histogram_boosting(model: Any) -> None:
    for predictor in (each for iteration in vars(model).get("_predictors", ()) for each in iteration):
        splits = predictor.nodes["is_leaf"] == 0
        check_children(predictor.nodes["left"], predictor.nodes["right"], splits)
        nodes = predictor.nodes[splits]
        require(within(nodes["feature_idx"], model.n_features_in_), "a column of a tree")
        by_category = nodes[nodes["is_categorical"] > 0]
        require(within(by_category["bitset_idx"], len(predictor.raw_left_cat_bitsets)), "a set of categories")
        require(model._bin_mapper.is_categorical_[by_category["feature_idx"]].all(), "a set of categories")


def _search_tree(tree: Any) -> None:
    rows, order, nodes, bounds = map(np.asarray, tree.get_arrays())
    require(len(order) == len(rows) and within(order, len(rows)), "the order of the neighbours")
    require(all(within(nodes[end], len(rows) + 1) for end in ("idx_start", "idx_end")), "a node of neighbours")
    require(within(2 * np.flatnonzero(nodes["is_leaf"] == 0) + 2, len(nodes)), "a node of neighbours")
    require(len(nodes) and bounds.shape[1:] == (len(nodes), rows.shape[1]), "the bounds of the neighbours")


def _neighbours(model: Any) -> None:
    if "_y" in vars(model) and not model.outputs_2d_:
        require(len(model._y) == model._fit_X.shape[0] and within(model._y, len(model.classes_)), "a neighbour's label")


def _support_vectors(model: Any) -> None:
    if "support_" in vars(model) and hasattr(model, "classes_"):
        count, classes = len(model.support_), len(model._n_support)
        require(within(model._n_support, count + 1) and model._n_support.sum() == count, "the support vectors")
        require(model._dual_coef_.shape == (classes - 1, count), "the support vectors")
        require(len(model._intercept_) == classes * (classes - 1) // 2, "the support vectors")
        require(within(model.support_, model.shape_fit_[0]), "the support vectors")


def _lightgbm(booster: Any) -> None:
    for tree in lightgbm_text.parse_trees(booster.model_to_string()):
        lightgbm_text.check_tree(tree, booster.num_feature())


def _catboost(classifier: Any) -> None:
    if classifier.is_fitted():
        catboost_model.check_classifier(classifier)


_CHECKS: dict[tuple[str, str], Callable[[Any], None]] = {
    ("sklearn", "BaseDecisionTree"): _tree,  # its nodes are checked as it is rebuilt
    ("sklearn", "BaseGradientBoosting"): _gradient_boosting,
    ("sklearn", "BaseHistGradientBoosting"): _histogram_boosting,
    ("sklearn", "KDTree"): _search_tree,
    ("sklearn", "BallTree"): _search_tree,
    ("sklearn", "KNeighborsClassifier"): _neighbours,
    ("sklearn", "BaseLibSVM"): _support_vectors,
    ("scipy", "_cs_matrix"): lambda matrix: matrix.check_format(full_check=True),
    ("lightgbm", "Booster"): _lightgbm,
    ("xgboost", "Booster"): xgboost_model.check_booster,
    ("catboost", "CatBoost"): _catboost,
}
