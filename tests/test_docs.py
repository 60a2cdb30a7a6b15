"""The README and the manual: their examples run and print what is shown, their links lead somewhere, and their
reference is that of the source. `python -m experiments.manual` brings output and reference up to date.
"""

import re

import pytest

from experiments.manual.examples import run_examples
from experiments.manual.pages import PAGES, ROOT, examples_in, pictures_in
from experiments.manual.reference import COMMANDS, SECTIONS, with_reference
from tests.likeness import differences
from tests.support import imblearn_works

TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
WITH_EXAMPLES = [page for page in PAGES if examples_in(TEXTS[page])]
# What these print rests on no fit, so it is the same under any versions.
EXACT = ("cat ", "selector init ", "selector check ", "selector score ")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
def test_examples_run_and_print_what_is_shown(page, tmp_path):
    text = TEXTS[page]
    if not imblearn_works():
        text = re.sub(r"```yaml\n[^`]*imblearn[^`]*```", "", text)
    for example, printed in zip(examples_in(text), run_examples(text, tmp_path), strict=True):
        if example.shown is None:
            continue
        if all(line.startswith(EXACT) for line in example.code.splitlines()):
            assert printed.split() == example.shown.split(), example.code
        assert differences(example.shown, printed) == [], f"{example.code}\nprinted\n{printed}"
    for picture in pictures_in(text):
        report = (tmp_path / picture.report).read_text(encoding="utf-8")
        assert f'id="{picture.part}"' in report


def test_every_block_is_an_example_its_output_or_plain_text():
    for page, text in TEXTS.items():
        examples = examples_in(text)
        languages = [name for name in re.findall(r"^ *```(\w*)", text, re.MULTILINE)[::2] if name != "text"]
        assert len(languages) == len(examples) + sum(bool(example.shown) for example in examples), page.name


def test_links_lead_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", TEXTS[page], re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    for page, text in TEXTS.items():
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", text)):
            target = (page.parent / file).resolve() if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {file}#{anchor}"


def test_the_reference_has_every_key_and_command_as_the_source_gives_them():
    config, commands = (TEXTS[ROOT / "docs" / "reference" / name] for name in ("config.md", "commands.md"))
    assert set(re.findall(r"<!-- keys of: (\w+)", config)) == set(SECTIONS)
    assert set(re.findall(r"<!-- help of: (\w+)", commands)) == set(COMMANDS)
    assert with_reference(config) == config
    assert with_reference(commands) == commands


SHOWN = """Use blend, a mix of 4 models. Expect a cost of 0.0200 a row, most likely 0.0150 to 0.0260 (95% interval).
In every 1,000 rows: 125 caught, 90 missed and 40 false alarms.
1=  blend  0.0200  85.1%
2=  deep_trees  0.0201  85.0%
"""


@pytest.mark.parametrize(
    ("changes", "is_alike"),
    [
        ({"0.0200": "0.0207", "125": "127", "1=  blend": "1=  deep_trees", "2=  deep_trees": "2=  blend"}, True),
        ({"cost of 0.0200": "cost of 0.0300"}, False),
        ({"125": "60", "90": "155", "40": "400", "85.": "42."}, False),
        (
            {"In every 1,000 rows": "Of 1,000 cases", "Use blend, a mix of": "Take", "false alarms": "wrong flags"},
            False,
        ),
        ({"alarms.": "alarms. warning [drift]"}, False),
    ],
)
def test_shown_output_may_differ_in_last_digits_and_ties_only(changes, is_alike):
    printed = SHOWN
    for old, new in changes.items():
        printed = printed.replace(old, new)
    assert (differences(SHOWN, printed) == []) == is_alike
