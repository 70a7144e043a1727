import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from assocnet.analytics.structure.betweenness import compute_betweenness
from assocnet.analytics.structure.graphs import to_networkx
from assocnet.analytics.structure.hubs import compute_hits, compute_hub_scores
from assocnet.analytics.structure.pagerank import compute_pagerank
from tests.helpers import make_counts, random_counts


@given(random_counts())
def test_hub_scores_match_networkx(counts):
    counts = counts.drop_unused_words()
    graph = to_networkx(counts)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    hub_scores, authority_scores = nx.hits(graph, max_iter=100_000, tol=1e-12)
    expected_by_measure = {
        "in_degree": graph.in_degree,
        "out_degree": graph.out_degree,
        "total_degree": graph.to_undirected().degree,
        "pagerank": nx.pagerank(graph, tol=1e-12, max_iter=999),
        "hub": hub_scores,
        "authority": authority_scores,
        "strength": graph.degree(weight="count"),
    }
    for measure, scores in expected_by_measure.items():
        expected = [scores[word] for word in counts.words]
        assert compute_hub_scores(counts, measure) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("order", [1, -1], ids=["forward", "reversed"])
@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(200, nx.DiGraph),
        nx.cycle_graph(200, nx.DiGraph),
        nx.DiGraph([*nx.path_graph(200).edges, (199, 198)]),
        nx.star_graph(200),
        nx.disjoint_union(nx.path_graph(2), nx.gnm_random_graph(100, 300, seed=0)),
        nx.empty_graph(3),
    ],
    ids=["path", "cycle", "trap", "periodic", "components", "no edges"],
)
def test_pagerank_matches_dense_solution(graph, order):
    nodes = list(graph)[::order]
    expected = np.linalg.solve(np.eye(len(nodes)) - nx.google_matrix(graph, nodelist=nodes).T + 1, np.ones(len(nodes)))
    assert abs(compute_pagerank(nx.to_scipy_sparse_array(graph, nodes)) - expected).sum() < 1e-9


@pytest.mark.parametrize("component_count", [1, 2, 3, 300])
def test_isomorphic_components_have_equal_hits_scores(component_count):
    disjoint_edges = np.kron(np.eye(component_count, dtype=int), [[0, 1], [0, 0]])
    hub_scores, authority_scores = compute_hits(make_counts(disjoint_edges).links)
    assert hub_scores[::2] == pytest.approx(np.full(component_count, 1 / component_count))
    assert authority_scores[1::2] == pytest.approx(hub_scores[::2])


@given(random_counts())
def test_betweenness_matches_networkx(counts):
    expected = nx.betweenness_centrality(nx.from_scipy_sparse_array(counts.links, create_using=nx.DiGraph))
    assert compute_betweenness(counts.links, seed=0) == (pytest.approx(list(expected.values())), "exact")
