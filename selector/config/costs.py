"""The `costs` section, and its translation from names to the cells of a matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Discriminator, Tag, model_validator

from selector.config.fields import Name, Number, OpenShare, Section, shape
from selector.errors import InputError, Key, listing
from selector.records import REVIEW

BINARY_CELLS = {"true_negative": (0, 0), "false_positive": (0, 1), "false_negative": (1, 0), "true_positive": (1, 1)}


class ColumnCost(Section):
    column: Name
    times: Number = 1.0


Amount = Annotated[Annotated[Number, Tag("<single>")] | Annotated[ColumnCost, Tag("<mapping>")], Discriminator(shape)]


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


@dataclass(frozen=True)
class CostColumn:
    """A cell of the cost matrix to which `times` a column is added."""

    actual: int
    action: int
    column: str
    times: float


def cost_cells(
    config: CostsConfig | None, classes: Sequence[str], find: Callable[[str, Key], int]
) -> tuple[np.ndarray, tuple[CostColumn, ...]]:
    """The fixed matrix and the per-row terms. `find` gives the index of a class that the config names."""
    config = config or CostsConfig(default=1.0)
    size = len(classes)
    for name in ("false_negative", "prevalence"):
        if size > 2 and getattr(config, name) is not None:
            raise InputError(
                f"{name} needs two classes, but there are {size}: {listing(classes)}. Give costs by name under "
                "`costs.actual`, or list words that mean 'no label' under `data.missing`.",
                ("costs", name),
            )
    if config.binary:
        terms = [(cell, getattr(config, name) or 0.0) for name, cell in BINARY_CELLS.items()]
    else:
        terms = list(_named_cells(config, classes, find).items())
    if config.review is not None:
        if REVIEW in (name.lower() for name in classes):
            raise InputError("a class is already called 'review'. Rename that class.", ("costs", "review"))
        terms += [((actual, size), amount) for (actual, action), amount in terms if actual == action]
        terms += [((actual, size), config.review) for actual in range(size)]

    fixed, columns = np.zeros((size, size + (config.review is not None))), []
    for cell, amount in terms:
        if isinstance(amount, ColumnCost):
            columns.append(CostColumn(*cell, amount.column, amount.times))
        else:
            fixed[cell] += amount
    return fixed, tuple(columns)


def check_direction(matrix: np.ndarray) -> None:
    """Refuses costs under which no mistake is worse than being right."""
    if (matrix[:, : len(matrix)] <= matrix.diagonal()[:, None]).all():
        raise InputError(
            "no mistake costs more than the right decision. Write losses as positive numbers and gains as "
            "negative ones.",
            ("costs",),
        )


def _named_cells(
    config: CostsConfig, classes: Sequence[str], find: Callable[[str, Key], int]
) -> dict[tuple[int, int], float | ColumnCost]:
    cells: dict[tuple[int, int], float | ColumnCost] = {}
    defaults: dict[int, float | ColumnCost | None] = dict.fromkeys(range(len(classes)), config.default)
    for name, row in config.actual.items():
        key = ("costs", "actual", name)
        actual = find(name, key)
        if row.default is not None:
            defaults[actual] = row.default
        for predicted, amount in row.predicted.items():
            cell = (actual, find(predicted, (*key, "predicted", predicted)))
            if cell in cells:
                raise InputError(f"{name!r} taken for {predicted!r} is priced twice. Keep one.", key)
            cells[cell] = amount
    for actual, default in defaults.items():
        for action in range(len(classes)):
            if action == actual or (actual, action) in cells:
                continue
            if default is None:
                raise InputError(
                    f"no cost for {classes[actual]!r} taken for {classes[action]!r}. List every mistake, or add "
                    "`default: 1`.",
                    ("costs", "actual"),
                )
            cells[actual, action] = default
    return cells
