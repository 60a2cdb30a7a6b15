"""Numbers that look like placeholders."""

from collections.abc import Iterator

import numpy as np

from selector.core.errors import listing
from selector.core.notices import Note, Notice
from selector.core.wild_values import tame_range
from selector.data.checks import Subject


def check(subject: Subject) -> Iterator[Notice]:
    found = []
    for column, block in subject.dataset.features.blocks():
        values = block[:, 0]
        if column.kind == "number" and (tame := tame_range(values[~np.isnan(values)])):
            found.append(f"{column.name} = {values[(values < tame[0]) | (values > tame[1])][0]:.12g}")
    if found:
        yield Note(
            "wild_values",
            f"These lie far from all other values, and are kept from swamping their columns: {listing(found)}. "
            "If they are placeholders, list them under `data.missing`.",
        )
