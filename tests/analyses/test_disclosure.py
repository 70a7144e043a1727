"""A planted word of one respondent appears under its group's label in no output."""

import base64
import csv
import inspect
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.disclosure import find_small_cells
from assocnet.analyses.screens.shown_queries import ROW_FILTERS, run_shown_query
from assocnet.config.declaration import PublicFunction
from assocnet.core.selection import Selection
from assocnet.queries.catalogue import load_catalogue
from assocnet.web.explorer import create_explorer
from assocnet.web.views import VIEWS
from tests.helpers import POLITICS, get_address, run_cli, serve_command, write_file
from tests.output.figure_checks import read_svg_texts

PLANTED = "zyzzyva"
STIMULI = ["cat", "dog", "sun", "moon", "tree", "bird"]
NOTE = "Withheld 1 cell in which fewer than 5 people of a group answered a stimulus."
AGES = {"north": 20, "south": 30, "west": 51}


def simulate_study():
    """Three regions of 12 people. One person of the west answers `secret`, six times; all of the others do."""
    rng = np.random.default_rng(0)
    rows = []
    for region, age in AGES.items():
        for index in range(12):
            answers = [(stimulus, word) for stimulus in STIMULI for word in rng.choice([*STIMULI, "secret"], 2, False)]
            if region != "west":
                answers += [("secret", rng.choice(STIMULI)), ("secret", region)]
            elif index == 0:
                answers += [("secret", word) for word in (PLANTED, *STIMULI[:5])]
            rows += [(f"{region}{index}", region, age, *answer) for answer in answers]
    return pd.DataFrame(rows, columns=["respondent", "region", "age", "stimulus", "reaction"])


def build_study(table, db, **options):
    words = [*STIMULI, *AGES, "secret", PLANTED]
    word_table = Path("words.csv" if "://" in str(db) else db).with_suffix(".csv")
    pd.DataFrame({"word": words, "valence": np.sqrt(range(len(words)))}).to_csv(word_table, index=False)
    return assocnet.build(table, db, attribute={"region": "region"}, word_table=word_table, **options)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    db = tmp_path_factory.mktemp("disclosure") / "study.db"
    with build_study(simulate_study(), db, only="neighbours", slices=["region"], stability_resamples=2) as network:
        yield network


@pytest.fixture(scope="module")
def reduced_network(tmp_path_factory):
    """The same study without the small cell."""
    table = simulate_study().query("region != 'west' or stimulus != 'secret'")
    with build_study(table, tmp_path_factory.mktemp("reduced") / "study.db", only="load") as network:
        yield network


def read_page(html):
    """A page's text, with that of its embedded plots."""
    return html + "".join(base64.b64decode(data).decode() for data in re.findall(r"base64,([\w+/=]+)", html))


def get_types(network):
    return network.types(ngrams=write_file("ngrams.txt", f"secret {PLANTED}\t90\ncat dog\t40\n"), by="region")


GROUP_TABLES = {
    "norms": lambda network: network.norms(by="region"),
    "stimuli": lambda network: network.stimuli(by="region"),
    "reactions": lambda network: network.reactions(by="region"),
    "hubs": lambda network: network.hubs(group="region"),
    "types": get_types,
    "summarize_property": lambda network: network.summarize_property("valence", by="region"),
    "property_summary": lambda network: network.property_summary("valence", by="region").table,
    "compare": lambda network: network.compare("region", permutations=99),
    "compute_salience": lambda network: network.compute_salience(by="region", permutations=19),
    "salience": lambda network: network.salience("secret", by="region", permutations=19).differences,
    "estimate_sample_size": lambda network: network.estimate_sample_size("region", alpha=0.2, top=1),
    "comparison": lambda network: pd.concat(
        getattr(network.comparison("region", permutations=99), name) for name in ("overall", "drivers", "diversity")
    ),
}
SEPARATELY_TESTED_METHODS = {"association_types", "neighbours", "profile", "export", "export_vectors", "report"}
SEPARATELY_TESTED_METHODS |= {"select_drm_lists", "select_pairs", "select_mediated_pairs"}  # in test_select.py
SEPARATELY_TESTED_METHODS |= {"export_dictionary"}  # in test_dictionary.py
SEPARATELY_TESTED_METHODS |= {"compare_networks", "network_comparison"}  # in test_group_networks.py
# `groups` gives sizes only, and `predict` one score over all groups.
UNLABELLED_METHODS = {"groups", "predict"}


