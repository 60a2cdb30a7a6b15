"""What one set of decisions saves over another on the same rows."""

import numpy as np

from selector.core.problem import Problem
from selector.core.results.figures import Interval
from selector.core.tally import confusion_matrix, ratio
from selector.ranking.blocks import Blocks
from selector.ranking.bootstrap import RESAMPLES, Bootstrap, spanning, times_drawn


def unseen_tails(
    truth: np.ndarray, first: np.ndarray, second: np.ndarray, costs: np.ndarray, rows: float
) -> np.ndarray:
    """How much less, and how much more, the `second` decisions might cost a row than any resample shows.

    Sixteen further flags that were all right do not show that the next is no dear false alarm. So where the rows that
    moved from one action to another lack a class, half a row of it is imagined, as Jeffreys's prior has it.
    """
    moved, (classes, actions) = first != second, costs.shape
    moves, which = np.unique(first[moved].astype(np.intp) * actions + second[moved], return_inverse=True)
    is_unseen = confusion_matrix(which, truth[moved], (len(moves), classes)) == 0
    gaps = (costs[:, moves % actions] - costs[:, moves // actions]).T[is_unseen]
    imagined_rows = np.random.default_rng(0).gamma(0.5, size=RESAMPLES)
    return np.outer([gaps.min(initial=0), gaps.max(initial=0)], imagined_rows) / rows


def saving(ours: np.ndarray, theirs: np.ndarray, problem: Problem, bootstrap: Bootstrap) -> Interval:
    """In cost a row, whatever the ranking metric is."""
    cheaper, dearer = (bootstrap.of_cost().resample(each) for each in (ours, theirs))
    costs = problem.mean_costs * problem.class_factors[:, None]
    tails = unseen_tails(problem.truth, ours, theirs, costs, len(ours) / problem.copies)
    gap, draws = dearer.observed - cheaper.observed, dearer.inside - cheaper.inside
    return Interval(gap, *spanning(draws, gap, tails[:, : len(draws)]))


def paired_mean(gaps: np.ndarray, weights: np.ndarray, blocks: Blocks, tails: np.ndarray) -> Interval:
    """The weighted mean of a difference in each row."""
    sums, sizes = np.bincount(blocks.of_row, gaps * weights), np.bincount(blocks.of_row, weights)
    times, mean = times_drawn(np.random.default_rng(0), len(sums)), float(sums.sum() / sizes.sum())
    draws = mean + blocks.widening * (ratio(times @ sums, times @ sizes) - mean)
    return Interval(mean, *spanning(draws, mean, tails))
