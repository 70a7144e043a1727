"""The explorer's shared behaviour and its Word, Path, Neighbours, Siblings and Queries screens, in one browser tab."""

import re
from urllib.parse import urlencode

import pandas as pd
import pytest

import assocnet
from assocnet.analyses.screens.columns import explain_query_table
from assocnet.core.numbers.formatting import format_p_value
from assocnet.core.spreadsheets import get_column_values
from assocnet.output.cells import format_columns
from assocnet.queries.catalogue import load_catalogue
from assocnet.web.explorer import create_explorer
from assocnet.web.views import VIEWS
from tests.helpers import SMALL_STUDY, write_file
from tests.web.accessibility import check_accessibility
from tests.web.browsing import find_table, list_unexplained_columns, open_view, read_figure, read_table, serve_explorer
from tests.web.clipping import check_not_clipped, resize_page
from tests.web.studies import COINS, FORMULA, LONG_ANSWER, SCRIPT_TAG, simulate_special_text_study

PHONE = {"width": 390, "height": 800}
DESKTOP = {"width": 1280, "height": 800}
GROUP_MODELS = {"model": "specialization=medicine", "other": "specialization=engineering"}
TIMEOUT_MILLISECONDS = 90_000


def build_study(address, directory):
    return assocnet.build(
        simulate_special_text_study(),
        address,
        only=["siblings", "neighbours", "types"],
        slices="specialization",
        thesaurus=write_file(directory / "thesaurus.csv", "vet,врач,hypernym\n"),
    )


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    directory = tmp_path_factory.mktemp("explorer")
    with build_study(directory / "study.db", directory) as network:
        yield network


@pytest.fixture(scope="module")
def shared_page(browser, network):
    with serve_explorer(network) as base_url, browser.new_context(base_url=base_url) as context:
        context.set_default_timeout(TIMEOUT_MILLISECONDS)
        yield context.new_page()


@pytest.fixture
def page(shared_page):
    """The test fails if a script fails or opens a dialog."""
    problems = []

    def record_problem(problem):
        problems.append(problem)

    shared_page.set_viewport_size(DESKTOP)
    shared_page.on("pageerror", record_problem)
    shared_page.on("dialog", record_problem)
    yield shared_page
    shared_page.remove_listener("pageerror", record_problem)
    shared_page.remove_listener("dialog", record_problem)
    assert problems == []


def test_word_is_found_by_completion_and_the_graph_is_clickable(page, expect, network):
    open_view(page, "word")
    page.get_by_label("Find a word").press_sequentially("ВРА")
    expect(page.locator("#words option")).to_have_count(1)
    page.get_by_label("Find a word").fill("ВРАЧ")
    page.keyboard.press("Enter")
    page.locator("svg .out text").first.click()
    expect(page.locator("h1")).to_have_text(FORMULA)
    assert read_table(find_table(page, "Evokes"))["count"].astype(int).tolist() == list(network.norms(FORMULA)["count"])
    assert "'=1+1" in page.request.get("/word?word=врач&download=forward").text()


def test_completion_can_be_restricted_to_stimuli(page, expect):
    assert page.request.get("/complete?start=gold").json() == ["gold"]
    open_view(page, "queries", name="top_reactions")
    page.get_by_label("word", exact=True).fill("coin59")
    expect(page.locator("#stimuli option")).to_have_count(1)
    page.get_by_label("word", exact=True).fill("gold")
    expect(page.locator("#stimuli option")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "key", "arguments"),
    [
        ("word", "word", {}),
        ("path", "target", {"word": "vet", "undirected": "on"}),
        ("neighbours", "word", GROUP_MODELS),
        ("siblings", "word", {}),
        ("queries", "word", {"name": "evoked_by", "top": "3"}),
    ],
)
def test_unknown_word_keeps_the_form_and_links_to_a_suggestion(page, expect, view, key, arguments):
    assert open_view(page, view, **arguments, **{key: "Мед"}).status == 400
    read_form = "form => Object.fromEntries(new FormData(form))"
    assert page.locator(".controls").evaluate(read_form).items() >= {**arguments, key: "Мед"}.items()
    with page.expect_navigation() as navigation:
        page.locator(".controls ~ [role=alert] a").first.click()
    assert navigation.value.status == 200
    assert page.url.endswith(urlencode({**arguments, key: "мёд"}))


