"""Community detection by the Louvain method (Blondel et al. 2008), with connected communities."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from assocnet.analytics.numerics.kernels import Adjacency, compile_kernel, to_adjacency

STABILITY_SEED_COUNT = 4
_MIN_RELATIVE_GAIN = 1e-9  # prevents endless moves caused by rounding error


def detect_communities(weights: sparse.csr_array, seed: int) -> np.ndarray:
    """Return each node's community, numbered from 1 by decreasing size. `weights` must be symmetric."""
    rng = np.random.default_rng(seed)
    graph = weights.astype(float)
    levels = []
    while True:
        labels = _optimise_partition(graph, np.arange(graph.shape[0]), rng)
        if labels.max() + 1 == len(labels):
            break
        levels.append((graph, labels))
        membership = sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
        graph = membership.T.tocsr() @ (graph @ membership)
    for level_graph, level_labels in reversed(levels):  # multilevel refinement, from the coarsest level
        labels = _optimise_partition(level_graph, labels[level_labels], rng)
    internal_edges = weights.copy()
    internal_edges.data = _mark_internal_edges(weights, labels)
    internal_edges.eliminate_zeros()
    _, labels = csgraph.connected_components(internal_edges, connection="strong")
    size_ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return 1 + size_ranks[labels]


def compute_modularity(weights: sparse.csr_array, labels: np.ndarray) -> float:
    """Return the modularity of the partition `labels`. `weights` must be symmetric."""
    internal_weight = weights.data[_mark_internal_edges(weights, labels)].sum()
    strength_shares = np.bincount(labels, weights.sum(axis=1)) / weights.sum()
    return float(internal_weight / weights.sum() - strength_shares @ strength_shares)


def compute_community_stability(weights: sparse.csr_array, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return each community's mean Jaccard index with the most similar community of the next seeds' partitions."""
    sizes = np.bincount(labels)
    totals = np.zeros(len(sizes))
    for offset in range(1, STABILITY_SEED_COUNT + 1):
        other_labels = detect_communities(weights, seed + offset)
        shared = sparse.csr_array((np.ones(len(labels)), (labels, other_labels))).tocoo()
        shared.data /= sizes[shared.row] + np.bincount(other_labels)[shared.col] - shared.data
        totals += shared.max(axis=1).toarray()
    return totals[1:] / STABILITY_SEED_COUNT


def _mark_internal_edges(weights: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Return a mask of the stored entries whose endpoints have the same label."""
    return np.repeat(labels, np.diff(weights.indptr)) == labels[weights.indices]


def _optimise_partition(graph: sparse.csr_array, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the labels after local moving, renumbered consecutively from 0."""
    labels = labels.astype(np.int64)
    strengths = graph.sum(axis=1)
    _move_nodes(
        to_adjacency(graph),
        graph.data,
        strengths,
        strengths.sum(),
        labels,
        community_strengths=np.bincount(labels, strengths, len(labels)),
        queue=rng.permutation(len(labels)),
        is_queued=np.ones(len(labels), bool),
        link_weights=np.zeros(len(labels)),
        adjacent_labels=np.empty(len(labels) + 1, np.int64),
    )
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


@compile_kernel
def _move_nodes(
    graph: Adjacency,
    weights: np.ndarray,
    strengths: np.ndarray,
    total_strength: float,
    labels: np.ndarray,
    community_strengths: np.ndarray,
    queue: np.ndarray,
    is_queued: np.ndarray,
    link_weights: np.ndarray,
    adjacent_labels: np.ndarray,
) -> None:
    """Move each node of the circular `queue` to the community with the highest gain, and requeue its neighbours.

    `link_weights`, from the current node to each community, and `adjacent_labels` are scratch space.
    """
    offsets, targets = graph
    node_count = len(labels)
    head = 0
    queue_length = node_count
    while queue_length:
        node = queue[head]
        head = (head + 1) % node_count
        queue_length -= 1
        is_queued[node] = False
        adjacent_count = 0
        for i in range(offsets[node], offsets[node + 1]):
            if targets[i] != node:
                label = labels[targets[i]]
                adjacent_labels[adjacent_count] = label
                adjacent_count += link_weights[label] == 0  # branchless append
                link_weights[label] += weights[i]
        current_label = labels[node]
        share = strengths[node] / total_strength
        community_strengths[current_label] -= strengths[node]
        best_label = current_label
        current_gain = link_weights[current_label] - share * community_strengths[current_label]
        best_gain = current_gain + _MIN_RELATIVE_GAIN * strengths[node]
        for label in adjacent_labels[:adjacent_count]:
            gain = link_weights[label] - share * community_strengths[label]
            if gain > best_gain:
                best_label = label
                best_gain = gain
            link_weights[label] = 0.0
        community_strengths[best_label] += strengths[node]
        labels[node] = best_label
        if best_label != current_label:
            for neighbour in targets[offsets[node] : offsets[node + 1]]:
                if not is_queued[neighbour] and labels[neighbour] != best_label:
                    queue[(head + queue_length) % node_count] = neighbour
                    is_queued[neighbour] = True
                    queue_length += 1
