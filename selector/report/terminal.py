"""Results go to standard output; progress and warnings go to standard error."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from selector.core.documents import json_text
from selector.core.notices import Note, Notice
from selector.core.progress import Progress
from selector.core.results.evaluation import Evaluation
from selector.core.results.figures import Figures, MatrixRanking
from selector.core.results.run import Results
from selector.report import tables
from selector.report.limits import constraint_text
from selector.report.text import METRIC_NAMES, number, percent, printable, score, short
from selector.report.verdict import about_assumptions, about_sensitivity, about_words, verdict

FIRST_LINE_SECONDS, LINE_SECONDS = 3, 10
_STYLES = {"alert": "bold red", "lead": "bold", "plain": ""}


def _console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="replace")
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def say(text: str, style: str = "", wrap: bool = True) -> None:
    for line in text.split("\n"):
        _console().print(Text(printable(line), style), soft_wrap=not wrap)


def aside(text: str, style: str = "") -> None:
    for line in text.split("\n"):
        _console(stderr=True).print(Text(printable(line), style), soft_wrap=True)


def _sentence(text: str, style: str = "") -> None:
    say(printable(text), style)


def show_json(results: object) -> None:
    sys.stdout.write(json_text(results))


def show_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        kind = "note" if isinstance(notice, Note) else "warning"
        aside(printable(f"{kind} [{notice.code}]: {notice.message}"), "" if kind == "note" else "yellow")


def show_problems(results: Results, already: Collection[str]) -> None:
    """Those whose message has not been shown `already`."""
    show_notices(each for each in results.warnings if each.message not in already)
    for note in results.notes:
        if note not in already:
            aside(printable(f"note: {note}"))
    for failure in results.failed:
        aside(printable(f"failed: {failure.name}: {failure.error}"), "red")


@contextmanager
def progress(most: int) -> Iterator[Callable[[Progress], None]]:
    """A counter on a terminal, and a line now and then in a log. No thread, since workers are forked."""
    live, next_line = sys.stderr.isatty(), time.monotonic() + FIRST_LINE_SECONDS

    def advance(now: Progress) -> None:
        nonlocal next_line
        if live or time.monotonic() > next_line:
            next_line = time.monotonic() + LINE_SECONDS
            left = "" if now.seconds_left is None else f", about {_duration(now.seconds_left)} left"
            line = f"  {now.done:,} of {now.expected:,} fits{left}"
            print(f"{line:50}\r" if live else f"{line}\n", end="", file=sys.stderr, flush=True)

    if most:
        aside(f"Cross-validating: up to {most:,} fits")
    try:
        yield advance
    finally:
        if live:
            print(" " * 50, end="\r", file=sys.stderr)


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def _table(rows: list[list[str]], text_columns: int) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), collapse_padding=True)
    for position, title in enumerate(rows[0]):
        is_text = position < text_columns and title != "#"
        table.add_column(
            Text(printable(title)), justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text
        )
    for row in rows[1:]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    say("")
    _console().print(table)


def _matrix(figures: Figures, title: str) -> None:
    say("")
    for rows in (tables.confusion(figures), *tables.numbered_confusion(figures)):
        if sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) - 2 <= _console().width:
            _sentence(f"Confusion matrix of {title}", "bold")
            _table(rows, 1)
            return
    _sentence(f"Dearest cells in the confusion matrix of {title}", "bold")
    _table(tables.dearest_mistakes(figures), 2)


def show_run(results: Results) -> None:
    for sentence in verdict(results):
        _sentence(sentence.text, _STYLES[sentence.tone])
    for text in [*about_sensitivity(results)[:1], *about_assumptions(results)]:
        _sentence(text)
    _table(tables.leaderboard(results, wide=_console().width >= 140), 2)
    for failure in results.failed:
        _sentence(f"Not ranked: {failure.name} failed.")
    for each in results.dropped:
        _sentence(f"Not ranked: {each.name}; {each.reason}.")
    for text in about_words(results):
        _sentence(text)
    repeats = results.data.repeats
    means = f" (mean of {repeats} repeats)" if repeats > 1 else ""
    _matrix(results.featured, f"{results.featured.name} on held-out rows{means}")


def show_scores(results: MatrixRanking) -> None:
    row, metric = results.ranking[0], results.rank_by
    lead = "" if metric == "cost" else f"{METRIC_NAMES[metric]} {score(row.metric(metric))}, "
    _sentence(
        f"{row.name} ranks first: {lead}total cost {short(row.total_cost)} ({number(row.cost)} a row), "
        f"saving {percent(row.savings, 0)} against the best constant decision.",
        "bold",
    )
    _table(tables.leaderboard(results, wide=_console().width >= 140), 2)
    _matrix(row, row.name)


def show_evaluation(found: Evaluation) -> None:
    promised, (low, high) = found.promised, found.interval
    span = "" if promised.low is None else f" ({number(promised.low)} to {number(promised.high)})"
    _sentence(
        f"On {found.rows:,} new rows, {found.name} cost {number(found.cost)} a row (95% interval "
        f"{number(low)} "
        f"to {number(high)}); the promise was {number(promised.value)}{span}.",
        "bold",
    )
    _sentence(
        f"Savings {percent(found.savings)}, recall {score(found.recall)}, precision {score(found.precision)}, "
        f"Brier score {score(found.brier)}."
    )
    if reweighted := found.at_prevalence:
        _sentence(f"Reweighted to `prevalence`, as the promise is, they cost {number(reweighted.cost)} a row.")
    if incumbent := found.incumbent:
        saving = incumbent.saving
        _sentence(
            f"The incumbent, {incumbent.name}, cost {number(incumbent.cost)}: the saving is "
            f"{number(saving.value)} a row ({number(saving.low)} to {number(saving.high)})."
        )
    for constraint in found.constraints:
        _sentence(f"Constraint: {constraint_text(constraint)}.")
    drifted = [each.feature for each in found.drift if each.drifted]
    _sentence(f"Drifted features: {', '.join(drifted) or 'none'}.")
    _matrix(found, found.name)
    pairs = zip(found.calibration.predicted, found.calibration.observed, strict=True)
    say("\nCalibration", "bold")
    _table([["Predicted", "Observed"], *([percent(predicted), percent(observed)] for predicted, observed in pairs)], 0)
