"""A new user's path through `assocnet ui` on the raw politics export, and the response time of its edits."""

import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.harness import DATA

STIMULI = {"W2": "government", "W3": "american values", "W4": "democrat", "W5": "republican", "W6": "welfare"}
EDIT_COUNT = 10
# The page is busy from an edit's submission until its result has replaced the content. The next frame shows that.
TIMING_SCRIPT = """
    window.editTimes = [];
    let startTime;
    new MutationObserver(() => {
        if (document.body.ariaBusy === "true") startTime = performance.now();
        else ((start) => requestAnimationFrame(() => editTimes.push(performance.now() - start)))(startTime);
    }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });"""


@contextmanager
def open_study(browser, directory):
    """Start `assocnet ui` in a process of its own, and yield a tab on the link that it prints."""
    command = [sys.executable, "-m", "assocnet", "ui", directory, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, browser.new_context() as context:
        try:
            context.set_default_timeout(300_000)
            context.add_init_script(TIMING_SCRIPT)
            page = context.new_page()
            page.goto(re.search(r"http\S+", process.stderr.readline())[0])
            yield page
        finally:
            process.terminate()


def wait_until_idle(page):
    page.wait_for_load_state()
    page.locator("body:not([aria-busy=true]):not(:has([data-job]))").wait_for(state="attached")


def follow_link(page, name):
    page.get_by_role("link", name=name).first.click()
    wait_until_idle(page)


def open_export(page, path):
    """Upload the export, and name its five stimuli and the column of the party."""
    page.get_by_label("Choose files").set_input_files(path)
    names = {f"{prefix}_1…{prefix}_20": word for prefix, word in STIMULI.items()} | {"P2": "party"}
    for columns, name in names.items():
        field = page.get_by_label(f"Name for {columns}", exact=True)
        field.fill(name)
        field.press("Enter")
        wait_until_idle(page)


def download_figure(page):
    """Build, and return the figure of the themes by party."""
    follow_link(page, "Build")
    page.get_by_role("button", name="Build the graph").click()
    page.get_by_text("The graph is up to date").wait_for()
    follow_link(page, "Analyse")
    follow_link(page, "Themes by party")
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").click()
    return download.value.path().read_bytes()


def print_edit_times(name, page):
    page.wait_for_timeout(100)
    times = page.evaluate("editTimes.splice(0)")
    print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms of {len(times)}", flush=True)


def move_word(page):
    page.get_by_role("region", name="Unassigned").get_by_role("checkbox").first.press("Space")
    page.get_by_label("Move to").select_option(page.locator(".themes .card h2").first.inner_text())
    page.get_by_role("button", name="Move", exact=True).click()
    wait_until_idle(page)


def time_edits(page):
    follow_link(page, "Edit themes")
    for _ in range(EDIT_COUNT):
        move_word(page)
    print_edit_times("move a word", page)
    for _ in range(EDIT_COUNT):
        page.get_by_role("button", name="Undo").click()
        wait_until_idle(page)
    print_edit_times("undo", page)
    for stimulus in reversed(STIMULI.values()):
        page.get_by_role("navigation", name="Stimuli").get_by_role("link", name=stimulus).click()
        wait_until_idle(page)
        move_word(page)
    for _ in range(EDIT_COUNT):
        move_word(page)
    print_edit_times("move a word, with all stimuli edited", page)
    follow_link(page, "Clean")
    for _ in range(EDIT_COUNT):
        page.get_by_role("button", name=re.compile("^Accept ")).first.click()
        wait_until_idle(page)
    print_edit_times("accept a spelling", page)


def run_benchmark(working_directory, seed):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        start_time = time.perf_counter()
        with open_study(browser, working_directory) as page:
            open_export(page, DATA / "politics-survey/qualtrics.csv")
            print_edit_times("change a role", page)
            assert download_figure(page).startswith(b"%PDF")
            print(f"from the launch to the figure: {time.perf_counter() - start_time:.1f} s", flush=True)
            time_edits(page)
