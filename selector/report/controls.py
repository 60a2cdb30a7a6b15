"""The page's controls. Every figure is worked out and worded here; the page's script only picks which to show."""

import shlex
from collections.abc import Iterator

from selector.core.documents import Json
from selector.core.results.run import Results
from selector.core.results.what_if import Dial, DialStep
from selector.report.tables import cells, leaderboard_columns
from selector.report.text import METRIC_NAMES, money, number, score, short
from selector.report.words import quoted, whole_rows

MOST_CELLS = 64  # of a matrix beside another


def sliders(results: Results) -> list[Json]:
    dials = [*_of_a_miss(results), *results.dials]
    return [
        {
            "label": _label(dial),
            "is_exact": dial.kind == "threshold",
            "stated": dial.stated,
            "steps": [_step(results, dial, step, at == dial.stated) for at, step in enumerate(dial.steps)],
        }
        for dial in sorted(dials, key=lambda each: each.kind != "threshold")
    ]


def _of_a_miss(results: Results) -> Iterator[Dial]:
    """From the very figures that the sentences on the ratio come from."""
    if not (found := results.sensitivity):
        return
    by_name, (negative, positive) = {each.name: each for each in found.candidates}, results.classes
    stored, (passing, flagging), costs = by_name[results.featured.name], results.actions, results.costs.matrix
    alarm, steps = costs[negative][flagging] - costs[negative][passing], []
    for at, (ratio, leader) in enumerate(zip(found.ratios, found.leaders, strict=True)):
        miss = costs[positive][flagging] + ratio * alarm
        leader = stored.name if stored.cost[at] <= by_name[leader].cost[at] and stored.eligible else leader
        can_be_set = "false_negative" in (results.config.get("costs") or {})
        step = DialStep(
            value=miss,
            override=f"costs.false_negative={miss:.6g}" if can_be_set else None,
            result=stored.cost[at],
            confusion=stored.matrix[at],
            leader=leader,
            leader_result=by_name[leader].cost[at],
        )
        steps.append(step)
    yield Dial(kind="miss", path=("costs", "false_negative"), stated=found.stated, steps=tuple(steps))


def _label(dial: Dial) -> str:
    if dial.path[1:2] == ("actual",) and len(dial.path) == 5:
        return f"The cost of taking {quoted(dial.path[2])} for {quoted(dial.path[4])}"
    name = " ".join(part.replace("_", " ") for part in dial.path[1:] if part not in ("actions", "times"))
    return {
        "threshold": "The threshold",
        "miss": "The cost of a miss",
        "assumption": f"The assumption {quoted(dial.path[-1])}",
        "limit": f"The constraint {quoted(name)}",
    }.get(dial.kind, f"The cost {quoted(name)}")


def _step(results: Results, dial: Dial, step: DialStep, is_stated: bool) -> Json:
    def shown(value: float) -> str:
        if results.rank_by == "cost":
            return f"{money(value, results.unit)} a row"
        return f"{METRIC_NAMES[results.rank_by]} {score(value)}"

    is_share = dial.kind == "threshold" or (dial.kind == "limit" and "budget" not in dial.path)
    value = f"{100 * step.value:.3g}%" if is_share else short(step.value) + " times" * (dial.kind == "factor")
    folder = (results.run and results.run.folder) or "DIR"
    command = shlex.join(["selector", "retune", folder, "--out", f"{folder}-retuned", "--set", step.override or ""])
    if is_stated or not step.override:
        command = "This is the stored setting." if is_stated else "Change this figure in the config, and run it again."
    return {
        "value": value,
        "result": shown(step.result),
        "leader": f"{step.leader}, {shown(step.leader_result)}",
        "cells": [cell for row in whole_rows(step.confusion) for cell in row] if step.confusion else [],
        "command": command,
    }


def side_by_side(results: Results) -> Json | None:
    rows = results.ranking[: len(results.leads) or len(results.ranking)]
    if len(rows) < 2:
        return None
    columns = [each for each in leaderboard_columns(results, wide=True) if each.key != "p_best"]
    has_matrix = len(results.classes) * len(results.actions) <= MOST_CELLS
    return {
        "titles": [each.title for each in columns],
        "has_matrix": has_matrix,
        "candidates": [
            {
                "name": row.name,
                "figures": [each.show(row) for each in columns],
                "cells": cells(row) if has_matrix else [],
                "gaps": [_gap(results, first, second) for second in range(len(rows))],
            }
            for first, row in enumerate(rows)
        ],
    }


def _gap(results: Results, first: int, second: int) -> str:
    """About the second, without the names, which would make the page grow with the square of their length."""
    if first == second or not results.leads:
        return ""
    low, high = results.leads[first][second], -results.leads[second][first]
    said = "is clearly worse" if low > 0 else "is clearly better" if high < 0 else "may be as good"
    return f"{said} (95% interval of how far it is behind: {number(low)} to {number(high)})"
