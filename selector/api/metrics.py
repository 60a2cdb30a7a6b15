"""Metrics and a scorer for plain arrays. `costs` is a dict as in the config."""

import warnings
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.api.arrays import checked_labels, row_weights
from selector.config.problem import assumptions_of, build_problem, check_names, formulas_of
from selector.config.schema import Ranked
from selector.config.source import open_config
from selector.core import limits
from selector.core.actions import REVIEW
from selector.core.costs import CostFormula, Costs
from selector.core.documents import Json, as_json
from selector.core.errors import InputError, SelectorWarning, listing
from selector.core.labels import Classes, plain, side_by_side
from selector.core.record import Rows
from selector.data.cost_columns import check_amounts, read_inputs
from selector.data.outside import action_indices
from selector.data.target import class_indices
from selector.ranking.baselines import baselines_of
from selector.ranking.figures import figures_of
from selector.tables.table import Spelling
from selector.tables.typed import given_table


def confusion_metrics(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    costs: Mapping[str, Any] | None = None,
    *,
    positive: Any = None,
    beta: float | None = None,
    average: str = "macro",
    sample_weight: ArrayLike | None = None,
    columns: Any = None,
) -> Json:
    """Count the confusion matrix of some decisions, and every figure that follows from it.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        The actual labels.
    y_pred : array-like of shape (rows,)
        The decisions: labels, or the names of actions.
    costs : dict, optional
        As `costs` in the config. Without it, every mistake costs 1.
    positive : label, optional
        With two classes, the one to flag. It may be left out for 0/1 and true/false labels.
    beta : float, optional
        How far F-beta leans towards recall. By default it follows from the costs.
    average : {"macro", "weighted", "micro"}, default "macro"
        How precision, recall and F are averaged over more than two classes.
    sample_weight : array-like of shape (rows,), optional
        A row of weight 3 counts as three rows.
    columns : DataFrame, optional
        A table with the columns that formulas in `costs` name.

    Returns
    -------
    dict
        `confusion` as `{actual: {decided: count}}`, `cost` (for a row), `total_cost`, `savings`, `accuracy`,
        `precision`, `recall`, `f1`, `f_beta` and more.

    Examples
    --------
    >>> from selector import confusion_metrics
    >>> truth = ["bad", "bad", "good", "good", "good"]
    >>> decided = ["bad", "good", "bad", "good", "good"]
    >>> costs = {"false_negative": 5, "false_positive": 1}
    >>> figures = confusion_metrics(truth, decided, costs, positive="bad")
    >>> figures["total_cost"], figures["recall"]
    (6.0, 0.5)
    """
    settings = {"costs": costs, "beta": beta, "average": average, "rank_by": "cost" if costs else "f1"}
    source = open_config(settings)
    config = source.validate(Ranked)
    truth, decided = pd.Series(checked_labels(y_true, "y_true")), pd.Series(checked_labels(y_pred, "y_pred"))
    if len(truth) != len(decided):
        raise InputError(f"expected two equally long arrays of labels, found {len(truth)} and {len(decided)}.")
    named = config.costs and config.costs.actions
    is_action = (decided == REVIEW) & bool(config.costs and config.costs.review is not None) | bool(named)
    classes = _classes([*truth.unique().tolist(), *decided[~is_action].unique().tolist()], positive, config)
    table = given_table({"y_true": truth, "y_pred": decided}, Spelling())
    weights = None if sample_weight is None else row_weights(sample_weight, len(truth))
    with source.locating():
        indices = class_indices(table, "y_true", classes, blanks_allowed=False)
        values = _formula_inputs(config, columns, len(truth))
        problem = build_problem(config, Rows(classes, np.arange(len(truth)), indices, weights, values))
    actions = action_indices(table, "y_pred", classes, problem.actions)
    return as_json(figures_of(actions, problem, baselines_of(problem)))


