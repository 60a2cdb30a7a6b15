import os
import shlex
import shutil
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest

import selector
from selector.report.text import number
from tests.report.runs import KINDS
from tests.support import by_name, make_rows

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not BROWSER and not os.environ.get("CI"), reason="no Chromium on PATH")
# Elements that reach past the page's edge, text that spills out of its cell, and chart labels that are cut off.
OVERFLOWING = """() => [...document.querySelectorAll("body *")].filter((each) => {
    const box = each.getBoundingClientRect();
    if (!box.width || (each.closest("svg") && each.tagName !== "text")) return false;
    const frame = (each.closest("svg") ?? document.documentElement).getBoundingClientRect();
    const spills = each.matches("td, th, li, .tile") && each.scrollWidth > each.clientWidth + 1;
    return spills || box.left < frame.left - 1 || box.right > frame.right + 1;
}).map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    @cache
    def make(kind):
        folder = tmp_path_factory.mktemp("run")
        return KINDS[kind](folder), folder / "report.html"

    return make


@pytest.fixture(scope="module")
def opened():
    from playwright.sync_api import sync_playwright

    @contextmanager
    def open_page(file):
        page, trouble, requests = browser.new_page(), [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        yield page
        assert page.locator("img").count() == 0 and (trouble, requests) == ([], [file.as_uri()])
        page.close()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        yield open_page


def assert_fits(page):
    for width, media in ((1280, "screen"), (800, "screen"), (375, "screen"), (700, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate(OVERFLOWING) == [], width


def numbers(place):
    return [float(text.replace(",", "")) for text in place.locator(".matrix b").all_text_contents()]


def cells(row):
    return [count for counts in row["confusion"].values() for count in counts.values()]


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_overflows_fails_or_leaves_the_page(made, opened, kind):
    file = made(kind)[1]
    with opened(file) as page:
        assert_fits(page)
        targets = [link.get_attribute("href") for link in page.locator("nav a").all()]
        assert all(page.locator(target).count() == 1 for target in targets) and file.stat().st_size < 2e6


def test_the_pages_of_an_evaluation_and_a_comparison(made, opened, tmp_path):
    result = made("holdout")[0]
    evaluation, comparison = (
        result.evaluate(make_rows(seed=1), by="kind"),
        selector.compare(result, made("two classes")[0]),
    )
    for found, figure in ((evaluation, evaluation["cost"]), (comparison, comparison["runs"][1]["priced"])):
        (tmp_path / "page.html").write_text(found.report(), "utf-8")
        with opened(tmp_path / "page.html") as page:
            assert number(figure) in page.locator(".tiles").inner_text()
            assert_fits(page)


def test_the_dark_theme_is_for_screens(made, opened):
    with opened(made("two classes")[1]) as page:
        colours = []
        for media in ("screen", "print"):
            page.emulate_media(color_scheme="dark", media=media)
            colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert colours == ["rgb(18, 22, 28)", "rgb(255, 255, 255)"]


@pytest.mark.parametrize(
    ("kind", "label", "tolerance"),
    [
        ("two classes", "threshold", 0),
        ("two classes", "miss", 0.01),
        ("actions", "“lost”", 0.06),
        ("actions", "max share", 0.06),
    ],
)
def test_a_slider_gives_what_its_command_gives(made, opened, kind, label, tolerance):
    """The threshold's figures are exact. The others leave out the last step of tuning."""
    result, file = made(kind)
    with opened(file) as page:
        panel = page.locator(".slider").filter(has=page.locator("label", has_text=label))
        slider, before = panel.locator("input"), numbers(panel)
        assert before == pytest.approx(cells(by_name(result)[result.model.name]), abs=1)
        for step in (-3, 2):
            slider.fill(str(int(slider.get_attribute("value")) + step))
            *_, option, override = shlex.split(panel.locator("pre").inner_text())
            expected = by_name(result.retune([override]))[result.model.name]
            shown = float(panel.locator("[data-shows=result]").inner_text().split()[0])
            assert option == "--set" and shown == pytest.approx(expected["cost"], rel=tolerance + 0.005)
            assert before != numbers(panel) == pytest.approx(cells(expected), abs=1 + tolerance * sum(before))


def test_the_slider_and_the_sentences_name_the_same_leaders(made, opened):
    result, file = made("hostile")
    with opened(file) as page:
        panel = page.locator(".slider", has_text="miss:")
        for step in (0, 9, 32):
            panel.locator("input").fill(str(step))
            assert (
                panel.locator("[data-shows=leader]")
                .inner_text()
                .startswith(result.results["sensitivity"]["leaders"][step])
            )


def test_any_two_candidates_stand_side_by_side_and_the_ranking_sorts(made, opened):
    result, file = made("hostile")
    ranking = result.results["ranking"]
    with opened(file) as page:
        for choice, place in zip(page.locator("#pair select").all(), (0, 3), strict=True):
            choice.select_option(index=place)
        assert page.locator("#pair .plain tbody tr").first.locator("td").all_text_contents() == [
            number(ranking[n]["cost"]) for n in (0, 3)
        ]
        assert numbers(page.locator("#pair")) == cells(ranking[0]) + cells(ranking[3])
        gap = ranking[3]["behind_winner"]
        assert f"{number(gap['low'])} to {number(gap['high'])}" in page.locator("#gap").inner_text()

        names = page.locator("#leaderboard .name")
        assert names.all_text_contents() == result.leaderboard.name.tolist()
        for ascending in (True, False):
            page.get_by_role("button", name="Accuracy").click()
            shown = result.leaderboard.set_index("name").accuracy[names.all_text_contents()].tolist()
            assert shown == sorted(shown, reverse=not ascending)


def test_a_chart_is_read_by_keyboard_and_by_pointer(made, opened):
    result, file = made("two classes")
    curve = result.results["curves"]["calibration"]
    expected = [f"{x:.1%}, observed rate {y:.1%}" for x, y in np.column_stack(list(curve.values()))]
    with opened(file) as page:
        figure = page.locator("figure", has_text="Calibration")
        figure.locator("> svg").focus()
        for key, at in (("ArrowRight", 0), ("ArrowRight", 1), ("End", -1)):
            page.keyboard.press(key)
            assert figure.locator("output").inner_text().endswith(expected[at])
        figure.locator("> svg circle.points").nth(4).hover(force=True)
        assert figure.locator("output").inner_text().endswith(expected[4])
