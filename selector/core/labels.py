"""Class labels, and how the ways people write one are matched."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from selector.core.errors import InputError, Key, listing, suggestion

Label = str | bool | int | float
_WHOLE_WITH_DECIMALS = re.compile(r"(-?\d+)[.,]0{1,2}")
_TRUTH_VALUES = {"true": "1", "false": "0"}


def tidy(value: object) -> str:
    """A name, label or category without differences of spacing or a trailing `.0`."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    whole = _WHOLE_WITH_DECIMALS.fullmatch(text)
    return whole[1] if whole else text


def fold(tidied: str, apart: Collection[str] = ()) -> str:
    """Without differences of case either, unless it is a spelling of one of `apart`."""
    folded = tidied.casefold()
    return tidied if folded in apart else folded


def plain(value: object, apart: Collection[str] = ()) -> str:
    return fold(tidy(value), apart)


def side_by_side(names: Iterable[object]) -> frozenset[str]:
    """Those that stand here in more than one case, in plain spelling."""
    counts = Counter(map(fold, set(map(tidy, names))))
    return frozenset(name for name, count in counts.items() if count > 1)


def without_mark(label: str) -> str:
    """Without trailing punctuation. The signs of A+, A* and C# are no such marks."""
    return label.rstrip(".,;:!'\"| ") or label


def as_number(key: str) -> float | None:
    try:
        return float(_TRUTH_VALUES.get(key, key))
    except ValueError:
        return None


@dataclass(frozen=True)
class Classes:
    """Labels as the user wrote them. With two, the negative comes first."""

    labels: tuple[Label, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.labels))

    @cached_property
    def apart(self) -> frozenset[str]:
        """Where case tells classes apart, it counts. Elsewhere it does not."""
        return side_by_side(self.names)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {plain(name, self.apart): index for index, name in enumerate(self.names)}

    @property
    def positive(self) -> str | None:
        return self.names[1] if len(self.labels) == 2 else None

    def index(self, label: object) -> int | None:
        key = plain(label, self.apart)
        if key in self._by_key:
            return self._by_key[key]
        # YAML and pandas both read 007 as 7, and spreadsheets swap 1 and TRUE.
        number = as_number(key)
        same = [index for known, index in self._by_key.items() if number is not None and as_number(known) == number]
        return same[0] if len(same) == 1 else None

    def find(self, label: object, key: Key) -> int:
        if (index := self.index(label)) is None:
            raise InputError(f"there is no class {str(label)!r}. {suggestion(str(label), self.names)}", key)
        return index

    def with_positive(self, positive: str | None, key: Key) -> "Classes":
        if len(self.labels) > 2:
            if positive is not None:
                raise InputError(
                    f"`positive` needs two classes, but there are {len(self.labels)}: {listing(self.names)}. "
                    "Remove it, merge labels under `data.labels`, or list words that mean 'no label' under "
                    "`data.missing`.",
                    key,
                )
            return self
        if positive is None and {as_number(name) for name in self._by_key} != {0, 1}:
            raise InputError(f"say which of {listing(self.names)} is the class to flag: add `positive:`.", key)
        index = self.find(positive or "1", key)
        return Classes((self.labels[1 - index], self.labels[index]))
