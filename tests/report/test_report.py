import csv
import io
import os
import shutil

import pytest
from markdown_it import MarkdownIt

from selector.core.documents import from_json
from selector.core.results.run import Results
from selector.report import terminal
from selector.report.text import number
from tests.support import make_rows, run

NAMES = ["<script>alert(1)</script>", "[red]", "$5 | $6", "=1+1"]
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    rows = make_rows().rename(columns={"a": "</svg><img src=x onerror=alert(1)>"})
    rows["y"] = rows.y.map({"bad": "<script>", "good": "[red]\x1b[2J"})
    models = [{"model": name} for name in ("logistic", "naive_bayes", "knn", "decision_tree")]
    models[3]["search"] = "auto"
    folder = tmp_path_factory.mktemp("run")
    candidates = dict(zip(NAMES, models, strict=True))
    return run(rows, folder, data={"positive": "<script>"}, candidates=candidates, search={"trials": 6}), folder


def test_names_stay_text_in_markdown(hostile):
    tokens = MarkdownIt().enable("table").parse(hostile[0].report("md"))
    pieces = [child for token in tokens for child in token.children or []]
    assert {piece.type for piece in pieces} == {"text", "strong_open", "strong_close"}
    assert set(NAMES) <= {piece.content for piece in pieces}


def test_names_stay_text_in_a_spreadsheet(hostile):
    assert {row["name"] for row in csv.DictReader(io.StringIO(hostile[0].report("csv")))} == {*NAMES[:3], "'=1+1"}


def test_names_stay_text_in_a_terminal_of_80_columns(hostile, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    terminal.show_run(from_json(Results, hostile[0].results))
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
    assert len(run(make_rows(60_000)).report()) < 200_000 > len(many.report())


@pytest.mark.skipif(not BROWSER and not os.environ.get("CI"), reason="no Chromium on PATH")
def test_the_page_works_in_a_browser(hostile):
    from playwright.sync_api import sync_playwright

    result, folder = hostile
    found, trouble, requests = result.results["sensitivity"], [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())

        def texts(selector):
            return page.locator(selector).all_text_contents()

        names = "#leaderboard tbody td:nth-child(2)"
        assert texts(names) == result.leaderboard.name.tolist()
        for ascending in (True, False):
            page.get_by_role("button", name="Accuracy").click()
            shown = result.leaderboard.set_index("name").accuracy[texts(names)].tolist()
            assert shown == sorted(shown, reverse=not ascending)

        page.locator("#ratio").fill("4")
        leader = next(each for each in found["candidates"] if each["name"] == found["leaders"][4])
        assert texts("#what-if tbody td")[:3] == [
            leader["name"],
            number(leader["cost"][4]),
            number(leader["threshold"][4]),
        ]
        assert list(map(float, texts("#what-if-matrix b"))) == [count for row in leader["matrix"][4] for count in row]
        assert leader["matrix"][4] != leader["matrix"][found["stated"]]

        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.locator("img").count() == 0
    assert (trouble, requests) == ([], [(folder / "report.html").as_uri()])


def test_long_class_names_still_get_their_matrix_in_80_columns(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rows = make_rows(classes=7)
    result = run(rows.assign(y=rows.y + "_kind_of_fault"), costs={"default": 1})
    terminal.show_run(from_json(Results, result.results))
    last = capsys.readouterr().out.splitlines()[-1].split()
    assert last[:2] == ["7", "c6_kind_of_fault"]
    assert sum(map(int, last[2:])) == sum(rows.y == "c6")
