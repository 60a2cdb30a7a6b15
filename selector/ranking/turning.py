"""What the stored model and its nearest rivals would do if one figure of the config were another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from selector.config.problem import assumptions_of, build_problem, formulas_of
from selector.config.schema import Config
from selector.core.errors import InputError
from selector.core.problem import Problem
from selector.core.record import Record, Rows
from selector.decision.convex import Dual
from selector.decision.crossfit import CandidateDecisions
from selector.decision.market import Market
from selector.decision.sampling import thinned
from selector.ranking.standings import Standings

FACTORS = (0.25, 0.5, 0.67, 0.8, 1.0, 1.2, 1.5, 2.0, 4.0)
ERRORS = (0.8, 1.2)
MOST_RIVALS = 4
MOST_CELLS = 40_000  # rows times classes, in the sample on which rules are chosen again
MOST_COSTS, MOST_LIMITS = 2, 3
Path = tuple[str, ...]


@dataclass(frozen=True)
class Turned:
    """One figure at several values. The first of the rivals is the stored model."""

    kind: str  # assumption, cost or limit
    path: Path
    values: tuple[float, ...]
    written: tuple[float | str, ...]  # as in a config; a formula is multiplied by the value
    stated: int
    problems: tuple[Problem, ...]  # of the sample, at each value
    actions: Sequence[Sequence[np.ndarray]]  # at each value, by rival
    slots: np.ndarray  # of the sample
    costs: np.ndarray  # shaped (values, rivals)


def rivals_of(standings: Standings) -> tuple[CandidateDecisions, ...]:
    others = [each for each in standings.eligible if each is not standings.shipped]
    return (standings.shipped, *others[: MOST_RIVALS - 1])


def turn_figures(record: Record, config: Config, standings: Standings) -> list[Turned]:
    problem, rivals = standings.problem, rivals_of(standings)
    figures = list(_figures(config, standings)) if problem.goal.metric == "cost" else []
    if not figures:
        return []
    slots, weights = thinned(problem, max(MOST_CELLS // problem.classes, 2000))
    sample, rows = replace(problem.take(slots, problem.copies), given_weights=weights), record.rows
    chosen = record.folds.rows[record.folds.judged_slots][slots]
    columns = {key: values[chosen] for key, values in rows.columns.items()}
    sampled = Rows(rows.classes, chosen, sample.truth, weights, columns, rows.scoring_only)
    real = [each.held_out.actions[slots] for each in rivals]
    at_word = [_at_their_word(each, sample, slots) for each in rivals]
    beyond_sample = [
        _cost(problem, each.held_out.actions) - _cost(sample, own) for each, own in zip(rivals, real, strict=True)
    ]

    def decided(changed: Problem) -> list[np.ndarray]:
        """Only rows whose best action changes leave their real held-out decision."""
        again = at_word if changed is sample else [_at_their_word(each, changed, slots) for each in rivals]
        return [np.where(now != before, now, own) for now, before, own in zip(again, at_word, real, strict=True)]

    found = []
    for kind, path, value in figures:
        settings = dict(_settings(config, path, value, kind, sampled, sample))
        if len(settings) > 1:
            problems = tuple(each for _, each in settings.values())
            actions = list(map(decided, problems))
            costs = [[_cost(at, each) for each in by_rival] for at, by_rival in zip(problems, actions, strict=True)]
            stated, written = (
                [each is sample for each in problems].index(True),
                tuple(each for each, _ in settings.values()),
            )
            total = np.array(costs) + beyond_sample
            found.append(Turned(kind, path, tuple(settings), written, stated, problems, actions, slots, total))
    return found


def _cost(problem: Problem, actions: np.ndarray) -> float:
    return float(problem.confusion(actions).cost())


def _at_their_word(candidate: CandidateDecisions, problem: Problem, slots: np.ndarray) -> np.ndarray:
    """Trusting the probabilities is quick, and moves smoothly with the costs."""
    if candidate.policy.rule.is_given:
        return candidate.held_out.actions[slots]
    probabilities = candidate.held_out.probabilities[slots]
    market = Market(probabilities, problem.deciding_costs.expected(probabilities), problem)
    return market.outcome(Dual.of(market).solve() if problem.goal.constraints else np.zeros(0)).actions


def _figures(config: Config, standings: Standings) -> Iterator[tuple[str, Path, float | str]]:
    """Every assumption, the largest costs unless one ratio says it all, and the first constraints."""
    for name, value in assumptions_of(config).items():
        if any(word.meant == name for _, formula in formulas_of(config) for word in formula.names):
            yield "assumption", ("costs", "assumptions", name), value
    document = config.model_dump(include={"costs", "constraints"}, exclude_unset=True, warnings=False)
    if not standings.shipped.what_if and not assumptions_of(config):
        amounts = [each for each in _leaves(document["costs"], ("costs",)) if each[0][1] != "prevalence"]
        if [path for path, _ in amounts] == [("costs", "default")] and not standings.problem.actions.are_named:
            amounts = [(_dearest_cell(standings), amounts[0][1])]  # moving all costs at once would change no decision
        amounts.sort(key=lambda each: -np.inf if isinstance(each[1], str) else -abs(each[1]))
        yield from (("cost", *each) for each in amounts[:MOST_COSTS])
    bounds = _leaves(document.get("constraints", {}), ("constraints",))
    limits = [each for each in bounds if {"confidence", "prices"}.isdisjoint(each[0])]
    yield from (("limit", *each) for each in limits[:MOST_LIMITS])


def _dearest_cell(standings: Standings) -> Path:
    problem = standings.problem
    costs = problem.cell_costs(standings.shipped.held_out.actions) - np.eye(problem.classes)
    actual, decided = (problem.actions.classes[at] for at in np.unravel_index(costs.argmax(), costs.shape))
    return "costs", "actual", actual, "predicted", decided


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, float | str]]:
    if isinstance(value, dict) and "column" in value and isinstance(value["column"], str):
        yield (*path, "times"), value.get("times", 1.0)
    elif isinstance(value, dict):
        yield from (leaf for name, each in value.items() for leaf in _leaves(each, (*path, name)))
    elif value and isinstance(value, int | float | str):
        yield path, value


def _settings(
    config: Config, path: Path, value: float | str, kind: str, rows: Rows, stated: Problem
) -> Iterator[tuple[float, tuple[float | str, Problem]]]:
    for each in _tried_values(1.0 if isinstance(value, str) else value, kind, path):
        written = f"{each:g} * ({value})" if isinstance(value, str) else each
        if each == (1 if isinstance(value, str) else value):
            yield each, (value, stated)
            continue
        try:
            problem = build_problem(_with(config, path, written), rows)
        except (InputError, ValidationError):  # such as a division by zero
            continue
        yield each, (written, replace(stated, costs=problem.costs, goal=problem.goal))


def _tried_values(value: float, kind: str, path: Path) -> list[float]:
    if kind == "limit" and "budget" not in path:  # a share, which moves by its odds
        others = {float(f"{value * factor / (1 - value + value * factor):.3g}") for factor in FACTORS if factor != 1}
        return sorted({value, *others})
    # An assumption between 0 and 1 is probably a share, so the wide steps stop at 1.
    is_share = kind == "assumption" and 0 < value <= 1
    values = {min(value * factor, 1) if is_share and factor not in ERRORS else value * factor for factor in FACTORS}
    return sorted({each if each == value else float(f"{each:.12g}") for each in values})


def _with(config: Config, path: Path, value: float | str) -> Config:
    section = getattr(config, path[0])
    document = inner = section.model_dump(exclude_unset=True, warnings=False)
    for name in path[1:-1]:
        inner = inner.setdefault(name, {})
    inner[path[-1]] = value
    return config.model_copy(update={path[0]: type(section).model_validate(document)})
