"""A made-up row with each column at its usual value, against which reasons are measured."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from selector.model.description import Description
from selector.model.drift import Profile
from selector.tables.features import Column, Features
from selector.tables.frames import with_frame
from selector.tables.new_rows import Oddities, read_features
from selector.tables.table import Spelling
from selector.tables.texts import Texts
from selector.tables.typed import given_table

SAMPLE = 2000


def usual_text(texts: Texts) -> str:
    """The words that most rows hold."""
    cells = [texts.distinct[code] for code in texts.codes[:: len(texts.codes) // SAMPLE + 1]]
    counts = Counter(word for cell in cells for word in dict.fromkeys(cell.split()))
    return " ".join(word for word, rows in counts.items() if rows > max(len(cells) / 2, 2)) or "-"


def typical_row(about: Description, columns: Sequence[Column], with_a_frame: bool) -> Features:
    profiles = {each.name: each for each in about.profiles}
    cells = {column.name: [_usual(column, profiles.get(column.name))] for column in columns}
    cells |= {name: [text] for name, text in about.usual_texts.items() if name in cells}
    table = given_table(pd.DataFrame(cells), Spelling())
    features = read_features(table, columns, Oddities())
    features = with_frame(features, table) if with_a_frame else features
    texts = {name: scorer.usual for name, scorer in about.texts.items() if name in features.texts}
    return features.with_parts(
        {name: {part: np.array([at]) for part, at in usual.items()} for name, usual in texts.items()}
    )


def _usual(column: Column, profile: Profile | None) -> object:
    """The commonest level or the median; for what is not watched for drift, the middle of training's range."""
    if column.kind == "category":
        return column.levels[int(profile.marks[int(np.argmax(profile.shares[:-2]))])] if profile else ""
    if column.kind in ("text", "unused"):
        return "-"
    middle = (column.span.low + column.span.high) / 2 if column.span else np.nan
    if profile and profile.marks:
        shares = np.cumsum(profile.shares[:-1])
        middle = profile.marks[min(int(np.searchsorted(shares, shares[-1] / 2 - 1e-9)), len(profile.marks) - 1)]
    if column.kind == "date":
        return None if np.isnan(middle) else str(np.datetime64(round(middle), "D"))
    if column.first_part:
        return pd.to_timedelta(middle, unit="s")
    if column.kind == "boolean":
        return bool(middle > 0.5)
    return round(middle) if column.dtype.lower().startswith("int") and not np.isnan(middle) else middle
