"""The `costs` section, and its translation from names to the cells of a matrix."""

from typing import Annotated, Self

import numpy as np
from pydantic import Discriminator, Tag, model_validator

from selector.config.fields import Name, Number, OpenShare, Section, shape
from selector.core.actions import REVIEW, TRUE_CLASS, Actions
from selector.core.costs import CostColumn, Costs
from selector.core.errors import InputError, listing
from selector.core.labels import Classes

BINARY_CELLS = {"true_negative": (0, 0), "false_positive": (0, 1), "false_negative": (1, 0), "true_positive": (1, 1)}


class CostColumnConfig(Section):
    column: Name
    times: Number = 1.0


Amount = Annotated[
    Annotated[Number, Tag("<single>")] | Annotated[CostColumnConfig, Tag("<mapping>")], Discriminator(shape)
]


class ClassCosts(Section):
    default: Amount | None = None
    """For every mistake on this class that is not listed."""
    predicted: dict[Name, Amount] = {}


class CostsConfig(Section):
    false_negative: Amount | None = None
    """The cost of missing a positive."""
    false_positive: Amount | None = None
    """The cost of a false alarm."""
    true_positive: Amount | None = None
    true_negative: Amount | None = None
    review: Amount | None = None
    """The cost of handing a row to a person, who then decides it correctly."""
    prevalence: OpenShare | None = None
    """The positives' share in production, if the data was sampled at another rate."""
    default: Amount | None = None
    """For every mistake not listed under `actual`."""
    actual: dict[Name, ClassCosts] = {}
    """Actual class -> predicted class -> cost."""

    @property
    def binary(self) -> bool:
        return any(getattr(self, name) is not None for name in BINARY_CELLS)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        by_name = bool(self.actual) or self.default is not None
        if self.binary and by_name:
            raise InputError("give either false_negative and false_positive, or `actual` and `default`, not both.")
        for name in ("false_negative", "false_positive"):
            if not by_name and getattr(self, name) is None:
                raise InputError(f"{name} is missing. Say what both mistakes cost, as in `{name}: 1`.")
        return self


def read_cost_section(config: CostsConfig | None, classes: Classes) -> tuple[Actions, Costs]:
    """The actions and what they cost. The values of the cost columns are still to be read."""
    config = config or CostsConfig(default=1.0)
    size = len(classes.names)
    for name in ("false_negative", "prevalence"):
        if size > 2 and getattr(config, name) is not None:
            raise InputError(
                f"{name} needs two classes, but there are {size}: {listing(classes.names)}. Give costs by name under "
                "`costs.actual`, or list words that mean 'no label' under `data.missing`.",
                ("costs", name),
            )
    if config.binary:
        amounts = [(cell, getattr(config, name) or 0.0) for name, cell in BINARY_CELLS.items()]
    else:
        amounts = list(_named_cells(config, classes).items())
    actions = Actions.of_classes(classes.names)
    if config.review is not None:
        if REVIEW in (name.lower() for name in classes.names):
            raise InputError("a class is already called 'review'. Rename that class.", ("costs", "review"))
        # A reviewed row costs the review, and then whatever the right decision costs.
        actions = actions.adding(REVIEW, TRUE_CLASS)
        amounts += [((actual, size), amount) for (actual, action), amount in amounts if actual == action]
        amounts += [((actual, size), config.review) for actual in range(size)]

    fixed, columns = np.zeros(actions.shape), []
    for cell, amount in amounts:
        if isinstance(amount, CostColumnConfig):
            columns.append(CostColumn(*cell, amount.column, amount.times))
        else:
            fixed[cell] += amount
    return actions, Costs(fixed, tuple(columns))


def check_direction(matrix: np.ndarray) -> None:
    """Refuses costs under which no mistake is worse than being right."""
    if (matrix[:, : len(matrix)] <= matrix.diagonal()[:, None]).all():
        raise InputError(
            "no mistake costs more than the right decision. Write losses as positive numbers and gains as "
            "negative ones.",
            ("costs",),
        )


def _named_cells(config: CostsConfig, classes: Classes) -> dict[tuple[int, int], float | CostColumnConfig]:
    names = classes.names
    cells: dict[tuple[int, int], float | CostColumnConfig] = {}
    defaults: dict[int, float | CostColumnConfig | None] = dict.fromkeys(range(len(names)), config.default)
    for name, row in config.actual.items():
        key = ("costs", "actual", name)
        actual = classes.find(name, key)
        if row.default is not None:
            defaults[actual] = row.default
        for predicted, amount in row.predicted.items():
            cell = (actual, classes.find(predicted, (*key, "predicted", predicted)))
            if cell in cells:
                raise InputError(f"{name!r} taken for {predicted!r} is priced twice. Keep one.", key)
            cells[cell] = amount
    for actual, default in defaults.items():
        for action in range(len(names)):
            if action == actual or (actual, action) in cells:
                continue
            if default is None:
                raise InputError(
                    f"no cost for {names[actual]!r} taken for {names[action]!r}. List every mistake, or add "
                    "`default: 1`.",
                    ("costs", "actual"),
                )
            cells[actual, action] = default
    return cells
