"""report.html: one file that works offline."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from selector.config.writing import yaml_text
from selector.core.documents import Json
from selector.core.results.run import Results
from selector.core.results.sensitivity import Sensitivity
from selector.report import charts, svg, tables, text, verdict

# These keep the page small whatever the number of candidates and classes.
WIDEST_MATRIX = 15
MOST_CELLS = 2500
MOST_DETAILS = 40
MOST_SEARCHES = 12
MOST_BARS = 12


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    # Each template is rendered once, so optimising it would take longer than it saves.
    environment = Environment(
        loader=loader, optimized=False, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        name: getattr(text, name) for name in ("count", "number", "number_like", "short", "percent", "score")
    }
    environment.globals |= {"tables": tables, "svg": svg, "WIDEST_MATRIX": WIDEST_MATRIX}
    return environment


def _slider(found: Sensitivity | None) -> Json | None:
    """The figures are worked out and worded here; the page's script only picks which to show."""
    if not found:
        return None
    steps = []
    for step, ratio in enumerate(found.ratios):
        leader = found.leaders[step]
        ordered = sorted(found.candidates, key=lambda each: (each.name != leader, not each.eligible, each.cost[step]))
        rows = [
            [
                tables.marked_name(each.name, each.eligible),
                text.number(each.cost[step]),
                text.number(each.threshold[step]),
            ]
            for each in ordered[:8]
        ]
        rows.append(["best without a model", text.number(found.constant[step]), "–"])
        cells = [text.count(count) for counts in ordered[0].matrix[step] for count in counts]
        steps.append({"ratio": text.short(ratio), "leader": leader, "rows": rows, "cells": cells})
    return {"stated": found.stated, "steps": steps}


def _coefficients(results: Results) -> list[tuple[str, float]]:
    """With many classes, each input is shown for the class it weighs most on."""
    found = []
    for each in results.explanation.coefficients:
        values = each.values
        largest = max(values, key=abs)
        per_class = len(values) == len(results.classes)
        found.append((each.input + (f", for {results.classes[values.index(largest)]}" if per_class else ""), largest))
    return found


def page(results: Results) -> str:
    ranking = results.ranking
    ends = [end for row in ranking for end in row.interval]
    searched = [(row, row.search) for row in ranking if row.search]
    detailed = min(MOST_DETAILS, MOST_CELLS // (len(results.classes) * len(results.actions)))
    return (
        _templates()
        .get_template("report.html")
        .render(
            results=results,
            featured=results.featured,
            shipped=results.row(results.shipped),
            others=[row for row in ranking if row is not results.featured][: max(detailed - 1, 0)],
            verdict=verdict.verdict(results),
            sensitivity=verdict.about_sensitivity(results),
            assumptions=verdict.about_assumptions(results),
            tuning=verdict.about_tuning(results),
            columns=tables.leaderboard_columns(results, wide=True),
            scale=(min(ends), (max(ends) - min(ends)) or 1),
            slider=_slider(results.sensitivity),
            ratio_chart=charts.ratio_chart(results),
            charts=charts.decision_charts(results),
            searches=[
                (row, charts.search_chart(row.name, search, results)) for row, search in searched[:MOST_SEARCHES]
            ],
            importances=[(each.feature, each.cost) for each in results.explanation.importances[:MOST_BARS]],
            coefficients=_coefficients(results)[:MOST_BARS],
            words=tables.telling_words(results),
            config=yaml_text(results.config)[:50_000],
        )
    )