def test_each_method_that_takes_groups_or_writes_a_file_is_tested():
    names = {
        name
        for name, method in inspect.getmembers(assocnet.Network, lambda item: isinstance(item, PublicFunction))
        if inspect.signature(method).parameters.keys() & {"by", "group", "path"} and not name.startswith("import_")
    }
    assert names == GROUP_TABLES.keys() | SEPARATELY_TESTED_METHODS | UNLABELLED_METHODS


def test_each_query_that_reads_groups_has_a_row_filter():
    pattern = re.compile(r"\{\{attribute\}\}|\$model")
    assert {name for name, query in load_catalogue().items() if pattern.search(query.text)} == ROW_FILTERS.keys()


@pytest.mark.parametrize("name", GROUP_TABLES)
def test_group_table_equals_that_of_the_study_without_the_cell(name, network, reduced_network, caplog):
    expected = GROUP_TABLES[name](reduced_network)
    assert (expected.attrs["withheld_cells"], "Withheld" in caplog.text) == (0, False)
    table = GROUP_TABLES[name](network)
    assert (table.attrs["withheld_cells"], NOTE in caplog.text) == (1, True)
    assert PLANTED not in table.to_csv()
    pd.testing.assert_frame_equal(table, expected)


def test_unlabelled_methods_name_no_word(network):
    assert not re.search(f"{PLANTED}|secret", network.groups("region").to_csv())
    assert not re.search(f"{PLANTED}|secret|west", network.predict("region", folds=2).to_csv())


def test_direct_access_sees_every_answer(network):
    assert PLANTED in network.answers().to_csv()
    assert PLANTED in network.where(region="west").norms("secret").to_csv()
    assert PLANTED in network.norms(by="region", min_group=1).to_csv()
    assert PLANTED in network.query("group_reactions", word="secret", attribute="region", value="west").to_csv()


def test_terminal_reports_withheld_cells(network):
    result = run_cli("norms", "secret", "--by", "region", "--db", get_address(network))
    assert (result.exit_code, result.stderr.count(NOTE), "west" in result.stdout) == (0, 1, False)
    with pytest.raises(assocnet.InputError, match="in any cell that can be shown"):
        network.norms(PLANTED, reverse=True, by="region")


@pytest.mark.parametrize("seed", range(5))
def test_small_cells_match_a_loop_over_answers(seed):
    rng = np.random.default_rng(seed)
    respondents = pd.Categorical.from_codes(
        rng.integers(-1, 9, 200) | -(rng.random(200) < seed / 4).astype(int), range(9)
    )
    answers = pd.DataFrame({"stimulus": rng.integers(8, size=200), "respondent": respondents})
    answers["position"] = rng.integers(2, size=200)
    group_codes = rng.integers(-1, 3, 200)
    ids = defaultdict(set)
    positions = defaultdict(Counter)
    cells = list(zip(group_codes, answers["stimulus"], strict=True))
    for cell, respondent, position in zip(cells, respondents, answers["position"], strict=True):
        if pd.isna(respondent):
            positions[cell][position] += 1
        else:
            ids[cell].add(respondent)
    small_cells = {cell for cell in cells if cell[0] >= 0 and max([len(ids[cell]), *positions[cell].values()]) < 4}
    mask, cell_count = find_small_cells(answers, group_codes, 4)
    assert (mask.tolist(), cell_count) == ([cell in small_cells for cell in cells], len(small_cells))
    assert cell_count


def test_plots_omit_the_cell_and_have_the_note(network):
    comparison = network.comparison("region", permutations=99)
    comparison.plot("word.svg", "secret")
    comparison.plot("all.svg")
    network.association_types(ngrams=write_file("ngrams.txt", "cat dog\t40\n"), by="region").plot("types.svg")
    assert all(
        NOTE in " ".join(read_svg_texts(Path(name).read_bytes())) for name in ("word.svg", "all.svg", "types.svg")
    )
    assert not re.search(rf"{PLANTED}|\bwest\b", Path("word.svg").read_text())


