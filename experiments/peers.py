"""What a careful scikit-learn user would write. Also a script, so that the speed study can time it whole.

python -m experiments.peers nested|bare DATA TARGET POSITIVE FALSE_NEGATIVE FALSE_POSITIVE
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, TunedThresholdClassifierCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def encoded(features, model):
    numbers = list(features.select_dtypes("number"))
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), [c for c in features if c not in numbers]),
    )
    return make_pipeline(columns, model)


def default_models(features):
    models = (
        LogisticRegression(max_iter=1000),
        RandomForestClassifier(random_state=0),
        HistGradientBoostingClassifier(random_state=0),
    )
    return [encoded(features, model) for model in models]


def cost_scorer(miss, alarm):
    def cost(truth, flags):
        return np.mean((truth > flags) * miss + (truth < flags) * alarm)

    return make_scorer(cost, greater_is_better=False)


def tuned(features, truth, miss, alarm):
    """TunedThresholdClassifierCV around each model; the best `best_score_` wins."""
    tuners = [TunedThresholdClassifierCV(model, scoring=cost_scorer(miss, alarm)) for model in default_models(features)]
    return max((tuner.fit(features, truth) for tuner in tuners), key=lambda tuner: tuner.best_score_)


def tuned_on_text(texts, truth, miss, alarm):
    """Word and character TF-IDF, logistic regression with its strength searched, and the threshold tuner."""
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    searched = GridSearchCV(LogisticRegression(max_iter=1000), {"C": [1, 10, 100, 1000]}, scoring="neg_log_loss")
    best = searched.fit(terms.fit_transform(texts), truth).best_estimator_
    return TunedThresholdClassifierCV(make_pipeline(terms, best), scoring=cost_scorer(miss, alarm)).fit(texts, truth)


def most_accurate(features, truth):
    best = max(default_models(features), key=lambda model: cross_val_score(model, features, truth).mean())
    return best.fit(features, truth)


FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def nested(features, truth, miss, alarm):
    """A held-out cost for each tuned threshold, then the best model fitted."""
    scorer = cost_scorer(miss, alarm)
    tuners = [TunedThresholdClassifierCV(model, scoring=scorer) for model in default_models(features)]
    scores = [cross_val_score(tuner, features, truth, scoring=scorer, cv=FOLDS, n_jobs=2).mean() for tuner in tuners]
    return tuners[np.argmax(scores)].set_params(n_jobs=2).fit(features, truth)


def bare(features, truth, miss, alarm):
    """Only the 15 fold fits and one refit."""

    def fit(model, train, test):
        flags = clone(model).fit(features.iloc[train], truth[train]).predict_proba(features.iloc[test])[:, 1]
        flags = flags >= alarm / (alarm + miss)
        return np.sum((truth[test] > flags) * miss + (truth[test] < flags) * alarm)

    models = default_models(features)
    costs = Parallel(2)(delayed(fit)(model, *split) for model in models for split in FOLDS.split(features, truth))
    return models[np.reshape(costs, (3, -1)).sum(1).argmin()].fit(features, truth)


if __name__ == "__main__":
    job, path, target, positive, *amounts = sys.argv[1:]
    rows = pd.read_csv(path)
    labels = (rows.pop(target).astype(str) == positive).to_numpy().astype(int)
    {"nested": nested, "bare": bare}[job](rows, labels, *map(float, amounts))
