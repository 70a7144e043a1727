"""The measures of an undirected, unweighted network, without SciPy's overhead, since each permutation needs them."""

from collections.abc import Container

import numpy as np

from assocnet.analytics.list_networks.edges import Edges, label_components
from assocnet.analytics.numerics.kernels import Adjacency, compile_kernel
from assocnet.analytics.powerlaw.zeta import ALPHA, MIN_TAIL_SIZE, scan_cutoffs
from assocnet.analytics.structure.communities import find_partition, score_partition
from assocnet.analytics.structure.distances import count_bits
from assocnet.analytics.structure.summary import compute_undirected_clustering

MEASURES = ("path_length", "clustering", "modularity", "degree_exponent")
SIZES = ("nodes", "edges", "component_nodes")
LOWER_BOUNDS = np.array([1, 0, 0, 1])  # of each measure
UPPER_BOUNDS = np.array([np.inf, 1, 1, np.inf])
MAX_EXACT_NODES = 2048  # a larger component's path length is that from `SOURCE_COUNT` evenly spaced nodes
SOURCE_COUNT = 512
_LANE_COUNT = 4  # uint64 values in the bitset of a node


def measure_network(edges: Edges, node_count: int, seed: int, names: Container[str] = MEASURES) -> np.ndarray:
    """Return the values of `MEASURES` and `SIZES`. A measure is NaN if it is undefined or not in `names`.

    Nodes without an edge count only in `nodes`. The path length is that of the largest component. The exponent needs
    `MIN_TAIL_SIZE` linked nodes and two distinct degrees.
    """
    values = dict.fromkeys(MEASURES, np.nan)
    if not len(edges.first):
        return np.array([*values.values(), node_count, 0, min(node_count, 1)])
    first, second = edges.first.astype(np.int64), edges.second.astype(np.int64)
    degrees = np.bincount(np.concatenate([first, second]))
    if not degrees.all():
        codes = np.cumsum(degrees > 0) - 1
        first, second, degrees = codes[first], codes[second], degrees[degrees > 0]
    graph = _build_adjacency(first, second, degrees)
    components = label_components(first, second, len(degrees))
    nodes = np.flatnonzero(components == np.bincount(components).argmax())
    if "path_length" in names:
        sources = (
            nodes if len(nodes) <= MAX_EXACT_NODES else nodes[np.arange(SOURCE_COUNT) * len(nodes) // SOURCE_COUNT]
        )
        values["path_length"] = _sum_distances(first, second, len(degrees), sources) / (len(sources) * (len(nodes) - 1))
    if "clustering" in names:
        values["clustering"] = compute_undirected_clustering(graph)
    if "modularity" in names:
        weights = np.ones(len(graph[1]))
        labels = find_partition(graph, weights, seed)
        is_internal = labels[first] == labels[second]
        communities = label_components(first[is_internal], second[is_internal], len(degrees))
        values["modularity"] = score_partition(graph, weights, communities)
    if "degree_exponent" in names:
        values["degree_exponent"] = _fit_exponent(degrees)
    return np.array([*values.values(), node_count, len(edges.first), len(nodes)])


def _fit_exponent(degrees: np.ndarray) -> float:
    counts = np.bincount(degrees)[1:]
    indices = np.flatnonzero(counts)
    if len(indices) < 2 or counts.sum() < MIN_TAIL_SIZE:
        return np.nan
    return scan_cutoffs(indices + 1.0, counts[indices].astype(float), np.inf, True, False)[-1, ALPHA]


@compile_kernel
def _build_adjacency(first: np.ndarray, second: np.ndarray, degrees: np.ndarray) -> Adjacency:
    """Store each edge in both directions. Sorted edges give sorted neighbours."""
    node_count = len(degrees)
    offsets = np.zeros(node_count + 2, np.int64)
    for node in range(node_count):
        offsets[node + 2] = offsets[node + 1] + degrees[node]
    targets = np.empty(2 * len(first), np.uint32)
    for edge in range(len(first)):
        targets[offsets[first[edge] + 1]] = second[edge]
        offsets[first[edge] + 1] += 1
        targets[offsets[second[edge] + 1]] = first[edge]
        offsets[second[edge] + 1] += 1
    return offsets[: node_count + 1], targets


@compile_kernel
def _sum_distances(first: np.ndarray, second: np.ndarray, node_count: int, sources: np.ndarray) -> int:
    """Sum the distances from `sources` to the nodes that they reach, by breadth-first search with a bit for each.

    Each step passes over all edges, which has no branch to mispredict.
    """
    total = 0
    for start in range(0, len(sources), 64 * _LANE_COUNT):
        reached = np.zeros(node_count * _LANE_COUNT, np.uint64)
        incoming = np.zeros(node_count * _LANE_COUNT, np.uint64)
        for bit in range(min(64 * _LANE_COUNT, len(sources) - start)):
            reached[sources[start + bit] * _LANE_COUNT + bit // 64] = np.uint64(1) << np.uint64(bit % 64)
        distance = 0
        pair_count = 1
        while pair_count:
            for edge in range(len(first)):
                for lane in range(_LANE_COUNT):
                    one = np.uint64(first[edge] * _LANE_COUNT + lane)
                    other = np.uint64(second[edge] * _LANE_COUNT + lane)
                    incoming[one] |= reached[other]
                    incoming[other] |= reached[one]
            distance += 1
            pair_count = 0
            for index in range(len(reached)):
                pair_count += count_bits(incoming[index] & ~reached[index])
                reached[index] |= incoming[index]
            total += distance * pair_count
    return total
