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
    """`optuna` tunes the rule on a smoothed objective. `exact` takes the raw optimum, for two actions. `formula` takes
    the lowest expected cost with no tuning, and allows no constraints."""
    fixed: Cutoff | None = None
    """With two classes, a cut-off on the uncalibrated score, or a grade, that is used as it is."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.fixed is not None and "tuner" in self.model_fields_set:
            raise InputError("a fixed threshold is not tuned. Give `fixed` or `tuner`, not both.")
        return self


class Range(Section):
    """Whole numbers if both ends are written as whole numbers."""

    low: int | float
    """The lowest value to try."""
    high: int | float
    """The highest value to try."""
    log: bool = False
    """Whether values are drawn on a logarithmic scale."""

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
    """The parameters of that step."""
    search: dict[str, Dimension] = {}
    """`{parameter: range or list}`: the parameters of that step to search."""


_KEYS_BY_KIND = {
    "blend": {"blend", "threshold"},
    "scores": {"scores", "higher_is", "grades", "threshold"},
    "labels": {"labels"},
    "model": {"model", "params", "search", "steps", "weights", "preprocess", "threshold"},
}


class Candidate(Section):
    model: Any = None
    """A built-in name, or the import path of a scikit-learn-compatible classifier. By default it is the candidate's
    name."""
    params: dict[str, Any] = {}
    """Parameters for the estimator. The others keep the library's defaults, apart from the seed, threads, verbosity and
    limits on iterations."""
    search: Space | None = None
    """`auto`, or `{parameter: range or list}`, to search for hyperparameters."""
    steps: tuple[Step, ...] = ()
    """A list of transformers, feature selectors and samplers. They are fitted inside each fold, after the encoding."""
    weights: Literal["none", "balanced", "costs"] = "none"
    """How rows are weighted in the fit: alike, so that the classes are `balanced`, or each by its regret (`costs`)."""
    preprocess: bool = True
    """`false` hands the model the DataFrame as it was read, with an empty string for a blank text. New rows get
    training's types and spellings."""
    blend: Names | None = None
    """Two or more other candidates to combine. None of them may be a blend."""
    scores: ScoreColumns | None = None
    """A column of scores made elsewhere, or `{class: column}`. They need not be probabilities."""
    higher_is: Name | None = None
    """The class that high scores point to, by default the positive one. A score at or above a `fixed` cut-off gives
    that class."""
    grades: Names = ()
    """The values of a column of ordered grades, from the lowest score to the highest. Letters need no list."""
    labels: Name | None = None
    """A column of decisions made elsewhere, as classes or actions. They are scored as given."""
    threshold: Threshold | None = None
    """Takes the place of the top-level `threshold` for this candidate."""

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
