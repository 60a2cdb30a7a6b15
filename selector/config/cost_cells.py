"""Translates the `costs` section from names to the cells of a matrix."""

from collections.abc import Mapping, Sequence

import numpy as np

from selector.config.amounts import Cell, StatedAmount, as_costs
from selector.config.costs import BINARY_CELLS, DEFAULT, CostsConfig
from selector.core.actions import REVIEW, TRUE_CLASS, Actions
from selector.core.costs import Costs
from selector.core.errors import InputError, listing
from selector.core.labels import Classes, plain
from selector.core.record import Rows

Cells = dict[Cell, StatedAmount]
_KEY = ("costs",)


def stated_costs(config: CostsConfig | None, classes: Classes, order: Sequence[str] = ()) -> Costs:
    """Without reviews, and with named actions in `order` or else as they are listed. No formula is worked out yet."""
    config = config or CostsConfig(default=1.0)
    cells = _cells(config, classes, order or list(config.actions))
    return as_costs(cells.items(), (len(classes.names), len(config.actions or classes.names)), config.assumptions, _KEY)


def choose_actions(config: CostsConfig | None, rows: Rows) -> Actions:
    """Which of the user's own actions passes a row, and which is right for each class, follows from their costs."""
    actions = Actions.of_classes(rows.classes.names)
    if config and config.actions:
        names = list(config.actions)
        means = stated_costs(config, rows.classes).on(rows.columns).mean(rows.truth, rows.weights)
        passing = int(means[0].argmin()) if rows.classes.positive is not None else 0
        order = [passing, *(action for action in range(len(names)) if action != passing)]
        actions = Actions.named(rows.classes.names, [names[action] for action in order], means[:, order])
    if config is None or config.review is None:
        return actions
    if REVIEW in map(plain, actions.names):
        what = "an action" if actions.are_named else "a class"
        raise InputError(f"{what} is already called 'review'. Rename it.", ("costs", "review"))
    return actions.adding(REVIEW, TRUE_CLASS)


def costs_of(config: CostsConfig | None, classes: Classes, actions: Actions) -> Costs:
    """The whole matrix. No formula is worked out yet."""
    config = config or CostsConfig(default=1.0)
    cells = _cells(config, classes, actions.names[: len(config.actions)])
    amounts = list(cells.items())
    if config.review is not None:
        # A reviewed row costs the review, and then whatever the right decision costs.
        for actual, right in enumerate(actions.for_class.tolist()):
            cell = (actual, len(actions.names) - 1)
            amounts += [(cell, cells.get((actual, right), 0.0)), (cell, config.review)]
    return as_costs(amounts, actions.shape, config.assumptions, _KEY)


def check_direction(matrix: np.ndarray) -> None:
    """Refuses costs of deciding on classes under which no mistake is worse than being right."""
    if (matrix[:, : len(matrix)] <= matrix.diagonal()[:, None]).all():
        raise InputError(
            "no mistake costs more than the right decision. Write losses as positive numbers and gains as "
            "negative ones.",
            _KEY,
        )


def _cells(config: CostsConfig, classes: Classes, actions: Sequence[str]) -> Cells:
    if config.actions:
        return {
            (actual, index): amount
            for index, name in enumerate(actions)
            for actual, amount in enumerate(_of_action(config, name, classes))
        }
    if not config.binary:
        return _by_class_names(config, classes)
    if len(classes.names) > 2:
        raise InputError(
            f"false_negative needs two classes, but there are {len(classes.names)}: {listing(classes.names)}. Give "
            "costs by name under `costs.actual`, or list words that mean 'no label' under `data.missing`.",
            ("costs", "false_negative"),
        )
    return {cell: getattr(config, name) or 0.0 for name, cell in BINARY_CELLS.items()}


def _of_action(config: CostsConfig, name: str, classes: Classes) -> list[StatedAmount]:
    """For each class. `default` is a class's name if there is such a class."""
    key, stated = ("costs", "actions", name), config.actions[name]
    if not isinstance(stated, Mapping):
        return [stated] * len(classes.names)
    by_class: dict[int, StatedAmount] = {}
    default = config.default
    for label, amount in stated.items():
        if label == DEFAULT and classes.index(label) is None:
            default = amount
        elif (actual := classes.find(label, (*key, label))) in by_class:
            raise InputError(f"{label!r} is priced twice. Keep one.", (*key, label))
        else:
            by_class[actual] = amount
    amounts = []
    for actual, label in enumerate(classes.names):
        if (found := by_class.get(actual, default)) is None:
            raise InputError(f"no cost for {name!r} on a row of class {label!r}. Add one, or `default: 0`.", key)
        amounts.append(found)
    return amounts


def _by_class_names(config: CostsConfig, classes: Classes) -> Cells:
    names = classes.names
    cells: Cells = {}
    defaults: dict[int, StatedAmount | None] = dict.fromkeys(range(len(names)), config.default)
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
