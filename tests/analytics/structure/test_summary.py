import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse import csgraph

from assocnet.analytics.structure import rewiring
from assocnet.analytics.structure.communities import detect_communities
from assocnet.analytics.structure.distances import count_distances
from assocnet.analytics.structure.graphs import symmetrise_counts
from assocnet.analytics.structure.rewiring import rewire_edges
from assocnet.analytics.structure.summary import compute_mean_clustering, compute_path_statistics, describe_network
from tests.helpers import make_counts, random_counts


@given(random_counts(), st.booleans())
def test_statistics_match_networkx(counts, undirected):
    statistics = describe_network(counts, undirected, random_graph_count=0, seed=0)
    directed_graph = nx.from_scipy_sparse_array(counts.links, create_using=nx.DiGraph)
    graph = directed_graph.to_undirected() if undirected else directed_graph
    components = list(nx.connected_components(graph) if undirected else nx.strongly_connected_components(graph))
    largest_component = graph.subgraph(min(components, key=lambda nodes: (-len(nodes), min(nodes))))
    expected = {
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "components": len(components),
        "clustering": nx.average_clustering(graph.to_undirected()),
        "reciprocity": nx.reciprocity(directed_graph),
        "path_length": nx.average_shortest_path_length(largest_component) or None,
        "diameter": nx.diameter(largest_component) or None,
    }
    assert {name: statistics[name] for name in expected} == pytest.approx(expected)
    labels = detect_communities(symmetrise_counts(counts).sign(), seed=0)
    partition = [set(np.flatnonzero(labels == label)) for label in set(labels)]
    modularity = nx.community.modularity(graph.to_undirected(), partition, weight=None)
    assert statistics["modularity"] == pytest.approx(modularity)


@pytest.mark.parametrize(
    "graph", [nx.path_graph(700), nx.cycle_graph(600, nx.DiGraph), nx.gnm_random_graph(1100, 2500, 0, directed=True)]
)
def test_distances_match_networkx_across_batches(graph):
    lengths = [length for _, row in nx.all_pairs_shortest_path_length(graph) for length in row.values()]
    histogram = count_distances(nx.to_scipy_sparse_array(graph), not graph.is_directed())
    assert histogram.tolist() == np.bincount(lengths).tolist()


@pytest.mark.parametrize(("node_count", "hub_count"), [(2, 1), (9, 1), (9, 5), (40, 40), (1500, 8), (1500, 700)])
def test_distances_with_folded_leaves_match_scipy(node_count, hub_count):
    """The graphs have stars, isolated edges, several components, and hubs with more than 64 leaves."""
    rng = np.random.default_rng(node_count)
    words = np.repeat(np.arange(node_count), rng.geometric(0.55, node_count))
    hubs = (hub_count * rng.random(len(words)) ** 2).astype(int)
    counts = make_counts(sparse.coo_array((np.ones(len(words), int), (hubs, words)), (node_count,) * 2).toarray())
    links = sparse.block_diag([symmetrise_counts(counts), sparse.csr_array([[0, 1], [1, 0]])], format="csr")
    distances = csgraph.shortest_path(links, unweighted=True)
    expected = np.bincount(distances[np.isfinite(distances)].astype(int))
    assert count_distances(links, symmetric=True).tolist() == expected.tolist()


def rewire_with_python_set(links, undirected, rng):
    edges = np.column_stack((sparse.triu(links) if undirected else links).tocoo().coords).tolist()
    get_key = frozenset if undirected else tuple
    keys = set(map(get_key, edges))
    for _ in range(10):
        for i, draw in enumerate(rng.integers(2 * len(edges), size=len(edges)).tolist()):
            source, target = edges[i]
            other_source, other_target = edges[draw // 2][:: -1 if undirected and draw % 2 else 1]
            new_edges = [source, other_target], [other_source, target]
            if all(edge[0] != edge[1] and get_key(edge) not in keys for edge in new_edges):
                keys ^= set(map(get_key, [edges[i], edges[draw // 2], *new_edges]))
                edges[i], edges[draw // 2] = new_edges
    return {(source, target) for source, target in edges + [edge[::-1] for edge in edges if undirected]}


@pytest.mark.parametrize("max_bitmap_bits", [0, 10**6], ids=["hash table", "bitmap"])
@given(random_counts(), st.booleans())
def test_rewiring_matches_python_set(max_bitmap_bits, counts, undirected):
    links = symmetrise_counts(counts) if undirected else counts.links
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rewiring, "_MAX_BITMAP_BITS", max_bitmap_bits)
        rewired = rewire_edges(links, undirected, np.random.default_rng(0))
    expected = rewire_with_python_set(links, undirected, np.random.default_rng(0))
    assert set(zip(*rewired.nonzero(), strict=True)) == expected


def test_random_columns_are_means_over_seeded_graphs():
    counts = make_counts(nx.to_numpy_array(nx.gnm_random_graph(60, 300, seed=0, directed=True), dtype=int))
    statistics = describe_network(counts, undirected=False, random_graph_count=3, seed=5)
    graphs = [rewire_edges(counts.links, False, np.random.default_rng([5, index])) for index in range(3)]
    lengths = [compute_path_statistics(graph, False).mean_length for graph in graphs]
    assert statistics["random_path_length"] == np.mean(lengths)
    assert statistics["random_clustering"] == np.mean([*map(compute_mean_clustering, graphs)])


@given(random_counts(), st.booleans())
def test_rewiring_returns_simple_graph_with_same_degrees(counts, undirected):
    links = symmetrise_counts(counts) if undirected else counts.links
    rewired = rewire_edges(links, undirected, np.random.default_rng(0)).toarray()
    assert rewired.max() == 1
    assert not rewired.diagonal().any()
    for axis in (0, 1):
        assert (rewired.sum(axis) == (links.toarray() > 0).sum(axis)).all()


def test_small_world_index_separates_watts_strogatz_from_random_graph():
    def compute_index(graph):
        counts = make_counts(nx.to_numpy_array(graph, dtype=int))
        return describe_network(counts, undirected=True, random_graph_count=3, seed=0)["small_world"]

    assert compute_index(nx.watts_strogatz_graph(500, 10, 0.1, seed=0)) > 10
    assert compute_index(nx.gnm_random_graph(500, 5000, seed=0)) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("is_directed", [False, True])
def test_sampled_path_length_is_unbiased_and_has_a_calibrated_standard_error(is_directed):
    graph = nx.barabasi_albert_graph(600, 1, seed=0)
    if is_directed:
        graph = nx.DiGraph(graph)
        nx.add_cycle(graph, range(0, 600, 7))
    links = nx.to_scipy_sparse_array(graph)
    exact = compute_path_statistics(links, not is_directed)
    assert compute_path_statistics(links, not is_directed, 600) == exact
    estimates = [compute_path_statistics(links, not is_directed, 203, seed) for seed in range(60)]
    errors = np.array([estimate.mean_length - exact.mean_length for estimate in estimates])
    standard_error = np.sqrt(np.mean([estimate.standard_error**2 for estimate in estimates]))
    assert abs(errors.mean()) < 3 * standard_error / np.sqrt(len(errors))
    assert errors.std() == pytest.approx(standard_error, rel=0.25)
    assert estimates[0].diameter is None
