"""The libraries' other names for a parameter, and the shapes that they demand of its value."""

import inspect
from functools import cache
from typing import Any

# Names for one setting, or for settings that exclude each other. The user's choice among them beats selector's.
_RIVALS = {
    "LogisticRegression": [{"C", "alpha"}],
    "LGBMClassifier": [{"force_col_wise", "force_row_wise"}],
    "CatBoostClassifier": [
        {"verbose", "silent", "logging_level", "verbose_eval"},
        {"learning_rate", "eta"},
        {"depth", "max_depth"},
        {"l2_leaf_reg", "reg_lambda"},
    ],
}


@cache
def lightgbm_names() -> dict[str, str]:
    """Each of LightGBM's names for a parameter, with the one that takes effect.

    Its scikit-learn class always passes its own arguments, which then beat any other name for the same thing.
    """
    from lightgbm import LGBMClassifier
    from lightgbm.basic import _ConfigAliases  # LightGBM ignores misspellings, and lists its names only here

    arguments = set(inspect.signature(LGBMClassifier).parameters)
    names: dict[str, str] = {}
    for main, aliases in _ConfigAliases._get_all_param_aliases().items():
        effective = next((alias for alias in aliases if alias in arguments), main)
        names |= dict.fromkeys(aliases, effective)
    return names


def is_lightgbm(kind: type) -> bool:
    return any(each.__name__ == "LGBMModel" for each in kind.__mro__)


def effective_name(kind: type, name: str) -> str:
    return lightgbm_names().get(name, name) if is_lightgbm(kind) else name


def rival_names(kind: type, name: str) -> set[str]:
    """Including the parameter's own effective name."""
    name = effective_name(kind, name)
    return {name}.union(*(group for group in _RIVALS.get(kind.__name__, []) if name in group))


def as_demanded(kind: type, name: str, value: Any, default: Any) -> Any:
    """YAML has no tuples, so a list serves where one is demanded."""
    if kind.__module__.startswith("xgboost.") and isinstance(value, list):
        if name == "monotone_constraints":
            return tuple(value)
        if name == "interaction_constraints" and all(isinstance(each, int) for group in value for each in group):
            return str(value)  # in a list, it takes them for names
    allowed = getattr(kind, "_parameter_constraints", {}).get(name, ())
    wants_tuple = isinstance(default, tuple) or any(each is tuple for each in allowed)
    takes_list = any(each is list for each in allowed)
    return tuple(value) if isinstance(value, list) and wants_tuple and not takes_list else value
