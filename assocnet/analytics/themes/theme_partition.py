"""Correlation clustering of a dense matrix by the Louvain method.

The matrices have a few hundred rows and negative entries, which `structure/communities.py` does not accept.
"""

import numpy as np

_TOLERANCE = 1e-4  # above the rounding error of float32 sums, so that no sequence of moves is a cycle


def find_partition(gains: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return consecutive labels at a local maximum of the sum of the symmetric `gains` within clusters.

    >>> gains = np.array([[0, 2, -1], [2, 0, -1], [-1, -1, 0]])
    >>> labels = find_partition(gains, np.random.default_rng(0))
    >>> (labels == labels[0]).tolist()
    [True, True, False]
    """
    gains = (gains + gains.T).astype(np.float32) / 2  # exactly symmetric
    gains /= max(np.abs(gains).max() / 100, 1)
    np.fill_diagonal(gains, 0)
    labels = _move_nodes(gains, _join_best_partners(gains), rng)
    while True:
        indicators = create_indicators(labels)
        cluster_gains = indicators.T @ gains @ indicators
        cluster_gains = (cluster_gains + cluster_gains.T) / 2
        np.fill_diagonal(cluster_gains, 0)
        merged = _move_nodes(cluster_gains, np.arange(len(cluster_gains)), rng)
        if merged.max() == labels.max():
            return labels
        labels = _move_nodes(gains, merged[labels], rng)


def create_indicators(labels: np.ndarray) -> np.ndarray:
    """Return a row for each item and a column for each label. The row of a negative label is zero."""
    return (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)


def _join_best_partners(gains: np.ndarray) -> np.ndarray:
    """Return the components of the graph from each node to its best partner, which replace Louvain's first sweep."""
    nodes = np.arange(len(gains))
    partners = np.where(gains.max(axis=1) > _TOLERANCE, gains.argmax(axis=1), nodes)
    partners = np.where(partners[partners] == nodes, np.minimum(nodes, partners), partners)
    for _ in range(len(gains).bit_length()):
        partners = partners[partners]
    return partners


def _move_nodes(gains: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move single nodes to their best cluster, or to a new one, until none gains."""
    has_moved = True
    while True:
        labels = np.cumsum(np.bincount(labels) > 0)[labels] - 1
        if not has_moved:
            return labels
        totals = gains @ create_indicators(labels)
        nodes = np.flatnonzero(totals.max(axis=1).clip(0) > totals[np.arange(len(labels)), labels] + _TOLERANCE)
        label_count = totals.shape[1] + 1  # the last cluster is empty
        has_moved = False
        for node in rng.permutation(nodes).tolist():
            node_totals = np.bincount(labels, gains[node], label_count)
            best = int(node_totals.argmax())
            if node_totals[best] > node_totals[labels[node]] + _TOLERANCE:
                labels[node] = best
                label_count = max(label_count, best + 2)
                has_moved = True
