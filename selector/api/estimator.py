"""A whole run as one scikit-learn classifier."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse
from joblib import cpu_count
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from selector.api.arrays import row_weights
from selector.api.runs import run
from selector.core.errors import InputError, SelectorWarning
from selector.tables.sparse import canonical
from selector.tables.table import Spelling, Table
from selector.tables.typed import as_frame, given_table, has_named_columns

_TARGET, _GROUP, _WEIGHT = "(target)", "(group)", "(weight)"


class CostSelector(ClassifierMixin, BaseEstimator):
    """A whole run as a scikit-learn classifier: it cross-validates the candidates and becomes the one to use.

    Most parameters are the config keys of the same name. The examples of its methods continue the one here.

    Parameters
    ----------
    costs : dict, optional
        What each outcome costs. Without it, every mistake costs 1.
    positive : label, optional
        With two classes, the one to flag. Unequal costs need it, unless the labels are 0/1 or true/false.
    candidates : list or dict, optional
        A list of estimators and built-in names, or a dict as in the config. By default, the portfolio is tried.
    effort : {"quick", "standard", "thorough"}, default "standard"
        Which default portfolio is tried.
    rank_by : {"cost", "f1", "f_beta", "recall", "precision"}, default "cost"
        What the candidates are ranked and tuned by.
    beta : float, optional
        How far F-beta leans towards recall. By default it follows from the costs.
    average : {"macro", "weighted", "micro"}, default "macro"
        How precision, recall and F are averaged over more than two classes.
    validation : dict, optional
        How the rows are split, such as `{"folds": 10}`.
    threshold : dict, optional
        How the decision rule is found, such as `{"tuner": "exact"}`.
    constraints : dict, optional
        What the decisions must meet, such as `{"min_recall": 0.9}`.
    search : dict, optional
        The settings of hyperparameter searches, such as `{"trials": 20}`.
    monotone : dict, optional
        `{column: "increasing" or "decreasing"}`, as `data.monotone` in the config.
    n_jobs : int, optional
        The number of worker processes. None fits in this process, -1 uses every core, -2 all but one, and so on.
    random_state : int or RandomState, optional
        The seed of the folds and the models. Each fit draws its seed from a `RandomState`. None is the seed 0, so
        fits repeat by default.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, sorted.
    best_name_ : str
        The name of the stored candidate.
    threshold_ : float or None
        The probability at or above which a row is flagged, where one number says it.
    leaderboard_ : DataFrame
        One row for each candidate, best first.
    results_ : dict
        Every figure of the run, as in `results.json`.
    model_ : Model
        The stored model.

    Examples
    --------
    >>> from selector import CostSelector
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(300, n_features=5, weights=[0.8], flip_y=0.1, random_state=0)
    >>> costs = {"false_negative": 5, "false_positive": 1}
    >>> chooser = CostSelector(costs, candidates=["logistic", "naive_bayes"]).fit(X, y)
    >>> sorted(chooser.leaderboard_["name"])
    ['logistic', 'naive_bayes']
    """

    def __init__(
        self,
        costs: dict[str, Any] | None = None,
        *,
        positive: Any = None,
        candidates: Any = None,
        effort: str = "standard",
        rank_by: str = "cost",
        beta: float | None = None,
        average: str = "macro",
        validation: dict[str, Any] | None = None,
        threshold: dict[str, Any] | None = None,
        constraints: dict[str, Any] | None = None,
        search: dict[str, Any] | None = None,
        monotone: dict[str, str] | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.costs = costs
        self.positive = positive
        self.candidates = candidates
        self.effort = effort
        self.rank_by = rank_by
        self.beta = beta
        self.average = average
        self.validation = validation
        self.threshold = threshold
        self.constraints = constraints
        self.search = search
        self.monotone = monotone
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = not self._for_two_classes()
        return tags

    def _for_two_classes(self) -> bool:
        return isinstance(self.costs, dict) and "false_negative" in self.costs

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Rank the candidates on these rows, and fit the one to use.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (rows, features)
            The features. A table may hold categories, dates, text and gaps.
        y : array-like of shape (rows,)
            The labels.
        groups : array-like of shape (rows,), optional
            Rows that share a value are never split between folds.
        sample_weight : array-like of shape (rows,), optional
            A row of weight 3 counts as three rows.

        Returns
        -------
        CostSelector
            This estimator, fitted.

        Examples
        --------
        >>> customers = [row // 3 for row in range(300)]
        >>> chooser.fit(X, y, groups=customers).classes_.tolist()
        [0, 1]
        """
        if y is None:
            raise InputError("CostSelector requires y to be passed, but the target y is None.")
        table = self._table(X, reset=True)
        labels = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(table.lines, labels, groups)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError(f"expected two or more classes, found one class in {len(labels)} sample(s).")
        if len(self.classes_) > 2 and self._for_two_classes():
            raise InputError(
                "Only binary classification is supported by false_negative and false_positive. Give costs by name."
            )
        config = self._config(len(table))
        # Naming each class keeps NA one, and AA apart from aa.
        config["data"]["labels"] = {name: name for name in self.classes_.tolist() if isinstance(name, str)}
        extra = {_TARGET: labels}
        if groups is not None:
            extra[_GROUP], config["validation"]["group"] = np.asarray(groups), _GROUP
        if sample_weight is not None:
            extra[_WEIGHT], config["data"]["weight"] = row_weights(sample_weight, len(labels)), _WEIGHT
        if not has_named_columns(X):  # the caller chose these columns, so none is second-guessed
            config["data"]["keep"] = list(table.frame.columns)
        result = run(config, replace(table, frame=table.frame.assign(**extra)))
        if len(result.model.classes) != len(self.classes_):
            raise InputError("some labels are blank, or differ only in spaces. Give each class its own name.")
        self.model_, self.results_, self.leaderboard_ = result.model, result.results, result.leaderboard
        self.best_name_, self.threshold_ = self.model_.name, self.model_.threshold
        for problem in self.results_["warnings"]:
            warnings.warn(SelectorWarning(problem["message"], problem["code"]), stacklevel=2)
        for failure in self.results_["failed"]:
            warnings.warn(SelectorWarning(f"{failure['name']} failed: {failure['error']}", "failed"), stacklevel=2)
        return self

    def _config(self, rows: int) -> dict[str, Any]:
        candidates, positive, threshold = self.candidates, self.positive, self.threshold
        if isinstance(candidates, list | tuple):
            names = [each if isinstance(each, str) else type(each).__name__ for each in candidates]
            candidates = {
                name if names.count(name) == 1 else f"{name}_{n}": each
                for n, (name, each) in enumerate(zip(names, candidates, strict=True))
            }
        costs = self.costs or {"default": 1}
        even = costs in ({"default": 1}, {"false_negative": 1, "false_positive": 1})
        if even and self.rank_by == "cost" and not self.constraints:
            threshold = threshold or {"tuner": "formula"}  # the likeliest class, as other classifiers decide
            if positive is None and len(self.classes_) == 2:
                positive = self.classes_[1]
        shared = {
            name: getattr(self, name) for name in ("effort", "rank_by", "beta", "average", "constraints", "search")
        }
        return shared | {
            "data": {"target": _TARGET, "positive": positive, "monotone": self.monotone},
            "costs": costs,
            "candidates": candidates,
            "threshold": threshold,
            "validation": {"folds": min(5, max(rows // 2, 2)), "seed": self._seed()} | (self.validation or {}),
            "execution": {"workers": self._workers()},
        }

    def _seed(self) -> int | None:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(np.iinfo(np.int32).max))
        return self.random_state

    def _workers(self) -> int:
        """A negative `n_jobs` counts back from the number of cores, as in joblib."""
        if isinstance(self.n_jobs, int | np.integer) and self.n_jobs < 0:
            return max(cpu_count() + 1 + int(self.n_jobs), 1)
        return self.n_jobs or 0

    def _table(self, X: Any, reset: bool) -> Table:
        if has_named_columns(X):
            X = as_frame(X)
            validate_data(self, X, reset=reset, skip_check_array=True)
        elif isinstance(X, list | tuple | np.ndarray | pd.Series) and isinstance(next(iter(X), None), str):
            raise InputError("expected a table, found plain texts. Give them as a column of a DataFrame.")
        else:
            X = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan", accept_sparse="csr")
        if scipy.sparse.issparse(X):
            rows = np.arange(X.shape[0])
            return Table(pd.DataFrame(index=pd.RangeIndex(len(rows))), rows, sparse=canonical(X))
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(X.shape[1])])
        return given_table(as_frame(X).set_axis(names, axis=1), Spelling())

    def predict(self, X: Any) -> np.ndarray:
        """Decide each row by the costs, which need not give the likeliest class.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (rows, features)
            New rows, with the columns that `fit` had.

        Returns
        -------
        ndarray of shape (rows,)
            For each row a label, or the name of an action that is no class.

        Examples
        --------
        >>> flagged = chooser.predict(X) == 1
        >>> bool((flagged == (chooser.predict_proba(X)[:, 1] >= chooser.threshold_)).all())
        True
        """
        check_is_fitted(self, "model_")
        decided = self.model_.predict(self._table(X, reset=False))
        return decided.astype(self.classes_.dtype) if self.model_.description.actions.are_classes else decided

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each row's calibrated probabilities.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (rows, features)
            New rows, with the columns that `fit` had.

        Returns
        -------
        ndarray of shape (rows, classes)
            The columns are in the order of `classes_`.

        Examples
        --------
        >>> chooser.predict_proba(X[:3]).shape
        (3, 2)
        """
        check_is_fitted(self, "model_")
        order = [self.model_.class_index(label) for label in self.classes_.tolist()]
        return self.model_.predict_proba(self._table(X, reset=False))[:, order]
