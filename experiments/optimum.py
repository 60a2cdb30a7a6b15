"""Problems with known probabilities, and their optimum by a linear program that shares no code with selector."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.optimize import linprog
from scipy.special import softmax

FRAUD = {
    "approve": {"good": 0, "bad": "amount"},
    "verify": {"good": 2, "bad": "2 + 0.3 * amount"},
    "block": {"good": "10 + 0.05 * amount", "bad": 0},
}
TWO = {"approve": FRAUD["approve"], "block": FRAUD["block"]}
FIVE = FRAUD | {
    "text": {"good": 0.5, "bad": "0.5 + 0.7 * amount"},
    "call": {"good": 5, "bad": "5 + 0.1 * amount"},
}
PARTS = {
    "pass": {"good": 0, "worn": 30, "bad": "3 * amount"},
    "rework": {"good": 8, "worn": 8, "bad": "8 + 2 * amount"},
    "scrap": {"good": "0.4 * amount", "worn": "0.4 * amount", "bad": "0.4 * amount"},
    "inspect": {"good": 4, "worn": 13, "bad": "4 + 0.4 * amount"},
}
PRICES = {"verify": 2, "block": "0.05 * amount"}
CASES = {
    "recall": (FRAUD, {"min_recall": 0.95}),
    "precision": (FRAUD, {"min_precision": 0.5}),
    "false positive rate": (FRAUD, {"max_false_positive_rate": 0.1}),
    "flagged": (FRAUD, {"max_flagged": 0.15}),
    "share": (FRAUD, {"max_share": {"verify": 0.05}}),
    "budget": (FRAUD, {"budget": {"per_row": 0.5, "prices": PRICES}}),
    "two shares": (FRAUD, {"max_share": {"verify": 0.08, "block": 0.03}}),
    "recall and share": (FRAUD, {"min_recall": 0.9, "max_share": {"verify": 0.1}}),
    "recall and precision": (FRAUD, {"min_recall": 0.75, "min_precision": 0.4}),
    "two actions, precision": (TWO, {"min_precision": 0.65}),
    "two actions, recall and flagged": (TWO, {"min_recall": 0.7, "max_flagged": 0.26}),
    "two actions, budget": (TWO, {"budget": {"per_row": 0.4, "prices": {"block": "0.05 * amount"}}}),
    "five actions, three limits": (
        FIVE,
        {"min_recall": 0.93, "max_share": {"call": 0.02}, "budget": {"per_row": 0.3, "prices": PRICES}},
    ),
    "three classes, two shares": (PARTS, {"max_share": {"inspect": 0.05, "scrap": 0.1}}),
    "three classes, share and budget": (
        PARTS,
        {"max_share": {"inspect": 0.1}, "budget": {"per_row": 2, "prices": {"rework": 8, "scrap": "0.4 * amount"}}},
    ),
}


@dataclass(frozen=True)
class Known:
    actions: dict
    constraints: dict
    chances: np.ndarray  # (rows, classes)
    amounts: np.ndarray

    @classmethod
    def of(cls, case, size, seed):
        actions, constraints = CASES[case]
        rng, classes = np.random.default_rng(seed), len(next(iter(actions.values())))
        logits = np.column_stack([np.zeros(size), rng.normal(-2.5, 2, (size, classes - 1))])
        return cls(actions, constraints, softmax(logits, axis=1), rng.lognormal(4, 0.8, size))

    @property
    def classes(self):
        return list(next(iter(self.actions.values())))

    def _worked_out(self, amount):
        return eval(str(amount), {"amount": self.amounts}) + 0 * self.amounts

    @property
    def expected(self):
        """Of each action for each row."""
        by_action = [[self._worked_out(each[label]) for label in self.classes] for each in self.actions.values()]
        return np.einsum("acr,rc->ra", np.array(by_action), self.chances)

    def inequalities(self):
        """For each constraint, each row's and action's part in a mean that must be 0 or less."""
        names, shape = list(self.actions), (len(self.amounts), len(self.actions))
        flags, positive = (np.arange(len(names)) > 0) * np.ones(shape), self.chances[:, -1:]
        for kind, bound in self.constraints.items():
            if kind == "max_share":
                yield from (np.equal(names, name) * np.ones(shape) - most for name, most in bound.items())
            elif kind == "budget":
                yield (
                    np.column_stack([self._worked_out(bound["prices"].get(name, 0)) for name in names])
                    - bound["per_row"]
                )
            else:
                yield {
                    "min_recall": positive * (bound - flags),
                    "min_precision": flags * (bound - positive),
                    "max_false_positive_rate": (1 - positive) * (flags - bound),
                    "max_flagged": flags - bound,
                }[kind]

    def optimum(self):
        """The lowest cost of a row, and each constraint's price."""
        rows, count = self.expected.shape
        parts = np.array([each.ravel() for each in self.inequalities()])
        one_each = scipy.sparse.kron(scipy.sparse.eye(rows), np.ones((1, count)))
        found = linprog(self.expected.ravel(), parts, np.zeros(len(parts)), one_each, np.ones(rows), method="highs-ipm")
        return found.fun / rows, -found.ineqlin.marginals

    def outcome(self, decisions):
        """The expected cost of a row under these decisions, and the largest excess over a constraint."""
        chosen = np.arange(len(decisions)), pd.Index(list(self.actions)).get_indexer(decisions)
        return self.expected[chosen].mean(), max(each[chosen].mean() for each in self.inequalities())

    def table(self):
        return pd.DataFrame(self.chances, columns=self.classes).assign(amount=self.amounts)

    def with_every_label(self):
        """Each row once for each class, weighted by its chance, so that the labels hold no noise."""
        rows = self.table().assign(row=np.arange(len(self.amounts)))
        return pd.concat([rows.assign(y=label, weight=rows[label]) for label in self.classes], ignore_index=True)

    def with_drawn_labels(self, seed):
        drawn = (np.random.default_rng([seed, 1]).random((len(self.amounts), 1)) > self.chances.cumsum(1)).sum(1)
        return self.table().assign(y=np.array(self.classes)[drawn])

    def config(self, weighted):
        is_binary = len(self.classes) == 2
        return {
            "data": {"target": "y", "positive": "bad" if is_binary else None, "weight": "weight" if weighted else None},
            "costs": {"actions": self.actions},
            "constraints": self.constraints,
            "candidates": {"known": {"scores": "bad" if is_binary else {label: label for label in self.classes}}},
            "validation": {"group": "row" if weighted else "none", "time": "none"},
            "execution": {"workers": 0},
        }
