"""Average linkage under the published measure, without a words × words matrix."""

from typing import NamedTuple

import numpy as np

from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel, fill_vector
from assocnet.analytics.siblings.contexts import ContextIndex, Contexts, add_similarities

CACHE_BYTES = 200_000_000
_CHUNK_SIZE = 512


class _ChainState(NamedTuple):
    """The arrays of `_run_nearest_neighbour_chain`. Allocating them in the kernel would double its compile time."""

    cache: np.ndarray
    cluster_ids: np.ndarray
    next_member: np.ndarray  # each cluster's members form a linked list
    last_member: np.ndarray
    sizes: np.ndarray  # 0 for a cluster that is finished or merged into another
    heights: np.ndarray
    slots: np.ndarray
    slot_owners: np.ndarray
    free_slots: np.ndarray
    priorities: np.ndarray
    chain: np.ndarray


def compute_average_linkage(contexts: Contexts, cache_bytes: int = CACHE_BYTES) -> np.ndarray:
    """Return a row for each merge, the most similar first: a word of each cluster, and their mean similarity."""
    word_count = len(contexts.words)
    slot_count = min(word_count, max(2, cache_bytes // (8 * word_count)))
    state = _ChainState(
        cache=np.empty((slot_count, word_count)),
        cluster_ids=np.arange(word_count, dtype=np.uint32),
        next_member=np.full(word_count, -1),
        last_member=np.arange(word_count),
        sizes=np.ones(word_count),
        heights=np.ones(word_count),
        slots=np.full(word_count, -1),
        slot_owners=np.full(slot_count, -1),
        free_slots=np.arange(slot_count - 1, -1, -1),
        priorities=np.zeros(slot_count),
        chain=np.empty(word_count, np.int64),
    )
    merges = np.empty((word_count, 3))
    merges = merges[: _run_nearest_neighbour_chain(contexts.index, state, merges)]
    return merges[np.argsort(-merges[:, 2], kind="stable")]


@compile_kernel
def _run_nearest_neighbour_chain(index: ContextIndex, state: _ChainState, merges: np.ndarray) -> int:
    """Follow nearest neighbours until two clusters are mutually nearest, merge those, and return the merge count.

    A cluster's id is the index of one of its words. Its row in `cache` holds the summed similarities of its members
    to those of every other cluster, so a merge adds two rows and two columns. When the cache is full, the row with
    the lowest priority is evicted, and recomputed on demand. Priority is the cluster's size plus a base that rises
    with each eviction (GreedyDual), which retains large and recently used clusters.
    """
    cache, cluster_ids, next_member, last_member, sizes, heights, slots, slot_owners = state[:8]
    free_slots, priorities, chain = state[8:]
    slot_count, word_count = cache.shape
    free_count = slot_count
    base_priority = 0.0
    depth = 0
    merge_count = 0
    start = 0
    while start < word_count:
        if depth == 0:
            if sizes[start] == 0:
                start += 1
                continue
            chain[0] = start
            depth = 1
        top = chain[depth - 1]
        previous = chain[depth - 2] if depth > 1 else -1
        for cluster in (top, previous):
            if cluster >= 0 and slots[cluster] < 0:
                if free_count == 0:
                    base_priority = np.inf
                    for slot in range(slot_count):
                        is_in_use = slot_owners[slot] == top or slot_owners[slot] == previous
                        if not is_in_use and priorities[slot] < base_priority:
                            free_slots[0] = slot
                            base_priority = priorities[slot]
                    slots[slot_owners[free_slots[0]]] = -1
                    free_count = 1
                free_count -= 1
                slots[cluster] = free_slots[free_count]
                slot_owners[slots[cluster]] = cluster
                fill_vector(cache[slots[cluster]], 0.0)
                word = cluster
                while word >= 0:
                    add_similarities(index, word, cache[slots[cluster]], cluster_ids)
                    word = next_member[word]
            if cluster >= 0:
                priorities[slots[cluster]] = base_priority + sizes[cluster]
        sums = cache[slots[top]]
        sums[top] = 0.0
        # Ties go to the previous cluster of the chain; otherwise the chain could cycle.
        min_mean = sums[previous] / sizes[previous] * (1 + 1e-12) if depth > 1 else 0.0
        best, best_mean = _find_highest_mean(sums, sizes, previous, min_mean)
        if best != previous:
            chain[depth] = best
            depth += 1
            continue
        if best >= 0:
            heights[best] = min(best_mean / sizes[top], heights[top], heights[best])
            merges[merge_count, 0] = top
            merges[merge_count, 1] = best
            merges[merge_count, 2] = heights[best]
            merge_count += 1
            merged_sums = cache[slots[best]]
            for other in range(word_count):
                merged_sums[other] += sums[other]
            for slot in range(slot_count):
                if slot_owners[slot] >= 0:
                    cache[slot, best] += cache[slot, top]
                    cache[slot, top] = 0.0
            word = top
            while word >= 0:
                cluster_ids[word] = best
                word = next_member[word]
            next_member[last_member[best]] = top
            last_member[best] = last_member[top]
            sizes[best] += sizes[top]
            priorities[slots[best]] += sizes[top]
        sizes[top] = 0
        free_slots[free_count] = slots[top]
        slot_owners[slots[top]] = -1
        free_count += 1
        depth = max(depth - 2, 0)
    return merge_count


@compile_inline
def _find_highest_mean(sums: np.ndarray, sizes: np.ndarray, best: int, best_mean: float) -> tuple[int, float]:
    """Return the index and value of the highest `sums / sizes` above `best_mean`, or else `best` and `best_mean`."""
    for start in range(0, len(sums), _CHUNK_SIZE):
        chunk_sums = sums[start : start + _CHUNK_SIZE]
        chunk_sizes = sizes[start : start + _CHUNK_SIZE]
        # This branchless pass is vectorised, and rules out most chunks.
        candidate_count = 0
        for i in range(len(chunk_sums)):
            candidate_count += chunk_sums[i] > best_mean * chunk_sizes[i]
        if candidate_count == 0:
            continue
        for i in range(len(chunk_sums)):
            if chunk_sums[i] > best_mean * chunk_sizes[i]:
                best = start + i
                best_mean = chunk_sums[i] / chunk_sizes[i]
    return best, best_mean
