"""Distances by bit-parallel breadth-first search from 512 sources at a time.

For all pairs, the leaves of an undirected graph are not searched: a leaf's distances are its neighbour's, plus 1.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from assocnet.analytics.numerics.kernels import (
    Adjacency,
    allocate_aligned,
    compile_inline,
    compile_kernel,
    to_adjacency,
)
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.progress import track_progress

_LANE_COUNT = 8  # uint64 values in each node's bitset, which fill a cache line; `_pull_bitsets` is unrolled for them
_BATCH_SIZE = 64 * _LANE_COUNT
_MIN_SAMPLE_BATCHES = 8  # the variance between the batches gives the standard error
_PUSH_COST = 5  # of an edge in `_push_bitsets`, relative to one in `_pull_bitsets`
_CHUNK_SIZE = 16  # predecessors between two tests for a full bitset


class _Search(NamedTuple):
    """The state of the search from one batch of sources. A bitset has a bit for each source."""

    reached: np.ndarray  # each node's bitset of the sources within the current distance
    incoming: np.ndarray  # each queued node's bitset of the sources that reach it in the next step
    missing_counts: np.ndarray  # the number of sources that have not reached each node
    is_queued: np.ndarray
    queue: np.ndarray  # the nodes whose `incoming` may have new bits
    frontier: np.ndarray  # the nodes whose `reached` changed in the last step


def count_distances(links: sparse.csr_array, symmetric: bool) -> np.ndarray:
    """Return the number of ordered node pairs at each distance, from 0 to the diameter."""
    core, leaf_counts = _fold_leaves(links) if symmetric else (links, np.zeros(links.shape[0], np.int64))
    forward = to_adjacency(core)
    backward = forward if symmetric else to_adjacency(core.tocsc())
    # Sources of similar centrality reach all nodes in the same number of steps, so they share a batch.
    sources = np.argsort(core.astype(bool) @ np.diff(core.indptr), kind="stable")[::-1]
    batches = np.split(sources, range(_BATCH_SIZE, len(sources), _BATCH_SIZE))
    batch_histograms = map_in_threads(lambda batch: _search_batch(forward, backward, leaf_counts, batch), batches)
    histogram = np.zeros(len(sources) + 3, np.int64)
    for batch_histogram in track_progress(batch_histograms, "distances", len(batches)):
        histogram[: len(batch_histogram)] += batch_histogram
    # The search counts each leaf's pair with itself at distance 2, through its neighbour.
    histogram[2] -= leaf_counts.sum()
    histogram[0] += leaf_counts.sum()
    return np.trim_zeros(histogram, "b")


def estimate_mean_distance(
    links: sparse.csr_array, symmetric: bool, source_count: int, rng: np.random.Generator
) -> tuple[float, float]:
    """Return the mean distance from `source_count` random nodes of a strongly connected graph, and its standard error.

    `source_count` is from `_MIN_SAMPLE_BATCHES` to the number of nodes. Leaves are not folded, because the few nodes
    with many leaves would then dominate the variance.
    """
    node_count = links.shape[0]
    forward = to_adjacency(links)
    backward = forward if symmetric else to_adjacency(links.tocsc())
    leaf_counts = np.zeros(node_count, np.int64)

    def compute_batch_mean(batch: np.ndarray) -> float:
        histogram = _search_batch(forward, backward, leaf_counts, batch)
        return histogram @ np.arange(len(histogram)) / histogram[1:].sum()

    batch_count = max(-(-source_count // _BATCH_SIZE), _MIN_SAMPLE_BATCHES)
    batches = np.array_split(rng.choice(node_count, source_count, replace=False), batch_count)
    means = np.array(list(track_progress(map_in_threads(compute_batch_mean, batches), "distances", batch_count)))
    sizes = np.array([len(batch) for batch in batches])
    mean = np.average(means, weights=sizes)
    source_variance = sizes @ (means - mean) ** 2 / (batch_count - 1)
    return float(mean), float(np.sqrt(source_variance * (1 / source_count - 1 / node_count)))


def _fold_leaves(links: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """Return an undirected graph without its leaves, and each remaining node's number of adjacent leaves.

    The nodes are renumbered by decreasing degree, which keeps the hubs' bitsets in the processor's cache and makes the
    lengths of the inner loops predictable.
    """
    degrees = np.diff(links.indptr)
    leaves = np.flatnonzero(degrees == 1)
    leaves = leaves[degrees[links.indices[links.indptr[leaves]]] > 1]  # an isolated edge keeps both of its nodes
    leaf_counts = np.bincount(links.indices[links.indptr[leaves]], minlength=len(degrees)).astype(np.int64)
    nodes = np.delete(np.arange(len(degrees)), leaves)
    nodes = nodes[np.argsort((leaf_counts - degrees)[nodes], kind="stable")]
    return links[nodes][:, nodes].T.tocsr(), leaf_counts[nodes]  # transposition sorts the indices


def _search_batch(forward: Adjacency, backward: Adjacency, leaf_counts: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return the contribution of `sources` to the histogram of distances."""
    node_count = len(leaf_counts)
    search = _Search(
        reached=allocate_aligned(node_count, _LANE_COUNT, np.uint64),
        incoming=allocate_aligned(node_count, _LANE_COUNT, np.uint64),
        missing_counts=np.full(node_count, len(sources), np.int16),
        is_queued=np.zeros(node_count, bool),
        queue=np.empty(node_count, np.uint32),
        frontier=np.empty(node_count, np.uint32),
    )
    search.reached.fill(0)
    search.incoming.fill(0)
    search.incoming[sources] = _pack_bitsets(np.eye(len(sources), dtype=bool))
    search.queue[: len(sources)] = sources
    queue_length = len(sources)
    bit_indices = np.arange(int(leaf_counts[sources].max()).bit_length())
    leaf_planes = _pack_bitsets(leaf_counts[sources] >> bit_indices[:, None] & 1)
    histogram = np.zeros(node_count + 3, np.int64)
    distance = 0
    while queue_length:
        frontier_size, edge_count = _record_step(
            forward, search, queue_length, leaf_counts, leaf_planes, histogram[distance:]
        )
        if _PUSH_COST * edge_count <= len(forward[1]):
            queue_length = _push_bitsets(forward, search, frontier_size)
        else:
            queue_length = _pull_bitsets(backward, search)
        distance += 1
    return histogram[: distance + 2].copy()


