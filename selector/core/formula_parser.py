"""Turns a formula into steps for a stack. Nothing but the operations listed here can come of it."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce

import numpy as np

from selector.core import limits
from selector.core.errors import InputError
from selector.core.formula_words import Word, quoted, slip, words_of

_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_SUMS, _PRODUCTS = {"+": np.add, "-": np.subtract}, {"*": np.multiply, "/": np.divide}
# name -> what it does, and its fewest and most arguments
_FUNCTIONS: dict[str, tuple[Callable[..., np.ndarray], int, float]] = {
    "min": (lambda *values: reduce(np.minimum, values), 2, np.inf),
    "max": (lambda *values: reduce(np.maximum, values), 2, np.inf),
    "abs": (np.abs, 1, 1),
    "where": (lambda test, then, otherwise: np.where(np.isnan(test), np.nan, np.where(test, then, otherwise)), 3, 3),
}
_NO_POWERS, _NO_UNITS = "There are no powers: write x * x.", "Write a plain number such as 1200.5, with no unit."
_FIXES = {
    **dict.fromkeys(("^", "**"), _NO_POWERS),
    **dict.fromkeys("$€£¥", _NO_UNITS),
    **dict.fromkeys("×x·", "Multiply with *."),
    **dict.fromkeys("÷:", "Divide with /."),
    **dict.fromkeys("−–", "Subtract with a plain hyphen."),
    **dict.fromkeys("[]{}", "Use round brackets."),
    **dict.fromkeys(("and", "&"), "For both of two tests, multiply them: (a > 1) * (b > 1)."),
    **dict.fromkeys(("or", "|"), "For either of two tests, write max(a > 1, b > 1)."),
    **dict.fromkeys(("if", "?"), "Write where(test, a, b)."),
    **dict.fromkeys("`'\"", "Close the quote."),
    "%": "Write 5% as 0.05.",
    "=": "Compare with ==.",
    ",": "Write a plain number such as 1200.5, with a decimal point and no separator.",
    ";": "Put commas between arguments.",
    ")": "Remove it, or add the missing part before it.",
}


@dataclass(frozen=True)
class Input:
    """A column or an assumption. With `equals`, it is 1 where the column holds that text and 0 elsewhere."""

    name: str
    equals: str | None = None

    @property
    def key(self) -> str:
        return self.name if self.equals is None else f"{self.name} == {self.equals!r}"


@dataclass(frozen=True)
class Operation:
    apply: Callable[..., np.ndarray]
    arguments: int


Step = float | Input | Operation


class Parser:
    """One method for each level of precedence. Each adds its operands' steps, and then its own."""

    def __init__(self, formula: str) -> None:
        self.steps: list[Step] = []
        self.names: list[Word] = []  # of columns and assumptions
        self._formula, self._words, self._at, self._depth = formula, words_of(formula), 0, 0
        self._comparison()
        if self._next.kind != "end":
            raise self._unexpected("an operator")

    @property
    def _next(self) -> Word:
        return self._words[self._at]

    def _take(self, *signs: str) -> str | None:
        if self._next.kind != "sign" or self._next.written not in signs:
            return None
        self._at += 1
        return self._words[self._at - 1].written

    def _comparison(self) -> None:
        if self._text_comparison():
            return
        self._sum()
        if sign := self._take(*_COMPARISONS):
            self._sum()
            self.steps.append(Operation(_as_number(_COMPARISONS[sign]), 2))
            if self._next.written in _COMPARISONS:
                raise self._slip(self._next, f"found a second comparison. {_FIXES['and']}")

    def _text_comparison(self) -> bool:
        words = self._words[self._at : self._at + 3]
        if [word.kind for word in words] != ["name", "sign", "text"] or words[1].written not in ("==", "!="):
            return False
        self._at += 3
        self.names.append(words[0])
        self.steps.append(Input(words[0].meant, words[2].meant))
        if words[1].written == "!=":
            self.steps.append(Operation(lambda same: 1 - same, 1))
        return True

    def _sum(self) -> None:
        self._product()
        while sign := self._take(*_SUMS):
            self._product()
            self.steps.append(Operation(_SUMS[sign], 2))

    def _product(self) -> None:
        self._signed()
        while sign := self._take(*_PRODUCTS):
            self._signed()
            self.steps.append(Operation(_PRODUCTS[sign], 2))

    def _signed(self) -> None:
        is_negative = False
        while sign := self._take("+", "-"):
            is_negative ^= sign == "-"
        self._value()
        if is_negative:
            self.steps.append(Operation(np.negative, 1))

    def _value(self) -> None:
        word = self._next
        if self._take("("):
            self._in_brackets(word, several=False)
            return
        if word.kind not in ("number", "name"):
            raise self._unexpected("a number or a name")
        self._at += 1
        if word.kind == "number":
            self.steps.append(float(word.written))
        elif self._take("("):
            self._call(word)
        else:
            self.names.append(word)
            self.steps.append(Input(word.meant))

    def _call(self, name: Word) -> None:
        if name.written.lower() not in _FUNCTIONS:
            close = ["where"] if name.written.lower() in ("if", "iif", "ifelse") else []
            close += get_close_matches(name.written.lower(), _FUNCTIONS, n=1, cutoff=0.55)
            fix = f"Did you mean {close[0]}?" if close else "To multiply, put * before the bracket."
            raise self._slip(name, f"there is no function {name.written!r}. {fix}")
        apply, fewest, most = _FUNCTIONS[name.written.lower()]
        count = self._in_brackets(self._words[self._at - 1], several=True)
        if not fewest <= count <= most:
            raise self._slip(
                name, f"{name.written} takes {fewest}{' or more' * (most > fewest)} values, found {count}."
            )
        self.steps.append(Operation(apply, count))

    def _in_brackets(self, opening: Word, several: bool) -> int:
        """Gives the number of values."""
        self._depth += 1
        if self._depth > limits.CONFIG_DEPTH:
            raise self._slip(opening, f"brackets nest past the limit of {limits.CONFIG_DEPTH} levels.")
        self._comparison()
        count = 1
        while several and self._take(","):
            self._comparison()
            count += 1
        if self._next.kind == "end":
            # YAML ends a value at a comma if it stands within { }.
            raise self._slip(opening, "this bracket is never closed. Add a ), or put the whole formula in quotes.")
        if not self._take(")"):
            raise self._unexpected("an operator or )")
        self._depth -= 1
        return count

    def _unexpected(self, expected: str) -> InputError:
        word, before = self._next, self._words[max(self._at - 1, 0)]
        if word.kind == "end":
            return self._slip(word, f"expected {expected}, but the formula ends. Complete it.")
        fix = _FIXES.get(word.written, "Remove it." if word.kind == "sign" else "Is a * or + missing before it?")
        if word.kind == "text":
            fix = 'Text can only be compared with a column, as in plan == "gold".'
        elif word.written not in _FIXES and word.kind == before.kind == "name":
            fix = f"Did you mean {quoted(f'{before.meant} {word.meant}')}, or is a * missing?"
        elif word.written not in _FIXES and (before.kind, word.kind) == ("number", "name"):
            fix = f"Is a * missing? {_NO_UNITS}"
        return self._slip(word, f"expected {expected}, found {word.written[:40]!r}. {fix}")

    def _slip(self, word: Word, problem: str) -> InputError:
        return slip(self._formula, word.start, problem)


def _as_number(compare: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """1 or 0. What is undefined, such as 0 / 0, stays so."""
    return lambda left, right: np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))
