"""The step Analyse: its list, its forms, its results and downloads, and what a request may not name."""

import html
import io
import json
import re
import shlex
import threading
from pathlib import Path
from typing import Annotated

import flask
import pandas as pd
import pytest

import assocnet
from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.calls.catalogue import create_call, list_commands
from assocnet.analyses.options import GroupBy
from assocnet.analyses.registry import ANALYSES
from assocnet.config.options import Option
from assocnet.core.progress import track_progress
from assocnet.web.ui.analysing import routes
from assocnet.web.ui.analysing.calls import select_page_fields
from tests.helpers import run_cli
from tests.web.accessibility import check_accessibility
from tests.web.survey import simulate_survey_answers
from tests.web.ui.driver import open_client, open_page, wait_until_idle

SCRIPT_TAG = "<script>x</script>"
SETTINGS = """inputs = "data/*.csv"
only = "load"
attribute = {location = "location", age = "age", team = "team"}
"""


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("analyse")
    (directory / "data").mkdir()
    simulate_survey_answers().replace({"ship": SCRIPT_TAG}).to_csv(directory / "data/answers.csv", index=False)
    (directory / "assocnet.toml").write_text(SETTINGS)
    with open_client(directory) as client:
        assert "has not been built yet" in client.get("/analyse").text
        assocnet.build().close()
    return directory


@pytest.fixture
def client(directory):
    with open_client(directory) as client:
        yield client
    (directory / "assocnet.toml").write_text(SETTINGS)


def get_result(client, url):
    if "data-job" in (text := client.get(url).text):
        client.wait_for_jobs()
        text = client.get(url).text
    return text


def extract_text(pattern, page):
    return html.unescape(re.search(pattern, page, re.DOTALL)[1])


def read_csv(response):
    assert response.status_code == 200, response.text
    return pd.read_csv(io.BytesIO(response.data))


@pytest.mark.slow
def test_list_has_suggestions_and_needs(client):
    page = client.get("/analyse").text
    assert '<a href="/analyse/compare?by=location&amp;themes=true&amp;run=1">Themes by location</a>' in page
    assert "Themes by team" not in page  # only one team is large enough
    assert re.search("Agreement of two data sets</a></dt><dd>It needs two data sets", page)
    for url in re.findall(r'<dt><a href="([^"]+)"', page):
        assert client.get(html.unescape(url)).status_code == 200, url


@pytest.mark.slow
def test_shown_command_and_python_give_the_downloaded_table(client):
    url = "/analyse/norms?words=city&top=3&where=location=town&where.low.age=20&where.high.age=&reverse=&run=1"
    page = get_result(client, url)
    download = client.get(f"{url}&download=result.table")
    command_line = extract_text('id="command-line">(.*?)</pre>', page)
    assert command_line == "assocnet norms city --top 3 --where location=town --where age=20.."
    assert run_cli(*shlex.split(command_line)[1:], "--format", "csv").stdout.splitlines() == (
        download.data.decode("utf-8-sig").splitlines()
    )
    namespace = {}
    exec(extract_text('id="python-call">(.*?)</pre>', page), namespace)
    namespace["source"].close()
    pd.testing.assert_frame_equal(namespace["table"], read_csv(download), check_dtype=False)


@pytest.mark.slow
def test_downloads_follow_the_rules_of_files(client):
    assert "<table" in get_result(client, "/analyse/norms?where=team=solo&run=1")
    response = client.get("/analyse/norms?where=team=solo&run=1&download=result.table")
    assert response.status_code == 400
    assert "could be recognised" in response.text
    assert client.get("/analyse/respondents?stimulus=city&run=1&download=result.table").status_code == 400
    assert "Add to report" not in get_result(client, "/analyse/respondents?stimulus=city&run=1")
    assert (
        len(read_csv(client.get("/analyse/respondents?stimulus=city&min_group=0&run=1&download=result.table"))) == 200
    )
    page = get_result(client, "/analyse/query?query=groups&param.attribute=team&run=1").partition('id="result"')[2]
    assert "main" in page.partition("<tbody>")[2].partition("</tbody>")[0]
    assert "solo" not in page


@pytest.mark.slow
def test_figure_equals_that_of_the_command(client, tmp_path):
    url = "/analyse/zones?stimulus=city&plot_width=column&run=1&download=result.figure&format=svg"
    run_cli("zones", "city", "--plot-width", "column", "--plot", tmp_path / "expected.svg")
    assert client.get(url).data == (tmp_path / "expected.svg").read_bytes()


@pytest.mark.slow
def test_own_file_is_a_download_and_leaves_nothing(client):
    names = set(Path().iterdir())
    response = client.get("/analyse/dictionary?file_format=html&run=1&download=file")
    assert response.headers["Content-Disposition"] == "attachment; filename=dictionary.html"
    assert html.escape(SCRIPT_TAG) in response.text
    assert set(Path().iterdir()) == names


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("norms?db=other.db", "does not take the option db"),
        ("export?path=x.csv", "does not take the option path"),
        ("export?file_format=/../x", "Unknown file format"),
        ("zones?save_wording=x.toml", "does not take"),
        ("siblings?corpus=data/answers.csv&store=true", "does not take"),
        ("pairs?file=../x.csv", "outside"),
        ("pairs?word=~/x.csv", "outside"),
        ("types?ngrams={outside}/*", "outside"),
        ("types?ngrams=lin?/*", "outside"),
        ("select-drm?avoid=a,{outside}/x", "outside"),
        ("themes?text_model={outside}", "outside"),
        ("query?query=RETURN 1", "Unknown query"),
        ("import?model=m&triples=data/answers.csv", "command line only"),
        ("norms?top=0", "“Top” must be at least 1"),
        ("norms?top=x", "“Top” must be an integer"),
    ],
)
def test_invalid_request_is_an_error_under_the_form(client, tmp_path, query, expected):
    (tmp_path / "x").touch()
    Path("link").unlink(missing_ok=True)
    Path("link").symlink_to(tmp_path)
    response = client.get(f"/analyse/{query.format(outside=tmp_path)}&run=1")
    assert response.status_code == 400
    assert expected in extract_text('class="message" role="alert">(.*?)</p>', response.text)
    assert not client.study.jobs.list_jobs()


