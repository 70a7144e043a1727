"""What one step of `assocnet ui` shows after another has written its files, on simulated data."""

import html
import logging
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import assocnet
from assocnet.analyses.coding.log import LOG_PATH, read_events
from assocnet.pipeline.build import log_cleaning_summary
from assocnet.simulated.themes import simulate_themes
from assocnet.web.ui.building.worker import _EventHandler
from tests.web.ui.driver import open_client, open_page, wait_until_idle
from tests.web.ui.test_clean import list_suggested, read_page, write_study
from tests.web.ui.test_keep import prepare_download

COMPARISON_URL = "/analyse/compare?by=party&permutations=99&run=1"


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = simulate_themes(theme_count=3, theme_size=7, respondents=80, list_length=5, persistence=0.85)
    answers["party"] = answers["respondent"].str[-1].isin([*"02468"]).map({True: "left", False: "right"})
    answers.assign(stimulus="topic").to_csv("answers.csv", index=False)
    Path("assocnet.toml").write_text('inputs = ["answers.csv"]\nonly = ["themes"]\nattribute = {party = "party"}\n')
    assocnet.build().close()
    return tmp_path


def move_word(client, word):
    assert client.submit_form("/themes/move?stimulus=topic", word=word, target="new", name=word).status_code == 200


def list_events():
    return [event["event"] for event in read_events()]


def download_report(client):
    url = re.search(r'<a href="([^"]*)" download data-focus', prepare_download(client, "html"))[1]
    with client.get(html.unescape(url)) as response:
        return " ".join(response.text.split())


@pytest.mark.slow
def test_result_by_group_is_logged_and_the_report_says_so(directory):
    with open_client(directory) as client:
        move_word(client, "aax")
        assert 'id="result"' in read_page(client, "/analyse/salience?run=1")
        assert list_events() == ["edit"]
        assert 'id="result"' in read_page(client, COMPARISON_URL)
        assert list_events() == ["edit", "comparison"]
        move_word(client, "abx")
        assert "2 edits on a screen that shows no groups, 1 of them after" in download_report(client)


@pytest.mark.slow
def test_download_from_keep_is_logged_as_a_comparison(directory):
    with open_client(directory) as client:
        move_word(client, "aax")
        assert "1 edit on a screen that shows no groups, none of them after" in download_report(client)
        # Writing the report logs a comparison too, which would hide the download's event.
        LOG_PATH.write_text(LOG_PATH.read_text().splitlines(keepends=True)[0])
        client.get("/keep")
        assert list_events() == ["edit"]
        with client.get("/keep/file?name=results/report.html") as response:
            assert response.status_code == 200
        assert list_events() == ["edit", "comparison"]


def test_row_counts_are_not_sent_as_a_warning(caplog):
    cleaning_log = SimpleNamespace(notes=["A note."], count_dropped=lambda: {"blank": 2})
    with caplog.at_level(logging.WARNING, "assocnet"):
        log_cleaning_summary(SimpleNamespace(cleaning_log=cleaning_log, loaded_count=9))
    events = []
    handler = _EventHandler(lambda kind, message: events.append((kind, str(message))))
    for record in caplog.records:
        handler.emit(record)
    assert "Loaded 9 rows" in caplog.text
    assert events == [("warning", "A note.")]


@pytest.mark.slow
def test_without_a_language_it_is_asked_first_and_short_words_are_last(tmp_path):
    lists = [["lazy", "hospital"]] * 12 + [["lazy"]] * 30 + [["lady", "hosptial"]]
    with open_client(write_study(tmp_path, lists=lists)) as client:
        assert list_suggested(client) == ["hosptial", "lady"]
        page = read_page(client, "/clean")
        assert page.count('id="language"') == 1
        assert page.index("First choose the language") < page.index('id="language"') < page.index('id="suggestions"')
        client.submit_form("/clean", language="en")
        assert "First choose the language" not in read_page(client, "/clean")


@pytest.mark.slow
def test_result_page_names_its_tables_and_shows_that_a_download_is_pending(browser, directory):
    with open_page(browser, directory) as page:
        page.goto(COMPARISON_URL)
        wait_until_idle(page)
        assert page.locator("#field-show option").first.inner_text() == "Default: main table"
        assert page.locator("#field-show-help").inner_text().startswith("This analysis also has: overall")
        routes = []
        page.route("**/*format=pdf", lambda route: routes.append(route))
        with page.expect_download() as download:
            page.get_by_role("link", name="PDF").click()
            page.get_by_text("preparing the file").wait_for()
            while not routes:
                page.wait_for_timeout(10)
            routes[0].continue_()
        assert re.fullmatch(r"compare.*\.pdf", download.value.suggested_filename)
        assert download.value.path().read_bytes().startswith(b"%PDF")
        page.get_by_text("preparing the file").wait_for(state="detached")


@pytest.mark.slow
def test_study_without_attributes_or_lists_says_what_to_do(tmp_path):
    (tmp_path / "assocnet.toml").write_text('inputs = ["answers.csv"]\nonly = ["load"]\n')
    rows = "".join(f"p{number},sea,wave\np{number},sun,hot\n" for number in range(12))
    (tmp_path / "answers.csv").write_text(f"respondent,stimulus,reaction\n{rows}")
    with open_client(tmp_path) as client:
        assocnet.build().close()
        assert "To compare groups, name the column" in client.get("/analyse").text
        assert re.search(r"no such lists\.\s+You can group", read_page(client, "/themes"))


@pytest.mark.slow
def test_simulated_survey_has_the_groups_that_it_promises(tmp_path):
    with open_client(tmp_path) as client:
        client.submit_form("/open/demo", demo="survey")
        assocnet.build().close()
        assert "Themes by location" in client.get("/analyse").text
