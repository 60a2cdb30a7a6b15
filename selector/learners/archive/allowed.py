"""The types that an archive may hold without the user's trust, beyond those that skops allows by itself."""

from importlib import import_module

_TYPES = frozenset(
    [
        "builtins.object",
        "catboost.core.CatBoostClassifier",
        "collections.OrderedDict",
        "functools.partial",  # the function inside it is checked in turn
        "lightgbm.basic.Booster",
        "lightgbm.sklearn.LGBMClassifier",
        *(f"numpy.{name}" for name in ("dtype", "number", "integer", "floating", "inexact")),
        "sklearn.calibration._CalibratedClassifier",
        "sklearn.calibration._SigmoidCalibration",
        "sklearn.calibration._TemperatureScaling",
        "sklearn.compose._column_transformer.make_column_selector",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
        "sklearn.neighbors._ball_tree.BallTree",
        "sklearn.neighbors._kd_tree.KDTree",
        "sklearn.utils._bunch.Bunch",
        "sklearn.utils._metadata_requests.MetadataRequest",
        "sklearn.utils._metadata_requests.MethodMetadataRequest",
        *(f"sklearn.metrics._scorer.{name}" for name in ("_Scorer", "_CurveScorer", "_PassthroughScorer")),
        "sklearn.utils.validation.check_array",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
    ]
)
# Everything that these modules define only computes on arrays.
_MODULES = frozenset(
    [
        "sklearn.feature_selection._mutual_info",
        "sklearn.feature_selection._univariate_selection",
        "sklearn.gaussian_process.kernels",
        "sklearn.metrics._classification",
        "sklearn.metrics._dist_metrics",
        "sklearn.metrics._ranking",
        "sklearn.model_selection._split",
        "sklearn.neural_network._stochastic_optimizers",
    ]
)


def is_allowed(path: str) -> bool:
    module, _, name = path.rpartition(".")
    if module in _MODULES:  # but not what such a module merely imports
        return getattr(getattr(import_module(module), name, None), "__module__", None) == module
    return path in _TYPES
