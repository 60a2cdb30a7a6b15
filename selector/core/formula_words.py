"""Splits a formula into its words, and says where one goes wrong."""

import re
from dataclasses import dataclass

from selector.core import limits
from selector.core.errors import InputError

ALLOWED = (
    "A formula has numbers, columns, assumptions, + - * /, comparisons, min, max, abs and where(test, a, b). "
    "Put `backticks` around a name with spaces or signs."
)
_WORD = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>[^\W\d][\w.]*|`(?:[^`]|``)+`)"""
    r"""|(?P<text>"[^"]*"|'[^']*')|(?P<sign>\*\*|[<>=!]=|\S))"""
)


@dataclass(frozen=True)
class Word:
    kind: str  # number, name, text, sign or end
    written: str
    start: int

    @property
    def meant(self) -> str:
        """A name or text without its quotes."""
        if self.kind == "text":
            return self.written[1:-1]
        return self.written[1:-1].replace("``", "`") if self.written.startswith("`") else self.written


def words_of(formula: str) -> list[Word]:
    if len(formula) > limits.FORMULA_CHARACTERS:
        raise InputError(
            f"the formula is over the limit of {limits.FORMULA_CHARACTERS:,} characters. Prepare a column."
        )
    found = [(str(each.lastgroup), each) for each in _WORD.finditer(formula)]
    return [*(Word(kind, each[kind], each.start(kind)) for kind, each in found), Word("end", "", len(formula.rstrip()))]


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def slip(formula: str, start: int, problem: str) -> InputError:
    """`problem` says what was found, and the likely fix."""
    shown = formula if len(formula) <= 100 else f"...{formula[max(start - 40, 0) : start + 40]}..."
    return InputError(f"in the formula {shown!r}, at character {start + 1}: {problem} {ALLOWED}")
