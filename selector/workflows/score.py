"""Ranks ready-made confusion matrices."""

import numpy as np

from selector.config.cost_cells import choose_actions
from selector.config.matrices import Counts, ScoreConfig
from selector.config.problem import build_problem, check_names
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
    check_names(config, ())
    no_rows = np.array([], int)
    actions = choose_actions(config.costs, Rows(classes, no_rows, no_rows))
    figures, baselines, supports = {}, {}, set()
    for name, given in config.matrices.items():
        counts = _counts(name, given, classes, actions)
        # Each cell is one row, which weighs as much as it counts.
        truth, decided = np.nonzero(counts)
        problem = build_problem(config, Rows(classes, np.arange(len(truth)), truth, counts[truth, decided]))
        if problem.prevalence and not counts.sum(1).all():
            raise InputError("`prevalence` needs rows of every class in every matrix.", ("matrices", name))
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
    has_actions = bool(config.costs and config.costs.actions)
    spelled = [
        name
        for counts in config.matrices.values()
        for actual, row in counts.actual.items()
        for name in (actual, *(() if has_actions else row.predicted))
        if not (reviews and name == REVIEW)
    ]
    apart = frozenset().union(*(side_by_side(counts.actual) for counts in config.matrices.values()))
    names = tuple({plain(name, apart): name for name in spelled}.values())
    if not names and has_actions and config.costs:
        names = tuple(dict.fromkeys(config.costs.named_classes))
    if not names:
        return Classes(("negative", config.positive or "positive"))
    if not 2 <= len(names) <= CLASSES:
        raise InputError(f"expected from 2 to the limit of {CLASSES} classes, found {len(names)}.", ("matrices",))
    return Classes(names).with_positive(config.positive, ("positive",))


def _counts(name: str, given: Counts, classes: Classes, actions: Actions) -> np.ndarray:
    counts, key = np.zeros(actions.shape), ("matrices", name)
    if not given.actual:
        if len(counts) > 2 or (actions.are_named and not actions.shape == (2, 2)):
            raise InputError(
                "tp, fp, fn and tn describe two classes and two actions, but there are more. Use `actual`.", key
            )
        counts[:, :2] = [[given.tn, given.fp], [given.fn, given.tp]]
    for actual, row in given.actual.items():
        for predicted, count in row.predicted.items():
            action = classes.find(predicted, key) if actions.are_classes else actions.find(predicted, key)
            counts[classes.find(actual, key), action] += count
    if not counts.any():
        raise InputError("every count is 0. Give at least one row.", key)
    return counts
