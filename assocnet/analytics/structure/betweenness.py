"""Betweenness centrality (Brandes 2001): the share of shortest paths between other nodes that pass through a node."""

import numpy as np
from scipy import sparse

from assocnet.analytics.numerics.kernels import Adjacency, compile_kernel, to_adjacency
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.progress import track_progress

_MAX_EDGE_VISITS = 500_000_000  # sources × edges; above this, sources are sampled
_MIN_SAMPLE_SIZE = 500
_BATCH_SIZE = 64


def compute_betweenness(links: sparse.csr_array, seed: int, source_count: int | None = None) -> tuple[np.ndarray, str]:
    """Return normalised betweenness over directed, unweighted paths, and a label that says whether it is exact."""
    node_count = links.shape[0]
    graph = to_adjacency(links)
    all_sources = np.flatnonzero(np.diff(links.indptr))
    sample_size = min(source_count or max(_MAX_EDGE_VISITS // links.nnz, _MIN_SAMPLE_SIZE), len(all_sources))
    sources = np.sort(np.random.default_rng(seed).choice(all_sources, sample_size, replace=False))
    batches = np.split(sources, range(_BATCH_SIZE, sample_size, _BATCH_SIZE))
    batch_scores = map_in_threads(lambda batch: _accumulate_dependencies(graph, batch), batches)
    scores = np.asarray(sum(track_progress(batch_scores, "betweenness", len(batches))))
    is_exact = sample_size == len(all_sources)
    method = "exact" if is_exact else f"sampled: {sample_size:,} of {len(all_sources):,} sources"
    pair_count = max((node_count - 1) * (node_count - 2), 1)
    return scores * len(all_sources) / sample_size / pair_count, method


@compile_kernel
def _accumulate_dependencies(graph: Adjacency, sources: np.ndarray) -> np.ndarray:
    """Return the sum over `sources` of each source's dependency on each node."""
    offsets, targets = graph
    node_count = len(offsets) - 1
    scores = np.zeros(node_count)
    path_counts = np.zeros(node_count)
    coefficients = np.zeros(node_count)  # (1 + dependency) / path count
    distances = np.full(node_count, -1, np.int32)
    queue = np.empty(node_count, np.uint32)
    # The shortest-path DAG in CSR form, with rows in queue order.
    successors = np.empty(len(targets) + 1, np.uint32)
    successor_offsets = np.zeros(node_count + 1, np.int64)
    for source in sources:
        queue[0] = source
        distances[source] = 0
        path_counts[source] = 1.0
        head = 0
        tail = 1
        successor_count = 0
        while head < tail:
            node = queue[head]
            next_distance = distances[node] + 1
            for target in targets[offsets[node] : offsets[node + 1]]:
                if distances[target] < 0:
                    distances[target] = next_distance
                    queue[tail] = target
                    tail += 1
                successors[successor_count] = target
                successor_count += distances[target] == next_distance  # branchless append
            for target in successors[successor_offsets[head] : successor_count]:
                path_counts[target] += path_counts[node]
            head += 1
            successor_offsets[head] = successor_count
        for i in range(tail - 1, -1, -1):
            node = queue[i]
            total = 0.0
            for target in successors[successor_offsets[i] : successor_offsets[i + 1]]:
                total += coefficients[target]
            coefficients[node] = total + 1 / path_counts[node]
            if i > 0:  # queue[0] is the source
                scores[node] += total * path_counts[node]
            distances[node] = -1
            path_counts[node] = 0.0
    return scores
