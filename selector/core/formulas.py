"""Formulas for costs and prices. They are worked out on whole columns, and cannot run code."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from selector.core.formula_parser import Input, Operation, Parser, Step
from selector.core.formula_words import Word, quoted


@dataclass(frozen=True)
class Formula:
    text: str
    steps: tuple[Step, ...]
    names: tuple[Word, ...]  # of columns and assumptions, with their places

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(dict.fromkeys(step for step in self.steps if isinstance(step, Input)))

    def evaluate(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        """`values` are by each input's key. A division by zero gives no error here, only no finite number."""
        stack: list[np.ndarray] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, Operation):
                    stack[-step.arguments :] = [step.apply(*stack[-step.arguments :])]
                else:
                    stack.append(values[step.key] if isinstance(step, Input) else np.array(step))
        return stack[0]

    def assuming(self, assumptions: Mapping[str, float]) -> "Formula":
        """With these names replaced by their numbers."""
        text = self.text
        for word in reversed(self.names):
            if word.meant in assumptions:
                end = word.start + len(word.written)
                text = f"{text[: word.start]}({float(assumptions[word.meant])!r}){text[end:]}"
        return parse_formula(text)


@lru_cache(maxsize=1000)
def parse_formula(text: str) -> Formula:
    parser = Parser(text)
    return Formula(text, tuple(parser.steps), tuple(parser.names))


def times_column(times: float, column: str) -> str:
    return f"{float(times)!r} * {quoted(column)}"