def _formula_inputs(config: Ranked, columns: Any, rows: int) -> dict[str, np.ndarray]:
    if columns is None:
        return {}
    table = given_table(columns, Spelling())
    if len(table) != rows:
        raise InputError(f"expected `columns` to have {rows:,} rows, one for each label, found {len(table):,}.")
    check_names(config, list(table.frame.columns))
    formulas = [formula.assuming(assumptions_of(config)) for _, formula in formulas_of(config)]
    values = read_inputs(table, {source: True for formula in formulas for source in formula.inputs})
    as_costs = Costs(np.zeros((1, 1)), tuple(CostFormula(0, 0, each.text) for each in formulas if each.inputs))
    check_amounts(table, as_costs, values, None)
    return values


def _classes(seen: list[Any], positive: Any, config: Ranked) -> Classes:
    """The labels seen, and those that the arguments name, since a small batch may lack some."""
    if len(set(seen)) > limits.CLASSES:
        raise InputError(f"there are {len(set(seen)):,} classes, over the limit of {limits.CLASSES}.")
    named = config.costs.named_classes if config.costs else []
    present = Classes(tuple(dict.fromkeys(seen)))
    unnamed = [label for label in present.names if Classes(tuple(named)).index(label) is None]
    for name in named:
        # Names of one length, such as c1 and c2, are alike by design; a slip usually adds or drops a letter.
        alike = get_close_matches(name, [label for label in unnamed if len(label) != len(name)], n=1, cutoff=0.65)
        if alike and present.index(name) is None:
            raise InputError(f"`costs` names {name!r}, which no row has. Did you mean {alike[0]!r}?")
    apart = side_by_side(seen) & side_by_side(named) if len(set(map(plain, seen))) > 1 else side_by_side(seen)
    classes = Classes(
        tuple({plain(label, apart): label for label in sorted(seen, key=str) if plain(label) in apart}.values())
    )
    for label in [*sorted(seen, key=str), *named, *([] if positive is None else [positive])]:
        classes = classes if classes.index(label) is not None else Classes((*classes.labels, label))
    if merged := side_by_side(seen) - apart:
        message = f"Labels that differ only in case count as one: {listing(sorted(merged))}."
        message += " Name each in `costs` to keep them apart."
        warnings.warn(SelectorWarning(message, "merged_spellings"), stacklevel=3)
    if len(classes.labels) == 1:
        other = "other" if positive is not None else 0 if classes.index(1) == 0 else 1
        classes = Classes((*classes.labels, other))
    return classes.with_positive(None if positive is None else str(positive), ())


def cost_scorer(costs: Mapping[str, Any], *, positive: Any = None) -> Callable[..., float]:
    """Make a scikit-learn scorer from costs, for `cross_val_score`, `GridSearchCV` and the like.

    Parameters
    ----------
    costs : dict
        As `costs` in the config. A scorer sees only labels, so formulas cannot name columns.
    positive : label, optional
        With two classes, the one to flag. It may be left out for 0/1 and true/false labels.

    Returns
    -------
    callable
        `scorer(estimator, X, y, sample_weight=None)`. It gives minus the cost for a row, since scikit-learn takes
        higher to be better.

    Examples
    --------
    >>> from selector import cost_scorer
    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = [[0], [1], [2], [3]], [0, 0, 0, 1]
    >>> flags_nobody = DummyClassifier().fit(X, y)
    >>> scorer = cost_scorer({"false_negative": 6, "false_positive": 1})
    >>> scorer(flags_nobody, X, y)
    -1.5
    """
    from sklearn.metrics import make_scorer

    # scikit-learn would turn an error at scoring time into NaN.
    open_config({"costs": costs}).validate(Ranked)
    if positive is None:
        return make_scorer(_mean_cost, greater_is_better=False, costs=costs)
    return make_scorer(_mean_cost, greater_is_better=False, costs=costs, pos_label=positive)


def _mean_cost(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    costs: Mapping[str, Any],
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    return confusion_metrics(y_true, y_pred, costs, positive=pos_label, sample_weight=sample_weight)["cost"]
