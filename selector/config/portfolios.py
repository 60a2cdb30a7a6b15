"""The default candidates at each level of `effort`: built-in presets, some with other parameters."""

from typing import Literal

from selector.core.documents import Params

Effort = Literal["quick", "standard", "thorough"]
PORTFOLIO_BLEND = "blend"

PORTFOLIOS: dict[Effort, dict[str, Params]] = {
    "quick": {
        "spline_logistic": {},
        "small_network": {},
        "lightgbm_pairs": {"n_estimators": 100, "learning_rate": 0.07},
        "deep_trees": {"n_estimators": 20},
    },
    "standard": {
        "ridge_logistic": {},
        "spline_logistic": {},
        "small_network": {},
        "lightgbm_stumps": {},
        "lightgbm_pairs": {"n_estimators": 170, "learning_rate": 0.045},
        "deep_trees": {"n_estimators": 35},
        "deep_trees_pairs": {"n_estimators": 45},
    },
    "thorough": {
        "ridge_logistic": {},
        "spline_logistic": {},
        "small_network": {},
        "lightgbm_stumps": {},
        "lightgbm_small": {},
        "lightgbm_pairs": {},
        "lightgbm_random": {},
        "deep_trees": {},
        "deep_trees_pairs": {},
        "catboost_pairs": {},
    },
}
# Beside `defaults`, `ship`, `incumbent` and blends may name these without listing them.
PRESETS = (*PORTFOLIOS["thorough"], "entropy_forest")
# The folds are repeated until they have held out about so many rows.
REPEATED_ROWS: dict[Effort, int] = {"quick": 0, "standard": 2500, "thorough": 5000}
MOST_REPEATS = 3
