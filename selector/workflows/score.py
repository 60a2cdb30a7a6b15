"""Ranks ready-made confusion matrices."""

import numpy as np

from selector.config.costs import check_direction, read_cost_section
from selector.config.matrices import Counts, ScoreConfig
from selector.config.problem import build_problem
from selector.core.actions import REVIEW, Actions
from selector.core.documents import FORMAT_VERSION
from selector.core.errors import InputError
from selector.core.goal import for_ranking
from selector.core.labels import Classes, plain, side_by_side
from selector.core.limits import CLASSES
from selector.core.notices import Notice
from selector.core.record import Rows
from selector.core.results.figures import MatrixRanking, RankedFigures
from selector.ranking.baselines import baselines_of
from selector.ranking.figures import figures_of


def rank_matrices(config: ScoreConfig) -> MatrixRanking:
    if config.rank_by in ("recall", "precision"):
        raise InputError(f"{config.rank_by} alone is won by a trivial rule. Use cost, f1 or f_beta.", ("rank_by",))
    classes = _classes(config)
    actions, costs = read_cost_section(config.costs, classes)
    if costs.columns:
        raise InputError("a confusion matrix has no rows to take costs from. Give numbers.", ("costs",))
    check_direction(costs.fixed)
    figures, baselines, supports = {}, {}, set()
    for name, given in config.matrices.items():
        counts = _counts(name, given, classes, actions)
        # Each cell is one row, which weighs as much as it counts.
        truth, decided = np.nonzero(counts)
        problem = build_problem(config, Rows(classes, np.arange(len(truth)), truth, counts[truth, decided]))
        if problem.prevalence and not counts.sum(1).all():
            raise InputError("`prevalence` needs rows of both classes in every matrix.", ("matrices", name))
        baselines[name] = baselines_of(problem)
        figures[name] = figures_of(decided, problem, baselines[name])
        supports.add(tuple(counts.sum(1)))
    goal = problem.goal
    names = sorted(figures, key=lambda name: for_ranking(goal.sign * figures[name].metric(goal.metric)))
    message = "The matrices count different numbers of actual rows, so they do not come from one test set."
    return MatrixRanking(
        format_version=FORMAT_VERSION,
        classes=classes.names,
        positive=classes.positive,
        beta=goal.beta,
        rank_by=goal.metric,
        winner=names[0],
        ranking=tuple(RankedFigures(name=name, rank=n, **vars(figures[name])) for n, name in enumerate(names, 1)),
        baselines=baselines[names[0]].constants,
        warnings=(Notice("different_test_sets", message, serious=True),) if len(supports) > 1 else (),
    )


def _classes(config: ScoreConfig) -> Classes:
    reviews = config.costs is not None and config.costs.review is not None
    spelled = [
        name
        for counts in config.matrices.values()
        for actual, row in counts.actual.items()
        for name in (actual, *row.predicted)
        if not (reviews and name == REVIEW)
    ]
    apart = frozenset().union(*(side_by_side(counts.actual) for counts in config.matrices.values()))
    names = tuple({plain(name, apart): name for name in spelled}.values())
    if not names:
        return Classes(("negative", config.positive or "positive"))
    if not 2 <= len(names) <= CLASSES:
        raise InputError(f"expected from 2 to the limit of {CLASSES} classes, found {len(names)}.", ("matrices",))
    return Classes(names).with_positive(config.positive, ("positive",))


def _counts(name: str, given: Counts, classes: Classes, actions: Actions) -> np.ndarray:
    counts, key = np.zeros(actions.shape), ("matrices", name)
    if not given.actual:
        if len(counts) > 2:
            raise InputError(f"tp, fp, fn and tn describe two classes, but the others have {len(counts)}.", key)
        counts[:, :2] = [[given.tn, given.fp], [given.fn, given.tp]]
    for actual, row in given.actual.items():
        for predicted, count in row.predicted.items():
            action = actions.names.index(predicted) if predicted in actions.names else classes.find(predicted, key)
            counts[classes.find(actual, key), action] += count
    if not counts.any():
        raise InputError("every count is 0. Give at least one row.", key)
    return counts
