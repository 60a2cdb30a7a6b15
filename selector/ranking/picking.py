"""The stored model's figure, corrected for its having been picked.

The pick is repeated in each resample, and scored on the rows that the resample left out (Tsamardinos, Greasidou and
Borboudakis, 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selector.core.results.figures import Interval
from selector.ranking.bootstrap import NO_TAILS, Resampled, spanning

CLEAR = 1.96  # standard errors of a paired difference


@dataclass(frozen=True)
class Corrected:
    """The loss and the cost to expect from the pick, and draws around the loss."""

    loss: float
    cost: float
    noise: np.ndarray
    doubt: np.ndarray
    tails: np.ndarray

    def interval(self) -> tuple[float, float]:
        return spanning(self.loss + self.noise + self.doubt, self.loss, self.tails)

    def gain_over(self, other: Resampled) -> Interval:
        gain = other.observed - self.loss
        draws = other.outside - other.outside.mean() + other.outside_doubt - self.noise - self.doubt
        return Interval(gain, *spanning(gain + draws, gain, NO_TAILS))


def correct_for_picking(
    stored: Resampled, contenders: Sequence[Resampled], usual: Resampled | None = None
) -> Corrected:
    """`usual` is the contender that is picked unless the best one is clearly better."""
    inside = np.array([each.inside for each in contenders])
    picks, draws = inside.argmin(0), np.arange(inside.shape[1])
    if usual is not None:
        gaps = usual.inside - inside
        is_clear = gaps[picks, draws] > CLEAR * gaps.std(1)[picks]
        picks = np.where(is_clear, picks, next(place for place, each in enumerate(contenders) if each is usual))
    picked = np.array([each.outside for each in contenders])[picks, draws]
    doubt = np.array([each.outside_doubt for each in contenders])[picks, draws]
    # Paired with the stored model on the same rows, which takes the resampling noise out of the correction.
    optimism = max(float(np.mean(picked - stored.outside)), 0.0)
    picked_cost = np.array([each.outside_cost for each in contenders])[picks, draws]
    cost = stored.cost + max(float(np.mean(picked_cost - stored.outside_cost)), 0.0)
    return Corrected(stored.observed + optimism, cost, picked - picked.mean(), doubt, stored.tails)
