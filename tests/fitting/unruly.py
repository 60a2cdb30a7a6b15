"""Estimators that misbehave. Tests copy this file beside a config."""

import os
import time
from pathlib import Path

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class Scorer(ClassifierMixin, BaseEstimator):
    def __init__(self, habit="none", columns=9, log=None):
        self.habit, self.columns, self.log = habit, columns, log

    def fit(self, X, y):
        print("chatter")
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(f"{os.getpid()} {os.getppid()}\n")
        if self.habit == "crash":
            os.kill(os.getpid(), 9)
        time.sleep({"slow": 0.4, "hang": 600}.get(self.habit, 0))
        self.model_ = LogisticRegression().fit(X[:, -self.columns :], y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X[:, -self.columns :])
