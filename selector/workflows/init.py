"""`selector init`: a commented config fitted to a data file."""

import json
import re
from pathlib import Path

import numpy as np

from selector.config.schema import Config, Data
from selector.config.writing import PASSWORD_VARIABLE
from selector.core.errors import InputError
from selector.core.labels import Classes
from selector.core.passwords import without_passwords
from selector.core.paths import path_from
from selector.core.query import Query
from selector.data.classes import Expected, find_classes
from selector.data.feature_choice import DROPPED, LEAK, Roles, choose_features
from selector.data.target import labelled_rows
from selector.tables.locations import STANDARD_INPUT
from selector.tables.reading import Stored, read_table
from selector.tables.screening import CONSTANT, ID_LIKE, NESTED
from selector.workflows.given_data import GivenData

SCHEMA_FILE = "selector.schema.json"
_REASONS = {
    ID_LIKE: "looks like an id",
    CONSTANT: "never changes",
    NESTED: "holds lists",
    LEAK: "gives the target away; keep it only if it is known when deciding",
    DROPPED: "has no values in this file, or in one of these files",
}


def starter_config(data: GivenData, target: str, positive: str | None, out: Path) -> str:
    table = read_table(data.where, [target], data.spelling, data.layout)
    target = table.header(target)
    classes, _ = find_classes(table, target, Expected(two=True if positive else None))
    rows, truth, _ = labelled_rows(table, target, classes)
    counts = np.bincount(truth)
    defaults = Config(data=Data(target=target, drop=tuple(table.unusable)), rank_by="f1")
    chosen = choose_features(table.take(rows), defaults, truth, Roles(target), split=None)
    drop = {name: _REASONS[reason] for name, reason in chosen.left_out.items() if reason in _REASONS}
    if not chosen.features.used:  # the run then says what is wrong
        drop = {name: why for name, why in drop.items() if chosen.left_out[name] != LEAK}

    lines = [
        f"# For completion in editors: selector schema > {SCHEMA_FILE}",
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "data:",
        *_source(data.where, out.resolve().parent),
        f"  target: {_quoted(target)}",
        *(
            f"  #   {_quoted(name)}: {count:,} rows ({count / len(truth):.1%})"
            for name, count in zip(classes.names, counts, strict=True)
        ),
        *_positive(classes, counts, positive),
    ]
    layout, spelling = data.layout, data.spelling
    lines += [] if layout.header is None else [f"  header: {json.dumps(layout.header)}"]
    settings = {
        "sheet": layout.sheet,
        "encoding": layout.encoding,
        "decimal": spelling.decimal,
        "dates": spelling.dates,
    }
    lines += [f"  {key}: {_quoted(value)}" for key, value in settings.items() if value]
    lines += ["  drop:", *(f"    - {_quoted(name)}  # {reason}" for name, reason in drop.items())] if drop else []
    lines += ["", "# EDIT THE COSTS: they decide the model and its threshold. These are placeholders.", "costs:"]
    if len(counts) == 2:
        lines += ["  false_negative: 5  # missing a positive", "  false_positive: 1  # a false alarm"]
    else:
        rare, common = (_quoted(classes.names[index]) for index in np.argsort(counts)[[0, -1]])
        lines += [
            "  default: 1  # any mistake not listed",
            "  # actual:",
            f"  #   {rare}: {{predicted: {{{common}: 10}}}}",
        ]
    lines += [
        "",
        "# With no `candidates`, the default portfolio and its blend are tried. To add your own:",
        "# candidates:",
        "#   defaults: true",
        "#   boosted: {model: lightgbm, search: auto}",
        "",
        "# selector looks for rows that belong to one person or thing, or that run in time. To say so yourself:",
        "# validation: {group: COLUMN}  # or {time: COLUMN}",
        *(f"# In this file it finds {role}: {_quoted(name)}" for role, name in chosen.split.columns.items()),
    ]
    return "\n".join(lines) + "\n"


def _source(where: Stored, folder: Path) -> list[str]:
    """With paths relative to the config's folder."""
    if isinstance(where, Query):
        url = without_passwords(where.relative_to(Path.cwd()).url, PASSWORD_VARIABLE)
        return ["  sql:", f"    url: {_quoted(url)}", f"    query: {_quoted(where.query)}"]
    if STANDARD_INPUT in where:
        return ["  path: data.csv  # EDIT: the rows came from standard input"]
    paths = [_quoted(path_from(folder, path)) for path in where]
    return [f"  path: {paths[0]}"] if len(paths) == 1 else ["  path:", *(f"    - {path}" for path in paths)]


def _positive(classes: Classes, counts: np.ndarray, positive: str | None) -> list[str]:
    try:
        chosen, why = classes.with_positive(positive, ()).positive, "the class to flag"
    except InputError:
        if positive is not None:
            raise
        chosen, why = classes.names[counts.argmin()], "CHECK: the class to flag; this is just the rarer one"
    return [] if chosen is None else [f"  positive: {_quoted(chosen)}  # {why}"]


def _quoted(text: str) -> str:
    bare = re.fullmatch(r"[A-Za-z_][\w./-]*", text) and text.lower() not in (
        "true",
        "false",
        "null",
        "yes",
        "no",
        "on",
        "off",
    )
    return text if bare else json.dumps(text, ensure_ascii=not text.isprintable())
