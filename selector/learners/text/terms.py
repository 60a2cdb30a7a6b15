"""What is counted and measured in a text. Stored models rely on these functions, so they are part of the format."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from selector.tables.texts import SPACELESS

SHORTEST_PIECE, LONGEST_PIECE = 2, 5
# Listed, since `\w` leaves out the vowel marks of many scripts: punctuation, symbols and emoji.
_SIGNS = "!-/:-@\\[-`{-~\u00a1-\u00bf\u060c\u061b\u061f\u0964\u0965\u2010-\u2bff\u3000-\u303f\U0001f000-\U0001faff"
_TOKEN = re.compile(f"[^\\s{_SIGNS}{SPACELESS}]+|\\S")
_CHUNK = re.compile(r"\S{1,30}")


def words(text: str) -> Iterable[str]:
    """Words, signs and pairs of them. In a script without spaces, each character counts as a word."""
    tokens = _TOKEN.findall(text.casefold())
    return dict.fromkeys(chain(tokens, map(" ".join, pairwise(tokens))))


def letters(text: str) -> Iterable[str]:
    """Short runs of characters within words, which survive misspelling and inflection."""
    return dict.fromkeys(chain.from_iterable(map(_pieces, _CHUNK.findall(text.casefold()))))


@lru_cache(16_000)
def _pieces(chunk: str) -> list[str]:
    padded, sizes = f" {chunk} ", range(SHORTEST_PIECE, LONGEST_PIECE + 1)
    return [padded[start : start + size] for size in sizes for start in range(len(padded) - size + 1)]


TERMS: dict[str, Callable[[str], Iterable[str]]] = {"words": words, "letters": letters}
_SHAPES: dict[str, Callable[[str], int]] = {
    "length": len,
    "digits": lambda text: sum(map(str.isdigit, text)),
    "capitals": lambda text: sum(map(str.isupper, text)),
}
SHAPES = tuple(_SHAPES)


def shape(name: str, texts: Sequence[str]) -> np.ndarray:
    return np.log1p(np.fromiter(map(_SHAPES[name], texts), float, len(texts)))
