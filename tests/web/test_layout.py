"""The screens of a survey with five long group names and long theme labels, at a phone's and at laptops' widths."""

import numpy as np
import pytest

import assocnet
from assocnet.simulated.survey import simulate_survey
from tests.web.accessibility import check_accessibility
from tests.web.browsing import list_unexplained_columns, open_view, serve_explorer
from tests.web.clipping import check_not_clipped, resize_page

TOWN_PARTIES = ["democrat", "no preference", "other party (please specify)"]
VILLAGE_PARTIES = ["republican", "independent"]


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    people = simulate_survey(300)
    parties = [np.resize(names, len(people)) for names in (TOWN_PARTIES, VILLAGE_PARTIES)]
    people["party"] = np.where(people["location"] == "town", *parties)
    answers = people.filter(regex="^(respondent|party|Q1_)").melt(["respondent", "party"], value_name="reaction")
    answers = answers.dropna().drop(columns="variable").assign(stimulus="american values")
    answers["reaction"] += " responsibility"
    address = tmp_path_factory.mktemp("layout") / "parties.db"
    with (
        assocnet.build(answers, address, attribute={"party": "party"}, only="load") as network,
        serve_explorer(network) as base_url,
        browser.new_context(base_url=base_url) as context,
    ):
        context.set_default_timeout(90_000)
        yield context.new_page()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "arguments"),
    [
        ("groups", {"by": "party", "outcome": "themes"}),
        ("overview", {}),
        ("stimulus", {"by": "party"}),
        ("word", {"word": "american values"}),
    ],
)
def test_screen_leads_with_findings_explains_its_columns_and_clips_nothing(page, view, arguments):
    resize_page(page, 1920)
    assert open_view(page, view, **arguments).status == 200
    check_not_clipped(page)
    assert list_unexplained_columns(page) == []
    assert page.locator("main :is(.findings, table, figure)").first.get_attribute("class") == "findings"


@pytest.mark.slow
def test_phone_names_a_theme_that_differs_within_two_screenfuls(page):
    resize_page(page, 390)
    open_view(page, "groups", by="party", outcome="themes")
    box = page.locator(".findings p", has_text="gave the theme").first.bounding_box()
    assert box["y"] + box["height"] < 2 * page.viewport_size["height"]
    check_accessibility(page)