def test_path_names_its_checkbox_and_draws_edges_in_their_direction(page, expect, network):
    open_view(page, "path", word="врач", target="vet")
    expect(page.get_by_role("alert")).to_contain_text("use “in either direction”.")
    page.get_by_label("in either direction").check()
    expect(page.locator(".chain")).to_have_text(["врач ← vet"] * 2)
    expect(page.get_by_label("in either direction")).to_be_focused()
    scores = read_table(find_table(page, "The pair")).set_index("measure")["score"]
    assert scores[["forward", "backward", "steps"]].tolist() == ["0", f"{25 / 30:.3f}", "1"]


def test_few_stimuli_advice_names_screens_and_no_option():
    with assocnet.build(write_file("a.csv", SMALL_STUDY), only="load") as small_network:
        client = create_explorer(small_network._manager).test_client()
        for url in ("/siblings", "/neighbours?word=cat", "/queries?name=degree_fits"):
            alert = re.search(r'(?s)class="controls".*role="alert">(.*?)</p>', client.get(url).text)[1]
            assert '<a href="/stimulus">' in alert
            assert "allow" not in alert


def test_query_without_its_data_says_what_it_needs(page, expect, network):
    note = network.query("substitutes", word="vet").attrs["note"]
    assert "needs a cloze study" in note
    open_view(page, "queries", name="substitutes", word="vet")
    expect(page.locator(".empty")).to_have_text(note)
    open_view(page, "queries", name="evoked_by", word="vet")
    expect(page.locator(".empty")).to_have_text("Nothing in the graph matches these values.")


@pytest.mark.slow
def test_back_restores_the_dropdown_of_the_shown_results(page, expect):
    open_view(page, "queries", name="evoked_by", word="врач", top=3)
    with page.expect_navigation():
        page.get_by_label("Query").select_option("top_reactions")
    expect(page.get_by_label("top", exact=True)).not_to_have_value("3")
    page.go_back()
    expect(page.locator("pre")).to_contain_text("<-[a:ASSOCIATES]")
    expect(page.get_by_label("Query")).to_have_value("evoked_by")
    expect(page.get_by_label("top", exact=True)).to_have_value("3")

    # Playwright disables the back-forward cache, which would restore the edited page and send this event.
    page.evaluate("""() => {
        document.querySelector("select").value = "hubs";
        document.querySelector("[name=top]").disabled = true;
        dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
    }""")
    expect(page.get_by_label("Query")).to_have_value("evoked_by")
    expect(page.get_by_label("top", exact=True)).to_be_enabled()


@pytest.mark.slow
def test_arrow_keys_move_the_slider_and_it_keeps_the_focus(page, expect, network):
    tree = network.sibling_tree()
    thresholds = sorted(tree.thresholds)
    open_view(page, "siblings", word=LONG_ANSWER, threshold=thresholds[0])
    page.get_by_role("slider").focus()
    for key, index in [("ArrowRight", 1), ("ArrowUp", 2), ("ArrowLeft", 1), ("End", -1)]:
        with page.expect_navigation():
            page.keyboard.press(key)
        level = thresholds[index]
        expect(page.locator("h2").last).to_have_text(re.compile(f"^{len(tree.groups(level))} groups? at {level}$"))


@pytest.mark.slow
def test_siblings_opens_on_the_whole_group_and_its_id_can_be_pasted(page, expect, network):
    open_view(page, "siblings", word="coin7")
    assert sorted(page.locator(".own-group a").all_inner_texts()) == sorted(COINS)
    assert set(re.findall(r">(coin\d+)</text>", read_figure(page))) == set(COINS)
    assert read_table(find_table(page, "Siblings of"))["word"].tolist() == network.siblings("coin7")["word"].tolist()
    cluster = read_table(find_table(page, "groups at")).set_index("size")["cluster"]["60"]
    open_view(page, "queries", name="cluster_members", cluster=cluster)
    assert sorted(read_table(find_table(page, "Result"))["word"]) == sorted(COINS)


def test_tree_labels_part_of_a_group_as_a_part(network, monkeypatch):
    monkeypatch.setattr("assocnet.output.plots.figure.MAX_HEIGHT", 300)
    axes = network.sibling_tree().plot(word="coin7").axes[0]
    words = [label.get_text() for label in axes.get_yticklabels()]
    assert "coin7" in words
    assert [text.get_text() for text in axes.texts] == [f"{len(words)} of 60"]


