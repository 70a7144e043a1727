"""Edge lists without a direction: their detection, and what each interface gives for them."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.config.reading import ReadOptions
from assocnet.core.direction import is_undirected
from assocnet.core.errors import UndirectedDataError
from assocnet.loaders.study import load_study
from assocnet.simulated import simulate
from assocnet.web.explorer import create_explorer
from tests.helpers import get_address, get_error_message, make_counts


def create_graph():
    graph = nx.relabel_nodes(nx.powerlaw_cluster_graph(170, 9, 0.3, seed=0), "w{}".format)
    counts = np.random.default_rng(0).integers(1, 30, graph.size()).tolist()
    nx.set_edge_attributes(graph, dict(zip(graph.edges, counts, strict=True)), "weight")
    return graph


GRAPH = create_graph()
EDGES = nx.to_pandas_edgelist(GRAPH).set_axis(["stimulus", "reaction", "count"], axis=1)
REVERSED_EDGES = EDGES.rename(columns={"stimulus": "reaction", "reaction": "stimulus"})
NORMS = simulate(respondents=40).value_counts(["stimulus", "reaction"]).reset_index()


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with assocnet.build(EDGES, tmp_path_factory.mktemp("edges") / "a.db", resamples=0) as built:
        yield built


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    datasets = {"norms": NORMS, "edges": {"inputs": NORMS[::2], "directed": False}}
    with assocnet.build(dataset=datasets, db=tmp_path_factory.mktemp("mixed") / "a.db", only="load") as built:
        yield built


def test_detection_needs_overwhelming_evidence():
    dense = np.random.default_rng(0).poisson(1, (80, 80))
    assert is_undirected(make_counts(np.triu(dense)))
    assert is_undirected(make_counts(dense + dense.T))
    assert not is_undirected(make_counts(dense))
    assert not is_undirected(make_counts(np.triu(dense[:10, :10])))
    assert not is_undirected(make_counts(np.pad(dense, [(0, 80), (80, 0)])))  # no stimulus is a reaction
    assert not is_undirected(make_counts(np.eye(1500, k=1, dtype=int)))  # chance gives no mutual pair either


@pytest.mark.slow
@pytest.mark.parametrize(("pattern", "expected"), [("usf/*", False), ("eat/*", False), ("model-made/lwow*", True)])
def test_detection_in_real_data(data, pattern, expected):
    assert load_study(sorted(data.glob(pattern)), ReadOptions()).is_undirected is expected


def test_option_overrides_the_detection():
    assert not load_study([EDGES], ReadOptions(directed=True)).is_undirected
    assert load_study([EDGES.head(20)], ReadOptions(directed=False)).is_undirected


def test_symmetric_list_counts_each_pair_once():
    study = load_study([pd.concat([EDGES, REVERSED_EDGES], ignore_index=True)], ReadOptions())
    assert (study.is_undirected, study.counts.matrix.sum()) == (True, EDGES["count"].sum())


@pytest.mark.slow
def test_measures_match_networkx(network):
    row = network.network(random=0).iloc[0]
    assert (row["edges"], row["path_length"]) == pytest.approx((GRAPH.size(), nx.average_shortest_path_length(GRAPH)))
    assert np.isnan(row["reciprocity"])
    assert "no direction" in row["note"]
    expected_scores = {
        "degree": dict(GRAPH.degree),
        "strength": dict(GRAPH.degree(weight="weight")),
        "pagerank": nx.pagerank(GRAPH, tol=1e-12),
        "betweenness": nx.betweenness_centrality(GRAPH),
    }
    for measure, expected in expected_scores.items():
        assert dict(network.hubs(measure, top=170)[["word", "score"]].values) == pytest.approx(expected), measure
    assert nx.utils.edges_equal(network.to_networkx().edges(data="weight"), GRAPH.edges(data="weight"))
    assert network.query("MATCH ()-[a:ASSOCIATES]->() WHERE a.forward IS NOT NULL RETURN a.count").empty


def test_results_do_not_depend_on_the_order_of_the_columns(network):
    with assocnet.build(REVERSED_EDGES, "b.db", only="load", directed=False) as other:
        for analyse in [
            lambda net: net.path("w149", "w148"),
            lambda net: net.spread("w3"),
            lambda net: net.communities(),
            lambda net: net.network(),
            lambda net: net.query("linked_words", word="w20"),
        ]:
            pd.testing.assert_frame_equal(analyse(network), analyse(other))


@pytest.mark.parametrize(
    "command",
    [
        "norms w1",
        "stimuli",
        "reactions",
        "neighbours w1",
        "siblings w1",
        "reliability",
        "powerlaw",
        "hubs --by in_degree",
        "network --graph normed",
        "export a.csv",
        "dictionary a.txt",
        "query top_reactions --param word=w1",
    ],
)
def test_refusal_names_what_is_valid(network, command):
    message = get_error_message(*command.split(), "--db", get_address(network))
    assert all(text in message for text in ("no direction", "`communities`", "--directed"))


def test_report_and_explorer_have_no_strengths(network):
    report = Path(network.report("a.html")).read_text(encoding="utf-8")
    assert all(text in report for text in ("no direction", "Total degree", "By PageRank"))
    client = create_explorer(network._manager).test_client()
    for url, status in {"/": 200, "/word?word=w1": 200, "/path?word=w1&target=w99": 200, "/stimulus": 400}.items():
        response = client.get(url)
        assert (response.status_code, "no direction" in response.text) == (status, True), url
        assert "forward" not in response.text
    assert "forward" not in report


def test_directed_set_beside_an_undirected_one(mixed):
    with pytest.raises(UndirectedDataError, match="select dataset=norms"):
        mixed.norms()
    selected = mixed.where(dataset="norms")
    assert selected.norms()["count"].sum() == NORMS["count"].sum()
    assert selected.neighbours("cat", resamples=0).attrs["parameters"]["alone"]
    agreement = mixed.agreement("norms", "edges")
    all_edges, some_edges = (nx.from_pandas_edgelist(rows, "stimulus", "reaction") for rows in (NORMS, NORMS[::2]))
    expected = [len(some_edges) / len(all_edges), some_edges.size() / all_edges.subgraph(some_edges).size()]
    assert agreement.table["measure"].tolist() == ["word_jaccard", "edge_jaccard"]
    assert agreement.table["value"].tolist() == pytest.approx(expected)
    assert len(agreement.plot().axes) == 1
    with pytest.raises(UndirectedDataError, match="word_jaccard"):
        _ = agreement.stimuli
    assert "edge_<wbr>jaccard" in create_explorer(mixed._manager).test_client().get("/groups?by=dataset").text


@pytest.mark.parametrize("inputs", [{"inputs": EDGES}, {"dataset": {"edges": EDGES, "norms": NORMS}}])
def test_graph_without_the_record_is_examined(monkeypatch, inputs):
    with assocnet.build(**inputs, only="load") as network:
        monkeypatch.delitem(network._manager.snapshot.settings, "is_undirected")
        with pytest.raises(UndirectedDataError, match=r"(this study|set edges) have no direction"):
            network.norms()
