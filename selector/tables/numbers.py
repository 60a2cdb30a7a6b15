"""Numbers as people spell them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.core.labels import plain
from selector.tables.decimal_marks import choose_readings, points_are_decimal
from selector.tables.spans import Span
from selector.tables.table import Table, as_chunks, as_text, is_text, matches, unmistakable
from selector.tables.text_dtype import TEXT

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
    (r'^="(.*)"$', r"\1"),  # how exports keep a spreadsheet from changing a cell
    (r"^[$€£¥₹] *-$|^- *[$€£¥₹]$", "0"),  # as accountants write it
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


def number_fields(words: pa.Array, pattern: str, names: Sequence[str]) -> dict[str, np.ndarray]:
    """These groups of a pattern as numbers, NaN where a word or a group does not match."""
    parts = pc.extract_regex(words, pattern)
    return {name: field_numbers(pc.struct_field(parts, name)) for name in names}


def field_numbers(digits: pa.Array) -> np.ndarray:
    return _floats(pc.replace_substring(digits, ",", "."))


def parse_numbers(
    table: Table, name: str, span: Span | None = None, truth_words: bool | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The column as floats, NaN where there is none; and the rows that hold something other than a number.

    `span` is the column's in training. `truth_words` says whether yes and no are 1 and 0; by default they are, if
    the column has nothing else.
    """
    column, strays = table.column(name), np.array([], int)
    if column.dtype == np.dtype(object) or table.header(name) in table.label_values:
        column = _with_numbers_spelled_out(column, table.label_values.get(table.header(name), {}))
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
    elif column.dtype.kind == "m":
        values = column.dt.total_seconds().to_numpy()
    elif not is_text(column) or (values := _plain_numbers(as_chunks(column), table, span)) is None:
        values, strays = _spelled_numbers(as_text(column), table, name, span, truth_words)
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


def _with_numbers_spelled_out(column: pd.Series, label_values: Mapping[str, float]) -> pd.Series:
    """A cell that is stored as a number, or as the label of one, must not be read in another way."""

    def spelled(cell: object) -> object:
        number = label_values.get(cell, cell) if isinstance(cell, str) else cell
        return unmistakable(number)

    return column.map(spelled, na_action="ignore").astype(TEXT)


def _floats(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    blank = pc.equal(cells, "")
    cells = pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _plain_numbers(text: pa.Array | pa.ChunkedArray, table: Table, span: Span | None) -> np.ndarray | None:
    try:
        _floats(text[:100])  # failing is slow, so fail on a few
        values = _floats(text)
    except pa.ArrowInvalid:
        return None
    if points_are_decimal(table, values, span) or not matches(text, r"\.\d{3}$").any():
        return values
    # A cell such as 0.5 or 1234.567 shows what the points of this column are.
    shows_itself = table.spelling.decimal is None and span is None and matches(text[:1000], r"\.(\d\d?|\d{4,})$").any()
    return values if shows_itself else None


def _spelled_numbers(
    text: pa.Array, table: Table, name: str, span: Span | None, truth_words: bool | None
) -> tuple[np.ndarray, np.ndarray]:
    codes, words = distinct(text)
    blank, true, false = no_value(words, table), among(words, TRUE), among(words, FALSE)
    if truth_words is not False and (blank | true | false).all():
        return np.where(blank, np.nan, true)[codes], np.array([], int)
    scale = np.where(blank, np.nan, np.where(matches(words, "%$"), 100.0, 1.0))
    if not np.asarray(pc.string_is_ascii(words)).all():
        words = pc.utf8_normalize(words, "NFKC")  # full-width digits, and spaces of every kind
    if matches(words, r"[^\d.,e-]|-$").any():
        for pattern, replacement in _TIDYING:
            words = pc.replace_substring_regex(words, pattern, replacement)
    with_point, with_comma = (_read_with(words, *marks) / scale for marks in (".,", ",."))
    values = choose_readings(table, name, with_point[codes], with_comma[codes], span)
    if truth_words:
        values = np.where((true | false)[codes], true[codes], values)
    return values, np.flatnonzero(np.isnan(values) & ~blank[codes])


def _read_with(words: pa.Array, decimal: str, thousands: str) -> np.ndarray:
    fits = pc.match_substring_regex(words, _NUMBER.replace("D", f"[{decimal}]").replace("T", f"[{thousands}]"))
    digits = pc.replace_substring_regex(pc.if_else(fits, words, None), f"[{thousands} '+]", "")
    return pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
