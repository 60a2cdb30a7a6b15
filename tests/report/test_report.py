import csv
import io

import pytest
from markdown_it import MarkdownIt

from selector.core.documents import from_json
from selector.core.results.run import Results
from selector.report import terminal
from tests.report.runs import NAMES, hostile_run
from tests.support import make_rows, run


@pytest.fixture(scope="module")
def hostile():
    return hostile_run()


def test_names_stay_text_in_markdown(hostile):
    tokens = MarkdownIt().enable("table").parse(hostile.report("md"))
    pieces = [child for token in tokens for child in token.children or []]
    assert {piece.type for piece in pieces} == {"text", "strong_open", "strong_close"}
    assert set(NAMES) <= {piece.content for piece in pieces}


def test_names_stay_text_in_a_spreadsheet(hostile):
    assert {row["name"] for row in csv.DictReader(io.StringIO(hostile.report("csv")))} == {*NAMES[:3], "'=1+1"}


def test_names_stay_text_in_a_terminal_of_80_columns(hostile, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    terminal.show_run(from_json(Results, hostile.results))
    shown = capsys.readouterr().out
    assert all(name in shown for name in NAMES[1:]) and "<script>" in shown
    assert "\x1b" not in shown and "…" not in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_the_page_stays_small_with_many_rows_and_classes():
    many = run(
        make_rows(2000, classes=40),
        costs={"default": 1},
        threshold={"tuner": "formula"},
        candidates={"naive_bayes": {}},
    )
    assert "dearest cells" in many.report()
    assert len(run(make_rows(60_000)).report()) < 300_000 > len(many.report())


def test_long_class_names_still_get_their_matrix_in_80_columns(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rows = make_rows(classes=7)
    result = run(rows.assign(y=rows.y + "_kind_of_fault"), costs={"default": 1})
    terminal.show_run(from_json(Results, result.results))
    last = capsys.readouterr().out.splitlines()[-1].split()
    assert last[:2] == ["7", "c6_kind_of_fault"]
    assert sum(map(int, last[2:])) == sum(rows.y == "c6")
