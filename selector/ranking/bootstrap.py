"""Uncertainty, by resampling held-out decisions."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from selector.core.problem import Problem
from selector.core.results.figures import Interval
from selector.core.tally import COST, FEW_ROWS, HITS, SUPPORT, WRONGLY_CHOSEN, Tally, confusion_matrix, ratio
from selector.ranking.blocks import Blocks

RESAMPLES = 1000
TAIL_ROWS = 10
TAIL_REACH = 3.0
NO_TAILS = np.zeros(2)  # differences get no tails, as an unseen row would mostly fall on both sides


@dataclass(frozen=True)
class Resampled:
    """Losses of one set of decisions: as observed, on each resample, and on the rows each one left out."""

    observed: float
    inside: np.ndarray
    outside: np.ndarray
    inside_doubt: np.ndarray  # what errors that were possible but not seen would add; for intervals only
    outside_doubt: np.ndarray
    cost: float
    outside_cost: np.ndarray
    tails: np.ndarray  # what a row beyond the cheapest, and one beyond the dearest, would add; for intervals only

    def interval(self) -> tuple[float, float]:
        return spanning(self.inside + self.inside_doubt, self.observed, self.tails)


def spanning(draws: np.ndarray, value: float, tails: np.ndarray) -> tuple[float, float]:
    low, high = float(np.quantile(draws + tails[0], 0.025)), float(np.quantile(draws + tails[1], 0.975))
    return min(low, value), max(high, value)


def times_drawn(rng: np.random.Generator, count: int) -> np.ndarray:
    """How often each of `count` blocks stands in each resample."""
    drawn = rng.integers(count, size=(RESAMPLES, count)) + count * np.arange(RESAMPLES)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


class Bootstrap:
    """The same resamples for every set of decisions, so that differences are paired."""

    def __init__(self, problem: Problem, blocks: Blocks, seed: int) -> None:
        self._problem, self._blocks, self._widening = problem, blocks.of_row, blocks.widening
        rng, count = np.random.default_rng(seed), int(blocks.of_row.max()) + 1
        inside = times_drawn(rng, count)
        self._inside = inside[(inside == 0).any(1)] if count > 1 else inside
        self._outside = (self._inside == 0).astype(float) if count > 1 else inside
        self._prior = rng.gamma(0.5, size=(2, len(self._inside), problem.classes))
        self._unseen_rows = rng.exponential(size=len(self._inside))
        # A known prevalence does not vary by chance, so then each class keeps its weight in every resample.
        by_class = [problem.truth == label for label in range(problem.classes)] if problem.prevalence else []
        self._strata = [(rows, problem.take(rows).as_sampled()) for rows in by_class]

    def of_cost(self) -> "Bootstrap":
        """The same resamples, judged by cost whatever the ranking metric is."""
        other = copy(self)
        other._problem = replace(self._problem, goal=replace(self._problem.goal, metric="cost"))
        return other

    def resample(self, actions: np.ndarray) -> Resampled:
        return self._resampled(self._tallies(actions), self._tails(actions), has_doubt=True)

    def resample_mix(self, shares: np.ndarray) -> Resampled:
        """Each action on its share of the rows. Its errors are certain, so no doubt is added."""
        used, rows = np.flatnonzero(shares), len(self._problem.truth)
        by_action = [self._tallies(np.full(rows, action)) for action in used]
        mixed = [
            Tally(np.tensordot(shares[used], [each.sums for each in tallies], 1))
            for tallies in zip(*by_action, strict=True)
        ]
        return self._resampled(mixed, np.zeros((2, 1)), has_doubt=False)

    def _resampled(self, tallies: list[Tally], tails: np.ndarray, has_doubt: bool) -> Resampled:
        goal, (total, inside, outside) = self._problem.goal, tallies
        observed, cost = float(goal.loss(total)), float(total.cost())

        def widened(draws: np.ndarray, centre: float) -> np.ndarray:
            return draws if self._widening == 1 else centre + self._widening * (draws - centre)

        def doubt(tally: Tally) -> np.ndarray:
            return has_doubt * (goal.loss(self._with_prior(tally, total)) - goal.loss(tally))

        return Resampled(
            observed=observed,
            inside=widened(goal.loss(inside), observed),
            outside=widened(goal.loss(outside), observed),
            inside_doubt=doubt(inside),
            outside_doubt=doubt(outside),
            cost=cost,
            outside_cost=widened(outside.cost(), cost),
            tails=tails,
        )

    def _tails(self, actions: np.ndarray) -> np.ndarray:
        """No resample holds a row beyond those seen, and under heavy-tailed costs such rows make much of the mean."""
        problem = self._problem
        if not problem.costs.formulas or problem.goal.metric != "cost":
            return np.zeros((2, 1))
        costs = problem.weighted_costs(actions)
        deviations = costs - costs.mean()
        reach = [-_beyond(-deviations, problem.copies), _beyond(deviations, problem.copies)]
        return np.outer(reach, self._unseen_rows) * problem.copies / problem.support.sum()

    def _tallies(self, actions: np.ndarray) -> list[Tally]:
        """Of all rows, of each resample, and of the rows that each resample left out."""
        count = len(self._inside.T)
        draws = (np.ones(count), self._inside, self._outside)
        if not self._strata:
            sums = _block_sums(self._problem, actions, self._blocks, count)
            return [Tally(np.tensordot(times, sums, 1)) for times in draws]
        totals = [np.zeros(())] * len(draws)
        for (rows, stratum), weight in zip(self._strata, self._problem.support, strict=True):
            sums = _block_sums(stratum, actions[rows], self._blocks[rows], count)
            for index, times in enumerate(draws):
                drawn = np.tensordot(times, sums, 1)
                scale = ratio(weight, drawn[..., SUPPORT, :].sum(-1))
                totals[index] = totals[index] + drawn * scale[..., None, None]
        return [Tally(sums) for sums in totals]

    def _with_prior(self, drawn: Tally, total: Tally) -> Tally:
        """A Jeffreys prior on a class's error rate, if it has few rows or no errors: 12 of 12 is no guarantee."""
        problem = self._problem
        rows = problem.effective_rows
        wrong, right = self._prior * ((rows < FEW_ROWS) | np.isclose(total.hits, total.support, rtol=1e-12, atol=0))
        errors = drawn.support - drawn.hits
        more = (wrong * drawn.hits - right * errors) / np.maximum(rows + wrong + right, 1e-12)
        others = problem.classes - 1
        costs = problem.mean_costs[:, problem.actions.for_class]
        regret = (costs.sum(1) - problem.classes * costs.diagonal()) / others
        sums = drawn.sums.copy()
        sums[:, HITS] -= more
        sums[:, COST] += more * regret
        sums[:, WRONGLY_CHOSEN] += (more.sum(1, keepdims=True) - more) / others
        return Tally(sums)


