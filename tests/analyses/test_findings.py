"""The numbers and directions in findings, and the values in methods, against independent computations."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import assocnet
from assocnet.analyses.cloze.results_findings import describe_judges
from assocnet.analyses.lists.themes_findings import ThemeSources, describe_theme_methods
from assocnet.analyses.prose.ranking import find_cutoff, rank_rows
from assocnet.analyses.similarity.evaluate_findings import describe_benchmarks
from assocnet.analyses.similarity.neighbours_findings import describe_group_neighbours
from assocnet.simulated import simulate
from assocnet.simulated.themes import simulate_themes
from tests.analyses.prose_checks import list_prose_faults, list_text_faults

# The lists of 20 people, of whom the first 12 are on the coast. "wave" and "salt" tie with 12 answers each.
LISTS = ["wave salt"] * 12 + ["sand fish"] * 5 + ["fish sand"] * 2 + ["boat fish"]


@pytest.fixture(scope="module")
def sea(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sea")
    rows = [
        (person, "sea", word, position, "coast" if person < 12 else "inland", 1 + person % 3 + 5 * (person < 12))
        for person, words in enumerate(LISTS)
        for position, word in enumerate(words.split(), 1)
    ]
    answers = pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction", "position", "home", "rating"])
    (directory / "coding.csv").write_text("reaction,theme\nwave,water\nsalt,water\nsand,land\n")
    options = {"attribute": {"home": "home"}, "answer_measure": {"rating": "rating"}, "only": "load"}
    with assocnet.build(answers, directory / "sea.db", theme_table=directory / "coding.csv", **options) as network:
        yield network


def get_text(network, method, *values, **keywords):
    result = network.get_result(method, *values, **keywords)
    assert list_prose_faults(result) == []
    assert 1 <= len(result.findings) <= 4
    return " ".join(result.findings)


@pytest.mark.parametrize(
    "text",
    [
        *("no capital.", "No stop", "It is 1.00e-04.", "It is nan.", "It is None.", "It is 4126.0000."),
        *("In 1 of 1 stimuli.", "It has 1 respondents.", "It has 2 person."),
    ],
)
def test_prose_check_detects_each_fault(text):
    assert list_text_faults(text)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=9), st.integers(1, 10), st.integers(1, 5))
def test_ranking_of_a_truncated_table_is_true_of_the_whole_table(values, top, count):
    values = sorted(values, reverse=True)
    shown = pd.DataFrame({"word": [f"w{index}" for index in range(len(values))], "n": values}).head(top)
    ranking = rank_rows(shown, "n", lambda row: (row.word,), count, find_cutoff(shown, "n", top))
    named_rows = [(int(index), bool(tie)) for index, tie in re.findall(r"w(\d)( \(tied\))?", ranking.text)]
    assert [index for index, _ in named_rows] == list(range(len(named_rows)))
    if ranking.is_partial:
        assert set(shown["n"]) == {values[0]}
    else:
        assert ranking.row_count == sum(value >= values[len(named_rows) - 1] for value in values)
        assert [tie for _, tie in named_rows] == [values.count(values[index]) > 1 for index, _ in named_rows]


def test_norms_name_a_tie_and_label_both_denominators(sea):
    text = get_text(sea, "norms", "sea")
    assert re.search(
        r"were “salt” \(30.0% of 40 answers; [^)]*tied\), “wave” \(30.0% [^)]*tied\) and “fish” \(20", text
    )
    interval = stats.binomtest(12, 20).proportion_ci(method="wilson")
    assert f"60.0% of the 20 people who answered “sea” (95% CI {interval.low:.1%} to {interval.high:.1%})" in text


@pytest.mark.parametrize("arguments", [("norms", "sea"), ("reactions",), ("hubs", "strength")])
def test_top_does_not_make_a_tied_word_the_only_first(sea, arguments):
    text = get_text(sea, *arguments, top=2 if "hubs" in arguments else 1)
    assert "wave" not in text
    assert "was “sea” (40)." in text if "hubs" in arguments else "included “salt”" in text


def test_norms_of_aggregated_counts_are_shares_of_the_people_asked():
    counts = pd.DataFrame({"stimulus": "cat", "reaction": ["dog", "mouse"], "count": [30, 10], "asked": 50})
    with assocnet.build(counts, "counts.db", only="load") as network:
        assert "“dog” (60.0% of 50 people asked" in get_text(network, "norms", "cat")


def test_findings_name_the_selection_and_no_withheld_group(sea):
    text = get_text(sea.where(home="inland"), "norms", "sea")
    assert text.startswith("For the selection “home=inland”, the most frequent reactions to “sea” were “fish” (50.0%")
    for arguments in [("norms", "sea"), ("reactions",), ("stimuli",), ("summarize_property", "rating")]:
        assert "inland" in get_text(sea, *arguments, by="home")
        assert not re.search("inland|fish", get_text(sea, *arguments, by="home", min_group=9))


def test_stimuli_give_the_set_size_and_entropy(sea):
    text = get_text(sea, "stimuli")
    assert "“sea” drew 40 answers, with 5 different reactions" in text
    assert "at least twice, was 4," in text
    assert f"{stats.entropy([12, 12, 8, 7, 1], base=2):.2f} bits" in text
    assert "No stimulus had enough answers" in get_text(sea, "stimuli", sample_size=41)


def test_property_means_belong_to_their_groups(sea):
    text = get_text(sea, "summarize_property", "rating", by="home")
    inland_mean = np.mean([1 + person % 3 for person in range(12, 20)])
    assert re.search(rf"7.00 for “coast” \([^)]*n = 12\) and {inland_mean:.2f} for “inland” \([^)]*n = 8\)", text)
    assert "did not overlap" in text


def test_zones_and_pairs_give_the_counts_of_the_lists(sea):
    assert "consisted of “wave”, which made up 30.0% of the 40 answers of 20 people" in get_text(sea, "zones")
    assert "(9.75)" in sea.zones().methods
    pairs = "“salt” with “wave” (12 people, 60.0%) and “fish” with “sand” (7 people, 35.0%)"
    assert pairs in get_text(sea, "cooccurrences")
    assert "4 reactions by 2 links, in 2 communities" in get_text(sea, "cooccurrences", tree=True)
    chain = "“salt” came second for 100% of the 12 people who began with “wave”, against 0% of the others (q < .001)"
    assert chain in get_text(sea, "cooccurrences", ordered=True)


@pytest.mark.parametrize("conditions", [{}, {"home": "coast"}])
def test_edited_themes_are_not_described_as_computed(sea, conditions):
    result = sea.where(**conditions).map_themes("sea")
    expected = "1 theme (a group of related reactions), which held 100%" if conditions else "which held 77.5%"
    assert expected in result.findings[0]
    assert "researchers’ table “coding.csv”" in result.methods
    assert not re.search("Louvain|groups", result.methods)
    assert result.attrs["edited_stimuli"] == ["sea"]


def test_computed_themes_are_described_with_their_procedure():
    with assocnet.build(simulate_themes(theme_count=3), "lists.db", only="load") as network:
        result = network.map_themes("topic", seed=7)
    assert "formed 3 themes" in result.findings[0]
    assert list_prose_faults(result) == []
    assert re.search(r"no text model.*\(seed 7\).*triangles.*random walks.*80th percentile", result.methods)
    methods = " ".join(describe_theme_methods(result.table, ThemeSources([], None, "owner/model", [], True, 0)))
    assert "the text model “owner/model”" in methods
    assert not re.search("triangles|percentile", methods)


def test_network_findings_equal_networkx(demo):
    graph = nx.Graph(demo.norms()[["stimulus", "reaction"]].query("stimulus != reaction").values.tolist())
    result = demo.get_result("network", undirected=True, random=2, seed=5)
    text = " ".join(result.findings)
    assert f"{len(graph):,} words and {graph.number_of_edges():,} undirected links" in text
    assert f"had {nx.average_shortest_path_length(graph):.2f} steps" in text
    assert f"was {nx.average_clustering(graph):.3f}, against" in text
    assert re.search("mean of 2 random graphs.*seed 5", result.methods)
    word, degree = max(graph.degree, key=lambda item: item[1])
    assert re.search(rf"(was|were) “{word}” \({degree}[;)]", get_text(demo, "hubs"))


@pytest.mark.parametrize(
    ("method", "values", "keywords"),
    [
        ("norms", (), {}),
        ("norms", (), {"by": "gender", "top": 1}),
        ("norms", ("water",), {"reverse": True}),
        ("stimuli", (), {"by": "gender"}),
        ("types", (), {"by": "gender", "adjust": True}),
        ("hubs", ("betweenness",), {"sources": 5}),
        ("hubs", (), {"group": "gender"}),
        ("communities", (), {"words": True}),
        ("siblings", (), {}),
        ("path", ("doctor", "doctor"), {}),
        ("spread", ("doctor",), {"decay": 1}),
        ("get_pair_features", ([("doctor", "nurse"), ("doctor", "xyzzy")],), {"cosine": False}),
    ],
)
def test_other_modes_give_whole_sentences(demo, method, values, keywords):
    assert get_text(demo, method, *values, **keywords)


@pytest.mark.slow
def test_agreement_gives_the_share_of_equal_top_reactions():
    studies = {"pilot": simulate(40, seed=1), "main": simulate(60, seed=2)}
    counts = [study.value_counts(["stimulus", "reaction"]) for study in studies.values()]
    is_top = [item == item.groupby("stimulus").transform("max") for item in counts]
    first, second = (item / item.groupby("stimulus").transform("sum") for item in is_top)
    stimulus_count = len(set(studies["pilot"]["stimulus"]) & set(studies["main"]["stimulus"]))
    with assocnet.build(db="two.db", dataset=studies, only="load") as network:
        text = get_text(network, "compare_datasets", "pilot", "main", min_group=1)
    assert f"{(first * second).sum() / stimulus_count:.1%} of their {stimulus_count} shared stimuli" in text


@pytest.mark.parametrize(
    ("low", "high", "score", "accuracy"),
    [
        (0.1, 0.3, "scored higher", "20.0 points lower"),
        (-0.3, -0.1, "scored lower", "20.0 points higher"),
        (-0.01, 0.3, "neither detectably", "did not differ detectably"),
    ],
)
def test_direction_is_claimed_only_if_the_interval_excludes_zero(low, high, score, accuracy):
    estimate = {"low": 0.4, "high": 0.6, "pairs": 9}
    models = {"benchmark": "b", "method": ["x", "y"], "metric": "spearman", "score": 0.5, "covered": 9, "scored": 9}
    gains = {"gain": [0, (low + high) / 2], "gain_low": [0, low], "gain_high": [0, high]}
    assert score in " ".join(describe_benchmarks(pd.DataFrame(models | estimate | gains)))
    judges = {"judge": "people", "kind": ["synonym"], "accuracy": 0.5, "trials": 90}
    gaps = {"gap": (low + high) / 2, "gap_low": low, "gap_high": high}
    assert accuracy in " ".join(describe_judges(pd.DataFrame(judges | estimate | gaps)))


@pytest.mark.parametrize(
    ("p_value", "expected"), [(0.05, "” differed by"), (0.051, "did not differ detectably"), (np.nan, "not be tested")]
)
def test_neighbours_differ_only_if_the_test_says_so(p_value, expected):
    lists = {"sex=f": ["job"], "sex=f stability": 1, "sex=m": "toil", "sex=m stability": 1}
    table = pd.DataFrame(lists | {"overlap": 0, "random_overlap": 1, "p_value": p_value, "respondents": 40})
    assert expected in next(describe_group_neighbours(table, "work", "sex"))
