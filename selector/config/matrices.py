"""The file that `selector score` reads."""

from typing import Self

from pydantic import Field, model_validator

from selector.config.fields import Count, Name, Section
from selector.config.schema import Ranked
from selector.core import limits
from selector.core.errors import InputError


class ClassCounts(Section):
    predicted: dict[Name, Count] = {}


class Counts(Section):
    tp: Count | None = None
    fp: Count | None = None
    fn: Count | None = None
    tn: Count | None = None
    actual: dict[Name, ClassCounts] = Field(default={}, max_length=limits.CLASSES)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        absent = [name for name in ("tp", "fp", "fn", "tn") if getattr(self, name) is None]
        if self.actual and len(absent) < 4:
            raise InputError("give either tp, fp, fn and tn, or `actual`, not both.")
        if not self.actual and absent:
            raise InputError(f"{', '.join(absent)} missing. Give all of tp, fp, fn and tn; write 0 for none.")
        return self


class ScoreConfig(Ranked):
    positive: Name | None = None
    """Which of two named classes is the positive one."""
    matrices: dict[Name, Counts] = Field(min_length=1, max_length=limits.CANDIDATES)
    """`{name: matrix}`. A matrix is `{tp, fp, fn, tn}`, or `{actual: {CLASS: {predicted: {CLASS: count}}}}`."""
