"""Numbers in words, and users' text kept as text."""

import math
import re

# What a spreadsheet would run. Plain numbers such as -1, and a lone sign, are left alone.
FORMULA = r"^\s*([=@]|[-+].*[^\d.,\s])"
METRIC_NAMES = {
    "cost": "cost",
    "f1": "F1",
    "f_beta": "F-beta",
    "recall": "recall",
    "precision": "precision",
    "accuracy": "accuracy",
}


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "–"
    return "0" if abs(value) < 1e-12 else number_like(value, value, digits)


def number_like(value: float, largest: float, digits: int = 3) -> str:
    """With the decimals that suit `largest`, so that a column lines up."""
    return f"{value:z,.{decimals_for(largest, digits)}f}"


def decimals_for(value: float, digits: int = 3) -> int:
    return min(max(0, digits - 1 - math.floor(math.log10(abs(value)))), 15)


def compact(value: float) -> str:
    """Short enough for the side of a chart."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if 10 * size <= abs(value) < 1e13:
            return short(value / size) + letter
    return short(value) if value == 0 or 1e-3 <= abs(value) < 1e4 else f"{value:.2g}"


def short(value: float) -> str:
    """Without trailing zeros, for amounts, ratios and axis ticks."""
    text = number(value)
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(value: float | None, decimals: int = 1) -> str:
    return "–" if value is None else f"{value:.{decimals}%}"


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def money(value: float, unit: str | None) -> str:
    return f"{number(value)} {unit}" if unit else number(value)


def printable(text: str) -> str:
    """Control characters spelled out, so that they cannot drive a terminal or break a line."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def spreadsheet_text(text: str) -> str:
    return f"'{text}" if re.match(FORMULA, text) else text


def markdown_text(text: object) -> str:
    escaped = re.sub(r"([\\`*\[\]|$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//))", r"\\\1", printable(str(text)))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
