"""Mediated strengths and shared associates of many pairs, without the full matrix products."""

import numpy as np
from scipy import sparse

from assocnet.analytics.numerics.kernels import compile_kernel, to_adjacency


def compute_indirect_strengths(
    strengths: sparse.csr_array, words: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, sparse.coo_array]:
    """Return `(strengths @ strengths)[words, others]`, and the elementwise product of each pair's two rows."""
    degrees = np.diff(strengths.indptr)
    capacity = np.minimum(degrees[words], degrees[others]).sum()
    shared_pairs = np.empty(capacity, np.int64)
    shared_words = np.empty(capacity, np.int64)
    products = np.empty(capacity)
    pairs = np.stack([np.argsort(words, kind="stable"), words, others], dtype=np.int64)
    mediated, size = _scan_pairs(*to_adjacency(strengths), strengths.data, pairs, shared_pairs, shared_words, products)
    coordinates = (shared_pairs[:size], shared_words[:size])
    return mediated, sparse.coo_array((products[:size], coordinates), (len(words), len(degrees)))


@compile_kernel
def _scan_pairs(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    pairs: np.ndarray,
    shared_pairs: np.ndarray,
    shared_words: np.ndarray,
    products: np.ndarray,
) -> tuple[np.ndarray, int]:
    """`pairs` has three rows: the order that groups equal first words, the first words, and the second words.

    A first word's one-step and two-step strengths are scattered into dense rows once, and cleared after its last pair.
    """
    pair_count = pairs.shape[1]
    mediated = np.zeros(pair_count)
    one_step = np.zeros(len(indptr) - 1)
    two_steps = np.zeros(len(indptr) - 1)
    size = 0
    for rank in range(pair_count):
        pair = pairs[0, rank]
        word = pairs[1, pair]
        other = pairs[2, pair]
        if rank == 0 or pairs[1, pairs[0, rank - 1]] != word:
            for i in range(indptr[word], indptr[word + 1]):
                one_step[indices[i]] = values[i]
                for j in range(indptr[indices[i]], indptr[indices[i] + 1]):
                    two_steps[indices[j]] += values[i] * values[j]
        mediated[pair] = two_steps[other]
        for i in range(indptr[other], indptr[other + 1]):
            if one_step[indices[i]] > 0:
                shared_pairs[size] = pair
                shared_words[size] = indices[i]
                products[size] = one_step[indices[i]] * values[i]
                size += 1
        if rank + 1 < pair_count and pairs[1, pairs[0, rank + 1]] != word:
            for i in range(indptr[word], indptr[word + 1]):
                one_step[indices[i]] = 0
                for j in range(indptr[indices[i]], indptr[indices[i] + 1]):
                    two_steps[indices[j]] = 0
    return mediated, size
