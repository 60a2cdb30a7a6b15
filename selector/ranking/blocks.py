"""What is resampled: blocks of rows that do not depend on each other, or as nearly so as can be had."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from selector.core.numbering import renumbered

MOST_BLOCKS = 500
TIME_BLOCKS = 30
FEW_BLOCKS = 100
MOST_CORRELATION = 0.8


@dataclass(frozen=True)
class Blocks:
    of_row: np.ndarray
    widening: float = 1.0  # how much more the mean varies than resampling these blocks shows


def blocks_of(units: np.ndarray, by_time: bool, seed: int) -> np.ndarray:
    """The block of each row. A unit is never split, and times stay contiguous."""
    units = renumbered(units)
    sizes = np.bincount(units)
    if by_time:
        block = (np.cumsum(sizes) - sizes) * TIME_BLOCKS // len(units)
        return renumbered(block)[units]
    return (np.random.default_rng(seed).permutation(len(sizes)) % MOST_BLOCKS)[units]


def choose_blocks(units: np.ndarray, by_time: bool, groups: np.ndarray | None, costs: np.ndarray, seed: int) -> Blocks:
    """`costs` are those of each row under the decisions that matter most. `groups` are those that cut across time."""
    blocks = blocks_of(units, by_time, seed)
    count, deviations = int(blocks.max()) + 1, costs - costs.mean()
    sums = np.bincount(blocks, deviations)
    variance = float(sums @ sums)
    if count >= FEW_BLOCKS or count < 2 or variance <= 1e-20 * float(costs @ costs):
        return Blocks(blocks)
    ratio = count / (count - 1)
    if by_time:
        # A spell that outlasts a block makes neighbours alike. Few blocks understate that, hence the correction.
        correlation = float(sums[1:] @ sums[:-1]) / variance
        correlation = np.clip(correlation + (1 + 3 * correlation) / count, 0, MOST_CORRELATION)
        ratio *= (1 + correlation) / (1 - correlation)
    free = max(count / ratio, 2)
    if by_time and groups is not None:
        by_group = np.bincount(groups, deviations)
        ratio += max(float(by_group @ by_group - deviations @ deviations), 0.0) / variance
    # With few blocks the spread is itself uncertain, which Student's t allows for.
    return Blocks(blocks, float(np.sqrt(ratio) * stdtrit(free, 0.975) / ndtri(0.975)))
