"""What a column's values were like in training. It settles new cells that could be read in two ways."""

from dataclasses import dataclass

import numpy as np

FINE = 3  # decimals; from here on, a number can be mistaken for one with thousands marked off
_SAMPLE = 2000


@dataclass(frozen=True)
class Span:
    low: float
    high: float
    decimals: int  # 0, 2, or FINE for more

    @classmethod
    def of(cls, values: np.ndarray, written_finely: bool = False) -> "Span | None":
        """None if there are no values."""
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if np.isnan(low):
            return None
        sample = values[:: max(1, len(values) // _SAMPLE)]
        sample = sample[np.abs(sample) < 1e12]
        fitting = [digits for digits in (0, 2) if np.allclose(sample, sample.round(digits), rtol=1e-12, atol=0)]
        return cls(low, high, FINE if written_finely or not fitting else fitting[0])

    def is_near(self, values: np.ndarray) -> np.ndarray:
        """Within a factor of two of its ends."""
        return (values >= min(self.low / 2, self.low * 2)) & (values <= max(self.high / 2, self.high * 2))
