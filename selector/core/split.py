"""What the folds respect."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Split:
    """The names of the columns that decide the folds. With none, rows are shuffled."""

    group: str | None = None
    time: str | None = None
    fold: str | None = None
    by_order: bool = False  # stretches of neighbouring rows stay together
    automatic: bool = False  # whether selector chose it from the data
    mixed: bool = False  # the groups might be a category whose levels return, so both figures are given
    group_is_feature: bool = False  # it is a measurement that happens to tell entities apart, and no id

    @property
    def columns(self) -> dict[str, str]:
        """By role."""
        named = {"group": self.group, "time": self.time, "fold": self.fold}
        return {role: name for role, name in named.items() if name is not None}

    @property
    def taken(self) -> dict[str, str]:
        """The role of each column that is no feature because of this split."""
        return {name: role for role, name in self.columns.items() if not (role == "group" and self.group_is_feature)}
