"""The pages of a run, an evaluation and a comparison. Each is one file that works offline."""

from functools import cache
from pathlib import Path, PurePath

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from selector.config.writing import yaml_text
from selector.core.results.comparison import Comparison
from selector.core.results.evaluation import Evaluation
from selector.core.results.run import Results
from selector.report import charts, controls, later, segments, sums, svg, tables, text, verdict, what_ifs, words

# These keep the page small whatever the number of candidates and classes.
MOST_SEARCHES = 12
MOST_BARS = 12


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    # Each template is rendered once, so optimising it would take longer than it saves.
    environment = Environment(
        loader=loader, optimized=False, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    names = ("money", "number", "number_like", "short", "percent", "score")
    environment.filters |= {name: getattr(text, name) for name in names}
    environment.globals |= {"tables": tables, "svg": svg, "words": words, "segments": segments}
    environment.globals |= {"METRIC_NAMES": text.METRIC_NAMES, "WIDEST_MATRIX": tables.WIDEST_MATRIX}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


def compile_templates() -> None:
    """It takes longer than filling them in, and can be done while the last fit is under way."""
    for name in ("base", "report", "parts", "decision", "ranking", "controls"):
        _templates().get_template(f"{name}.html")


def _coefficients(results: Results) -> list[tuple[str, float]]:
    """With many classes, each input is shown for the class it weighs most on."""
    found = []
    for each in results.explanation.coefficients:
        values = each.values
        largest = max(values, key=abs)
        per_class = len(values) == len(results.classes)
        found.append((each.input + (f", for {results.classes[values.index(largest)]}" if per_class else ""), largest))
    return found


def _origin(results: Results) -> str:
    data = results.config["data"]
    if results.retuned and results.retuned.on_new_rows:
        return "recent labelled data"
    paths = [data["path"]] if isinstance(data.get("path"), str) else data.get("path") or []
    return words.in_words([PurePath(each).name for each in paths]) or (
        "a database" if "sql" in data else "a table in Python"
    )


def page(results: Results) -> str:
    ends = [end for row in results.ranking for end in row.interval]
    searched = [(row, row.search) for row in results.ranking if row.search][:MOST_SEARCHES]
    context = {
        "results": results,
        "stored": results.featured,
        "shipped": results.row(results.shipped),
        "origin": _origin(results),
        "verdict": verdict.verdict(results),
        "sums": sums.sums_of(results),
        "may_claim": sums.may_claim_saving(results),
        "cases": verdict.cases(results),
        "period_words": verdict.period_words(results),
        "sliders": controls.sliders(results),
        "pair": controls.side_by_side(results),
        "if_off": what_ifs.about_sensitivity(results) + what_ifs.about_assumptions(results),
        "tuning": what_ifs.about_tuning(results),
        "columns": tables.leaderboard_columns(results, wide=True),
        "scale": (min(ends), (max(ends) - min(ends)) or 1),
        "charts": list(filter(None, [charts.ratio_chart(results), *charts.decision_charts(results)])),
        "searches": [(row, charts.search_chart(row.name, search, results)) for row, search in searched],
        "importances": [(each.feature, each.cost) for each in results.explanation.importances[:MOST_BARS]],
        "coefficients": _coefficients(results)[:MOST_BARS],
        "config": yaml_text(results.config)[:50_000],
    }
    return _templates().get_template("report.html").render(context)


def evaluation_page(found: Evaluation) -> str:
    chart = charts.calibration_chart(found.name, found.calibration, found.positive)
    drift = [(each.feature, each.psi) for each in sorted(found.drift, key=lambda each: -each.psi)[:MOST_BARS]]
    template = _templates().get_template("evaluation.html")
    return template.render(found=found, verdict=later.evaluation_verdict(found), chart=chart, drift=drift)


def comparison_page(found: Comparison) -> str:
    return _templates().get_template("comparison.html").render(found=found, later=later)
