"""Results go to standard output; progress and warnings go to standard error."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from selector.core.documents import json_text
from selector.core.notices import Note, Notice
from selector.core.progress import Progress
from selector.core.results.comparison import Comparison
from selector.core.results.evaluation import Evaluation
from selector.core.results.figures import Figures, MatrixRanking
from selector.core.results.run import Results
from selector.core.results.segments import Segments
from selector.report import later, tables
from selector.report.segments import segment_table
from selector.report.text import METRIC_NAMES, number, percent, printable, score, short
from selector.report.verdict import Sentence, verdict
from selector.report.what_ifs import about_assumptions, about_sensitivity, about_words

FIRST_LINE_SECONDS, LINE_SECONDS = 3, 10
_STYLES = {"alert": "bold red", "lead": "bold", "figures": "", "plain": ""}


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


def _sentences(sentences: Iterable[Sentence]) -> None:
    for sentence in sentences:
        _sentence(sentence.text, _STYLES[sentence.tone])


def _segments(segments: Segments, has_costs: bool) -> None:
    for column, levels in segments.items():
        _table(segment_table(column, levels, has_costs, with_intervals=False), 1)


def show_finished(
    results: Results,
    notices: Iterable[Notice],
    out: Path,
    as_json: bool,
    shown: Collection[str] = (),
    alone: bool = True,
) -> None:
    """`shown` are the messages of earlier notices. One of several runs says only what went wrong."""
    show_problems(results, shown)
    show_notices(notices)
    if alone:
        show_json(results) if as_json else show_run(results)
    aside(f"Report: {out / 'report.html'}")


def show_run(results: Results) -> None:
    _sentences(verdict(results))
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
    means = f" (rounded mean of {repeats} repeats)" if repeats > 1 else ""
    _matrix(results.featured, f"{results.featured.name} on held-out rows{means}")
    _segments(results.segments, results.has_costs)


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
    _sentences(each for each in later.evaluation_verdict(found) if each.tone != "alert")  # those went before
    _matrix(found, found.name)
    _segments(found.segments, found.has_costs)
    pairs = zip(found.calibration.predicted, found.calibration.observed, strict=True)
    say("\nCalibration", "bold")
    _table([["Predicted", "Observed"], *([percent(predicted), percent(observed)] for predicted, observed in pairs)], 0)


def show_comparison(found: Comparison) -> None:
    _sentences(later.comparison_verdict(found))
    _table(later.comparison_table(found), 2)
    for run in found.runs[1:]:
        if rows := later.differences_table(found.runs[0], run):
            _table(rows, 3)
        for text in later.about_changes(run):
            _sentence(text)
