"""An evaluation and a comparison, as sentences and tables."""

import json
from collections.abc import Iterator

from selector.core.results.comparison import ComparedRun, Comparison
from selector.core.results.evaluation import Evaluation
from selector.report.limits import constraint_text
from selector.report.segments import about_segments
from selector.report.text import METRIC_NAMES, money, number, percent, score
from selector.report.verdict import Sentence
from selector.report.words import quoted

MOST_MOVES, MOST_FINDINGS = 6, 5


def evaluation_verdict(found: Evaluation) -> list[Sentence]:
    promised, (low, high) = found.promised, found.interval
    span = "" if promised.low is None else f" ({number(promised.low)} to {number(promised.high)})"
    outcome = (
        f"cost {money(found.cost, found.unit)} a row (95% interval {number(low)} to {number(high)}); the promise was "
        f"{number(promised.value)}{span}"
    )
    alerts = [Sentence(each.message, "alert") for each in found.warnings if each.serious]
    savings = f"Savings {percent(found.savings)}, recall" if found.has_costs and not alerts else "Recall"
    outcome = outcome if found.has_costs else f"had F1 {score(found.f1)} and F-beta {score(found.f_beta)}"
    return [
        *alerts,
        Sentence(f"On {found.rows:,} new rows, {found.name} {outcome}.", "lead"),
        Sentence(
            f"{savings} {score(found.recall)}, precision {score(found.precision)}, Brier score {score(found.brier)}.",
            "figures",
        ),
        *map(Sentence, _of_evaluation(found)),
    ]


def _of_evaluation(found: Evaluation) -> Iterator[str]:
    if reweighted := found.at_prevalence:
        yield f"Reweighted to `prevalence`, as the promise is, they cost {number(reweighted.cost)} a row."
    if incumbent := found.incumbent:
        saving = incumbent.saving
        yield (
            f"The incumbent, {incumbent.name}, cost {number(incumbent.cost)}: the saving is {number(saving.value)} a "
            f"row ({number(saving.low)} to {number(saving.high)})."
        )
    for constraint in found.constraints:
        yield f"Constraint {'met' if constraint.met else 'missed'}: {constraint_text(constraint)}."
    yield f"Drifted features: {', '.join(each.feature for each in found.drift if each.drifted) or 'none'}."
    yield from about_segments(found.segments, found.has_costs)[:MOST_FINDINGS]
    yield from filter(None, [found.advice])


def comparison_verdict(found: Comparison) -> list[Sentence]:
    first, *others = found.runs
    alerts = [Sentence(f"{run.name}: {text}", "alert") for run in found.runs for text in run.cautions]
    return [*alerts, *(Sentence(_against(found, first, run), "lead") for run in others)]


def _against(found: Comparison, first: ComparedRun, run: ComparedRun) -> str:
    if run.difference is None:
        return f"{run.name} cannot be compared with {first.name}. {found.notes[run.name]}"
    size, way = abs(run.difference), run.difference > 0
    claim = f"{run.name} costs {money(size, found.unit)} a row {'more' if way else 'less'} than {first.name}"
    if not found.has_costs:
        figures = (f"{METRIC_NAMES[each.rank_by]} {score(each.value)}" for each in (run, first))
        claim = (
            f"{run.name} has {' against '.join(figures)}, and makes {number(size)} "
            f"{'more' if way else 'fewer'} mistakes a row"
        )
    elif not run.same_costs:
        claim = f"At the costs of {first.name}, {claim}"
    if run.interval is None or run.changed is None:
        return f"{claim}. {found.notes[run.name]}"
    if not run.changed.count and not run.difference:
        return f"{run.name} makes the same decisions as {first.name}."
    if run.changed.of < max(run.judged_rows, first.judged_rows):
        claim += f" on the {run.changed.of:,} rows that both judged"
    low, high = run.interval
    sure = "which may be chance" if low <= 0 <= high else "which is beyond chance"
    return f"{claim}, {sure} (95% interval {number(low)} to {number(high)})."


def comparison_table(found: Comparison) -> list[list[str]]:
    first, *others = runs = found.runs
    columns = {"Run": [run.name for run in runs], "Model": [run.model for run in runs]}
    if any(run.rank_by != "cost" for run in runs):
        columns["Ranked by"] = [f"{METRIC_NAMES[run.rank_by]} {number(run.value)}" for run in runs]
    if found.has_costs:
        columns["Cost a row"] = [number(run.cost) for run in runs]
    if not found.has_costs or not all(run.same_costs for run in others):
        columns[f"At the costs of {first.name}" if found.has_costs else "Mistakes a row"] = [
            number(run.priced) for run in runs
        ]
    columns["Difference"] = ["–", *(number(run.difference) for run in others)]
    columns["95% interval"] = [
        "–",
        *(" to ".join(map(number, run.interval)) if run.interval else "–" for run in others),
    ]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def differences_table(first: ComparedRun, run: ComparedRun) -> list[list[str]]:
    """Empty if nothing differs."""

    def shown(value: object) -> str:
        return (
            "–" if value is None else (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:200]
        )

    named = [*((each.key, each) for each in run.config), *((f"the data's {each.key}", each) for each in run.data)]
    rows = [[key, shown(each.first), shown(each.this)] for key, each in named[:60]]
    return [["What differs", first.name, run.name], *rows] if rows else []


def about_changes(run: ComparedRun) -> list[str]:
    if (changed := run.changed) is None or not changed.count:
        return []
    moves = ", ".join(
        f"{each.rows:,} from {quoted(each.first)} to {quoted(each.this)}" for each in changed.moves[:MOST_MOVES]
    )
    rows = ", ".join(map(str, changed.rows[:10])) + ", …" * (changed.count > 10)
    return [
        f"{run.name} decides {changed.count:,} of {changed.of:,} rows otherwise: {moves}. Counted "
        f"from 0, they are rows {rows}"
    ]
