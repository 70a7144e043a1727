"""Summary statistics of a network (Steyvers & Tenenbaum 2005), and of random graphs with the same degrees."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from assocnet.analytics.numerics.kernels import Adjacency, compile_kernel, to_adjacency
from assocnet.analytics.structure.communities import compute_modularity, detect_communities
from assocnet.analytics.structure.distances import count_distances, estimate_mean_distance
from assocnet.analytics.structure.graphs import symmetrise_counts
from assocnet.analytics.structure.rewiring import rewire_edges
from assocnet.core.progress import track_progress
from assocnet.core.responses import Counts


class PathStatistics(NamedTuple):
    """The number of strongly connected components, and the largest one's size, mean distance and diameter."""

    component_count: int
    node_count: int
    mean_length: float | None
    diameter: int | None
    standard_error: float | None = None  # of a `mean_length` from a sample of sources, which has no `diameter`


def describe_network(
    counts: Counts, undirected: bool, random_graph_count: int, seed: int, source_count: int | None = None
) -> dict[str, float | None]:
    """Return the network's statistics by column name, with None for those that are undefined.

    `small_world` is (C / C_random) / (L / L_random), for clustering C and path length L. With `source_count`, path
    lengths are estimated as in `compute_path_statistics`, and the result also has `path_length_se`.
    """
    symmetric_links = symmetrise_counts(counts)
    links = symmetric_links if undirected else counts.links
    node_count = links.shape[0]
    with ThreadPoolExecutor(1) as pool:
        modularity = pool.submit(compute_unweighted_modularity, symmetric_links.astype(bool), seed)
        (paths, clustering), *random_measures = _measure_graphs(
            links, undirected, random_graph_count, seed, source_count
        )
    random_lengths = [random_paths.mean_length or 0.0 for random_paths, _ in random_measures]
    random_clusterings = [value for _, value in random_measures]
    random_length = float(np.mean(random_lengths)) if random_lengths and all(random_lengths) else None
    random_clustering = float(np.mean(random_clusterings)) if random_clusterings else None
    small_world = None
    if paths.mean_length and random_length and random_clustering:
        small_world = clustering / random_clustering / (paths.mean_length / random_length)
    return {
        "nodes": node_count,
        "edges": links.nnz // 2 if undirected else links.nnz,
        "mean_degree": links.nnz / node_count,
        "path_length": paths.mean_length,
        **({"path_length_se": paths.standard_error} if source_count else {}),
        "diameter": paths.diameter,
        "clustering": clustering,
        "reciprocity": (2 * counts.links.nnz - symmetric_links.nnz) / counts.links.nnz,
        "components": paths.component_count,
        "component_nodes": paths.node_count,
        "random_path_length": random_length,
        "random_clustering": random_clustering,
        "small_world": small_world,
        "modularity": modularity.result(),
    }


def compute_unweighted_modularity(is_linked: sparse.csr_array, seed: int) -> float:
    """Return the modularity of the Louvain partition of a symmetric boolean matrix."""
    weights = is_linked.astype(float)
    return compute_modularity(weights, detect_communities(weights, seed))


def _measure_graphs(
    links: sparse.csr_array, symmetric: bool, random_graph_count: int, seed: int, source_count: int | None
) -> Iterator[tuple[PathStatistics, float]]:
    """Yield the path statistics and the mean clustering of `links`, and then of each random graph.

    Rewiring and clustering are sequential, so they run in the background while the distances are computed.
    """
    with ThreadPoolExecutor(2) as pool:

        def measure_graph(graph: sparse.csr_array) -> tuple[PathStatistics, float]:
            clustering = pool.submit(compute_mean_clustering, graph)
            return compute_path_statistics(graph, symmetric, source_count, seed), clustering.result()

        links.sum_duplicates()  # SciPy may otherwise sort the indices in place while another thread reads them
        graph = links
        for index in track_progress(range(random_graph_count), "random graphs"):
            next_graph = pool.submit(rewire_edges, links, symmetric, np.random.default_rng([seed, index]))
            yield measure_graph(graph)
            graph = next_graph.result()
        yield measure_graph(graph)


def compute_path_statistics(
    links: sparse.csr_array, symmetric: bool, source_count: int | None = None, seed: int = 0
) -> PathStatistics:
    """Measure the largest strongly connected component. Of equally large ones, that with the lowest node is used.

    If it has more than `source_count` nodes, the mean distance is estimated from that many random sources.
    """
    component_count, labels = csgraph.connected_components(links, connection="strong")
    component_sizes = np.bincount(labels)
    nodes = np.flatnonzero(labels == labels[component_sizes[labels].argmax()])
    if len(nodes) < 2:
        return PathStatistics(component_count, 1, None, None)
    component = links if component_count == 1 else links[nodes][:, nodes]
    if source_count and source_count < len(nodes):
        mean_length, error = estimate_mean_distance(component, symmetric, source_count, np.random.default_rng(seed))
        return PathStatistics(component_count, len(nodes), mean_length, None, error)
    histogram = count_distances(component, symmetric)
    mean_length = float(histogram @ np.arange(len(histogram)) / histogram[1:].sum())
    return PathStatistics(component_count, len(nodes), mean_length, len(histogram) - 1)


def compute_mean_clustering(links: sparse.csr_array) -> float:
    """Return the mean local clustering coefficient, ignoring direction. Nodes of degree below 2 count as 0."""
    return compute_undirected_clustering(to_adjacency((links + links.T).tocsr()))


def compute_undirected_clustering(graph: Adjacency) -> float:
    """Return `compute_mean_clustering` for a graph that has each edge in both directions."""
    offsets, targets = graph
    degrees = np.diff(offsets)
    ranks = degrees * len(degrees) + np.arange(len(degrees))
    # With edges oriented by increasing degree, each triangle is enumerated once, from its lowest-ranked node.
    entries = np.flatnonzero(np.repeat(ranks, degrees) < ranks[targets])
    acyclic_graph = np.searchsorted(entries, offsets), targets[entries]
    triangle_counts = np.zeros(len(degrees), np.int64)
    _count_triangles(acyclic_graph, np.zeros(len(degrees), np.uint8), triangle_counts)
    return float(np.mean(2 * triangle_counts / np.maximum(degrees * (degrees - 1), 1)))


@compile_kernel
def _count_triangles(acyclic_graph: Adjacency, is_marked: np.ndarray, triangle_counts: np.ndarray) -> None:
    """Add each node's number of triangles to `triangle_counts`. `is_marked` is zeroed scratch space."""
    offsets, targets = acyclic_graph
    for first in range(len(triangle_counts)):
        successors = targets[offsets[first] : offsets[first + 1]]
        for second in successors:
            is_marked[second] = 1
        for second in successors:
            shared_count = 0
            for third in targets[offsets[second] : offsets[second + 1]]:
                shared_count += is_marked[third]  # branchless
                triangle_counts[third] += is_marked[third]
            triangle_counts[first] += shared_count
            triangle_counts[second] += shared_count
        for second in successors:
            is_marked[second] = 0
