"""Tables from files as people save them, whole or in batches. `known` are column names to look for."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from selector.core.errors import InputError, describe, suggestion
from selector.core.labels import plain
from selector.core.plugins import modules_of
from selector.tables import formats
from selector.tables.formats import delimited
from selector.tables.header import unreadable
from selector.tables.table import Spelling, Table, TableFile


def read_table(path: Path, known: Sequence[str], spelling: Spelling, sheet: str | None = None) -> Table:
    batches = list(read_batches(path, known, spelling, sheet))
    frame = pd.concat([batch.frame for batch in batches], ignore_index=True)
    return replace(batches[0], frame=frame, lines=np.concatenate([batch.lines for batch in batches]))


def read_batches(path: Path, known: Sequence[str], spelling: Spelling, sheet: str | None = None) -> Iterator[Table]:
    """At least one batch, each with at least one row."""
    by_suffix = {suffix: module for module in modules_of(formats.__name__) for suffix in module.SUFFIXES}
    reader = by_suffix.get(path.suffix.lower(), delimited)  # text goes by many names
    batches = reader.read(TableFile(path, frozenset(map(plain, known)), sheet))
    previous = None
    try:
        for batch in filter(len, batches):
            previous = replace(batch, spelling=spelling, earlier_decimal=previous.decimal if previous else None)
            yield previous
    except FileNotFoundError:
        beside = [file.name for file in path.parent.glob("*.*")]
        hint = suggestion(path.name, beside)
        raise InputError(f"there is no file {path}. {hint if hint.startswith('Did') else 'Check the path.'}") from None
    except (OSError, EOFError, UnicodeError, zlib.error, pa.ArrowException) as error:
        raise unreadable(path, describe(error)) from None
    if previous is None:
        raise InputError(f"{path} has no data rows. Expected a header and at least one row under it.")
