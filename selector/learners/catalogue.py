"""The built-in models: for each name its estimator, encoding and search space."""

from dataclasses import dataclass, field, replace
from importlib.util import find_spec

from selector.core.documents import Params
from selector.learners.encoding import Encoding
from selector.learners.thrift import Growth, Thrift

SCALED = Encoding()
FOR_TREES = Encoding("none", impute=False, categories="rate")
FOR_FORESTS = Encoding("none", categories="rate")  # scikit-learn's trees are slower with gaps left in
FOR_SMALL_TREES = Encoding("none", impute=False)


@dataclass(frozen=True)
class Entry:
    path: str
    encoding: Encoding
    effort: float  # rough relative time, so that long fits start first
    space: Params
    housekeeping: Params = field(default_factory=dict)  # seed aside: threads, verbosity, iteration limits
    preset: Params = field(default_factory=dict)
    extra: str | None = None
    thrift: Thrift = field(default_factory=Thrift)


def _log(low: float, high: float) -> Params:
    return {"low": low, "high": high, "log": True}


def _range(low: float, high: float) -> Params:
    return {"low": low, "high": high}


_FOREST_SPACE = {
    "min_samples_leaf": _log(1, 50),
    "max_features": ["sqrt", 0.15, 0.3, 0.5, 0.8],
    "criterion": ["gini", "entropy"],
}
_LOGISTIC = Entry("sklearn.linear_model.LogisticRegression", SCALED, 1, {"C": _log(1e-3, 1e3)}, {"max_iter": 1000})
_FOREST = Entry("sklearn.ensemble.RandomForestClassifier", FOR_FORESTS, 30, _FOREST_SPACE)
_LIGHTGBM = Entry(
    "lightgbm.LGBMClassifier",
    FOR_TREES,
    5,
    {
        "learning_rate": _log(0.01, 0.3),
        "n_estimators": _log(50, 400),
        "num_leaves": _log(3, 96),
        "min_child_samples": _log(3, 100),
        "colsample_bytree": _range(0.2, 1.0),
        "reg_lambda": _range(0.0, 20.0),
    },
    {"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True},
)

_PLAIN = {
    "logistic": _LOGISTIC,
    "naive_bayes": Entry("sklearn.naive_bayes.GaussianNB", SCALED, 0.5, {"var_smoothing": _log(1e-10, 1.0)}),
    "knn": Entry(
        "sklearn.neighbors.KNeighborsClassifier",
        SCALED,
        10,
        {"n_neighbors": _log(3, 100), "weights": ["uniform", "distance"]},
    ),
    "svm": Entry(
        "sklearn.svm.SVC", SCALED, 50, {"C": _log(0.01, 100.0), "gamma": ["scale", 0.003, 0.01, 0.03, 0.1, 0.3]}
    ),
    "decision_tree": Entry(
        "sklearn.tree.DecisionTreeClassifier",
        FOR_FORESTS,
        1,
        {"min_samples_leaf": _log(1, 200), "max_depth": [None, 3, 5, 8, 12], "criterion": ["gini", "entropy"]},
    ),
    "random_forest": _FOREST,
    "extra_trees": Entry("sklearn.ensemble.ExtraTreesClassifier", Encoding("none"), 30, _FOREST_SPACE),
    "hist_gradient_boosting": Entry(
        "sklearn.ensemble.HistGradientBoostingClassifier",
        FOR_TREES,
        10,
        {
            "learning_rate": _log(0.01, 0.3),
            "max_leaf_nodes": _log(3, 96),
            "min_samples_leaf": _log(3, 100),
            "max_features": _range(0.2, 1.0),
            "l2_regularization": _range(0.0, 20.0),
        },
    ),
    "mlp": Entry(
        "sklearn.neural_network.MLPClassifier",
        SCALED,
        60,
        {
            "hidden_layer_sizes": [[100], [32], [64, 32]],
            "alpha": _log(1e-5, 10.0),
            "learning_rate_init": _log(3e-4, 0.02),
        },
    ),
    "lightgbm": _LIGHTGBM,
    "xgboost": Entry(
        "xgboost.XGBClassifier",
        FOR_TREES,
        6,
        {
            "learning_rate": _log(0.01, 0.4),
            "max_depth": _range(2, 10),
            "min_child_weight": _log(0.3, 30.0),
            "subsample": _range(0.5, 1.0),
            "colsample_bytree": _range(0.2, 1.0),
        },
        {"n_jobs": 1, "verbosity": 0},
        extra="xgboost",
    ),
    "catboost": Entry(
        "catboost.CatBoostClassifier",
        FOR_TREES,
        80,
        {"depth": _range(3, 8), "learning_rate": _log(0.01, 0.2), "l2_leaf_reg": _log(1.0, 30.0)},
        {"thread_count": 1, "verbose": False, "allow_writing_files": False},
        extra="catboost",
    ),
}

_WITH_PAIRS = replace(FOR_SMALL_TREES, pairs=True)
# Beyond so many rows these models learn little more, and their encoded rows would fill the memory.
_LINEAR = Thrift(thins=True, most_rows=500_000)
_BOOSTED = Thrift(thins=True, most_rows=2_000_000)
_MORE_LEAVES = replace(_BOOSTED, growth=(Growth("num_leaves", 8000, 0.5, 96),), fewest_columns=4)
_BAGGED = {"subsample": 0.8, "subsample_freq": 1}
_DEEP_TREES = replace(
    _PLAIN["extra_trees"],
    encoding=FOR_FORESTS,
    effort=15,
    space={"min_samples_leaf": _log(1, 50), "max_features": _range(0.1, 0.8)},
    preset={"n_estimators": 80, "criterion": "entropy", "max_features": 0.4, "min_samples_leaf": 1},
    thrift=Thrift(thins=True, most_rows=30_000, growth=(Growth("min_samples_leaf", 7000, 1, 5),)),
)
_PRESETS = {
    "ridge_logistic": replace(_LOGISTIC, encoding=Encoding("soft"), preset={"C": 0.1}, thrift=_LINEAR),
    "spline_logistic": replace(
        _LOGISTIC, encoding=Encoding("soft", splines=True), effort=2, preset={"C": 0.1}, thrift=_LINEAR
    ),
    "small_network": replace(
        _PLAIN["mlp"],
        encoding=Encoding("soft"),
        effort=4,
        space={"hidden_layer_sizes": [[24], [64], [64, 32]], "alpha": _log(0.1, 30.0)},
        preset={"hidden_layer_sizes": (24,), "solver": "lbfgs", "alpha": 2.5, "max_iter": 60},
        thrift=Thrift(thins=True, most_rows=100_000, is_rough=True),
    ),
    "entropy_forest": replace(
        _FOREST, effort=50, preset={"n_estimators": 200, "criterion": "entropy"}, thrift=Thrift(rows_per_tree=20_000)
    ),
    "deep_trees": _DEEP_TREES,
    "deep_trees_pairs": replace(
        _DEEP_TREES, encoding=replace(FOR_FORESTS, pairs=True), preset=_DEEP_TREES.preset | {"max_features": 0.25}
    ),
    "lightgbm_stumps": replace(
        _LIGHTGBM,
        encoding=FOR_SMALL_TREES,
        effort=4,
        preset=_BAGGED
        | {
            "n_estimators": 200,
            "num_leaves": 3,
            "learning_rate": 0.08,
            "colsample_bytree": 0.5,
            "subsample": 0.6,
            "extra_trees": True,
        },
        thrift=_BOOSTED,
    ),
    "lightgbm_small": replace(
        _LIGHTGBM,
        encoding=FOR_SMALL_TREES,
        preset=_BAGGED | {"n_estimators": 250, "num_leaves": 6, "learning_rate": 0.04, "colsample_bytree": 0.5},
    ),
    "lightgbm_pairs": replace(
        _LIGHTGBM,
        encoding=_WITH_PAIRS,
        effort=9,
        preset=_BAGGED
        | {
            "n_estimators": 250,
            "num_leaves": 8,
            "learning_rate": 0.03,
            "colsample_bytree": 0.3,
            "min_child_samples": 10,
            "reg_lambda": 3.0,
            "max_bin": 63,
        },
        thrift=_MORE_LEAVES,
    ),
    "lightgbm_random": replace(
        _LIGHTGBM,
        encoding=_WITH_PAIRS,
        effort=10,
        preset=_BAGGED
        | {
            "n_estimators": 200,
            "num_leaves": 24,
            "learning_rate": 0.04,
            "colsample_bytree": 0.4,
            "min_child_samples": 5,
            "reg_lambda": 1.0,
            "max_bin": 63,
            "extra_trees": True,
        },
        thrift=_MORE_LEAVES,
    ),
    "catboost_pairs": replace(
        _PLAIN["catboost"],
        encoding=replace(FOR_TREES, pairs=True),
        effort=40,
        preset={
            "iterations": 300,
            "learning_rate": 0.03,
            "depth": 6,
            "l2_leaf_reg": 3.0,
            "border_count": 64,
            "rsm": 0.3,
        },
        thrift=replace(_BOOSTED, growth=(Growth("iterations", 1500, 0.5, 1000),)),
    ),
}
CATALOGUE = _PLAIN | _PRESETS

# What a library uses where its signature only says None.
HIDDEN_DEFAULTS: dict[str, Params] = {
    "XGBClassifier": {
        "learning_rate": 0.3,
        "max_depth": 6,
        "min_child_weight": 1.0,
        "subsample": 1.0,
        "colsample_bytree": 1.0,
    }
}


def missing_extra(name: str) -> str | None:
    extra = CATALOGUE[name].extra if name in CATALOGUE else None
    return extra if extra and not find_spec(extra) else None


def entry_for_class(kind: type) -> Entry | None:
    """A class named by its import path is treated like the plain built-in model that it is."""
    package = kind.__module__.partition(".")[0]
    for entry in _PLAIN.values():
        if entry.path.startswith(f"{package}.") and entry.path.endswith(f".{kind.__name__}"):
            return entry
    return None
