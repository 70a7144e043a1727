"""The step Keep, and the report's sections on recorded analyses."""

import hashlib
import io
import json
import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest

from assocnet.config.settings_editing import remove_entry
from assocnet.config.settings_file import read_entries
from assocnet.web.ui.keeping.entries import format_entry_key
from tests.helpers import run_cli, simulate_lists, write_file
from tests.web.accessibility import check_accessibility
from tests.web.ui.driver import open_client, open_page, wait_until_idle
from tests.web.ui.test_build import SETTINGS, write_study

SETTINGS_FILE = Path("assocnet.toml")
COMPARISON = {"by": "gender", "permutations": 99}


@pytest.fixture
def client(tmp_path):
    write_study()
    with open_client(tmp_path) as client:
        yield client


def add_analysis(client, command, arguments, return_to="/keep"):
    return client.submit_form("/keep/add", command=command, arguments=json.dumps(arguments), return_to=return_to)


def prepare_download(client, target, **fields):
    url = client.submit_form("/keep/run", download=target, **fields).request.url
    client.wait_for_jobs()
    return client.get(url).text


def run_entries(*options):
    return {row["output"]: row["status"] for row in json.loads(run_cli("run", *options, "--format", "json").stdout)}


def test_analysis_is_added_once_under_unused_names(client):
    Path("results").mkdir()
    write_file("results/norms-sea.txt", "mine")
    for arguments in [{"words": ["sea"]}, {"words": "sea"}, {"words": ["<b>sea"]}, {"words": ["b sea"]}]:
        page = add_analysis(client, "norms", arguments).text
    add_analysis(client, "compare", COMPARISON | {"where": ["gender=male", "gender=female"], "themes": True})
    add_analysis(client, "export", {"path": "answers.xlsx"})
    assert [next(iter(entry.outputs)) for entry in client.study.read_plan().entries.values()] == [
        "results/norms-sea-2.csv",
        "results/report.html",
        "results/norms-b-sea.csv",
        "results/norms-b-sea-2.csv",
        "results/compare-gender-99-themes-gender-male-gender-female.csv",
        "results/export.xlsx",
    ]
    assert SETTINGS_FILE.read_text().startswith(SETTINGS)
    assert "<b>sea" not in page
    query = "by=gender&amp;permutations=99&amp;themes=true&amp;where=gender%3Dmale&amp;where=gender%3Dfemale&amp;run=1"
    assert f"/analyse/compare?{query}" in client.get("/keep").text


@pytest.mark.parametrize(
    ("command", "arguments", "return_to", "expected"),
    [
        ("norms", {"db": "other.db"}, "/keep", "does not record"),
        ("pairs", {"file": "../pairs.csv"}, "/keep", "outside"),
        ("import", {"model": "a", "triples": "answers.csv"}, "/keep", "changes stored data"),
        ("query", {"query": "MATCH (w) RETURN w"}, "/keep", "Unknown query"),
        ("norms", [], "/keep", "JSON object"),
        ("norms", {}, "//localhost/keep", "return to"),
        ("norms", {}, "/\\localhost", "return to"),
    ],
)
def test_invalid_request_records_nothing(client, command, arguments, return_to, expected):
    response = add_analysis(client, command, arguments, return_to)
    assert response.status_code == 400
    assert expected in response.text
    assert SETTINGS_FILE.read_text() == SETTINGS


def test_output_outside_the_directory_is_refused_and_can_be_removed(client):
    write_file(SETTINGS_FILE, SETTINGS + '[[analysis]] # mine\ncommand = "stimuli"\noutput = "../a.csv"\n')
    assert "outside" in client.submit_form("/keep/run", download="zip").text
    assert not client.study.jobs.list_jobs()
    assert "Remove Diversity of each stimulus" in client.get("/keep").text
    client.submit_form("/keep/remove", entry=format_entry_key(read_entries(SETTINGS_FILE)[0]))
    assert SETTINGS_FILE.read_text() == SETTINGS + "# mine\n"


@pytest.mark.parametrize("index", [0, 1, 2])
def test_removal_keeps_other_entries_and_all_comments(index):
    text = (
        '# a\n[[analysis]] # b\nquery = """\n[[analysis]]\n#text\n"""\n[analysis.where]\nx = "#y" # c\n\n'
        '# d\n[[ analysis ]]\nwords = [\n["x"], # e # f\n]\n[dataset.x]\ninputs = "x" # g\n[[analysis]]\nx = 1 # h'
    )
    expected = tomllib.loads(text)
    del expected["analysis"][index]
    assert tomllib.loads(new_text := remove_entry(text, index)) == expected
    assert re.findall("# (.)", new_text) == list("abcdefgh")


@pytest.mark.slow
def test_study_with_only_a_graph_gets_a_settings_file(client):
    run_cli("build")
    SETTINGS_FILE.unlink()
    assert "Remove Diversity of each stimulus" in add_analysis(client, "stimuli", {}).text


