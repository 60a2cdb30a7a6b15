"""The `constraints` section, which has one key for each kind of constraint."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Discriminator, Tag, create_model

from selector.config.fields import Name, Section, Share, shape
from selector.core.constraints import KINDS, Constraint
from selector.core.errors import InputError
from selector.core.labels import Classes

ShareByClass = Annotated[
    Annotated[Share, Tag("<single>")] | Annotated[dict[Name, Share], Tag("<mapping>")], Discriminator(shape)
]


_KEYS: dict[str, Any] = {
    name: ((ShareByClass if kind.per_class else Share) | None, None) for name, kind in KINDS.items()
}

if TYPE_CHECKING:
    Constraints = Section  # a type checker cannot follow a class that is made at run time
else:
    Constraints = create_model("Constraints", __base__=Section, **_KEYS)


def bounds_of(section: Constraints) -> dict[str, float | dict[str, float]]:
    return {name: bound for name, bound in section if bound is not None}


def read_constraints(section: Constraints, classes: Classes) -> tuple[Constraint, ...]:
    found = []
    for kind, bound in bounds_of(section).items():
        key = ("constraints", kind)
        if isinstance(bound, dict):
            found += [Constraint(kind, value, classes.find(name, (*key, name))) for name, value in bound.items()]
        elif classes.positive is not None:
            found.append(Constraint(kind, bound))
        else:
            by_class = " or ".join(name for name, each in KINDS.items() if each.per_class)
            raise InputError(
                f"with {len(classes.names)} classes there is no positive one. Use {by_class} and name the class, "
                "as in {CLASS: 0.9}.",
                key,
            )
    return tuple(found)
