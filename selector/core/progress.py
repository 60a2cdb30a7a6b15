"""How far a run has come."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    done: int  # fold fits
    expected: int
    seconds_left: float | None  # of the whole run; None until a fit has been timed
