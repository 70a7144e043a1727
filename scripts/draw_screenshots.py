"""Redraw the manual's screenshots from the simulated studies. Run as `python -m scripts.draw_screenshots`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.ui import follow_link, open_study, wait_until_idle

IMAGE_DIRECTORY = Path(__file__).resolve().parents[1] / "docs/images"


def build_demo(page: Page, button_name: str) -> None:
    page.get_by_role("button", name=button_name).click()
    wait_until_idle(page)
    follow_link(page, "Build")
    page.get_by_role("button", name="Build the graph").click()
    page.get_by_text("The graph is up to date").wait_for()


def draw_screenshots(browser: Browser, directory: Path) -> None:
    with open_study(browser, directory / "city-survey") as page:
        page.set_viewport_size({"width": 1180, "height": 498})
        build_demo(page, "Open the simulated survey")
        follow_link(page, "Edit themes")
        page.screenshot(path=IMAGE_DIRECTORY / "browser.png")
    with open_study(browser, directory / "demo") as page:
        page.set_viewport_size({"width": 1100, "height": 760})
        build_demo(page, "Open the simulated network")
        page.goto(page.url.replace("/build", "/word?word=doctor"))
        page.screenshot(path=IMAGE_DIRECTORY / "word.png")


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as temporary_directory:
        draw_screenshots(
            playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(temporary_directory)
        )
