"""A column by which figures are broken down."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Segmenting:
    levels: tuple[str, ...]
    codes: np.ndarray  # each row's level
    is_time: bool = False  # it is the split's time, which nobody need have asked for

    def take(self, rows: np.ndarray) -> "Segmenting":
        return replace(self, codes=self.codes[rows])