def test_group_neighbours_omit_the_cell(network):
    table = network.neighbours("secret", by="region")
    assert ("region=north" in table, "region=west" in table, table.attrs["withheld_cells"]) == (True, False, 1)
    assert "region=west" in network.neighbours("secret", by="region", min_group=1)
    with pytest.raises(assocnet.InputError, match="has no vector"):
        network.where(region=["west", "north"]).neighbours(PLANTED, by="region", alone=True)
    table = network.neighbours("cat", by="region", alone=True, method="ppmi-svd")
    assert "secret" in table["region=north"].tolist()
    assert "secret" not in table["region=west"].tolist()


def test_profile_features_omit_words_of_withheld_cells():
    rows = [
        (f"{region}{index}", region, "cat", "dog" if region == "west" else "dog milk")
        for region in ("north", "west")
        for index in range(8)
    ] + [(f"west{index}", "west", "secret", PLANTED) for index in range(4)]
    table = pd.DataFrame(rows, columns=["respondent", "region", "stimulus", "reaction"])
    with build_study(table, "profile.db", only="load") as network:
        assert PLANTED in network.profile("region", min_group=1).features.to_csv()
        features = network.profile("region").features
    assert not re.search("zyz|yzz|zzy|zyv|yva", features.to_csv())
    assert ("milk" in features["feature"].tolist(), features.attrs["withheld_cells"]) == (True, 1)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.graphml"])
def test_exports_omit_the_cell(name, network):
    def read_export():
        if name.endswith("xlsx"):
            return "".join(sheet.to_csv() for sheet in pd.read_excel(name, None, engine="openpyxl").values())
        return Path(name).read_text()

    west = network.where(region="west")
    west.export(name, min_group=1)
    assert PLANTED in read_export()
    for selection, by in [(west, None), (network, "region"), (west, "age")][: 1 if name == "a.graphml" else 3]:
        assert selection.export(name, by=by, force=True).attrs["withheld_cells"] == 1 + (by == "region")
        assert PLANTED not in read_export()


def test_vector_file_of_a_selection_omits_the_cell(network):
    west = network.where(region="west")
    west.export_vectors("all.txt", "ppmi-svd", alone=True, min_group=1)
    assert west.export_vectors("shown.txt", "ppmi-svd", alone=True).attrs["withheld_cells"] == 1
    assert ["secret" in Path(name).read_text() for name in ("all.txt", "shown.txt")] == [True, False]


def test_reports_omit_the_cell(network, reduced_network, monkeypatch):
    monkeypatch.setattr("assocnet.analyses.report.stimuli.MAX_PLOTTED_STIMULI", 1)
    reports = [study.report(by="age", force=True).read_text() for study in (network, reduced_network)]
    assert [NOTE in text for text in reports] == [True, False]
    table, expected = (
        text.partition("The test of each stimulus: words by age")[2].partition("</table>")[0] for text in reports
    )
    assert table == expected != ""
    text = read_page(network.where(region="west").report(force=True).read_text())
    assert (NOTE in text, PLANTED in text) == (True, False)
    assert "has 144 answers" in text  # the west's 150 answers without the 6 of the cell


VIEW_TABLES = {
    "groups": "stimuli sizes rows differences",
    "stimulus": "reactions theme_members zones cooccurrence means",
}


def test_stimulus_view_withholds_a_mean_of_too_few_values():
    """All people of the west answer, but only one gives a word that has a valence."""
    rows = [(f"north{index}", "north", "cat", STIMULI[1 + index % 5]) for index in range(8)]
    rows += [(f"west{index}", "west", "cat", "unrated" if index else PLANTED) for index in range(8)]
    table = pd.DataFrame(rows, columns=["respondent", "region", "stimulus", "reaction"])
    with build_study(table, "means.db", only="load") as network:
        client = create_explorer(network._manager).test_client()
        page = client.get("/stimulus?by=region&group=west").text
        assert "Withheld the means" in page
        assert re.findall(r"<td[^>]*>\s*(north|west)\s*</td>", page.partition("Mean valence")[2]) == ["north"]
        # The overall mean less that of the north would be the one value of the west.
        assert client.get("/stimulus?by=region&group=west&download=means").status_code == 404
        figure_url = "/stimulus?by=region&group=west&download=property_result.figure&format=svg"
        assert [client.get(figure_url + suffix).status_code for suffix in ("&preview=page", "")] == [200, 404]


