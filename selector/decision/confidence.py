"""How sure it is that a constraint holds on new data, and what it takes to be sure enough.

A share of n independent rows is binomial. Asking for so many that a rule at the bound would rarely show them is the
test of learn-then-test (Angelopoulos and others, 2021). For a threshold on recall or the false positive rate it is the
order statistic of the Neyman-Pearson umbrella (Tong, Feng and Li, 2018). Weighted or dependent rows count as fewer.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from selector.core.constraints import KINDS
from selector.core.errors import InputError
from selector.core.problem import Problem
from selector.core.tally import ratio

ROUNDS = 8
Found = TypeVar("Found")
_OUT_OF_REACH = 1e-6  # beyond a share's end


@dataclass(frozen=True)
class Evidence:
    """On each constraint. Shares are turned so that higher is better. Spending is a share of the highest price."""

    shares: np.ndarray
    floors: np.ndarray
    rows: np.ndarray  # how many independent ones its base is worth
    tops: np.ndarray  # what a share of 1 stands for

    def chances(self) -> np.ndarray:
        """That each holds on new data."""
        good = self.shares * self.rows
        below = _reaches(np.maximum(good, 1e-9), self.rows, self.floors.clip(0, 1))
        return np.where(self.floors <= 0, 1.0, 1 - below)

    def clearly_missed(self) -> np.ndarray:
        """By more than two standard errors."""
        gaps = np.maximum(self.floors - self.shares - 1e-12, 0)
        return gaps**2 * self.rows > 4 * np.maximum(self.floors * (1 - self.floors), 0)


def evidence_of(problem: Problem, actions: np.ndarray) -> Evidence:
    limits, truth = problem.limits, problem.truth
    weights = np.ones(len(truth)) if problem.weights is None else problem.weights
    shares, rows, tops = np.ones((3, len(limits.bounds)))
    for index, is_money in enumerate(limits.is_money):
        base, counted = weights * limits.over[index][truth, actions], limits.counted[index][truth, actions]
        if is_money:
            tops[index] = problem.costs.spending(len(truth)).max() or 1.0
            counted = problem.costs.spent(actions) / tops[index]
        share = shares[index] = ratio(base @ counted, base.sum())
        rows[index] = by_weight = ratio(base.sum() ** 2, base @ base) / problem.copies
        deviations = ratio(base * (counted - share), base.sum())
        if problem.units is None:
            variance = deviations @ deviations * problem.copies
        else:
            variance = np.sum(np.bincount(problem.units, deviations) ** 2)
        if variance > 1e-24:
            # Prices between 0 and the highest vary less than yes and no do, so they may be worth more rows.
            rows[index] = min(share * (1 - share) / variance, np.inf if is_money else by_weight)
    return Evidence(_turned(shares, problem), _turned(limits.bounds / tops, problem), rows, tops)


def safe_bounds(problem: Problem, evidence: Evidence) -> np.ndarray:
    """What these rows must show for each constraint to hold with the goal's confidence."""
    assert problem.goal.confidence is not None
    needed = np.zeros(len(evidence.rows))
    for index, (floor, rows) in enumerate(zip(evidence.floors.tolist(), evidence.rows.tolist(), strict=True)):
        count = int(rows + 1e-6)
        fewest = fewest_good(count, floor, problem.goal.confidence)
        # A fold has fewer rows than the stored rule. If they are too few it does what it can, as more rows would.
        needed[index] = (
            fewest / count if 0 < count >= fewest else 1 + _OUT_OF_REACH * (not problem.limits.has_fixed_base[index])
        )
    return _turned(needed, problem) * evidence.tops


def unsure_by(problem: Problem, actions: np.ndarray) -> float:
    """How far these decisions fall short of what the goal's confidence asks of them."""
    needed = safe_bounds(problem, evidence_of(problem, actions))
    return float(problem.limits.shortfalls(problem.achieved(actions), needed).sum())


def with_confidence(
    problem: Problem, solve: Callable[[np.ndarray], tuple[Found, np.ndarray, bool]]
) -> tuple[Found, float]:
    """The margins depend on the rule, as that of precision does on how many rows are flagged. So they are approached.

    `solve` takes bounds, and gives a rule, its decisions, and whether they meet the bounds. This gives the last rule,
    and what `unsure_by` says of it.
    """
    limits, signs = problem.limits, problem.limits.signs
    # Where the number of rows is known beforehand, so is the least margin that any rule needs.
    least = safe_bounds(problem, evidence_of(problem, np.zeros(len(problem.truth), np.int16)))
    aims = np.where(limits.has_fixed_base & ~limits.is_money, least, limits.bounds)
    for number in range(ROUNDS):
        found, actions, is_met = solve(aims)
        needed = safe_bounds(problem, evidence_of(problem, actions))
        violation = float(problem.limits.shortfalls(problem.achieved(actions), needed).sum())
        if not violation or not is_met:
            break
        step = signs * np.maximum(signs * (needed - aims), 0)
        aims = aims + step * (1 if number < 2 else 1.5)  # a little beyond, once the steps have become small
    return found, violation


def fewest_good(rows: int, floor: float, confidence: float) -> int:
    """The count that a true share of `floor` reaches with a chance of 1 - confidence at most; over `rows` if none."""
    if floor <= 0:
        return 0
    counts = range(1, rows + 1)
    return 1 + bisect_left(counts, True, key=lambda good: _reaches(good, rows, min(floor, 1)) <= 1 - confidence)


def require_enough_rows(problem: Problem) -> None:
    """Raises InputError if not even a flawless rule could show a constraint with the goal's confidence."""
    if (confidence := problem.goal.confidence) is None:
        return
    limits = problem.limits
    floors = _turned(limits.bounds, problem)
    for index, constraint in enumerate(problem.goal.constraints):
        if limits.is_money[index] or floors[index] <= 0:
            continue
        key = ("constraints", constraint.kind)
        if floors[index] >= 1:
            raise InputError(f"no number of rows can make {constraint.bound:g} sure. Leave some room.", key)
        # Precision is a share of the flags, and a flawless rule flags only its class.
        classes = limits.over[index].all(1) if limits.over[index].all(1).any() else limits.counted[index].any(1)
        needed, found = (
            math.ceil(math.log(1 - confidence) / math.log(floors[index])),
            problem.effective_rows[classes].sum(),
        )
        if found + 1e-6 < needed:
            of = "" if classes.all() else f" of class {problem.actions.classes[classes.argmax()]!r}"
            worth = "there are" if problem.given_weights is None else "with their weights these are worth"
            raise InputError(
                f"too few rows: a {KINDS[constraint.kind].words} of {constraint.bound:g} with confidence "
                f"{confidence:g} takes at least {needed:,} rows{of}, and {worth} {found:,.0f}. Collect more, or ask "
                "for less.",
                key,
            )


def _reaches(good: Any, rows: Any, share: Any) -> Any:
    """The chance of `good` or more among `rows`, at a true `share`. The counts need not be whole."""
    from scipy.special import betainc

    return betainc(good, rows - good + 1, share)


def _turned(shares: np.ndarray, problem: Problem) -> np.ndarray:
    return np.where(problem.limits.signs > 0, shares, 1 - shares)
