"""The figures of one set of decisions for each level of some columns, and what stands out among them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from selector.core.errors import listing
from selector.core.notices import Note, Notice
from selector.core.problem import Problem
from selector.core.results.segments import DIFFERS, MISSES, WORSE, Finding, Segment, Segments
from selector.core.segments import Segmenting
from selector.core.tally import Confusion, confusion_matrix, ratio
from selector.ranking.baselines import Baselines
from selector.ranking.means import Cells, Means

FALSE_ALARMS = 0.04  # the share of runs with no real difference that may point one out, over all columns and tests
SHARES = ("recall", "precision", "false_positive_rate", "flagged")


@dataclass(frozen=True)
class _Test:
    """One for each level."""

    kind: str
    metric: str
    values: np.ndarray
    against: np.ndarray
    chances: np.ndarray


@dataclass(frozen=True)
class _Column:
    segmenting: Segmenting
    means: Mapping[str, Means]
    yardstick: np.ndarray | None
    tests: list[_Test]


def segments_of(
    by: Mapping[str, Segmenting], actions: np.ndarray, problem: Problem, baselines: Baselines, units: np.ndarray | None
) -> Segments:
    """`units` are those of rows that depend on each other, if any do."""
    columns = {name: _column(each, actions, problem, baselines, units) for name, each in by.items()}
    tests = sum(np.sum(test.chances < 1) for column in columns.values() for test in column.tests)
    return {
        name: tuple(_levels(each, actions, problem, FALSE_ALARMS / max(tests, 1))) for name, each in columns.items()
    }


def _column(
    by: Segmenting, actions: np.ndarray, problem: Problem, baselines: Baselines, units: np.ndarray | None
) -> _Column:
    cells, truth = Cells.of(by.codes, len(by.levels), units), problem.truth
    weights = np.ones(len(truth)) if problem.weights is None else problem.weights
    costs, flags = problem.costs.incurred(truth, actions), problem.actions.flags[truth, actions]
    means = {"cost": Means.of(costs, weights, cells)}
    if problem.classes == 2:
        right, decided = problem.actions.right[truth, actions], problem.actions.decided[truth, actions]
        means |= {
            "recall": Means.of(right, weights * (truth == 1), cells),
            "precision": Means.of(right, weights * (decided == 1), cells),
            "false_positive_rate": Means.of(~right, weights * (truth == 0), cells),
            "flagged": Means.of(flags, weights, cells),
        }
    tests, yardstick = [_against_the_rest(metric, each) for metric, each in means.items()], None
    if baselines.yardstick and problem.goal.metric == "cost":
        shares = baselines.yardstick.shares
        without = sum(shares[action] * problem.costs.incurred(truth, int(action)) for action in np.flatnonzero(shares))
        loss = Means.of(costs - without, weights, cells)
        yardstick = means["cost"].values - loss.values
        tests.append(
            _Test(WORSE, "cost", means["cost"].values, yardstick, loss.chance_of(loss.values, loss.cautious_spread))
        )
    return _Column(by, means, yardstick, [*tests, *_against_constraints(actions, problem, weights, cells)])


def _against_the_rest(metric: str, means: Means) -> _Test:
    others, spread = means.of_the_rest()
    chances = 2 * means.chance_of(np.abs(means.values - others), means.cautious_spread + spread)
    return _Test(DIFFERS, metric, means.values, others, np.where(spread > 0, chances, 1.0))


def _against_constraints(actions: np.ndarray, problem: Problem, weights: np.ndarray, cells: Cells) -> Iterator[_Test]:
    limits = problem.limits
    for index, constraint in enumerate(problem.goal.constraints):
        if limits.over[index].all():  # a capacity or a budget is for all rows together
            continue
        counted, over = (each[index][problem.truth, actions] for each in (limits.counted, limits.over))
        means, bound = Means.of(counted, weights * over, cells), constraint.bound
        spread = np.maximum(means.cautious_spread, ratio(np.array(bound * (1 - bound)), means.observations))
        chances = means.chance_of(limits.signs[index] * (bound - means.values), spread)
        yield _Test(MISSES, constraint.kind, means.values, np.full(cells.count, bound), chances)


def _levels(column: _Column, actions: np.ndarray, problem: Problem, bar: float) -> Iterator[Segment]:
    by, cost = column.segmenting, column.means["cost"]
    rows, intervals = np.bincount(by.codes, minlength=len(by.levels)) // problem.copies, cost.intervals()
    shares = {name: each for name, each in column.means.items() if name in SHARES}
    spans = {name: each.share_intervals() for name, each in shares.items()}
    averaged = {} if shares else _averaged(by, actions, problem)
    lowest = problem.costs.floor
    for at in np.flatnonzero(rows):
        known = {name: float(each.values[at]) for name, each in shares.items() if each.weights[at] > 0}
        figures = known | {name: float(values[at]) for name, values in averaged.items()}
        yield Segment(
            level=by.levels[at],
            rows=int(rows[at]),
            share=float(cost.weights[at] / cost.weights.sum()),
            cost=float(cost.values[at]),
            total_cost=float(cost.values[at] * cost.weights[at] / problem.copies),
            interval=(float(max(intervals[at, 0], lowest)), float(intervals[at, 1])),
            **{name: figures.get(name) for name in SHARES},
            intervals={name: (float(spans[name][at, 0]), float(spans[name][at, 1])) for name in known},
            yardstick=None if column.yardstick is None else float(column.yardstick[at]),
            findings=tuple(
                Finding(
                    kind=test.kind, metric=test.metric, value=float(test.values[at]), against=float(test.against[at])
                )
                for test in column.tests
                if test.chances[at] < bar
            ),
        )


def _averaged(by: Segmenting, actions: np.ndarray, problem: Problem) -> dict[str, np.ndarray]:
    """With many classes, recall and precision are averaged as in the ranking."""
    classes, count = problem.actions.shape
    shape = (len(by.levels) * classes, count)
    counts = confusion_matrix(by.codes.astype(np.intp) * classes + problem.truth, actions, shape, problem.weights)
    counts = counts.reshape(-1, classes, count)
    tally = problem.tally(Confusion(counts, np.zeros(counts.shape[:2])))
    return {name: tally.score(name, average=problem.goal.average) for name in ("recall", "precision")}


def segment_notices(segments: Segments, by: Mapping[str, Segmenting]) -> Iterator[Notice]:
    for kind, code, what in (
        (WORSE, "segment_no_gain", "costs more than deciding without it"),
        (MISSES, "segment_constraint_missed", "clearly misses a constraint"),
    ):
        for name, levels in segments.items():
            if found := [each.level for each in levels if any(finding.kind == kind for finding in each.findings)]:
                notice = Note if by[name].is_time else Notice
                yield notice(code, f"The model {what} where {name!r} is {listing(found, 6)}.")
