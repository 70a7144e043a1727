"""The tutorial, from a list of words through participants in a browser to a scheduled build and its report."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import assocnet
from tests.helpers import ROOT, get_rows, run_cli
from tests.web.collecting.driver import complete_questionnaire

TUTORIAL = (ROOT / "docs/collecting-tutorial.md").read_text("utf-8")
PARTICIPANT_COUNT = 8


@contextmanager
def start_command(*arguments):
    command = [sys.executable, "-m", "assocnet", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for_line(process, pattern):
    lines = []
    for line in process.stderr:
        if match := re.search(pattern, line):
            return match[0]
        lines.append(line)
    raise AssertionError("".join(lines))


def write_design():
    Path("words.txt").write_text(re.search("```text\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    run_cli(*re.search("assocnet (collect init .*)", TUTORIAL)[1].split())
    path = Path("assocnet.toml")
    text = re.sub(r'consent = """\s*"""', 'consent = "May we keep your answers?"', path.read_text("utf-8"))
    path.write_text(re.sub(r'# *(practice = |\{ ?name = "gender")', r"\1", text), "utf-8")


def take_part(browser, url, index):
    """Return the participant's withdrawal code."""
    with browser.new_context() as context:
        page = context.new_page()
        answers = ["water", ["light", "dark"][index % 2], f"only{'abcdefgh'[index]}"]
        assert complete_questionnaire(page, url, lambda _: answers, [["female", "male"][index % 2]]) == "done"
        return page.locator("#withdrawal-code").inner_text()


@pytest.mark.slow
def test_answers_reach_the_scheduled_report_and_a_withdrawal_leaves_it(browser):
    write_design()
    with start_command("collect", "serve", "--port", "0") as server:
        url = wait_for_line(server, r"http://\S+")
        codes = [take_part(browser, url, index) for index in range(PARTICIPANT_COUNT)]
        assert [row["respondents"] for row in get_rows("collect", "status")] == [6] * 4
        run_cli("build")
        run_cli("report", "report.html", "--record")
        assert "onlya" in Path("report.html").read_text("utf-8")
        Path("report.html").unlink()
        with browser.new_context() as context:
            assert context.request.post(f"{url}api/withdraw", data={"code": codes[0]}).status == 204
        with start_command("schedule", "@daily", "--run", "--now") as scheduler:
            wait_for_line(scheduler, "The next build is at")
    report = Path("report.html").read_text("utf-8")
    assert "onlyb" in report and "onlya" not in report
    with assocnet.open() as network:
        answers = network.answers()
    assert (len(answers), set(answers["gender"])) == (9 * (PARTICIPANT_COUNT - 1), {"female", "male"})
