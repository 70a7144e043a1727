"""The explorer's Groups screen, in a real browser."""

import pandas as pd
import pytest

import assocnet
from assocnet.output.cells import format_columns
from assocnet.simulated import simulate
from tests.web.accessibility import check_accessibility
from tests.web.browsing import (
    download_table,
    find_table,
    open_view,
    read_figure,
    read_findings,
    read_table,
    serve_explorer,
)


def choose_option(page, name, option):
    with page.expect_navigation():
        page.locator(f"select[name={name}]").select_option(label=option)


@pytest.mark.slow
def test_within_tables_hold_only_the_tested_answers(survey_page, survey):
    open_view(survey_page, "groups", by="location", stratify="school", word="city")
    answers = survey.answers().query("stimulus == 'city' and school != 'east'")
    assert answers.duplicated(["respondent", "reaction"]).any()
    groups = answers.drop_duplicates(["respondent", "reaction"]).groupby("location")
    sizes = read_table(find_table(survey_page, "Group sizes")).set_index("group").astype(int)
    assert sizes.to_dict() == groups["respondent"].agg(respondents="nunique", answers="size").to_dict()
    plotted = survey.comparison("location", stratify="school").drivers.query("stimulus == 'city'")
    for group, rows in groups:
        file_name, table = download_table(survey_page, group)
        assert file_name == f"groups-city-location={group}.csv"
        assert (set(table["stimulus"]), set(table["group"])) == ({"city"}, {f"location={group}"})
        assert table.set_index("reaction")["count"].to_dict() == rows["reaction"].value_counts().to_dict()
        shares = table.merge(plotted[plotted["group"] == group], on="reaction")
        assert shares["share_x"].tolist() == pytest.approx(shares["share_y"].tolist()) != []
        assert read_table(find_table(survey_page, group))["reaction"].tolist() == table["reaction"].head(10).tolist()
    check_accessibility(survey_page)


@pytest.mark.slow
def test_click_opens_a_stimulus_and_an_untested_one_says_so(survey_page, expect):
    open_view(survey_page, "groups", by="location", stratify="school")
    find_table(survey_page, "Every stimulus").get_by_role("link", name="harbour").click()
    expect(survey_page.locator(".findings p").last).to_have_text(
        "“harbour” was not tested, because fewer than two groups have enough people who answered it within the same "
        "school."
    )
    assert survey_page.get_by_label("Within").input_value() == "school"
    assert "nan" not in survey_page.inner_text("main")
    survey_page.locator(".controls [name=word]").fill("")
    survey_page.locator(".controls [name=word]").press_sequentially("c")  # `car` and `crime` are only reactions
    expect(survey_page.locator("#stimuli option")).to_have_count(1)


@pytest.mark.slow
def test_number_is_a_trend_until_two_ranges_are_named(survey_page, expect, survey):
    open_view(survey_page, "groups", by="age")
    assert read_findings(survey_page) == survey.comparison("age").findings
    directions = read_table(find_table(survey_page, "Change for each unit of age")).set_index("reaction")["direction"]
    assert directions[["vinyl", "stream"]].tolist() == ["rising", "falling"]
    assert not find_table(survey_page, "Group sizes").count()
    survey_page.get_by_label("One", exact=True).fill("18..30")
    survey_page.get_by_role("button").click()
    expect(survey_page.get_by_role("alert")).to_contain_text("Fill in both “One” and “The other”")
    survey_page.get_by_label("The other").fill("50..65")
    survey_page.get_by_role("button").click()
    expect(survey_page.locator(".findings")).to_contain_text("differ between age 18 to 30 and age 50 to 65")
    choose_option(survey_page, "by", "school")
    expect(survey_page.locator(".findings")).to_contain_text("by school (east, north, south)")
    assert survey_page.locator(".group h2").all_inner_texts() == ["east", "north", "south"]


@pytest.mark.slow
def test_number_with_few_values_can_be_a_trend(survey_page, expect):
    open_view(survey_page, "groups", by="wave")
    expect(survey_page.locator(".findings")).to_contain_text("by wave (1, 2, 3)")
    survey_page.get_by_label("as a trend").check()
    expect(survey_page.locator(".findings")).to_contain_text("change with wave")


