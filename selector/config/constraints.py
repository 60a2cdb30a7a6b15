"""The `constraints` section, which has one key for each kind of constraint."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Discriminator, Field, Tag, create_model

from selector.config.amounts import Amount, as_costs
from selector.config.fields import Count, Name, Section, Share, shape
from selector.core.actions import Actions
from selector.core.constraints import KINDS, Constraint, Kind
from selector.core.costs import Costs
from selector.core.errors import InputError
from selector.core.labels import Classes

ShareByClass = Annotated[
    Annotated[Share, Tag("<single>")] | Annotated[dict[Name, Share], Tag("<mapping>")], Discriminator(shape)
]


class Budget(Section):
    per_row: Count | None = None
    """The most that may be spent, for each row scored. Without it, only `predict --budget` uses the prices."""
    prices: dict[Name, Amount] = Field(min_length=1)
    """`{action: price}`: what each action takes from the budget. The others are free."""


class _Settings(Section):
    confidence: Annotated[float, Field(ge=0.5, le=0.9999)] | None = None
    """The chance with which each constraint must hold on new data."""
    budget: Budget | None = None
    """A limit on the money that is spent on actions."""


_FORMS: dict[str, Any] = {"positive": Share, "class": ShareByClass, "action": dict[Name, Share]}
_SUBJECTS = {
    "positive": ", with two classes.",
    "class": " of the positive class, or `{class: value}`.",
    "action": " of all rows that an action may get, as `{action: share}`.",
}


def _key_for(kind: Kind) -> tuple[Any, Any]:
    description = f"The {'lowest' if kind.at_least else 'highest'} {kind.words}{_SUBJECTS[kind.subject]}"
    return _FORMS[kind.subject] | None, Field(default=None, description=description)


_KEYS: dict[str, Any] = {name: _key_for(kind) for name, kind in KINDS.items() if kind.subject != "money"}

if TYPE_CHECKING:
    Constraints = _Settings  # a type checker cannot follow a class that is made at run time
else:
    Constraints = create_model("Constraints", __base__=_Settings, **_KEYS)


def bounds_of(section: Constraints) -> dict[str, float | dict[str, float]]:
    """By kind."""
    bounds: dict[str, Any] = dict(section) | {"budget": section.budget and section.budget.per_row}
    return {name: bounds[name] for name in KINDS if bounds[name] not in (None, {})}


def read_constraints(section: Constraints, classes: Classes, actions: Actions) -> tuple[Constraint, ...]:
    found = []
    for kind, bound in bounds_of(section).items():
        key, subject = ("constraints", kind), KINDS[kind].subject
        if isinstance(bound, dict) and subject == "action":
            found += [
                Constraint(kind, most, of_action=actions.find(name, (*key, name))) for name, most in bound.items()
            ]
        elif isinstance(bound, dict):
            found += [Constraint(kind, value, classes.find(name, (*key, name))) for name, value in bound.items()]
        elif classes.positive is not None or subject == "money":
            found.append(Constraint(kind, bound))
        else:
            by_class = " or ".join(name for name, each in KINDS.items() if each.subject == "class")
            raise InputError(
                f"with {len(classes.names)} classes there is no positive one. Use {by_class} and name the class, "
                "as in {CLASS: 0.9}, or max_share and name the action.",
                key,
            )
    if section.confidence and not found:
        raise InputError(
            "there is no constraint to be confident of. Add one, or remove it.", ("constraints", "confidence")
        )
    return tuple(found)


def read_prices(section: Constraints, actions: Actions, assumptions: Mapping[str, float]) -> Costs | None:
    """No formula is worked out yet."""
    if section.budget is None:
        return None
    key = ("constraints", "budget", "prices")
    cells = [((0, actions.find(name, (*key, name))), amount) for name, amount in section.budget.prices.items()]
    prices = as_costs(cells, (1, len(actions.names)), assumptions, key)
    if prices.fixed.min() < 0:
        raise InputError(f"expected prices of 0 or more, found {prices.fixed.min():g}. A gain goes in `costs`.", key)
    return prices
