"""report.md: short enough for a pull request."""

from selector.core.results.run import Results
from selector.report import tables
from selector.report.segments import segment_table
from selector.report.text import markdown_text as text
from selector.report.text import number
from selector.report.verdict import verdict
from selector.report.what_ifs import about_assumptions, about_sensitivity, about_tuning, about_words

_WRAPPERS = {"alert": "> **Warning:** {}", "lead": "**{}**", "figures": "{}", "plain": "{}"}


def _table(rows: list[list[str]], text_columns: int) -> str:
    rule = ["---" if position < text_columns else "---:" for position in range(len(rows[0]))]
    head, *body = ([text(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])


def _section(title: str, items: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {text(item)}" for item in items)] if items else []


def markdown(results: Results) -> str:
    stored, data = results.featured, results.data
    small = max(len(results.classes), len(results.actions)) <= tables.WIDEST_MATRIX
    features = [f"{each.feature}: {number(each.cost)}" for each in results.explanation.importances[:8]]
    problems = [each.message for each in results.warnings if not each.serious]
    problems += [f"{each.name} failed: {each.error}" for each in results.failed]
    problems += [f"{each.name} is not ranked: {each.reason}." for each in results.dropped]
    searches = [
        f"{row.name}: trial {row.search.best_trial} of {len(row.search.trials)}, {row.search.best_params}"
        for row in results.ranking
        if row.search
    ]
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    blocks = [
        f"# Which model for {text(data.target)}?",
        *(_WRAPPERS[sentence.tone].format(text(sentence.text)) for sentence in verdict(results)),
        "## Ranking",
        _table(tables.leaderboard(results, wide=True), 2),
        f"## Held-out decisions of {text(stored.name)}",
        _table(tables.confusion(stored), 1) if small else _table(tables.dearest_mistakes(stored, about=results), 2),
        _table(tables.class_metrics(stored), 1),
        *(_table(segment_table(name, each, results.has_costs, False), 1) for name, each in results.segments.items()),
        *_section("If the costs are off", about_sensitivity(results) + about_assumptions(results)),
        *_section("What the tuning changed", about_tuning(results)),
        *_section(f"{'Cost' if results.has_costs else 'Mistakes'} added a row when a column is shuffled", features),
        *_section("Telling words", about_words(results)),
        *_section("Searches", searches),
        *_section("Warnings and failures", problems),
        text(f"{data.rows:,} rows, {data.folds} folds, data fingerprint {data.fingerprint}; {versions}."),
    ]
    return "\n\n".join(blocks) + "\n"
