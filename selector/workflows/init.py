"""`selector init`: a commented config fitted to a data file."""

import json
import os
import re
from pathlib import Path

import numpy as np

from selector.config.schema import Validation
from selector.core.errors import InputError
from selector.core.labels import Classes
from selector.data.dependence.choice import choose_split
from selector.data.leaks import find_leaks
from selector.data.split_column import read_split
from selector.data.target import find_classes, labelled_rows
from selector.tables.inference import CONSTANT, FREE_TEXT, ID_LIKE, infer_features
from selector.tables.reading import read_table
from selector.tables.table import Spelling

SCHEMA_FILE = "selector.schema.json"
_REASONS = {ID_LIKE: "looks like an id", CONSTANT: "never changes", FREE_TEXT: "free text"}


def starter_config(
    data: Path, target: str, positive: str | None, out: Path, spelling: Spelling, sheet: str | None
) -> str:
    table = read_table(data, [target], spelling, sheet)
    target = table.header(target)
    classes = find_classes(table, target)
    rows, truth, _ = labelled_rows(table, target, classes)
    counts = np.bincount(truth)
    table = table.take(rows)
    features, left_out, _ = infer_features(table, [name for name in table.frame.columns if name != target], {}, set())
    leaks = find_leaks(features, table, truth, None)
    split = choose_split(table, features.without(leaks), truth, [target], Validation())
    if split.group:
        leaks = find_leaks(features.without(split.taken), table, truth, read_split(table, split).groups)
    drop = {name: _REASONS[reason] for name, reason in left_out.items()}
    if len(leaks) < len(features.blocks()):
        drop |= dict.fromkeys(leaks, "gives the target away; keep it only if it is known when deciding")

    lines = [
        f"# For completion in editors: selector schema > {SCHEMA_FILE}",
        f"# yaml-language-server: $schema={SCHEMA_FILE}",
        "data:",
        f"  path: {_quoted(os.path.relpath(data.resolve(), out.resolve().parent))}",
        f"  target: {_quoted(target)}",
        *(
            f"  #   {_quoted(name)}: {count:,} rows ({count / len(truth):.1%})"
            for name, count in zip(classes.names, counts, strict=True)
        ),
        *_positive(classes, counts, positive),
    ]
    settings = {"sheet": sheet, "decimal": spelling.decimal, "dates": spelling.dates}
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
        *(f"# In this file it finds {role}: {_quoted(name)}" for role, name in split.columns.items()),
    ]
    return "\n".join(lines) + "\n"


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
