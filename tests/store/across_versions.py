"""Stores models in one environment and predicts with them in another. It uses only the documented interface.

python tests/store/across_versions.py store DIR FORMAT_VERSION
python tests/store/across_versions.py check DIR...
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

import selector

NAMES = (
    *("logistic", "naive_bayes", "knn", "svm", "decision_tree", "random_forest", "extra_trees", "mlp"),
    *("hist_gradient_boosting", "lightgbm", "xgboost", "catboost"),
    *("ridge_logistic", "spline_logistic", "entropy_forest", "lightgbm_small", "lightgbm_pairs"),
)
QUICK = {"catboost": {"iterations": 20}, "mlp": {"max_iter": 20}, "entropy_forest": {"n_estimators": 20}}
BUILT_IN = {name: {"params": QUICK.get(name, {})} for name in NAMES}
BY_COLUMN = make_column_transformer((OneHotEncoder(), ["kind"]), (StandardScaler(), ["a", "c"]))
JOBS = {name: {name: candidate} for name, candidate in BUILT_IN.items()} | {
    "blend": BUILT_IN | {"blend": {"blend": list(NAMES)}},
    "blend_of_defaults": {"defaults": True},
    "pipeline": {"pipeline": make_pipeline(StandardScaler(), RandomForestClassifier(10))},
    "boosting": {"boosting": GradientBoostingClassifier(n_estimators=10)},
    "calibrated": {"calibrated": CalibratedClassifierCV(RandomForestClassifier(5), cv=2)},
    "margins": {"margins": CalibratedClassifierCV(LogisticRegression(), method="isotonic", cv=2)},
    "splines": {"splines": make_pipeline(SplineTransformer(), LogisticRegression(max_iter=1000))},
    "columns": {"columns": {"model": make_pipeline(BY_COLUMN, LogisticRegression()), "preprocess": False}},
}


def table(seed, classes):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(300, 3)).round(3), columns=list("abc"))
    rows["kind"] = rng.choice(["x", "y", "z"], 300)
    signal = rows.a + rows.b * rows.c + (rows.kind == "x") + rng.normal(size=300)
    rows["note"] = [" ".join(rng.choice(["up", "down", "flat"], 6)) + f" case {each:.0f}" for each in signal]
    rows.loc[rng.random(300) < 0.1, "b"] = np.nan
    rows.loc[rng.random(300) < 0.2, "kind"] = np.nan
    return rows.assign(y=pd.qcut(signal, classes, labels=False))


def store(home, format_version):
    for classes in (2, 3):
        for name, candidates in JOBS.items():
            config = {
                "data": {"target": "y"},
                "costs": {"default": 1},
                "candidates": candidates,
                "ship": name.partition("_of_")[0],
            }
            config |= {"validation": {"folds": 2}, "execution": {"workers": 0}}
            folder = home / f"{name}_{classes}"
            result = selector.run(config, table(0, classes), folder)
            assert result.results["format_version"] == format_version
            table(1, classes).to_csv(folder / "new.csv", index=False)
            np.save(folder / "expected.npy", result.model.predict_proba(folder / "new.csv"))


def check(homes):
    for home in homes:
        gaps = {}
        for folder in sorted(home.iterdir()):
            result = selector.load(folder)
            made_with = result.results["versions"]["scikit-learn"]
            assert made_with.split(".")[:2] != sklearn.__version__.split(".")[:2], "this needs two versions"
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*stored without probe rows")
                found = result.model.predict_proba(folder / "new.csv")
            gaps[folder.name] = np.abs(found - np.load(folder / "expected.npy")).max()
        assert len(gaps) == 2 * len(JOBS) and max(gaps.values()) <= 1e-5, gaps
        print(
            f"{len(gaps)} models of format version {result.results['format_version']}, from scikit-learn {made_with} "
            f"to {sklearn.__version__}: the largest difference is {max(gaps.values()):.1e}"
        )


if __name__ == "__main__":
    if sys.argv[1] == "store":
        store(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        check(map(Path, sys.argv[2:]))
