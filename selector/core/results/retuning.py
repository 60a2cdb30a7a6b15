"""What a retuned run changed."""

from dataclasses import dataclass

from selector.core.results.figures import Interval


@dataclass(frozen=True, kw_only=True)
class Retuning:
    source: str | None  # the folder that it was retuned from
    on_new_rows: bool
    # The old decisions on the same held-out rows, under the new costs. None if they hold an action that is gone.
    old_cost: float | None
    saving: Interval | None  # of the new decisions against those
    better: str | None  # a candidate that is now clearly better than the stored one
