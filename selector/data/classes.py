"""Which classes the target column has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from selector.config.schema import Config
from selector.core import limits
from selector.core.errors import InputError, listing
from selector.core.labels import Classes, Label, as_number, plain, side_by_side, without_mark
from selector.core.notices import Note, Notice
from selector.data.spellings import apart_by_features
from selector.data.target import respelled
from selector.tables.categories import Spellings, merged_note
from selector.tables.numbers import ERRORS, FALSE, NO_VALUE, TRUE
from selector.tables.table import Table

_KEY = ("data", "target")
# Unlike none, nil and -, these never name an outcome of their own beside two others.
_UNKNOWN = frozenset(["na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "?", "."]) | ERRORS


@dataclass(frozen=True)
class Expected:
    """What a config says about the classes."""

    named: tuple[str, ...] = ()
    two: bool | None = None  # whether it is written for two classes; None if there is no config yet

    @classmethod
    def of(cls, config: Config) -> "Expected":
        costs = config.costs
        priced = costs.named_classes if costs else []
        two = config.data.positive is not None or bool(costs and costs.binary)
        return cls((*priced, *config.data.labels.values()), two)


def find_classes(table: Table, target: str, expected: Expected = Expected()) -> tuple[Classes, list[Notice]]:
    """The classes, sorted, each in its most common spelling."""
    table = respelled(table, target)
    spellings = Spellings.of(table, target)
    apart, notices = _kept_apart(spellings, table, target, expected)
    codes, levels = spellings.levels(apart)
    levels = _without_gaps(levels, expected)
    present = [level for level in levels if level]
    numbers = [as_number(level.replace(",", ".")) for level in present]
    _check_count(target, present, numbers, len(codes))
    notices += _marked_twins(present, target, expected)

    column = table.column(target)
    labels = [column[codes == code].value_counts().index.tolist()[0] for code, level in enumerate(levels) if level]
    keys: list[Any] = [(plain(level), level) for level in present] if None in numbers else numbers
    order = sorted(range(len(present)), key=keys.__getitem__)
    from_text = table.separator is not None or (len(set(map(type, labels))) > 1 and bool(table.spelling.labels))
    return Classes(_as_values([labels[index] for index in order], from_text)), notices


def _kept_apart(
    spellings: Spellings, table: Table, target: str, expected: Expected
) -> tuple[Collection[str], list[Notice]]:
    variants = spellings.variants
    if not variants or len(spellings.written) > 10 * limits.CLASSES:
        return (), []
    named = side_by_side(expected.named).intersection(variants)
    if sum(map(bool, spellings.levels(named)[1])) < 2 and not variants.keys() & {*TRUE, *FALSE}:
        return variants, []  # as one, they would leave nothing to tell apart
    shown = set() if expected.two else set(apart_by_features(spellings, table, target)) - {*TRUE, *FALSE, *named}
    notices: list[Notice] = []
    if shown:
        written = [spellings.written[code] for level in sorted(shown) for code in variants[level]]
        message = f"{listing(written)} in {target!r} are separate classes, since their rows differ."
        notices.append(Note("separate_spellings", f"{message} `data.labels` can merge them."))
    if example := spellings.merged_example(named | shown):
        remedy = "To keep them apart, list each as itself under `data.labels`."
        notices.append(merged_note({target: example}, remedy))
    return named | shown, notices


def _without_gaps(levels: list[str], expected: Expected) -> list[str]:
    """NA is a class like any other, except beside classes that are all numbers, or beside a pair such as yes and no."""
    named = set(map(plain, expected.named))
    others = [level for level in levels if level not in NO_VALUE]
    gaps: frozenset[str] = frozenset()
    if len(others) > 1 and all(as_number(level) is not None for level in others):
        gaps = NO_VALUE
    elif len(others) == 2 and (expected.two is not False or set(others) <= {*TRUE, *FALSE, "y", "n"}):
        gaps = _UNKNOWN
    return ["" if level in gaps and level not in named else level for level in levels]


def _check_count(target: str, present: Sequence[str], numbers: Sequence[float | None], rows: int) -> None:
    count = len(present)
    if None not in numbers and count > 10 and (any(n % 1 for n in numbers if n) or count > max(20, rows / 5)):
        raise InputError(
            f"{target!r} looks continuous: it has {count:,} different numbers. Classification needs classes; make a "
            "column such as 'above 100' and use that.",
            _KEY,
        )
    if count > limits.CLASSES:
        raise InputError(
            f"{target!r} has {count:,} classes, over the limit of {limits.CLASSES}. Check that it is the right "
            "column, or merge rare classes.",
            _KEY,
        )
    if count < 2:
        raise InputError(f"expected two or more classes in {target!r}, found {listing(present) or 'none'}.", _KEY)


def _marked_twins(present: Sequence[str], target: str, expected: Expected) -> list[Notice]:
    """Labels such as 'yes.' beside 'yes'. Whether they are the same is for the user to say."""
    named = set(map(plain, expected.named))
    twins = {level: bare for level in present if (bare := without_mark(level)) != level and bare in present}
    twins = {level: bare for level, bare in twins.items() if level not in named}
    if not twins or len(present) == 2:
        return []
    mapping = ", ".join(f"{level!r}: {bare!r}" for level, bare in list(twins.items())[:6])
    message = (
        f"{target!r} has labels that differ only by a trailing mark. If they mean the same, merge them with "
        f"`data.labels`: {{{mapping}}}."
    )
    if expected.two:
        raise InputError(message, _KEY)
    return [Notice("similar_labels", message)]


def _as_values(labels: list[Label], from_text: bool) -> tuple[Label, ...]:
    """Text such as 0 and 1 becomes numbers again, where that keeps the spelling."""
    labels = [label if isinstance(label, bool | int | float) else str(label).strip() for label in labels]
    if from_text:
        written = list(map(str, labels))
        for convert in (int, float, {"True": True, "False": False}.get):
            try:
                values = tuple(convert(label) for label in written)
            except ValueError:
                continue
            if list(map(str, values)) == written and None not in values:
                return tuple(value for value in values if value is not None)
    return tuple(labels)