@pytest.mark.slow
def test_back_restores_the_attribute_of_the_shown_results(survey_page, expect):
    open_view(survey_page, "groups", by="wave")
    choose_option(survey_page, "by", "school")
    survey_page.go_back()
    expect(survey_page.locator(".findings")).to_contain_text("by wave")
    expect(survey_page.locator("select[name=by]")).to_have_value("wave")


@pytest.mark.slow
def test_themes_properties_and_adjustment_equal_the_python_api(survey_page, survey):
    open_view(survey_page, "groups", by="location", word="city")
    choose_option(survey_page, "outcome", "themes")
    expected = survey.comparison("location", themes=True)
    assert read_findings(survey_page) == (expected.verdict, *expected.list_findings("city"))
    differences = expected.differences.query("stimulus == 'city' and q_value <= 0.05")
    shown_differences = read_table(find_table(survey_page, "Themes and words that differ"))
    assert shown_differences["reaction"].tolist() == differences["reaction"].tolist() != []
    assert set(read_table(find_table(survey_page, "town"))["theme"]) == set(survey.find_themes("city")["label"])
    open_view(survey_page, "groups", by="location", outcome="mean valence")
    choose_option(survey_page, "adjust", "age")
    expected = survey.comparison("location", property="valence", adjust="age")
    assert read_findings(survey_page) == expected.findings
    means = read_table(find_table(survey_page, "Mean valence"))
    assert means["mean"].tolist() == format_columns(["mean"], [expected.drivers["mean"].tolist()])[0]
    assert "Mean valence" in read_figure(survey_page)


def test_too_few_groups_keeps_the_form_and_names_its_controls(survey_page):
    assert open_view(survey_page, "groups", by="team", first="main", second="solo").status == 400
    message = survey_page.get_by_role("alert").inner_text()
    assert message.endswith("Choose another attribute in “Groups by”, or larger groups in “One” and “The other”.")
    assert not any(text in message for text in ("--", "min_group", "min group"))
    assert survey_page.get_by_label("The other").input_value() == "solo"


@pytest.mark.slow
def test_two_data_sets_show_their_agreement_and_only_what_they_have(page):
    answers = simulate(400, each=5, seed=1).query("stimulus < 'c'")[["respondent", "stimulus", "reaction"]]
    norms = simulate(900, each=10, seed=2).query("stimulus < 'c'").value_counts(["stimulus", "reaction"]).reset_index()
    norms["asked"] = norms.groupby("stimulus")["count"].transform("sum")
    datasets = {"new": answers, "old": {"inputs": norms[norms["count"] > 1], "asked": "asked"}}
    with assocnet.build(db="two.db", dataset=datasets, only="load") as network, serve_explorer(network) as base_url:
        page.goto(f"{base_url}/groups?by=dataset")
        expected = network.compare_datasets("new", "old")
        pd.testing.assert_frame_equal(download_table(page, "Agreement")[1][expected.columns], expected)
        assert read_table(find_table(page, "Agreement"))["value"].str.len().max() == len("0.123")
        assert read_findings(page)[-1].startswith("The data sets “new” and “old” had the same most frequent reaction")
        assert download_table(page, "old")[1]["count"].min() > 1  # imputed answers are not observations
    assert page.locator("select").count() == 1
    assert list(read_table(find_table(page, "Group sizes"))) == ["group", "respondents", "answers"]
    assert all(text in page.inner_text(".withheld") for text in ("one answer to a stimulus", "were imputed"))
    assert "omitted from “old”" in page.inner_text("main")


@pytest.mark.slow
def test_plot_of_many_groups_draws_the_largest():
    groups = [f"g{index}" for index in range(9) for _ in range(6 + index)]
    table = pd.DataFrame({"respondent": range(90), "gender": groups, "stimulus": "cat", "reaction": ["a", "b"] * 45})
    with assocnet.build(table, only="load") as network:
        figure = network.comparison("gender", permutations=19).plot()
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == [f"g{i}" for i in range(2, 9)]
    assert "7 largest of 9 groups" in figure.caption
