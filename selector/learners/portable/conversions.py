"""Which estimators have a portable form."""

from collections.abc import Callable
from typing import Any

from selector.learners.portable.boosted_trees import BoostedTrees, from_histogram_boosting, from_lightgbm
from selector.learners.portable.catboost_model import CatBoost, from_catboost
from selector.learners.portable.forest import Forest, from_forest
from selector.learners.portable.form import Form, NotPortable, Saved, State, state_of
from selector.learners.portable.naive_bayes import NaiveBayes, from_naive_bayes
from selector.learners.portable.neighbours import Neighbours, from_neighbours
from selector.learners.portable.network import Network, from_logistic, from_perceptron
from selector.learners.portable.support_vectors import CalibratedSupportVectors, SupportVectors, from_svm
from selector.learners.portable.xgboost_model import XgBoost, from_xgboost

# These names, and the names of the forms' fields, are part of the stored format.
FORMS: dict[str, type[Form]] = {
    "network": Network,
    "naive_bayes": NaiveBayes,
    "neighbours": Neighbours,
    "support_vectors": SupportVectors,
    "calibrated_support_vectors": CalibratedSupportVectors,
    "forest": Forest,
    "boosted_trees": BoostedTrees,
    "xgboost": XgBoost,
    "catboost": CatBoost,
}
_CONVERSIONS: dict[tuple[str, str], Callable[[State], Form]] = {
    ("sklearn", "LogisticRegression"): from_logistic,
    ("sklearn", "MLPClassifier"): from_perceptron,
    ("sklearn", "GaussianNB"): from_naive_bayes,
    ("sklearn", "KNeighborsClassifier"): from_neighbours,
    ("sklearn", "SVC"): from_svm,
    ("sklearn", "DecisionTreeClassifier"): from_forest,
    ("sklearn", "RandomForestClassifier"): from_forest,
    ("sklearn", "ExtraTreesClassifier"): from_forest,
    ("sklearn", "HistGradientBoostingClassifier"): from_histogram_boosting,
    ("lightgbm", "LGBMClassifier"): from_lightgbm,
    ("xgboost", "XGBClassifier"): from_xgboost,
    ("catboost", "CatBoostClassifier"): from_catboost,
}


def portable_form(estimator: Any) -> Form | None:
    """Of a live estimator, or of one read from an archive. A subclass has none: it may score in its own way."""
    kind = type(estimator)
    path = estimator.path if isinstance(estimator, Saved) else f"{kind.__module__}.{kind.__name__}"
    convert = _CONVERSIONS.get((path.partition(".")[0], path.rpartition(".")[2]))
    try:
        return convert(state_of(estimator)) if convert else None
    except NotPortable:
        return None


def form_name(form: Form) -> str:
    return next(name for name, kind in FORMS.items() if type(form) is kind)
