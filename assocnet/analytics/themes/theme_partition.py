"""Correlation clustering of a dense matrix by the Louvain method.

The matrices have a few hundred rows and negative entries, which `structure/communities.py` does not accept.
"""

import numpy as np

from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel

_TOLERANCE = 1e-4  # the least gain of a move
_MAX_SWEEPS = 200  # rounding errors of float32 sums could otherwise make a sequence of moves a cycle


def find_partition(gains: np.ndarray, order: np.ndarray | None = None) -> tuple[np.ndarray, float]:
    """Return consecutive labels at a local maximum of the sum of `gains` within clusters, and that sum.

    `gains` is symmetric, and its diagonal is zero. The nodes are visited in `order`, by default that of the rows.

    >>> labels, total = find_partition(np.array([[0, 2, -1], [2, 0, -1], [-1, -1, 0]]))
    >>> labels.tolist(), total
    ([0, 0, 1], 4.0)
    """
    labels = np.arange(len(gains))
    total = _optimise_labels(np.ascontiguousarray(gains, np.float32), labels.copy() if order is None else order, labels)
    return labels, total


def create_indicators(labels: np.ndarray) -> np.ndarray:
    """Return a row for each item and a column for each label. The row of a negative label is zero."""
    return (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)


@compile_kernel
def _optimise_labels(gains: np.ndarray, order: np.ndarray, labels: np.ndarray) -> float:
    """Move nodes and merge clusters in `labels` until neither gains, and return the sum within clusters."""
    node_count = len(labels)
    total = 0.0
    for sweep in range(_MAX_SWEEPS + 1):
        totals = np.zeros((_renumber_labels(labels) + 1, node_count), np.float32)  # the last cluster is empty
        for node in range(node_count):
            _add_vector(totals[labels[node]], gains[node], np.float32(1))
        total = 0.0
        for node in range(node_count):
            total += totals[labels[node], node]
        if sweep == _MAX_SWEEPS or not (_move_nodes(gains, order, labels, totals) or _merge_clusters(labels, totals)):
            break
    return total


@compile_inline
def _add_vector(target: np.ndarray, source: np.ndarray, factor: np.float32) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@compile_inline
def _renumber_labels(labels: np.ndarray) -> int:
    """Number the clusters in the order of their first nodes, and return their count."""
    numbers = np.zeros(len(labels) + 1, np.int64)
    cluster_count = 0
    for node in range(len(labels)):
        if not numbers[labels[node]]:
            cluster_count += 1
            numbers[labels[node]] = cluster_count
        labels[node] = numbers[labels[node]] - 1
    return cluster_count


@compile_inline
def _move_nodes(gains: np.ndarray, order: np.ndarray, labels: np.ndarray, totals: np.ndarray) -> bool:
    """Move each node to its best cluster. `totals` has each cluster's gains with each node, and is kept current."""
    has_moved = False
    for node in order:
        source = labels[node]
        target = source
        best_total = totals[source, node] + _TOLERANCE
        for cluster in range(len(totals)):
            if totals[cluster, node] > best_total:
                target = cluster
                best_total = totals[cluster, node]
        if target != source:
            labels[node] = target
            has_moved = True
            _add_vector(totals[source], gains[node], np.float32(-1))
            _add_vector(totals[target], gains[node], np.float32(1))
    return has_moved


@compile_inline
def _merge_clusters(labels: np.ndarray, totals: np.ndarray) -> bool:
    """Merge the pairs of clusters that gain most from each other, and return whether there were any."""
    cluster_count = len(totals)
    gains = np.zeros((cluster_count, cluster_count))
    for cluster in range(cluster_count):
        for node in range(len(labels)):
            gains[cluster, labels[node]] += totals[cluster, node]
    partners = np.zeros(cluster_count, np.int64)
    for cluster in range(cluster_count):
        partners[cluster] = cluster
        best_gain = _TOLERANCE
        for other in range(cluster_count):
            gain = gains[cluster, other] + gains[other, cluster]
            if other != cluster and gain > best_gain:
                partners[cluster] = other
                best_gain = gain
    has_merged = False
    for node in range(len(labels)):
        partner = partners[labels[node]]
        if partner < labels[node] and partners[partner] == labels[node]:
            labels[node] = partner
            has_merged = True
    return has_merged
