"""A candidate's scores: shaped (rows,) with two classes, where higher means positive, else (rows, classes)."""

from dataclasses import dataclass

import numpy as np


def are_actions(scores: np.ndarray) -> bool:
    return scores.dtype.kind == "i"


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and scores.max() <= 1)


@dataclass(frozen=True)
class Outside:
    """Scores or decisions that were made elsewhere and arrive as columns.

    With two classes the score is `constant + weights . columns`.
    """

    columns: tuple[str, ...]
    is_labels: bool = False
    weights: tuple[float, ...] = ()
    constant: float = 0.0
    holds_actions: bool = False  # whether its labels are read as actions; its "scores" are then their indices
    grades: tuple[str, ...] = ()  # from lowest to highest; they score 1, 2, 3 and so on

    @property
    def reversed(self) -> bool:
        return self.weights == (-1.0,)

    def cutoff(self, written: float) -> float:
        """A cut-off on the column as one on the score. At or above it, a row gets the `higher_is` class."""
        return float(np.nextafter(self.constant - written, np.inf)) if self.reversed else written

    def written(self, cutoff: float) -> float:
        return self.constant - float(np.nextafter(cutoff, -np.inf)) if self.reversed else cutoff

    def first_flagged_grade(self, cutoff: float) -> str | None:
        """Given a cut-off on the score. The grades after it are flagged too or, if reversed, those before it."""
        scores = self.constant + self.weights[0] * np.arange(1, len(self.grades) + 1)
        flagged = np.flatnonzero(scores >= cutoff)
        return self.grades[flagged[scores[flagged].argmin()]] if len(flagged) else None
