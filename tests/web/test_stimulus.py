"""The explorer's Stimulus screen, in a real browser."""

import pandas as pd
import pytest

from tests.web.accessibility import check_accessibility
from tests.web.browsing import download_table, find_table, open_view, read_findings, read_table, serve_explorer
from tests.web.clipping import load_figures
from tests.web.survey import VALENCES


def check_download(page, title, expected, file_name, group):
    actual_name, table = download_table(page, title)
    assert (actual_name, set(table["stimulus"]), set(table["group"])) == (file_name, {"city"}, {group})
    pd.testing.assert_frame_equal(table[expected.columns], expected, check_dtype=False)


@pytest.mark.slow
def test_everyone_has_all_four_parts(survey_page, survey):
    open_view(survey_page, "stimulus")
    assert survey_page.inner_text("h1") == "city"
    findings = read_findings(survey_page)
    assert findings[1] == " ".join(["Themes.", *survey.map_themes("city").findings])
    assert [text.partition(".")[0] for text in findings] == [
        "Reactions",
        "Themes",
        "Zones",
        "Co-occurrence",
        "Properties",
    ]
    load_figures(survey_page)
    assert survey_page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4
    themes = survey.map_themes("city").summary[["label", "share"]]
    check_download(survey_page, "Share of the answers", themes, "stimulus-themes-city-everyone.csv", "everyone")
    means = survey.summarize_property("valence").query("stimulus == 'city'")[["mean", "low", "respondents"]]
    check_download(survey_page, "Mean valence", means, "stimulus-means-city-everyone-valence.csv", "everyone")


@pytest.mark.slow
def test_group_has_its_own_zones_and_tree_and_the_common_themes(survey_page, expect, survey):
    open_view(survey_page, "stimulus", word="city", by="location", group="village")
    village = survey.where(location="village")
    for title, name, expected in [
        ("Frequent reactions", "zones", village.classify_zones("city")),
        ("Pairs of the tree", "cooccurrence", village.count_cooccurrences("city", tree=True)),
    ]:
        check_download(survey_page, title, expected, f"stimulus-{name}-city-location=village.csv", "location=village")
    answers = survey.answers().query("stimulus == 'city'")
    labels = answers["reaction"].map(survey.find_themes("city").set_index("reaction")["label"])
    expected_shares = labels.groupby(answers["location"]).value_counts(normalize=True, dropna=False)
    shares = download_table(survey_page, "Themes by location")[1].set_index(["group", "label"])["share"]
    assert shares.to_dict() == pytest.approx(expected_shares.to_dict())
    members = download_table(survey_page, "Reactions by theme")[1].set_index("reaction")["count"]
    assert members.to_dict() == answers.query("location == 'village'")["reaction"].value_counts().to_dict()
    check_accessibility(survey_page)
    survey_page.get_by_role("link", name="differ in their themes").click()
    expect(survey_page.locator(".findings")).to_contain_text("by location (town, village)")


@pytest.mark.slow
def test_number_is_divided_into_three_ranges(survey_page, survey):
    open_view(survey_page, "stimulus", word="city", by="age")
    means = download_table(survey_page, "Mean valence")[1]
    assert survey_page.locator("[name=group] option").all_inner_texts() == [*means["group"]]
    assert (len(means), means["respondents"].sum(), means["respondents"].min() > 55) == (3, 200, True)
    answers = survey.answers().query("stimulus == 'city'")
    for row in means.itertuples():
        members = answers[answers["age"].between(*map(int, row.group.split("..")))]
        assert row.mean == pytest.approx(members["reaction"].map(VALENCES).groupby(members["respondent"]).mean().mean())


def test_part_that_does_not_fit_says_why(survey_page):
    assert open_view(survey_page, "stimulus", word="music").status == 200
    reasons = {"themes": "can't be found", "zones": "only one answer", "cooccurrence": "only one answer"}
    for name, reason in (reasons | {"properties": "No answer to 'music' has a value of valence"}).items():
        assert reason in survey_page.inner_text(f"#{name} p")
    assert "`" not in survey_page.inner_text("main")
    assert len(read_table(find_table(survey_page, "Reactions"))) == 3


@pytest.mark.slow
def test_miss_keeps_the_form(survey_page):
    assert open_view(survey_page, "stimulus", word="music", by="team", group="solo").status == 400
    assert survey_page.get_by_role("alert").inner_text().endswith("withheld. Choose another in “Group”.")
    with survey_page.expect_navigation():
        survey_page.locator("[name=group]").select_option("main")
    assert survey_page.inner_text("h1") == "music · team=main"
    open_view(survey_page, "stimulus", word="bus")
    with survey_page.expect_navigation():
        survey_page.get_by_role("alert").get_by_role("link", name="harbour").click()
    assert survey_page.inner_text("h1") == "harbour"


def test_usf_has_the_reactions_of_a_stimulus(page, usf):
    with serve_explorer(usf) as base_url:
        page.goto(f"{base_url}/stimulus?word=BANK")
    assert read_table(find_table(page, "Reactions"))["reaction"].tolist() == usf.norms("bank")["reaction"].tolist()
    assert "omits the answers given once" in page.inner_text("main")
    assert "aggregated counts" in page.inner_text("#zones")
    assert page.locator("select").count() == 0
