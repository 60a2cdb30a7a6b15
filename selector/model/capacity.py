"""`top` and `budget`: limits that hold exactly for one batch of rows."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real

import numpy as np

from selector.core.actions import TRUE_CLASS, Actions
from selector.core.constraints import KINDS
from selector.core.errors import InputError
from selector.core.goal import Goal

HALVINGS = 40
FILLING_ROUNDS = 50


@dataclass(frozen=True)
class Claims:
    """Rows that want something that is limited, and what each action would do for them."""

    rows: np.ndarray  # counted from the start of the batch
    wanted: np.ndarray  # actions, if there were no limit
    costs: np.ndarray  # (rows, actions); infinite for an action that is not open to the row
    prices: np.ndarray

    def take(self, kept: np.ndarray) -> "Claims":
        return Claims(*(getattr(self, each.name)[kept] for each in fields(self)))

    @classmethod
    def joined(cls, parts: list["Claims"]) -> "Claims":
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))


@dataclass(frozen=True)
class Capacity:
    top: int | None
    scarce: np.ndarray  # a mask of the actions that `top` counts
    budget: float | None
    may_add: bool  # whether a row may get a dearer action than the stored rule gives it

    @classmethod
    def of(cls, actions: Actions, goal: Goal, has_prices: bool, top: int | None, budget: float | None) -> "Capacity":
        """A batch's budget replaces the stored one. Spending more might break another constraint, if there is one."""
        if budget is not None:
            if isinstance(budget, bool) or not isinstance(budget, Real) or not 0 <= budget < math.inf:
                raise InputError(f"`budget` is an amount of money: expected a number, 0 or more, found {budget!r}.")
            if not has_prices:
                raise InputError(
                    "`budget` needs the price of each action. Add `constraints: {budget: {prices: {ACTION: 4}}}` to "
                    "the config and run it again; the fits are reused."
                )
        scarce = np.zeros(len(actions.names), bool) if top is None else _scarce_actions(actions, goal, top)
        is_only_limit = all(KINDS[each.kind].subject == "money" for each in goal.constraints)
        return cls(top, scarce, budget, may_add=budget is not None and is_only_limit and goal.metric == "cost")

    def claims(self, first_row: int, actions: np.ndarray, costs: np.ndarray, prices: np.ndarray) -> Claims:
        """`actions` are the stored rule's. Rows that claim nothing get `wanted` as it is."""
        rows = np.arange(len(actions))
        is_open = np.ones(costs.shape, bool)
        if self.budget is None:
            is_open = ~self.scarce | (np.arange(len(self.scarce)) == actions[:, None])
        elif not self.may_add:
            is_open = (prices <= prices[rows, actions, None]) & (~self.scarce | self.scarce[actions, None])
            is_open |= ~self.scarce & ~is_open[:, ~self.scarce].any(1, keepdims=True)
        wanted = costs.argmin(1) if self.may_add else actions
        return Claims(first_row + rows, wanted, np.where(is_open, costs, np.inf), prices)

    def contested(self, claims: Claims) -> np.ndarray:
        """The positions of the claims whose fate is still open."""
        is_limited = self.scarce[claims.wanted]
        if self.budget is not None:
            return np.flatnonzero(is_limited | (_of(claims.prices, claims.wanted) > 0))
        rows = np.flatnonzero(is_limited)
        return rows[self._best_savers(claims.costs[rows], claims.wanted[rows])]

    def otherwise(self, claims: Claims) -> np.ndarray:
        """The actions of the rows that are not granted one by `settle`."""
        return np.where(self.scarce[claims.wanted], self._fallbacks(claims.costs), claims.wanted)

    def settle(self, claims: Claims) -> np.ndarray:
        """The actions for all the contested claims of a batch."""
        actions = self._within_top(claims.costs, claims.wanted)
        if self.budget is None or self._spent(claims, actions) <= self.budget:
            return actions
        return self._filled(claims, self._at_price_of_money(claims))

    def _fallbacks(self, costs: np.ndarray) -> np.ndarray:
        return np.where(self.scarce, np.inf, costs).argmin(1)

    def _best_savers(self, costs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The positions of the `top` rows, in order; among equals, the earliest."""
        savings = _of(costs, self._fallbacks(costs)) - _of(costs, wanted)
        return np.sort(np.argsort(-savings, kind="stable")[: self.top])

    def _within_top(self, costs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        if self.top is None:
            return wanted
        rows = np.flatnonzero(self.scarce[wanted])
        refused = np.delete(rows, self._best_savers(costs[rows], wanted[rows]))
        actions = wanted.copy()
        actions[refused] = self._fallbacks(costs[refused])
        return actions

    def _spent(self, claims: Claims, actions: np.ndarray) -> float:
        return float(_of(claims.prices, actions).sum())

    def _at_price_of_money(self, claims: Claims) -> np.ndarray:
        """Each unit of money must save so much that the budget just suffices."""
        assert self.budget is not None

        def decided(price: float) -> np.ndarray:
            priced = claims.costs + price * claims.prices
            return self._within_top(priced, priced.argmin(1))

        low, high = 0.0, 1.0
        while self._spent(claims, actions := decided(high)) > self.budget:
            if (high := high * 16) > 1e30:
                raise InputError(
                    f"a budget of {self.budget:g} is too small: the cheapest actions for these rows take "
                    f"{self._spent(claims, actions):g}. Give more, or fewer rows."
                )
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            if self._spent(claims, tried := decided(middle)) <= self.budget:
                high, actions = middle, tried
            else:
                low = middle
        return actions

    def _filled(self, claims: Claims, actions: np.ndarray) -> np.ndarray:
        """What is left goes to the changes that save most for their price and still fit."""
        assert self.budget is not None
        for _ in range(FILLING_ROUNDS):
            left = self.budget - self._spent(claims, actions)
            places = np.inf if self.top is None else self.top - self.scarce[actions].sum()
            saved = _of(claims.costs, actions)[:, None] - claims.costs
            extra = claims.prices - _of(claims.prices, actions)[:, None]
            takes_place = self.scarce & ~self.scarce[actions, None]
            fits = (saved > 0) & (extra > 0) & (extra <= left) & (takes_place <= places)
            worth = np.divide(saved, extra, out=np.zeros(saved.shape), where=fits)
            rows = np.flatnonzero(fits.any(1))
            rows = rows[np.argsort(-worth[rows].max(1), kind="stable")]
            better = worth[rows].argmax(1)
            granted = (np.cumsum(extra[rows, better]) <= left) & (np.cumsum(takes_place[rows, better]) <= places)
            changed = actions.copy()
            changed[rows[granted]] = better[granted]
            if not granted.any() or self._spent(claims, changed) > self.budget:  # sums in another order can differ
                break
            actions = changed
        return actions


def _of(matrix: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return matrix[np.arange(len(actions)), actions]


def _scarce_actions(actions: Actions, goal: Goal, top: int) -> np.ndarray:
    """With two classes, every flag or review counts. With more, only reviews or the actions with a capacity do."""
    if isinstance(top, bool) or not isinstance(top, Integral) or top < 0:
        raise InputError(f"`top` is a number of rows: expected a whole number, 0 or more, found {top!r}.")
    if len(actions.classes) == 2:
        return actions.flags[0]
    scarce = np.equal(actions.outcomes, TRUE_CLASS)
    if not scarce.any():
        scarce[[each.of_action for each in goal.constraints if KINDS[each.kind].subject == "action"]] = True
    if not scarce.any() or scarce.all():
        raise InputError(
            f"`top` limits flags, which takes two classes, or reviews; this model has {len(actions.classes)} classes "
            "and no `review`. To limit another action, give it alone a `max_share`."
        )
    return scarce
