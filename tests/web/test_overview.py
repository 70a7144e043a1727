"""The explorer's Overview screen, in a real browser."""

import pytest

from tests.web.accessibility import check_accessibility
from tests.web.browsing import download_table, find_table, open_view, read_findings, read_table, serve_explorer


@pytest.mark.slow
def test_few_stimuli_lead_with_their_themes(survey_page, expect, survey):
    open_view(survey_page, "overview")
    assert survey_page.locator("h2").first.inner_text() == "The largest themes of each stimulus"
    assert read_findings(survey_page) == survey.map_themes().findings
    file_name, themes = download_table(survey_page, "city")
    assert (file_name, list(themes["label"])) == ("overview-city.csv", list(survey.map_themes("city").summary["label"]))
    assert read_table(find_table(survey_page, "harbour"))["reaction"].tolist() == ["ship"]  # it has no themes
    titles = ["Reactions", "Themes", "Zones", "Co-occurrence", "Group differences", "Properties"]
    assert sorted(survey_page.locator(".catalogue a").all_inner_texts()) == sorted(titles)
    check_accessibility(survey_page)
    survey_page.get_by_role("link", name="music").click()
    expect(survey_page.locator("h1")).to_have_text("music")


def test_many_stimuli_lead_with_the_network(page, demo):
    with serve_explorer(demo) as base_url:
        page.goto(base_url)
    assert page.locator("h2").first.inner_text() == "The network"
    assert read_table(find_table(page, "Hubs"))["word"].tolist() == demo.hubs(top=12)["word"].tolist()
    titles = ["Reactions", "Embedding neighbours", "Sibling groups", "Group differences"]
    assert page.locator(".catalogue a").all_inner_texts() == titles