@pytest.mark.slow
def test_neighbours_marks_shared_words_and_tests_the_groups(page, expect, network):
    expected = network.where(specialization=["medicine", "engineering"]).neighbours("cell", by="specialization")
    shared_words = set(expected[GROUP_MODELS["model"]]) & set(expected[GROUP_MODELS["other"]])
    assert 0 < len(shared_words) < len(expected)
    open_view(page, "neighbours", word="cell", **GROUP_MODELS)
    for model in GROUP_MODELS.values():
        section = find_table(page, model)
        assert read_table(section)["word"].tolist() == expected[model].tolist()
        assert set(section.locator(".marked").all_inner_texts()) == shared_words
    expect(page.locator(".findings p").first).to_contain_text(format_p_value(expected["p_value"][0]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "arguments", "title", "file_name", "subject"),
    [
        ("word", {"word": "врач"}, "Evoked by", "word-backward-врач.csv", {"reaction": "врач"}),
        (
            "queries",
            {"name": "reaction_types", "word": "vet"},
            "Result",
            "queries-reaction_types-vet.csv",
            {"query": "reaction_types", "word": "vet"},
        ),
        (
            "neighbours",
            {"word": "cell", **GROUP_MODELS},
            "engineering",
            "neighbours-cell-specialization=engineering.csv",
            {"for_word": "cell", "model": "specialization=engineering"},
        ),
    ],
)
def test_download_equals_its_table_and_names_its_subject(page, view, arguments, title, file_name, subject):
    open_view(page, view, **arguments)
    with page.expect_download() as download:
        find_table(page, title).get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == file_name
    table = pd.read_csv(download.value.path())
    assert table[list(subject)].drop_duplicates().to_dict("records") == [subject]
    table = table.drop(columns=list(subject)).replace(f"'{FORMULA}", FORMULA)
    cells = dict(zip(table, format_columns(list(table), get_column_values(table)), strict=True))
    assert cells == read_table(find_table(page, title)).to_dict("list")


def test_every_column_of_every_named_query_is_explained():
    for query in load_catalogue().values():
        items = query.get_cypher("neo4j").rpartition("RETURN")[2].partition("ORDER BY")[0]
        names = re.findall(r"(?:AS |^ |, )(\w+)(?=,|\s*$)", items)
        columns = explain_query_table(pd.DataFrame(columns=names), query.name, {}).attrs["columns"]
        assert set(names) == columns.keys() != set(), query.name


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_figure_labels_are_readable(page, width):
    resize_page(page, width)
    open_view(page, "siblings", word="coin7")
    svg = read_figure(page)
    box = page.locator("figure img").bounding_box()
    pixels_per_point = box["width"] / float(re.search(r'<svg[^>]* width="([\d.]+)pt"', svg)[1])
    font_points = [float(size) for size in re.findall(r"font-size: ([\d.]+)px", svg)]
    assert 11 <= min(font_points) * pixels_per_point <= 14


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "arguments"),
    [
        ("word", {"word": "vet"}),
        ("path", {"word": "vet", "target": "cell"}),
        ("neighbours", {"word": "cell", **GROUP_MODELS}),
        ("siblings", {"word": "coin7"}),
        ("queries", {"name": "evoked_by", "word": "мед"}),
        ("queries", {"name": "hubs"}),
    ],
)
def test_screen_is_accessible_explained_and_not_clipped(page, view, arguments):
    open_view(page, view, **arguments)
    check_not_clipped(page)
    assert list_unexplained_columns(page) == []
    check_accessibility(page)


def test_every_screen_escapes_answers_and_follows_a_rebuild(page, expect, tmp_path):
    page.set_viewport_size(PHONE)
    arguments = urlencode({"word": SCRIPT_TAG, "by": "gender", "target": "врач", "name": "top_reactions"})
    with build_study("test.db", tmp_path) as network, serve_explorer(network) as base_url:
        for view in VIEWS:
            assert page.goto(f"{base_url}/{view}?{arguments}").status == 200
            assert page.locator("[role=alert], main script, main b:text-is('ж')").count() == 0
            assert SCRIPT_TAG in page.inner_text("main") + page.title()
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        for name in ("substitutes", "syntagmatic_pairs", "community_members", "themes"):
            assert "needs a" in page.request.get(f"{base_url}/queries?name={name}&word=vet&stimulus=vet").text()
        assert "hypernym" in page.request.get(f"{base_url}/queries?name=reaction_types&word=vet&download=rows").text()
        assert (
            "Nothing in the graph" in page.request.get(f"{base_url}/queries?name=related_pairs&relation=antonym").text()
        )
        assocnet.build(write_file("a.csv", SMALL_STUDY), "test.db", force=True).close()
        page.goto(base_url)
        expect(page.locator(".tiles dd").first).to_have_text("7")
        statuses = {page.request.get(f"{base_url}/{view}?word=cat&by=age").status for view in VIEWS}
        assert statuses == {200, 400}
