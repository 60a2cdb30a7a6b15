"""The `costs` section."""

from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from selector.config.amounts import Amount
from selector.config.fields import Name, Number, OpenShare, Section, shape
from selector.core import limits
from selector.core.errors import InputError

DEFAULT = "default"
BINARY_CELLS = {"true_negative": (0, 0), "false_positive": (0, 1), "false_negative": (1, 0), "true_positive": (1, 1)}


def _by_class_or_not(value: Any) -> str:
    is_column = isinstance(value, dict) and "column" in value and set(value) <= {"column", "times"}
    return "<classes>" if isinstance(value, dict) and not is_column else "<single>"


ActionCosts = Annotated[
    Annotated[Amount, Tag("<single>")] | Annotated[dict[Name, Amount], Tag("<classes>")],
    Discriminator(_by_class_or_not),
]
Prevalence = Annotated[
    Annotated[OpenShare, Tag("<single>")] | Annotated[dict[Name, OpenShare], Tag("<mapping>")], Discriminator(shape)
]


class ClassCosts(Section):
    default: Amount | None = None
    """The cost of every mistake on this class that is not listed."""
    predicted: dict[Name, Amount] = {}
    """`{predicted class: cost}`."""


class CostsConfig(Section):
    assumptions: dict[Name, Number] = Field(default={}, max_length=limits.ASSUMPTIONS)
    """`{name: number}`: figures that formulas can name. The results say how much each one matters."""
    false_negative: Amount | None = None
    """The cost of missing a positive."""
    false_positive: Amount | None = None
    """The cost of a false alarm."""
    true_positive: Amount | None = None
    """The cost of flagging a positive, by default 0."""
    true_negative: Amount | None = None
    """The cost of passing a negative, by default 0."""
    review: Amount | None = None
    """The cost of handing a row to a person, who then decides it correctly. It adds the action `review`."""
    prevalence: Prevalence | None = None
    """The positives' share in production, or `{class: share}`, if the data was sampled at other rates."""
    default: Amount | None = None
    """The cost of every mistake that is not listed under `actual`, or of every class that an action leaves out."""
    actual: dict[Name, ClassCosts] = {}
    """Costs by the names of the classes: first the actual class, then the predicted one."""
    actions: dict[Name, ActionCosts] = Field(default={}, max_length=limits.ACTIONS)
    """`{action: {actual class: cost}}`, where the choice is not between the classes."""

    @property
    def binary(self) -> bool:
        return any(getattr(self, name) is not None for name in BINARY_CELLS)

    @property
    def named_classes(self) -> list[str]:
        """As they are spelled here."""
        by_action = [each for each in self.actions.values() if isinstance(each, dict)]
        names = [name for actual, row in self.actual.items() for name in (actual, *row.predicted)]
        return names + [name for each in by_action for name in each if name != DEFAULT]

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.actions and (self.binary or self.actual):
            raise InputError("`actions` holds all the costs. Remove the others, or write them into the actions.")
        if len(self.actions) == 1:
            raise InputError("one action leaves nothing to choose. Add another, such as doing nothing.", ("actions",))
        by_name = bool(self.actual or self.actions) or self.default is not None
        if self.binary and by_name:
            raise InputError("give either false_negative and false_positive, or `actual` and `default`, not both.")
        for name in ("false_negative", "false_positive"):
            if not by_name and getattr(self, name) is None:
                raise InputError(f"{name} is missing. Say what both mistakes cost, as in `{name}: 1`.")
        return self
