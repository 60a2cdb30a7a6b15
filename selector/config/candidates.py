"""The `candidates` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from selector.config.fields import Name, Names, Number, Section, shape
from selector.core.errors import InputError
from selector.core.labels import as_number

Tuner = Literal["optuna", "exact", "formula"]
Cutoff = Annotated[
    Annotated[Number, Tag("<single>")] | Annotated[str, Tag("<grade>")],
    Discriminator(lambda value: "<grade>" if isinstance(value, str) and as_number(value) is None else "<single>"),
]


class Threshold(Section):
    tuner: Tuner = "optuna"
    fixed: Cutoff | None = None
    """A cut-off on the uncalibrated score, or a grade, used as it is."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.fixed is not None and "tuner" in self.model_fields_set:
            raise InputError("a fixed threshold is not tuned. Give `fixed` or `tuner`, not both.")
        return self


class Range(Section):
    """Whole numbers if both ends are written as whole numbers."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not -1e15 < self.low < self.high < 1e15:
            raise InputError(f"expected low below high, found low {self.low} and high {self.high}.")
        if self.log and self.low <= 0:
            raise InputError(f"a log range needs low above 0, found {self.low}.", ("low",))
        return self


Dimension = Annotated[
    Annotated[Range, Tag("<mapping>")] | Annotated[list[Any], Field(min_length=1), Tag("<single>")],
    Discriminator(shape),
]
Space = Annotated[
    Annotated[dict[str, Dimension], Field(min_length=1), Tag("<mapping>")]
    | Annotated[Literal["auto"], Tag("<single>")],
    Discriminator(shape),
]
ScoreColumns = Annotated[
    Annotated[Name, Tag("<single>")] | Annotated[dict[Name, Name], Tag("<mapping>")], Discriminator(shape)
]


class Step(Section):
    step: Any
    """The import path of a transformer, feature selector or imbalanced-learn sampler."""
    params: dict[str, Any] = {}
    search: dict[str, Dimension] = {}


_KEYS_BY_KIND = {
    "blend": {"blend", "threshold"},
    "scores": {"scores", "higher_is", "grades", "threshold"},
    "labels": {"labels"},
    "model": {"model", "params", "search", "steps", "weights", "preprocess", "threshold"},
}


class Candidate(Section):
    model: Any = None
    """A built-in name or an import path. Defaults to the candidate's name."""
    params: dict[str, Any] = {}
    search: Space | None = None
    steps: tuple[Step, ...] = ()
    weights: Literal["none", "balanced", "costs"] = "none"
    preprocess: bool = True
    """false hands the model the DataFrame as read."""
    blend: Names | None = None
    scores: ScoreColumns | None = None
    """The column of scores made elsewhere, or a column for each class."""
    higher_is: Name | None = None
    """The class that a high score points to. Defaults to the positive class."""
    grades: Names = ()
    """The values of a column of ordered grades, from the lowest score to the highest. Letters need no list."""
    labels: Name | None = None
    """The column of decisions made elsewhere: classes, or the names of actions."""
    threshold: Threshold | None = None

    @property
    def kind(self) -> str:
        return next((kind for kind in ("blend", "scores", "labels") if getattr(self, kind) is not None), "model")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        for key in sorted(self.model_fields_set - _KEYS_BY_KIND[self.kind]):
            raise InputError(f"`{key}` has no meaning for a `{self.kind}` candidate. Remove it.", (key,))
        if self.blend is not None and len(set(self.blend)) < max(len(self.blend), 2):
            raise InputError("a blend needs two or more different candidates.", ("blend",))
        return self


def _spelled_out(value: Any) -> Any:
    """`name: logistic`, or an estimator object, is short for `name: {model: ...}`."""
    return {"model": value} if isinstance(value, str) or hasattr(value, "fit") else value


CandidateOrSwitch = Annotated[
    Annotated[Candidate, BeforeValidator(_spelled_out, json_schema_input_type=Candidate | str | None), Tag("<mapping>")]
    | Annotated[bool, Tag("<single>")],
    Discriminator(lambda value: "<single>" if isinstance(value, bool) else "<mapping>"),
]
