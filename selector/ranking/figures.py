"""Decisions as the named figures that results hold."""

from itertools import compress

import numpy as np

from selector.core.actions import Actions
from selector.core.constraints import KINDS, Constraint
from selector.core.problem import Problem
from selector.core.results.figures import ClassFigures, ConstraintFigures, Count, Figures, NamedMatrix
from selector.core.tally import Tally
from selector.decision.confidence import evidence_of
from selector.ranking.baselines import Baselines

AVERAGES = ("macro", "weighted", "micro")


def figures_of(actions: np.ndarray, problem: Problem, baselines: Baselines) -> Figures:
    """Counts and totals are means over repeats. The matrices are as sampled; all else follows `prevalence`."""
    confusion, sampled, goal = problem.confusion(actions), problem.as_sampled(), problem.goal
    tally, binary = problem.tally(confusion), problem.classes == 2
    class_rows = sampled.support / problem.copies
    averages = {name: _averaged(tally, goal.beta, name, class_rows.sum()) for name in AVERAGES}
    per_class = _per_class(tally, goal.beta, class_rows)
    chosen = per_class[1] if goal.average == "positive" else averages[goal.average]
    cost, counts = float(tally.cost()), confusion.counts if sampled is problem else sampled.counts(actions)
    return Figures(
        cost=cost,
        total_cost=float(confusion.costs.sum() / problem.copies),
        savings=baselines.savings(cost),
        accuracy=float(tally.accuracy()),
        precision=chosen.precision,
        recall=chosen.recall,
        f1=chosen.f1,
        f_beta=chosen.f_beta,
        specificity=per_class[0].recall if binary else None,
        flagged=float(tally.flagged()) if binary else None,
        mcc=float(tally.mcc()),
        per_class=dict(zip(problem.actions.classes, per_class, strict=True)),
        averages=averages,
        confusion=by_name(counts / problem.copies, problem.actions),
        cell_costs=by_name(sampled.cell_costs(actions, counts) / problem.copies, problem.actions),
        constraints=_constraints(actions, problem),
    )


def by_name(matrix: np.ndarray, actions: Actions) -> NamedMatrix:
    return {
        actual: dict(zip(actions.names, map(_whole, row), strict=True))
        for actual, row in zip(actions.classes, matrix.tolist(), strict=True)
    }


def right_actions(actions: Actions) -> dict[str, tuple[str, ...]]:
    by_class = zip(actions.classes, actions.right, strict=True) if actions.are_named else ()
    return {label: tuple(compress(actions.names, is_right)) for label, is_right in by_class}


def _whole(count: float) -> Count:
    return int(count) if float(count).is_integer() else float(count)


def _scores(tally: Tally, beta: float, average: str | None) -> list[np.ndarray]:
    return [tally.score(name, beta, average) for name in ("precision", "recall", "f1", "f_beta")]


def _class_figures(scores: list[float], rows: float) -> ClassFigures:
    precision, recall, f1, f_beta = scores
    return ClassFigures(precision=precision, recall=recall, f1=f1, f_beta=f_beta, support=_whole(round(rows, 6)))


def _per_class(tally: Tally, beta: float, class_rows: np.ndarray) -> list[ClassFigures]:
    by_class = np.column_stack(_scores(tally, beta, None)).tolist()
    return [_class_figures(scores, rows) for scores, rows in zip(by_class, class_rows, strict=True)]


def _averaged(tally: Tally, beta: float, average: str, rows: float) -> ClassFigures:
    return _class_figures([float(score) for score in _scores(tally, beta, average)], rows)


def _constraints(actions: np.ndarray, problem: Problem) -> tuple[ConstraintFigures, ...]:
    if not problem.goal.constraints:
        return ()
    achieved, chances = problem.achieved(actions), evidence_of(problem, actions).chances()
    shortfalls, found = problem.limits.shortfalls(achieved), []
    for index, constraint in enumerate(problem.goal.constraints):
        class_, action = subject_of(constraint, problem.actions)
        figures = ConstraintFigures(
            name=constraint.kind,
            class_=class_,
            action=action,
            bound=constraint.bound,
            achieved=float(achieved[index]),
            met=not shortfalls[index],
            chance=float(chances[index]),
        )
        found.append(figures)
    return tuple(found)


def subject_of(constraint: Constraint, actions: Actions) -> tuple[str | None, str | None]:
    """The names of its class and its action, as far as it has them."""
    subject = KINDS[constraint.kind].subject
    return (
        actions.classes[constraint.of_class] if subject == "class" else None,
        actions.names[constraint.of_action] if subject == "action" else None,
    )
