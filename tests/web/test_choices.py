"""Siblings, Queries and Neighbours apply each choice, or say why they don't."""

import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.network.siblings import find_siblings
from assocnet.analyses.similarity.neighbours import find_neighbours
from assocnet.core.selection import Selection
from assocnet.output.plots.style import MUTED_COLOUR
from tests.web.browsing import find_table, open_view, read_table, serve_explorer


@pytest.fixture(scope="module")
def page(browser, demo):
    """One tab on the explorer of the demo. The module fails if a script fails."""
    errors = []
    with serve_explorer(demo) as base_url, browser.new_context(base_url=base_url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def get_findings(network, analysis, word, **options):
    return network._manager.retry_on_rebuild(
        lambda snapshot: analysis(AnalysisContext(snapshot, Selection()), word, **options).findings
    )


def read_fields(page):
    script = "inputs => Object.fromEntries(inputs.map(input => [input.name, input.value]))"
    return page.locator(".controls input:visible").evaluate_all(script)


def select_option(page, name, value):
    with page.expect_event("load"):
        page.locator(f"select[name={name}]").select_option(value)
    return read_fields(page)


def list_group_members(tree, word, threshold):
    clusters = tree.table().query("threshold == @threshold").set_index("word")["cluster"]
    return set(clusters.index[clusters == clusters[word]])


@pytest.mark.parametrize(("threshold", "group_size"), [(0.26, 7), (0.6, 2), (0.72, 1)])
def test_only_the_words_own_group_is_coloured_in_the_tree(demo, threshold, group_size):
    tree = demo.sibling_tree()
    members = list_group_members(tree, "trout", threshold)
    axes = tree.plot(word="trout", threshold=threshold).axes[0]
    words = [label.get_text() for label in axes.get_yticklabels()]
    collections = [collection for collection in axes.collections if isinstance(collection, LineCollection)]
    leaf_x = max(x for collection in collections for segment in collection.get_segments() for x, _ in segment)
    colours = {
        words[round(y)]: to_hex(collection.get_color()[0])
        for collection in collections
        for _, (x, y) in collection.get_segments()
        if x == leaf_x
    }
    assert len(members) == group_size < len(colours) == len(words)
    coloured_words = {word for word, colour in colours.items() if colour != to_hex(MUTED_COLOUR)}
    assert coloured_words == (members if group_size > 1 else set())


@pytest.mark.slow
def test_siblings_opens_with_findings_marks_the_own_group_and_reports_a_moved_threshold(page, demo):
    tree = demo.sibling_tree()
    open_view(page, "siblings", word="trout", threshold=0.501)
    assert tuple(page.locator(".findings p").all_inner_texts()) == get_findings(demo, find_siblings, "trout")
    assert set(page.locator(".marked").all_inner_texts()) == list_group_members(tree, "trout", 0.5) - {"trout"}
    assert "no round at 0.501, so this is the nearest one, 0.5." in page.locator("p.note[role=status]").inner_text()
    open_view(page, "siblings")
    assert tuple(page.locator(".findings p").all_inner_texts()) == tree.findings
    assert page.locator("p.note[role=status]").count() == 0


@pytest.mark.slow
def test_typed_words_survive_other_queries_an_error_and_back(page):
    open_view(page, "queries", name="shortest_path")
    page.get_by_label("source").fill("doktor")
    page.get_by_label("target").fill("work")
    typed_fields = {"source": "doktor", "target": "work", "top": "5"}
    assert select_option(page, "name", "shared_reactions") == {"word": "doktor", "other": "work", "top": "20"}
    page.go_back()
    assert read_fields(page) == typed_fields
    assert select_option(page, "name", "neighbours_only_in") == {"word": "doktor", "model": "", "other": "all"}
    assert select_option(page, "name", "hubs") == {"top": "20"}
    assert select_option(page, "name", "themes")["stimulus"] == "doktor"
    assert select_option(page, "name", "shortest_path") == typed_fields
    with page.expect_event("load"):
        page.get_by_role("alert").get_by_role("link", name="doctor").click()
    assert len(read_table(find_table(page, "Result")))
    page.get_by_label("source").fill("")
    with page.expect_event("load"):
        page.get_by_role("button", name="Run").click()
    assert read_fields(page) == typed_fields | {"source": ""}


@pytest.mark.slow
def test_attribute_moves_to_the_next_query_which_takes_a_range(page, demo):
    open_view(page, "queries", name="groups", attribute="age", word="work")
    assert select_option(page, "name", "group_reactions")["attribute"] == "age"
    page.get_by_label("value").fill("18..25")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    expected = demo.where(age=(18, 25)).norms("work")["count"].head(20).tolist()
    assert read_table(find_table(page, "Result"))["answers"].astype(int).tolist() == expected


@pytest.mark.slow
def test_equal_models_are_reported_and_stay_selected(page, demo):
    open_view(page, "neighbours", word="work", other="GENDER=female")
    assert page.locator("select[name=other]").input_value() == "gender=female"
    findings = page.locator(".findings p").all_inner_texts()
    assert findings[::2] == list(get_findings(demo, find_neighbours, "work"))
    assert "“gender=female” model" in findings[1]
    select_option(page, "model", "gender=female")
    assert "are both “gender=female”" in page.locator("p.message[role=status]:visible").inner_text()
    select_option(page, "model", "gender=male")
    expected = get_findings(demo, find_neighbours, "work", by="gender")
    headline, *details = page.locator(".findings p").all_inner_texts()
    assert headline.lower().endswith(expected[0].lower())  # the page also names the two selected values
    assert tuple(details) == expected[1:]
    open_view(page, "queries", name="neighbours_only_in", word="work", model="all")
    assert "are both 'all'" in page.inner_text(".empty")
    assert open_view(page, "neighbours", other="nobody").status == 400
