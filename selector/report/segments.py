"""Segments as sentences and tables."""

from selector.core.constraints import KINDS
from selector.core.results.segments import DIFFERS, MISSES, WORSE, Finding, Segment, Segments
from selector.report.text import number, percent
from selector.report.words import in_words, quoted

MOST_FIGURES = 2  # in one sentence
_SHARES = {
    "recall": "Recall",
    "precision": "Precision",
    "false_positive_rate": "False-positive rate",
    "flagged": "Flagged",
}
_NAMES = {name: title.lower() for name, title in _SHARES.items()} | {
    "flagged": "the share flagged",
    "cost": "the cost a row",
}


def about_segments(segments: Segments, has_costs: bool) -> list[str]:
    """One sentence for each level that stands out, the gravest first."""
    found = [(column, each) for column, levels in segments.items() for each in levels if each.findings]
    found.sort(key=lambda pair: (all(each.kind == DIFFERS for each in pair[1].findings), -pair[1].total_cost))
    return [
        f"Where {column} is {quoted(level.level)}, {in_words([_finding(each, has_costs) for each in _gravest(level)])}."
        for column, level in found
    ]


def _gravest(level: Segment) -> list[Finding]:
    """The table has stars for the rest."""
    grave = [each for each in level.findings if each.kind != DIFFERS]
    return grave or list(level.findings[:MOST_FIGURES])


def _finding(finding: Finding, has_costs: bool) -> str:
    is_money = finding.metric == "cost" and has_costs
    value, against = map(number if is_money else percent, (finding.value, finding.against))
    if finding.kind == MISSES:
        return f"{KINDS[finding.metric].words} is {value}, which misses the {against} asked"
    name = _NAMES[finding.metric] if is_money or finding.metric != "cost" else "the share of mistakes"
    return f"{name} is {value} against {against} {'without a model' if finding.kind == WORSE else 'elsewhere'}"


def segment_table(column: str, levels: tuple[Segment, ...], has_costs: bool, with_intervals: bool) -> list[list[str]]:
    """A star marks a figure that stands out beyond chance. An interval goes on a line of its own."""
    shares = [name for name in _SHARES if any(getattr(each, name) is not None for each in levels)]

    def cell(level: Segment, metric: str) -> str:
        style = number if metric == "cost" and has_costs else percent
        span = level.interval if metric == "cost" else level.intervals.get(metric)
        star = "*" * any(each.metric in (metric, f"min_{metric}", f"max_{metric}") for each in level.findings)
        below = f"\n{style(span[0])} to {style(span[1])}" if span and with_intervals else ""
        return f"{style(getattr(level, metric))}{star}{below}"

    header = [column, "Rows", "Cost a row" if has_costs else "Mistakes", *(_SHARES[name] for name in shares)]
    return [
        header,
        *([each.level, f"{each.rows:,}", *(cell(each, name) for name in ("cost", *shares))] for each in levels),
    ]