def _pack_bitsets(bits: np.ndarray) -> np.ndarray:
    """Return a bitset for each row of `bits`, which has a column for each source."""
    return np.packbits(np.pad(bits, [(0, 0), (0, _BATCH_SIZE - bits.shape[1])]), axis=1).view(np.uint64)


@compile_inline
def count_bits(x: np.uint64) -> int:
    """Return the population count. LLVM compiles this pattern to one instruction."""
    x = x - ((x >> np.uint64(1)) & np.uint64(0x5555555555555555))
    x = (x & np.uint64(0x3333333333333333)) + ((x >> np.uint64(2)) & np.uint64(0x3333333333333333))
    x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((x * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@compile_kernel
def _record_step(
    forward: Adjacency,
    search: _Search,
    queue_length: int,
    leaf_counts: np.ndarray,
    leaf_planes: np.ndarray,
    histogram: np.ndarray,
) -> tuple[int, int]:
    """Merge the queued nodes' `incoming` into `reached`, and return the new frontier's numbers of nodes and edges.

    `histogram` starts at the current distance. Its next two entries get the pairs with one and with two leaves.
    `leaf_planes[k]` is the bitset of the sources whose number of leaves has bit k set.
    """
    offsets, _ = forward
    reached, incoming, missing_counts, is_queued, queue, frontier = search
    frontier_size = 0
    edge_count = 0
    for node in queue[:queue_length]:
        is_queued[node] = False
        leaf_count = leaf_counts[node]
        for plane in range(len(leaf_planes) if leaf_count else 0):
            for lane in range(_LANE_COUNT):
                new_bits = incoming[node, lane] & ~reached[node, lane]
                histogram[2] += (leaf_count << plane) * count_bits(new_bits & leaf_planes[plane, lane])
        source_count = 0
        for lane in range(_LANE_COUNT):
            source_count += count_bits(incoming[node, lane] & ~reached[node, lane])
            reached[node, lane] |= incoming[node, lane]
        if source_count:
            missing_counts[node] -= source_count
            histogram[0] += source_count
            histogram[1] += 2 * source_count * leaf_count  # by symmetry, also the pairs whose source is the leaf
            frontier[frontier_size] = node
            frontier_size += 1
            edge_count += offsets[node + 1] - offsets[node]
    return frontier_size, edge_count


@compile_kernel
def _push_bitsets(forward: Adjacency, search: _Search, frontier_size: int) -> int:
    """Add each frontier node's `reached` to its successors' `incoming`, and return the number of queued nodes."""
    offsets, successors = forward
    reached, incoming, missing_counts, is_queued, queue, frontier = search
    queue_length = 0
    for node in frontier[:frontier_size]:
        for successor in successors[offsets[node] : offsets[node + 1]]:
            if missing_counts[successor]:
                for lane in range(_LANE_COUNT):
                    incoming[successor, lane] |= reached[node, lane]
                if not is_queued[successor]:
                    is_queued[successor] = True
                    queue[queue_length] = successor
                    queue_length += 1
    return queue_length


@compile_kernel
def _pull_bitsets(backward: Adjacency, search: _Search) -> int:
    """Set each node's `incoming` to the union of its predecessors' `reached`, and return the number of queued nodes."""
    offsets, predecessors = backward
    reached, incoming, missing_counts, _, queue, _ = search
    queue_length = 0
    for node in range(len(missing_counts)):
        if not missing_counts[node]:
            continue
        # One scalar for each lane keeps the bitset in registers.
        lane0 = lane1 = lane2 = lane3 = lane4 = lane5 = lane6 = lane7 = np.uint64(0)
        start = offsets[node]
        while start < offsets[node + 1] and ~(lane0 & lane1 & lane2 & lane3 & lane4 & lane5 & lane6 & lane7):
            end = min(start + _CHUNK_SIZE, offsets[node + 1])
            for i in range(np.uint64(start), np.uint64(end)):
                predecessor = predecessors[i]
                lane0 |= reached[predecessor, 0]
                lane1 |= reached[predecessor, 1]
                lane2 |= reached[predecessor, 2]
                lane3 |= reached[predecessor, 3]
                lane4 |= reached[predecessor, 4]
                lane5 |= reached[predecessor, 5]
                lane6 |= reached[predecessor, 6]
                lane7 |= reached[predecessor, 7]
            start = end
        incoming[node, 0] = lane0
        incoming[node, 1] = lane1
        incoming[node, 2] = lane2
        incoming[node, 3] = lane3
        incoming[node, 4] = lane4
        incoming[node, 5] = lane5
        incoming[node, 6] = lane6
        incoming[node, 7] = lane7
        queue[queue_length] = node
        queue_length += 1
    return queue_length
