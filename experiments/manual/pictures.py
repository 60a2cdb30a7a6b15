"""Takes a picture of parts of a report. It needs Chromium and playwright."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH, MARGIN, SHARPNESS = 1000, 12, 1.5


def take(report: Path, parts: list[str], file: Path) -> None:
    """From the top of the first of `parts`, which are ids, to the bottom of the last."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser")
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=SHARPNESS)
        page.goto(report.as_uri())
        first, last = (page.locator(f"#{part}").bounding_box() for part in (parts[0], parts[-1]))
        top, bottom = first["y"] + 1, last["y"] + last["height"] + MARGIN  # below the line that divides two parts
        page.screenshot(path=file, full_page=True, clip={"x": 0, "y": top, "width": WIDTH, "height": bottom - top})
        browser.close()
