"""The pages, and the examples and pictures in their Markdown.

A block of `sh`, `python` or `yaml` is an example, and an `output` block right after it holds what it printed. A block
of `text` is only shown: it installs something, or needs a server. A picture of a report is declared on the line above
it, with the id of the part to show: <!-- picture: runs/spam/report.html verdict -->
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_EXAMPLE = re.compile(
    r'^```(?P<language>sh|python|yaml)(?: title="(?P<file>[^"]+)")?\n(?P<code>(?s:.*?))^```\n'
    r"(?:\n```output\n(?P<shown>(?s:.*?))^```\n)?",
    re.MULTILINE,
)
_PICTURE = re.compile(r"<!-- picture: (\S+) (\S+) -->\n!\[[^\]]+\]\((.+)\)")


@dataclass(frozen=True)
class Example:
    language: str
    file: str | None  # the name under which the reader saves it
    code: str
    shown: str | None


@dataclass(frozen=True)
class Picture:
    report: str  # from the folder in which the examples start
    part: str
    file: str  # from the page


def examples_in(page: str) -> list[Example]:
    return [Example(**found.groupdict()) for found in _EXAMPLE.finditer(page)]


def pictures_in(page: str) -> list[Picture]:
    return [Picture(*found) for found in _PICTURE.findall(page)]


def with_outputs(page: str, outputs: Sequence[str]) -> str:
    """`outputs` has one for each example. Only those with an `output` block are shown."""
    for found, output in reversed(list(zip(_EXAMPLE.finditer(page), outputs, strict=True))):
        if found["shown"] is not None:
            page = page[: found.start("shown")] + output + page[found.end("shown") :]
    return page