def test_no_page_option_writes_a_file():
    for command in list_commands().values():
        for name, field in select_page_fields(command.fields).items():
            assert not (name.startswith("save_") or field.option.metavar in ("ADDRESS", "PATH|URL")), name


@pytest.mark.slow
def test_get_downloads_no_model(client):
    assert "Allow the download and run" in client.get("/analyse/themes?text_model=some/model&run=1").text
    client.get("/analyse/themes?text_model=some/model&run=1&download=result.table")
    assert not client.study.jobs.list_jobs()


def test_upload_never_becomes_an_input_of_the_build(client):
    upload = (io.BytesIO(b"word,other\nmusic,vinyl\n"), "../pairs.csv")
    response = client.submit_form("/analyse/pairs/upload", option="file", file=upload, query="cosine=false")
    assert '<option value="uploads/pairs.csv" selected>' in response.text
    url = f"/analyse/pairs?{response.request.query_string.decode()}&run=1&download=result.table"
    assert read_csv(client.get(url))["other"].tolist() == ["vinyl"]
    Path("uploads/pairs.csv").write_text("word,other\nmusic,stream\n")
    assert read_csv(client.get(url))["other"].tolist() == ["stream"]


def test_result_offers_its_entry_and_logs_a_comparison(client):
    url = "/analyse/reactions?by=location&run=1"
    page = get_result(client, url)
    assert SCRIPT_TAG not in page
    arguments = json.loads(extract_text('name="arguments" value="(.*?)"', page))
    assert create_call("reactions", arguments).values == {"by": "location"}
    assert extract_text('name="return_to" value="(.*?)"', page) == url
    Path("assocnet.toml").write_text(
        f'{SETTINGS}[[analysis]]\ncommand = "reactions"\nby = "location"\noutput = "a.csv"'
    )
    assert "In the report" in get_result(client, url)
    with client:
        client.get(url)
        assert flask.g.shows_comparison
        get_result(client, "/analyse/reactions?run=1")
        assert not flask.g.shows_comparison


@pytest.mark.slow
def test_result_follows_the_files(tmp_path):
    (tmp_path / "assocnet.toml").write_text('inputs = "a.csv"\nonly = "load"')
    with open_client(tmp_path) as client:
        for word in ("cat", "mouse"):
            Path("a.csv").write_text(f"respondent,stimulus,reaction\n1,dog,{word}\n2,dog,{word}\n")
            assert read_csv(client.get("/analyse/norms?run=1&download=result.table"))["reaction"].tolist() == [word]


@pytest.mark.slow
def test_new_analysis_has_a_page_with_progress(client, monkeypatch, request):
    is_released = threading.Event()
    monkeypatch.setattr(routes, "_DIRECT_RESULT_TIMEOUT_SECONDS", 0)
    request.addfinalizer(lambda: ANALYSES.pop("count_letters"))

    @register_analysis("letters", Task.ANSWERS)
    def count_letters(
        context: AnalysisContext, factor: Annotated[int, Option("A multiplier.")] = 1, by: GroupBy = None
    ) -> Result:
        """Count some letters."""
        for _ in track_progress(range(30_000), "Letters"):
            if is_released.wait(0.01):
                break
        return Result(pd.DataFrame({"letters": [21 * factor]}), [f"There are {21 * factor} letters."])

    assert '<a href="/analyse/letters">Letters</a>' in client.get("/analyse").text
    assert '<option value="location"' in client.get("/analyse/letters").text
    url = "/analyse/letters?factor=2&run=1"
    client.submit_form(extract_text('data-job="(.*?)"', client.get(url).text) + "/cancel")
    client.wait_for_jobs()
    assert "was cancelled" in client.get(url).text
    is_released.set()
    assert "There are 42 letters." in get_result(client, url)


@pytest.mark.slow
def test_form_runs_in_a_browser(browser, directory):
    with open_page(browser, directory) as page:
        page.get_by_role("link", name="Reactions to each stimulus").click()
        page.wait_for_url("**/norms")
        page.get_by_label("Words", exact=True).fill("harbour")
        page.get_by_role("button", name="Add another: Words").click()
        page.get_by_label("Words 2").fill("music")
        page.get_by_text("Respondents", exact=True).click()
        page.get_by_label("town").check()
        page.get_by_role("button", name="Run").click()
        page.locator("#result").wait_for()
        wait_until_idle(page)
        assert page.locator("#command-line").text_content() == "assocnet norms harbour music --where location=town"
        assert page.get_by_label("town").is_checked()
        check_accessibility(page)
