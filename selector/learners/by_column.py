"""Parameters that go by column. Users mean their own columns, but the model gets encoded ones in another order."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from selector.core.errors import InputError, Key, listing
from selector.tables.features import Column

Sources = Sequence[tuple[str, bool]]  # as from `Encoder.sources`

DIRECTIONS = {"monotone_constraints", "monotonic_cst", "monotone_constraint", "mc"}
_ONE_FOR_EACH = {
    *DIRECTIONS,
    *("feature_contri", "feature_weights", "max_bin_by_feature", "first_feature_use_penalties"),
    *("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled", "per_object_feature_penalties"),
}
_POSITIONS = {"interaction_constraints", "interaction_cst", "ignored_features"}
# These describe columns as they are before the encoding, so they mean something only for plain numbers.
_OF_RAW_COLUMNS = {
    *("categorical_features", "categorical_feature", "cat_features", "text_features", "feature_types"),
    *("discrete_features", "per_float_feature_quantization", "forcedsplits_filename", "forcedbins_filename"),
}


def goes_by_column(name: str, value: Any) -> bool:
    """`name` may be that of a nested parameter, such as `step__columns`."""
    bare = name.rpartition("__")[2]
    if bare == "transformers" and isinstance(value, list):  # of a ColumnTransformer
        return any(not callable(each[-1]) for each in value)
    is_setting = isinstance(value, str) and not re.search(r"\d", value)  # such as `auto` or `pairwise`
    return bare in _ONE_FOR_EACH | _POSITIONS | _OF_RAW_COLUMNS and value is not None and not is_setting


def has_positions(value: Any) -> bool:
    """As against the names of columns."""
    if isinstance(value, str):
        return bool(re.fullmatch(r"[][()\d,. +-]+", value))
    if isinstance(value, tuple) and len(value) == 3 and isinstance(value[0], str):  # an entry of a ColumnTransformer
        return has_positions(value[2])
    return any(map(has_positions, value)) if np.iterable(value) else isinstance(value, int | float | np.number | slice)


def check_by_column(name: str, value: Any, columns: Sequence[Column], translatable: bool, key: Key) -> None:
    """`columns` are the features. Only the model's own parameters are `translatable`, and only without steps."""
    names = [column.name for column in columns]
    if not translatable or name not in _ONE_FOR_EACH | _POSITIONS:
        # Plain numbers keep their places, unless a mark for their gaps comes between.
        if any(column.kind not in ("number", "boolean") or column.had_blanks for column in columns):
            raise InputError(
                f"`{name}` goes by column position, and the encoding moves the columns. Set `preprocess: false` to "
                "hand the model your columns as they are.",
                key,
            )
        return
    try:
        given = _by_name(name, _parsed(value), names)
    except (ValueError, TypeError, IndexError, KeyError):
        form = "one value for each of" if name in _ONE_FOR_EACH else "positions, counted from 0, among"
        raise InputError(f"expected {form} the {len(names)} features {listing(names)}, found {value!r}.", key) from None
    for column in columns if name in DIRECTIONS else ():
        if given.get(column.name) and column.kind not in ("number", "boolean"):
            raise InputError(f"{column.name!r} is a {column.kind}, so it has no direction. Give it 0.", key)


def translated(name: str, value: Any, names: Sequence[str], sources: Sources) -> Any:
    """The value for the encoded columns. `names` are those of the features."""
    if name not in _ONE_FOR_EACH | _POSITIONS or not goes_by_column(name, value):
        return value
    given = _by_name(name, _parsed(value), names)
    if name in DIRECTIONS:
        return [int(given.get(source, 0)) if is_value else 0 for source, is_value in sources]
    if name in _ONE_FOR_EACH:
        return [given[source] for source, _ in sources]

    def places(group: list[Any]) -> list[Any]:
        if group and isinstance(group[0], list):
            return [found for each in group if (found := places(each))]
        return [place for place, (source, _) in enumerate(sources) if source in group]

    return str(places(given)) if isinstance(value, str) else places(given)


def _parsed(value: Any) -> Any:
    """The libraries also take text such as `(1,0)` or `[0,1],[2]`."""
    if not isinstance(value, str):
        return value
    if groups := re.findall(r"\[([^][]*)\]", value) if value.count("[") > 1 else None:
        return [_parsed(group) for group in groups]
    return [float(each) if "." in each else int(each) for each in re.findall(r"[-+]?[\d.]+", value)]


def _by_name(name: str, value: Any, names: Sequence[str]) -> Any:
    """A value for each column's name, or nested lists of names."""
    if name in _POSITIONS:
        is_one = isinstance(value, str) or not np.iterable(value)
        return _name(value, names) if is_one else [_by_name(name, each, names) for each in value]
    if isinstance(value, Mapping) and name in DIRECTIONS:
        return {_name(column, names): direction for column, direction in value.items()}
    return dict(zip(names, value, strict=True))


def _name(column: Any, names: Sequence[str]) -> str:
    return names[names.index(column) if isinstance(column, str) else column]
