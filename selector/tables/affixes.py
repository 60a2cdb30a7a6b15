"""What stands beside the numbers of a column: a unit that they all share, or a bound such as <5 and 20+."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.tables.table import Table, as_text, matches
from selector.tables.text_dtype import text_for_arrow

FEWEST_VALUES = 12  # with fewer, such as 36 months and 60 months, a category serves better
_NUMBER = r"[-+(]?\d[\d.,' ]*\)?"
_AFTER = re.compile(rf"{_NUMBER}?\s*([^\W\d_°]{{0,8}}[°²³]?[^\W\d_]?(?:/[^\W\d_]{{1,4}})?\.?|[₽₩₺₪₫₱฿])")
# Other letters before a number make it a code, as in S12.
_BEFORE = re.compile(
    rf"([a-z]{{1,3}}\$|[₽₩₺₪₫₱฿]|(?:usd|eur|gbp|chf|jpy|cny|inr|aud|cad|brl|sek|nok|dkk|pln|rs\.?|kr\.?))\s*{_NUMBER}"
)
_BOUND = r"^(?:[<>]=?|[≤≥]) ?([-\d.,]+)$|^([\d.,]+) ?\+$"


@dataclass(frozen=True)
class Affixes:
    unit: str = ""  # in lower case
    bounds: bool = False  # whether each counts as its number

    @classmethod
    def of(cls, words: pa.Array, shares: np.ndarray) -> "Affixes | None":
        """From a sample's distinct words, in lower case, and their shares of its cells."""
        if len(words) <= FEWEST_VALUES:
            return None
        commonest = words[int(shares.argmax())].as_py()
        for word in dict.fromkeys([commonest, *words[:3].to_pylist()]):
            found = _BEFORE.fullmatch(word) or _AFTER.fullmatch(word)
            if found and found[1].strip("."):
                escaped = re.escape(found[1])
                if shares @ matches(words, rf"^{escaped}\s*{_NUMBER}$|^{_NUMBER}\s*{escaped}$") >= 0.8:
                    return cls(unit=found[1])
        are_plain = matches(words, rf"^{_NUMBER}$")
        return cls(bounds=True) if matches(words, _BOUND).any() and are_plain.sum() > FEWEST_VALUES else None

    def stripped(self, text: pa.Array) -> pa.Array:
        text = pc.utf8_trim_whitespace(text)
        if self.unit:
            escaped = re.escape(self.unit)
            text = pc.replace_substring_regex(
                text, rf"(?i)^{escaped}\s*({_NUMBER})$|^({_NUMBER}?)\s*{escaped}$", r"\1\2"
            )
        return pc.replace_substring_regex(text, _BOUND, r"\1\2") if self.bounds else text


def without_affixes(table: Table, name: str, affixes: Affixes | None) -> Table:
    if affixes is None or table.column(name).dtype.kind in "biuf":
        return table
    bare = affixes.stripped(as_text(table.column(name))).to_pandas(types_mapper=text_for_arrow)
    bare = bare.set_axis(table.frame.index)
    return replace(table, frame=table.frame.assign(**{table.header(name): bare}))
