"""Ranks ready-made confusion matrices."""

import numpy as np

from selector.config.costs import check_direction, cost_cells
from selector.config.goal import build_goal
from selector.config.labels import Classes, plain
from selector.config.matrices import Counts, ScoreConfig
from selector.config.schema import Constraints
from selector.errors import InputError
from selector.limits import CLASSES
from selector.metrics.goal import for_ranking
from selector.metrics.summary import Baselines, summarise
from selector.records import FORMAT_VERSION, REVIEW, Json, Notice


def rank_matrices(config: ScoreConfig) -> Json:
    if config.rank_by in ("recall", "precision"):
        raise InputError(f"{config.rank_by} alone is won by a trivial rule. Use cost, f1 or f_beta.", ("rank_by",))
    classes = _classes(config)
    costs, columns = cost_cells(config.costs, classes.names, classes.find)
    if columns:
        raise InputError("a confusion matrix has no rows to take costs from. Give numbers.", ("costs",))
    check_direction(costs)
    goal = build_goal(config, Constraints(), costs, classes.find)
    rows: list[Json] = []
    supports, constants = set(), {}
    for name, given in config.matrices.items():
        counts = _counts(name, given, classes, costs.shape)
        if goal.prevalence and not counts.sum(1).all():
            raise InputError("`prevalence` needs rows of both classes in every matrix.", ("matrices", name))
        baselines = Baselines.of(counts.sum(1), costs, goal.prevalence)
        rows.append({"name": name} | summarise(counts, counts * costs, classes.names, goal, baselines))
        supports.add(tuple(counts.sum(1)))
        constants[name] = baselines.rows(classes.names, goal)
    rows.sort(key=lambda row: for_ranking(goal.sign * row[goal.metric]))
    warnings = []
    if len(supports) > 1:
        message = "The matrices count different numbers of actual rows, so they do not come from one test set."
        warnings.append(Notice("different_test_sets", message, "serious").as_json())
    return {
        "format_version": FORMAT_VERSION,
        "classes": list(classes.names),
        "positive": classes.positive,
        "rank_by": goal.metric,
        "beta": goal.beta,
        "winner": rows[0]["name"],
        "ranking": [{"name": row["name"], "rank": place} | row for place, row in enumerate(rows, 1)],
        "baselines": constants[rows[0]["name"]],
        "warnings": warnings,
    }


def _classes(config: ScoreConfig) -> Classes:
    reviews = config.costs is not None and config.costs.review is not None
    spelled = [
        name
        for counts in config.matrices.values()
        for actual, row in counts.actual.items()
        for name in (actual, *row.predicted)
        if not (reviews and name == REVIEW)
    ]
    names = tuple({plain(name): name for name in spelled}.values())
    if not names:
        return Classes(("negative", config.positive or "positive"))
    if not 2 <= len(names) <= CLASSES:
        raise InputError(f"expected from 2 to the limit of {CLASSES} classes, found {len(names)}.", ("matrices",))
    return Classes(names).with_positive(config.positive, ("positive",))


def _counts(name: str, given: Counts, classes: Classes, shape: tuple[int, ...]) -> np.ndarray:
    counts, key = np.zeros(shape), ("matrices", name)
    if not given.actual:
        if shape[0] > 2:
            raise InputError(f"tp, fp, fn and tn describe two classes, but the others have {shape[0]}.", key)
        counts[:, :2] = [[given.tn, given.fp], [given.fn, given.tp]]
    for actual, row in given.actual.items():
        for predicted, count in row.predicted.items():
            action = shape[0] if predicted == REVIEW and shape[1] > shape[0] else classes.find(predicted, key)
            counts[classes.find(actual, key), action] += count
    if not counts.any():
        raise InputError("every count is 0. Give at least one row.", key)
    return counts
