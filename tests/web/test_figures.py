"""The explorer's figures and parameters, and the macros that render any result."""

from pathlib import Path

import pytest

from assocnet.core.numbers.formatting import format_probability
from assocnet.output.html import TEMPLATES
from assocnet.web.explorer import create_explorer
from tests.web.browsing import find_table, open_view
from tests.web.clipping import load_figures

GROUPS_URL = "/groups?by=location&word=city&download=result.figure"


@pytest.mark.slow
@pytest.mark.parametrize("file_format", ["svg", "pdf", "png"])
def test_download_equals_the_saved_figure(survey_page, survey, file_format):
    open_view(survey_page, "groups", by="location", word="city")
    with survey_page.expect_download() as download:
        survey_page.get_by_role("link", name=file_format.upper()).click()
    assert download.value.suggested_filename == f"groups-city-location.{file_format}"
    survey.comparison("location").plot(path := Path(f"expected.{file_format}"), word="city")
    assert Path(download.value.path()).read_bytes() == path.read_bytes()


def test_page_draws_nothing_and_a_figure_is_drawn_once(survey, monkeypatch):
    widths = []

    def record_width(figure, file_format):
        widths.append(figure.style.options.width)
        return b"<svg/>"

    monkeypatch.setattr("assocnet.output.plots.figure.Plot.to_bytes", record_width)
    client = create_explorer(survey._manager).test_client()
    assert (client.get("/groups?by=location&word=city").status_code, widths) == (200, [])
    responses = [client.get(f"{GROUPS_URL}&preview=column&format={name}") for name in ("svg", "svg", "txt")]
    assert widths == [80]
    assert {"default-src 'none'", "sandbox"} <= {*responses[0].headers["Content-Security-Policy"].split("; ")}
    for suffix in ("&preview=poster&format=svg", "s&format=svg", "&format=csv"):
        assert client.get(GROUPS_URL + suffix).status_code == 404


def test_missing_font_is_named_under_the_figure(survey_page, expect, monkeypatch):
    monkeypatch.setattr("assocnet.output.plots.figure.list_missing_characters", lambda text, fonts: {"猫"})
    monkeypatch.setattr("assocnet.output.plots.figure.find_fallback_fonts", lambda characters: [])
    open_view(survey_page, "groups", by="location", word="music")
    load_figures(survey_page)
    expect(survey_page.get_by_role("status")).to_contain_text("Install the free font Noto Sans CJK.")


def test_parameters_are_shown_and_downloaded(survey_page, survey):
    open_view(survey_page, "groups", by="location", stratify="school", word="city")
    section = find_table(survey_page, "Every stimulus")
    section.get_by_text("Parameters").click()
    assert "stratify\nschool" in section.locator(".parameters").inner_text()
    record = survey_page.request.get("/groups" + section.get_by_text("as JSON").get_attribute("href")).json()
    expected = survey.comparison("location", stratify="school")
    assert (record["parameters"], record["build_id"]) == (expected.attrs["parameters"], expected.attrs["build_id"])
    assert record["columns"]["low"] == expected.describe_columns()["low"]


@pytest.mark.slow
def test_macro_renders_a_whole_result_for_a_page_and_for_a_notebook(page, survey):
    result = survey.comparison("location")
    render = TEMPLATES.get_template("parts.html").module.result
    page_html = str(render(result._create_display("table", "sizes"), "?download=result"))
    assert all(f"?download=result.{name}" in page_html for name in ("figure", "table", "sizes"))
    for html in (page_html, result._repr_html_()):
        page.set_content(html)
        assert tuple(page.locator(".findings p").all_inner_texts()) == result.findings
        assert page.locator(".methods li").all_text_contents() == result.references != []
        assert page.locator("td[data-label='q value']").first.inner_text() == format_probability(
            result.table["q_value"][0]
        )
