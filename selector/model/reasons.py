"""Why a row was flagged: the user's columns that pushed it most, with the row's values."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy.special import log_softmax

from selector.core.costs import Costs
from selector.core.labels import Classes, plain
from selector.data.cost_columns import inputs_of, needed_rows, read_inputs
from selector.data.outside import outside_scores
from selector.decision.calibration import Calibration
from selector.learners.effects import effects_of
from selector.learners.predictor import Predictor
from selector.model.description import Description
from selector.model.typical import typical_row
from selector.tables.features import Features
from selector.tables.table import Table, as_text

LONGEST_VALUE = 60
BATCH_CELLS = 4_000_000  # rows times columns at a time
Effects = dict[str, np.ndarray]  # by column, for each row


def reasons_for(
    about: Description,
    predictors: Mapping[str, Predictor],
    table: Table,
    features: Features,
    labels: np.ndarray,
    actions: np.ndarray,
    count: int,
) -> np.ndarray:
    """Shaped (rows, count), strongest first; blank once no further column pushes towards the row's class in `labels`.

    `features` hold the scores of any text.
    """
    typical = _typical(about, features) if features.used else features
    effects = _of_scores(about, predictors, table, features, typical, labels)
    if len(about.labels) == 2 and about.shipped.policy.rule.offsets and about.shipped.policy.rule.uses_costs:
        for name, values in _of_costs(about, table, typical, actions).items():
            effects[name] = effects.get(name, 0) + values
    names, matrix = list(effects), np.column_stack(list(effects.values()))
    strongest = np.argsort(-matrix, axis=1, kind="stable")[:, :count]
    pushes = np.take_along_axis(matrix, strongest, 1) > 1e-9
    reasons = np.full((len(table), count), "", object)
    for place in np.unique(strongest[pushes]):
        rows, ranks = np.nonzero((strongest == place) & pushes)
        cells = as_text(table.column(names[place]).iloc[rows]).to_pylist()
        reasons[rows, ranks] = [f"{names[place]} = {_shown(cell)}" for cell in cells]
    return reasons


def _shown(cell: str | None) -> str:
    text = " ".join((cell or "").split())
    return (text or "(blank)") if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 1] + "…"


def _of_scores(
    about: Description,
    predictors: Mapping[str, Predictor],
    table: Table,
    features: Features,
    typical: Features,
    labels: np.ndarray,
) -> Effects:
    candidate = about.shipped
    blend, names = candidate.policy.blend, [column.name for column in features.used]
    weights = blend.weights if blend else (1.0,)
    calibrations = blend.calibrations if blend else (candidate.policy.calibration,)
    effects: Effects = {name: np.zeros(len(table)) for name in names}
    for member, weight, calibration in zip(candidate.members, weights, calibrations, strict=True):
        if member in about.outside:
            outside = about.outside[member]
            scores = outside_scores(outside, table, Classes(about.labels), about.actions)
            # Alone, the score is the whole reason. In a blend it counts from even odds.
            push = weight * _lean(calibration, labels, scores) if blend else np.ones(len(table))
            for at, name in enumerate(outside.columns):
                is_its = labels == at if len(outside.columns) == len(about.labels) else True
                effects[name] = effects.get(name, 0) + push * is_its
        elif weight > 0:
            for rows in np.array_split(np.arange(len(table)), len(table) * len(names) // BATCH_CELLS + 1):
                lean = partial(_lean, calibration, labels[rows])
                found = effects_of(predictors[member], features.take(rows), typical, labels[rows], lean)
                for name, values in zip(names, found.T, strict=True):
                    effects[name][rows] += weight * values
    return effects


def _typical(about: Description, features: Features) -> Features:
    names = {column.name for column in features.columns}
    return typical_row(about, [each for each in about.columns if each.name in names], features.frame is not None)


def _lean(calibration: Calibration, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    logits = calibration.logits(scores)
    if logits.ndim == 1:
        return logits
    own = np.minimum(log_softmax(logits, axis=1)[np.arange(len(labels)), labels], -1e-15)
    return own - np.log(-np.expm1(own))


def _of_costs(about: Description, table: Table, typical: Features, actions: np.ndarray) -> Effects:
    """A large amount lowers the odds from which an action pays, which pushes as surely as raising the odds does."""
    costs = about.costs(deciding=True)
    if not costs.formulas or not typical.used:
        return {}
    values = read_inputs(table, needed_rows(costs.all_formulas, None))
    usual = {plain(column.name): (column, block[0, 0]) for column, block in typical.blocks()}
    effects, as_they_are = {}, _break_even(costs.on(values), actions)
    for source in inputs_of(costs.formulas):
        column, value = usual.get(plain(source.name), (None, np.nan))
        if column is not None and column.kind == "number" and source.equals is None and not np.isnan(value):
            if_usual = costs.on(values | {source.key: np.full(len(table), value)})
            effects[column.name] = _break_even(if_usual, actions) - as_they_are
    return effects


def _break_even(costs: Costs, actions: np.ndarray) -> np.ndarray:
    """The log-odds from which each row's action is cheaper than passing."""
    loss = costs.incurred(0, actions) - costs.incurred(0, np.zeros_like(actions))
    gain = costs.incurred(1, np.zeros_like(actions)) - costs.incurred(1, actions)
    scale = 1e-6 * (np.abs(loss) + np.abs(gain)) + 1e-300
    return np.log(np.maximum(loss, scale) / np.maximum(gain, scale))
