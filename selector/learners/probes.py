"""Made-up rows and their scores, which show whether an archived estimator still computes what it did."""

import io
from collections import Counter
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from selector.learners.predictor import Predictor
from selector.tables.features import Features
from selector.tables.text_dtype import TEXT, with_usual_text

ROWS = 32
TOLERANCE = 1e-5
COMMON = 3  # a word must stand in this many rows to be used


def agree(found: np.ndarray, expected: np.ndarray) -> bool:
    return found.shape == expected.shape and bool(np.allclose(found, expected, rtol=TOLERANCE / 2, atol=TOLERANCE / 2))


@dataclass(frozen=True)
class Probes:
    inputs: np.ndarray  # the encoded rows, or the bytes of a DataFrame in Parquet
    scores: np.ndarray

    def arrays(self) -> dict[str, np.ndarray]:
        return {"probe_inputs": self.inputs, "probe_scores": self.scores}

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Probes | None":
        return cls(arrays["probe_inputs"], arrays["probe_scores"]) if arrays else None

    def reproduced_by(self, predictor: Predictor) -> bool:
        return agree(predictor.scores_of(_opened(self.inputs)), self.scores)


def _opened(inputs: np.ndarray) -> Any:
    return copy(inputs) if inputs.ndim == 2 else with_usual_text(pd.read_parquet(io.BytesIO(inputs.tobytes())))


def make_probes(predictor: Predictor, features: Features) -> Probes | None:
    """None for an estimator that refuses such rows, or that scores the same rows differently each time."""
    try:
        inputs = predictor.inputs(made_up_rows(features))
        if isinstance(inputs, pd.DataFrame):
            inputs = np.frombuffer(inputs.to_parquet(), np.uint8)
        probes = Probes(inputs, predictor.scores_of(_opened(inputs)))
        return probes if probes.reproduced_by(predictor) else None
    except Exception:
        return None


def made_up_rows(features: Features) -> Features:
    """No row is a training row: each cell comes from another one, and numbers lie between those of two."""
    rng = np.random.default_rng(0)

    def donors() -> np.ndarray:
        return rng.integers(len(features), size=ROWS)

    def between(values: np.ndarray) -> np.ndarray:
        first, second = values[donors()].astype(float), values[donors()].astype(float)
        mixed = first + rng.random(ROWS) * (second - first)
        is_whole = not (np.concatenate([first, second]) % 1 > 0).any()
        return np.where(np.isnan(mixed), first, mixed.round() if is_whole else mixed)

    made_up = Features.allocate(features.columns, ROWS)
    for position, values in enumerate(features.numbers.T):
        made_up.numbers[:, position] = between(values)
    for position, codes in enumerate(features.codes.T):
        made_up.codes[:, position] = codes[donors()]
    if features.frame is None:
        return made_up

    frame = {}
    for column in features.columns:
        written = features.frame[column.name]
        cells = written.iloc[donors()].reset_index(drop=True)
        if column.kind == "number" and isinstance(written.dtype, np.dtype) and written.dtype.kind in "iuf":
            cells = pd.Series(between(written.to_numpy())).astype(written.dtype)
        elif (
            column.kind in ("text", "unused")
            and written.dtype.kind == "O"
            and written.head(1000).astype(TEXT).nunique() > 1
        ):
            cells = _made_up_text(written, rng)
        frame[column.name] = cells
    return replace(made_up, frame=pd.DataFrame(frame))


def _made_up_text(texts: pd.Series, rng: np.random.Generator) -> pd.Series:
    counts = Counter(word for text in texts.dropna().head(2000) for word in dict.fromkeys(str(text).split()))
    words = [word for word, rows in counts.most_common(200) if rows >= COMMON] or ["text"]
    return pd.Series([" ".join(rng.choice(words, 8)) for _ in range(ROWS)])