def test_no_view_shows_the_cell(network):
    client = create_explorer(network._manager).test_client()
    group = {"word": "secret", "attribute": "region", "value": "west", "model": "region=west", "other": "region=north"}
    withheld_requests = [
        ("groups", {"word": "secret", "by": "region", "first": "west", "second": "north"}),
        ("groups", {"word": "secret", "by": "age", "first": "..35", "second": "50..60"}),
        ("stimulus", {"word": "secret", "by": "region"}),
        ("stimulus", {"word": "secret", "by": "region", "group": "west"}),
        ("stimulus", {"word": "secret", "by": "age", "group": "51"}),
        ("neighbours", group),
        *(("queries", group | {"name": name, "top": 99}) for name in ROW_FILTERS.keys() - {"groups"}),
    ]
    # These views ignore every argument that names a group.
    for view in VIEWS.keys() - {view for view, _ in withheld_requests}:
        pages = [client.get(f"/{view}", query_string=arguments).text for arguments in (group, {"word": "secret"})]
        assert len({re.sub(r'(href|src|srcset)="\?[^"]*"', "", page) for page in pages}) == 1, view
    for view, arguments in withheld_requests:
        text = client.get(f"/{view}", query_string=arguments).text
        figure_urls = re.findall(r'(?:src|href)="(\?[^"]*format=svg)"', text)
        text += "".join(client.get(f"/{view}{url.replace('&amp;', '&')}").text for url in figure_urls)
        assert (NOTE in text, PLANTED in text) == (True, False), arguments
        for name in VIEW_TABLES.get(view, "first second rows").split():
            download = {"download": name, "group": arguments.get("group", "west")}
            assert PLANTED not in client.get(f"/{view}", query_string=download | arguments).text
    assert PLANTED in client.get("/stimulus?word=secret&download=reactions").text  # for everyone, with no group's label
    assert len(network.query("neighbours", word="secret", model="region=west"))
    assert len(client.get("/neighbours", query_string=group | {"download": "first"}).text.splitlines()) == 1


def test_explorer_queries_withhold_small_groups_and_complements(db):
    table = simulate_study().query("region != 'south' and (region == 'north' or respondent == 'west0')")
    with build_study(table, db, only="load") as network:
        snapshot = network._manager.retry_on_rebuild(lambda snapshot: snapshot)

        def list_rows(name, file_min_group=0, **parameters):
            context = AnalysisContext(snapshot, Selection(), file_min_group=file_min_group)
            parameters |= {"attribute": "age"} if name == "groups" else {"attribute": "age", "word": "secret"}
            return run_shown_query(context, name, **parameters)

        for name in ("groups", "top_reactions_by_group"):
            assert set(list_rows(name)["value"]) == {20}
            assert list_rows(name, file_min_group=5).empty  # the total less the north is one person
        assert list_rows("group_reactions", value=20)["share_of_others"].isna().unique().tolist() == [True]
        assert list_rows("group_reactions", value=51).empty


@pytest.mark.slow
def test_groups_page_in_a_browser(page, network):
    with serve_command("explore", "--db", get_address(network)) as base_url:
        page.goto(f"{base_url}/groups?by=region&first=north&second=west&word=secret")
        assert page.locator(".withheld").inner_text().endswith(NOTE)
        assert "was not tested" in page.locator("main").inner_text()
        assert PLANTED not in read_page(page.content())


@pytest.mark.slow
def test_politics_survey_shows_no_one_person_group(data):
    with assocnet.build(data / "politics-survey/qualtrics.csv", only="load", **POLITICS) as network:
        answers = network.answers().query("stimulus == 'welfare'")
        sizes = answers.groupby("gender")["respondent"].nunique()
        url = "/queries?name=top_reactions_by_group&word=welfare&download=rows"
        lines = create_explorer(network._manager).test_client().get(url).text.splitlines()
    assert sizes.min() < 5
    assert {row["value"] for row in csv.DictReader(lines)} == {
        str(sizes.idxmax())
    }  # the smaller large group is complementary
