"""Numbers as people spell them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.core.labels import plain
from selector.tables.table import Table, as_text, is_text, matches

ERRORS = frozenset(["#n/a", "#div/0!", "#value!", "#num!", "#null!", "#ref!", "#name?"])
INFINITIES = frozenset(["inf", "-inf", "+inf", "infinity", "-infinity"])
_BLANKS = ("", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "?", "-", "--", "–", "—", ".")
NO_VALUE = frozenset([*_BLANKS, "\\n", "<na>"]) | ERRORS | INFINITIES
TRUE, FALSE = ("true", "yes"), ("false", "no")

# D is the decimal mark and T the other one, which may group thousands, as may spaces and apostrophes.
_NUMBER = r"^[-+]?((\d+|[1-9]\d{0,2}((T\d{2,3})*T\d{3}|([ ']\d{3})+))(D\d*)?|D\d+)(e[-+]?\d+)?$"
_TIDYING = (
    ("’", "'"),
    ("−", "-"),
    (r" *[$€£¥₹%] *", ""),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
)


def distinct(text: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each cell's index into the distinct values, which come trimmed and in lower case."""
    encoded = text.dictionary_encode()
    return np.asarray(encoded.indices), pc.utf8_lower(pc.utf8_trim_whitespace(encoded.dictionary))


def among(text: pa.Array, words: frozenset[str] | tuple[str, ...]) -> np.ndarray:
    return np.asarray(pc.is_in(text, pa.array(list(words), pa.large_string())), bool)


def no_value(text: pa.Array, table: Table) -> np.ndarray:
    return among(text, NO_VALUE | set(map(plain, table.spelling.missing)))


def parse_numbers(table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The column as floats, NaN where there is none; and the rows that hold something other than a number."""
    column, strays = table.column(name), np.array([], int)
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
    elif column.dtype.kind == "m":
        values = column.dt.total_seconds().to_numpy()
    else:
        text = as_text(column)
        if not is_text(column) or (values := _plain_numbers(text, table)) is None:
            values, strays = _spelled_numbers(text, table, name)
    blank = np.isinf(values)
    for word in table.spelling.missing:
        if word.lstrip("-").replace(".", "", 1).isdecimal():
            blank |= values == float(word)
    return np.where(blank, np.nan, values) if blank.any() else values, strays


def required_numbers(table: Table, name: str, role: str, needed: np.ndarray | bool = True) -> np.ndarray:
    """For costs and scores, where a gap cannot be filled in. Blanks are allowed where not `needed`."""
    values, strays = parse_numbers(table, name)
    wrong = strays if len(strays) else np.flatnonzero(np.isnan(values) & needed)
    if len(wrong):
        raise InputError(f"{table.cell(name, wrong[0])}, but {role} must be a number. Fill it in or remove the row.")
    return values


def _plain_numbers(text: pa.Array, table: Table) -> np.ndarray | None:
    def cast(cells: pa.Array) -> np.ndarray:
        blank = pc.equal(cells, "")
        cells = pc.if_else(blank, None, cells) if blank.true_count else cells
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)

    try:
        cast(text[:100])  # failing is slow, so fail on a few
        values = cast(text)
    except pa.ArrowInvalid:
        return None
    return values if _usual_mark(table) == "." or not matches(text, r"\.\d{3}$").any() else None


def _usual_mark(table: Table) -> str | None:
    return table.decimal or (None if table.separator == ";" else ".")


def _spelled_numbers(text: pa.Array, table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    codes, words = distinct(text)
    blank, true = no_value(words, table), among(words, TRUE)
    if (blank | true | among(words, FALSE)).all():
        return np.where(blank, np.nan, true)[codes], np.array([], int)
    scale = np.where(matches(words, "%$"), 100.0, 1.0)
    if not np.asarray(pc.string_is_ascii(words)).all():
        words = pc.utf8_normalize(words, "NFKC")  # full-width digits, and spaces of every kind
    for pattern, replacement in _TIDYING:
        words = pc.replace_substring_regex(words, pattern, replacement)
    dot, comma = _read_with(words, ".", ","), _read_with(words, ",", ".")
    lead = int(np.isnan(comma)[codes].sum() - np.isnan(dot)[codes].sum())
    differ = np.flatnonzero(np.abs(dot - comma)[codes] > 0)
    mark = "," if lead < 0 else "."
    if lead == 0 and len(differ):
        known = table.decimal if matches(words, ",").any() else _usual_mark(table)
        if known is None:
            row = differ[0]
            raise InputError(
                f"{table.cell(name, row)}, which could be {dot[codes[row]]:g} or {comma[codes[row]]:g}. Name the "
                "decimal mark with `data.decimal` (or --decimal): '.' or ','."
            )
        mark = known
    values = np.where(blank, np.nan, (comma if mark == "," else dot) / scale)
    return values[codes], np.flatnonzero((np.isnan(values) & ~blank)[codes])


def _read_with(words: pa.Array, decimal: str, thousands: str) -> np.ndarray:
    fits = pc.match_substring_regex(words, _NUMBER.replace("D", f"[{decimal}]").replace("T", f"[{thousands}]"))
    digits = pc.replace_substring_regex(pc.if_else(fits, words, None), f"[{thousands} '+]", "")
    return pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