def _beyond(deviations: np.ndarray, copies: int) -> float:
    """The size of an unseen row: the largest one, times how heavy the tail is by Hill's estimate.

    That is 0 where the largest are alike. TAIL_REACH was set on simulated log-normal costs.
    """
    count = min((TAIL_ROWS + 1) * copies, len(deviations))
    largest = np.sort(np.partition(deviations, -count)[-count:])
    largest = largest[largest > 0]
    if len(largest) < 2:
        return 0.0
    return float(TAIL_REACH * min(np.log(largest[1:] / largest[0]).mean(), 1.5) * largest[-1])


def _block_sums(problem: Problem, actions: np.ndarray, blocks: np.ndarray, count: int) -> np.ndarray:
    """The sums of a tally for each of `count` blocks, without the memory of a confusion matrix for each."""
    truth, weights = problem.truth, problem.weights
    shape = (count * problem.classes, len(problem.actions.names))
    if not problem.costs.formulas and shape[0] * shape[1] < len(truth):
        # Rows of one block, class and action are then alike, so one row with their weight stands for them.
        weights = confusion_matrix(blocks * problem.classes + truth, actions, shape, weights).ravel()
        blocks, truth, actions = np.indices((count, *problem.actions.shape)).reshape(3, -1)
    decided = problem.actions.decided[truth, actions]
    hit = decided == truth

    def summed(by: np.ndarray, values: np.ndarray | None) -> np.ndarray:
        if weights is not None:
            values = weights if values is None else weights * values
        return confusion_matrix(blocks, by, (count, problem.classes), values)

    cost = problem.costs.incurred(truth, actions)
    parts = [(truth, None), (truth, hit), (decided.clip(0), ~hit & (decided >= 0)), (truth, cost), (truth, actions > 0)]
    return np.stack([summed(by, values) for by, values in parts], axis=1)


def shares_of_best(contenders: Sequence[Resampled]) -> np.ndarray:
    """How often each is best in a resample. Tied ones share."""
    losses = np.array([each.inside for each in contenders])
    best = np.isclose(losses, losses.min(0), rtol=1e-12, atol=0)
    return ratio(best, best.sum(0)).mean(1)


def lead(ahead: Resampled, behind: Resampled) -> Interval:
    """By how much `behind` has the higher loss, and the paired 95% interval of that."""
    gap = behind.observed - ahead.observed
    return Interval(gap, *spanning(behind.inside - ahead.inside, gap, NO_TAILS))


def least_leads(contenders: Sequence[Resampled]) -> np.ndarray:
    """The low end of `lead` for every pair: each row's over each column's."""
    draws, observed = np.array([each.inside for each in contenders]), np.array([each.observed for each in contenders])
    return np.minimum([np.quantile(draws - own, 0.025, axis=1) for own in draws], observed - observed[:, None])
