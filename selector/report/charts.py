"""Which charts the report has, and what each one shows."""

from itertools import accumulate

from selector.core.results.figures import CalibrationCurve
from selector.core.results.run import Results
from selector.core.results.search import SearchResult
from selector.report.sums import may_claim_saving
from selector.report.svg import Axis, Chart, Series, chart
from selector.report.text import METRIC_NAMES, percent

MOST_LINES = 4
MOST_TRIALS = 300


def _share(title: str) -> Axis:
    return Axis(title, (0, 1), label=lambda value: percent(value, 0), reading=percent)


def ratio_chart(results: Results) -> Chart | None:
    if not (found := results.sensitivity):
        return None
    ratios, by_name = found.ratios, {each.name: each for each in found.candidates}
    names = list(dict.fromkeys([results.featured.name, results.winner, found.below, found.above, *by_name]))
    lines = [
        Series(name, ratios, by_name[name].cost, f"s{n}")
        for n, name in enumerate([name for name in names if name][:MOST_LINES])
    ]
    return chart(
        "Cost over ratios",
        "Thresholds are tuned again at each ratio. Lower is better.",
        Axis("Cost of a miss, in false alarms", log=True),
        Axis("Cost a row"),
        [
            Series("no model", ratios, found.constant, "guide"),
            *reversed(lines),
            Series("your ratio", [ratios[found.stated]], [lines[0].y[found.stated]], "mark"),
        ],
    )


def decision_charts(results: Results) -> list[Chart]:
    curves, stored, charts = results.curves, results.featured, []
    if (by_threshold := curves.by_threshold) and results.has_costs and stored.threshold is not None:
        constant = results.yardstick.cost if results.yardstick else None
        lines = [
            Series("no model", [0, 1], [constant] * 2, "guide"),
            Series(stored.name, by_threshold.threshold, by_threshold.cost, "s0"),
            Series("chosen", [stored.threshold], [stored.cost], "mark"),
        ]
        caption = "A flat valley means that the exact threshold matters little."
        charts.append(chart("Cost against threshold", caption, Axis("Threshold", (0, 1)), Axis("Cost a row"), lines))
    if (
        (by_flags := curves.by_flags)
        and results.has_costs
        and may_claim_saving(results)
        and stored.savings is not None
        and stored.flagged is not None
    ):
        saved = [each for each in (*by_flags.savings, stored.savings) if each is not None]
        rows, best = results.data.judged_rows, max(*saved, 0.1)
        lines = [
            Series(stored.name, by_flags.flagged, by_flags.savings, "s0"),
            Series("chosen", [stored.flagged * rows], [stored.savings], "mark"),
        ]
        span = (max(min(saved), -best), best * 1.1)
        savings = Axis("Savings", span, label=lambda value: percent(value, 0), reading=percent)
        caption = "What is saved if only the most promising rows are flagged."
        charts.append(chart("Savings against rows flagged", caption, Axis("Rows flagged", (0, rows)), savings, lines))
    if scored := list(enumerate(curves.by_score))[::-1]:
        lines = [Series(each.name, each.recall[:-1], each.precision[:-1], f"s{n}") for n, each in scored]
        caption = "Catching more means that more of the flags are false alarms."
        charts.append(
            chart(
                "Precision and recall",
                caption,
                _share("Recall: share caught"),
                _share("Precision: flags that are right"),
                lines,
            )
        )
        lines = [Series(each.name, each.false_positive_rate, each.recall, f"s{n}") for n, each in scored]
        lines.insert(0, Series("chance", [0, 1], [0, 1], "guide"))
        caption = "The nearer the top left corner, the better the scores separate the classes."
        charts.append(chart("ROC curve", caption, _share("False-positive rate"), _share("Recall: share caught"), lines))
    return [*charts, calibration_chart(stored.name, curves.calibration, results.positive)]


def calibration_chart(name: str, curve: CalibrationCurve, positive: str | None) -> Chart:
    lines = [Series("perfect", [0, 1], [0, 1], "guide"), Series(name, curve.predicted, curve.observed, "s0 dotted")]
    what = "Predicted probability" if positive else "Probability of the likeliest class"
    caption = "On the diagonal, the probabilities can be taken at their word."
    return chart("Calibration", caption, _share(what), _share("Observed rate"), lines)


def search_chart(name: str, search: SearchResult, results: Results) -> Chart:
    done = {trial.number: trial.value for trial in search.trials if trial.value is not None}
    numbers, values = list(done), list(done.values())
    by_loss = search.guide == "log_loss"
    best = list(accumulate(values, min if by_loss or results.rank_by == "cost" else max))
    step = len(done) // MOST_TRIALS + 1
    return chart(
        f"Search for {name}",
        f"{len(done)} of {len(search.trials)} trials ran on every fold; the rest stopped early or failed.",
        Axis("Trial"),
        Axis("Log loss" if by_loss else f"{search.guide.capitalize()} {METRIC_NAMES[results.rank_by]}"),
        [
            Series("best so far", numbers[::step], best[::step], "s0"),
            Series("trial", numbers[::step], values[::step], "points"),
        ],
    )
