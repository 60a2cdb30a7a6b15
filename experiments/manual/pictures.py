"""Takes a picture of a part of a report. It needs Chromium and playwright."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WIDTH, SHARPNESS = 1040, 1.5
FRAMING = "section { padding: 20px } section > h2:first-child { margin-top: 0; padding-top: 0; border: none }"


def take(report: Path, part: str, file: Path) -> None:
    """`part` is the id of a section."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=SHARPNESS)
        page.goto(report.as_uri())
        page.locator(f"#{part}").screenshot(path=file, style=FRAMING)
        browser.close()
