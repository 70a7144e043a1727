"""The steps of an exact neighbour search that computes each cosine once, in tasks that share no state.

1. A random sample of the words gives each word a threshold, which somewhat more than `k` of its cosines reach.
2. Each block of words is multiplied by itself and by the later blocks. A pair is kept if its cosine reaches the
   threshold of either word.
3. If at least `k` cosines reach a word's threshold, its nearest neighbours are among them. Any other word is compared
   with all words again, so the sample affects only the time and the number of pairs.
"""

import itertools
import math

import numpy as np

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.kernels import compile_kernel
from assocnet.analytics.numerics.nearest import Scratch, allocate_scratch, list_flagged_columns

PAIR_DTYPE = np.dtype([("row", np.uint16), ("column", np.uint16), ("cosine", np.float32)])  # indices within a tile
SAMPLE_SHARE = 0.02
_MISS_PROBABILITY = 1e-4  # that fewer than `k` cosines reach a word's threshold
_TIE_TOLERANCE = 1e-5  # exceeds the difference between two float32 evaluations of a cosine


def draw_sample(unit_vectors: np.ndarray) -> np.ndarray:
    """Return `SAMPLE_SHARE` of the rows, the same ones in each call."""
    row_count = len(unit_vectors)
    return unit_vectors[np.random.default_rng(0).choice(row_count, int(SAMPLE_SHARE * row_count), replace=False)]


def estimate_thresholds(block: np.ndarray, sample_blocks: list[np.ndarray], k: int) -> np.ndarray:
    """Return a threshold for each row of `block`.

    It is an order statistic of the row's cosines with the sample, so the number of cosines that reach it does not
    depend on their distribution, unless they tie. A row with many ties, such as a zero row, gets +inf.
    """
    rank = _choose_rank(k)
    if sum(map(len, sample_blocks)) < 2 * rank:
        return np.full(len(block), -np.inf, np.float32)
    largest = np.empty((len(block), 0), np.float32)
    with limit_blas_threads():
        for sample_block in sample_blocks:
            largest = np.hstack([largest, block @ sample_block.T])
            largest.partition(-min(2 * rank, largest.shape[1]))
            largest = largest[:, -2 * rank :]
    largest.sort()
    thresholds = largest[:, -rank]
    return np.where(thresholds - largest[:, 0] > _TIE_TOLERANCE, thresholds, np.inf)


def _choose_rank(k: int) -> int:
    """Return the smallest count that the sampled words among `k` reach with at most `_MISS_PROBABILITY`."""
    probabilities = (math.comb(k, i) * SAMPLE_SHARE**i * (1 - SAMPLE_SHARE) ** (k - i) for i in range(k + 1))
    cumulative = enumerate(itertools.accumulate(probabilities), 1)
    return next(rank for rank, probability in cumulative if probability >= 1 - _MISS_PROBABILITY)


def find_pairs(blocks: list[np.ndarray], thresholds: np.ndarray) -> list[np.ndarray]:
    """Return an array of `PAIR_DTYPE` for the tile of `blocks[0]` with each of `blocks`.

    `thresholds` has a value for each row of `blocks`. Every block but the last has the same number of rows.
    """
    # Copy, because NumPy multiplies an aligned array by its own transpose with a routine that rounds differently.
    queries = blocks[0].copy()
    size = len(queries)
    thresholds = thresholds.copy()  # a cluster may pass a read-only array, for which Numba would compile again
    product_buffer = np.empty(size * size, np.float32)
    pair_buffer = np.empty(size * size, PAIR_DTYPE)
    tiles = []
    with limit_blas_threads():
        for index, block in enumerate(blocks):
            products = np.matmul(queries, block.T, out=product_buffer[: size * len(block)].reshape(size, -1))
            if index == 0:
                np.fill_diagonal(products, np.nan)  # reaches no threshold
            scratch = allocate_scratch(len(block))
            pair_count = _select_pairs(products, thresholds, thresholds[index * size :], scratch, pair_buffer)
            tiles.append(pair_buffer[:pair_count].copy())
    return tiles


@compile_kernel
def _select_pairs(
    products: np.ndarray,
    row_thresholds: np.ndarray,
    column_thresholds: np.ndarray,
    scratch: Scratch,
    pairs: np.ndarray,
) -> int:
    flags = scratch[0]
    pair_count = 0
    for row in range(len(products)):
        cosines = products[row]
        threshold = row_thresholds[row]
        for column in range(len(cosines)):
            flags[column] = (cosines[column] >= threshold) | (cosines[column] >= column_thresholds[column])
        for column in list_flagged_columns(scratch):
            pair = pairs[pair_count]
            pair["row"] = row
            pair["column"] = column
            pair["cosine"] = cosines[column]
            pair_count += 1
    return pair_count
