"""What the labels of its copies in training say about a new row. It holds hashes, from which no row can be read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selector.core.documents import packed, unpacked
from selector.data.duplicates import feature_hashes
from selector.tables.features import Features

MOST_FACTORS = 400_000


@dataclass(frozen=True)
class KnownRows:
    hashes: str  # 64 bits each, sorted, in Base64
    factors: str  # on each class's probability, for each hash: float32, in Base64
    with_texts: bool  # whether copies must agree in their text columns too

    @classmethod
    def of(cls, features: Features, units: np.ndarray, factors: np.ndarray) -> "KnownRows":
        """`factors` are by unit. If there are too many, those that change most are kept."""
        hashes, rows = np.unique(_hashes(features, with_texts=False), return_index=True)
        if with_texts := len(hashes) < len(factors):
            hashes, rows = np.unique(_hashes(features, with_texts), return_index=True)
        factors = factors[units[rows]]
        strongest = np.argsort(-np.ptp(np.log(factors), axis=1), kind="stable")
        kept = np.sort(strongest[: MOST_FACTORS // factors.shape[1]])
        return cls(packed(hashes[kept], "<u8"), packed(factors[kept], "<f4"), with_texts)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        hashes = unpacked(self.hashes, "<u8")
        return hashes, unpacked(self.factors, "<f4").reshape(len(hashes), -1)

    def factors_of(self, features: Features) -> np.ndarray:
        (known, factors), hashes = self._arrays, _hashes(features, self.with_texts)
        places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
        return np.where((known[places] == hashes)[:, None], factors[places], 1.0)


def _hashes(features: Features, with_texts: bool) -> np.ndarray:
    return feature_hashes(replace(features, frame=None, texts=features.texts if with_texts else {}))