@pytest.mark.slow
def test_report_of_run_has_each_entry_once_and_follows_changes():
    entries = (
        '[[analysis]]\ncommand = "report"\noutput = "report.html"\n'
        '[[analysis]]\ncommand = "respondents"\nmin_group = 0\noutput = "people.csv"\n'
        '[[analysis]]\ncommand = "norms"\nwhere = "gender=other"\nmin_group = 0\noutput = "other.csv"\n'
        '[[analysis]]\ncommand = "compare"\nby = "gender"\noutput = "gender.csv"\n'
        '[[analysis]]\ncommand = "status"\noutput = "status.csv"\n'
    )
    genders = ["other", *["female", "male"] * 10]
    rows = [
        f"{index},sea,{'secret' if gender == 'other' else gender + ' word'},{gender}"
        for index, gender in enumerate(genders)
    ]
    write_file("answers.csv", "\n".join(["respondent,stimulus,reaction,gender", *rows, ""]))
    write_file("withdrawn.txt", "20\n")
    write_file(SETTINGS_FILE, SETTINGS + 'exclude_file = "withdrawn.txt"\n' + entries)
    assert run_entries()["report.html"] == "written"
    report = Path("report.html").read_text()
    assert "Differences between groups: by gender" in report
    assert "Differences by gender" not in report
    assert report.count("The tested sample, by gender") == 1
    assert "Finished at" not in report
    assert "withheld</td>" in report
    assert not re.search(r"Used \d", report)
    assert "“Scores of each respondent” (small groups" in report
    assert "where gender=other” (it can’t" in report
    assert json.loads(Path("assocnet.record.json").read_text())["analyses"][0]["sections"]
    assert hashlib.sha256(Path("answers.csv").read_bytes()).hexdigest() in report
    assert hashlib.sha256(b"20\n").hexdigest() not in report
    write_file(SETTINGS_FILE, remove_entry(SETTINGS_FILE.read_text(), 3))
    assert run_entries() == {"report.html": "written", "people.csv": "same", "other.csv": "same", "status.csv": "same"}
    assert "Differences by gender" in Path("report.html").read_text()


@pytest.mark.slow
def test_downloads_equal_the_outputs_of_run(client, tmp_path_factory, monkeypatch):
    simulate_lists(40).query("position == 1").to_csv("answers.csv", index=False)  # without the slow themes
    add_analysis(client, "compare", COMPARISON)
    assert "save the report" in prepare_download(client, "docx")
    with client.get("/keep/outputs.zip") as response:
        assert response.headers["Content-Disposition"].startswith("attachment")
        archive = zipfile.ZipFile(io.BytesIO(response.data))
    names = [f"results/compare-gender-99.{extension}" for extension in ("csv", "pdf", "txt")]
    names += ["results/report.html", "results/report.docx"]
    assert archive.namelist() == [*names, "assocnet.record.json"]
    assert client.get("/keep/file?name=answers.csv").status_code == 404
    assert run_entries("--check") == dict.fromkeys(names, "same")
    directory = tmp_path_factory.mktemp("copy")
    for name in ("answers.csv", SETTINGS_FILE):
        shutil.copy(name, directory)
    with monkeypatch.context() as patch:
        patch.chdir(directory)
        run_entries()
    assert [name for name in archive.namelist() if archive.read(name) != (directory / name).read_bytes()] == []
    write_file(SETTINGS_FILE, "seed = 1\n" + SETTINGS_FILE.read_text())
    assert client.get("/keep/file?name=results/report.html").status_code == 404


@pytest.mark.slow
def test_edited_output_and_impossible_figure_need_a_choice(client):
    add_analysis(client, "stimuli", {})
    add_analysis(client, "zones", {"stimulus": "sea", "plot_font": "No such font"})
    run_entries()
    write_file("results/stimuli.csv", "mine")
    page = prepare_download(client, "zip")
    assert "was edited" in page
    assert "Keep it without the figure" in page
    assert Path("results/stimuli.csv").read_text() == "mine"
    prepare_download(client, "zip", overwrite=re.search(r'name="overwrite" value="(\w+)"', page)[1])
    assert Path("results/stimuli.csv").read_text().startswith("stimulus")
    client.submit_form("/keep/remove", entry=format_entry_key(read_entries(SETTINGS_FILE)[2]), figure="")
    assert set(run_entries().values()) == {"same", "written"}


@pytest.mark.slow
def test_pages_are_accessible(browser, tmp_path):
    write_study(SETTINGS + '[[analysis]]\ncommand = "stimuli"\noutput = "a.csv"\n')
    run_cli("build")
    with open_page(browser, tmp_path) as page:
        for path in ("/build", "/keep"):
            page.goto(path)
            check_accessibility(page)
        page.get_by_role("button", name="Remove Diversity of each stimulus").click()
        page.get_by_text("You have not added an analysis yet").wait_for()


@pytest.mark.slow
def test_build_and_download_in_a_browser_with_a_restart(browser, tmp_path):
    write_study(SETTINGS + '[[analysis]]\ncommand = "stimuli"\noutput = "a.csv"\n')
    with open_page(browser, tmp_path) as page:
        page.goto("/build")
        page.get_by_role("button", name="Build the graph").click()
        page.get_by_role("button", name="Cancel").click()
        page.get_by_text("The build was cancelled").wait_for()
        page.get_by_role("button", name="Build the graph").press("Enter")
        page.get_by_text("The graph is up to date").wait_for()
    with open_page(browser, tmp_path) as page:
        page.goto("/keep")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the report", exact=True).click()
        wait_until_idle(page)
        check_accessibility(page)
        assert download.value.path().read_bytes() == Path("results/report.html").read_bytes()
