"""Short hashes of training rows, by which the same rows are known again. The rows cannot be read from them."""

from dataclasses import dataclass

import numpy as np

from selector.core.documents import packed, unpacked
from selector.data.duplicates import row_hashes
from selector.tables.features import Features

MOST_ROWS = 50_000


@dataclass(frozen=True)
class Fingerprints:
    hashes: str  # 32 bits for each row, in Base64
    stride: int  # only rows whose hash is a multiple of this are kept, or looked for
    natural: float  # the share of training rows that have an equal, which new rows will have by chance too

    @classmethod
    def of(cls, features: Features, truth: np.ndarray) -> "Fingerprints":
        stride = -(-len(truth) // MOST_ROWS)
        distinct, counts = np.unique(_sampled(features, truth, stride), return_counts=True)
        natural = counts[counts > 1].sum() / max(counts.sum(), 1)
        return cls(packed(distinct, "<u4"), stride, float(natural))

    def overlap(self, features: Features, truth: np.ndarray) -> float | None:
        """The share of these rows that equal a training row, if chance does not explain it."""
        seen = np.isin(_sampled(features, truth, self.stride), unpacked(self.hashes, "<u4"))
        if not len(seen):
            return None
        natural = self.natural
        by_chance = natural + 4 * np.sqrt(natural * (1 - natural) / len(seen)) + min(natural, 0.05) + 0.01
        return float(seen.mean()) if seen.mean() > by_chance else None


def _sampled(features: Features, truth: np.ndarray, stride: int) -> np.ndarray:
    hashes = row_hashes(features, truth)
    return (hashes[hashes % np.uint64(stride) == 0] >> np.uint64(32)).astype("<u4")
