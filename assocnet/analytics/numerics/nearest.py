"""Exact nearest neighbours by cosine similarity, from a tiled matrix product."""

import threading

import numpy as np

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.errors import InputError, check_minimum
from assocnet.core.progress import track_progress

TILE_SIZE = 864  # no power of two, whose stride is slow in the symmetric tiles
_QUERY_BLOCK_SIZE = 512
_INT32_MAX = 0x7FFFFFFF

type Scratch = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def normalise_rows(vectors: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Return the rows scaled to unit length, as float32. A zero row stays zero. `out` may be `vectors`."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    if not np.isfinite(lengths).all():
        raise InputError("The vectors contain NaN or infinite values.")
    scales = (1 / np.where(lengths > 0, lengths, 1)).astype(np.result_type(vectors, np.float32))
    out = np.empty(vectors.shape, np.float32) if out is None else out
    return np.multiply(vectors, scales[:, None], out=out, casting="unsafe")


def nearest_neighbours(vectors: np.ndarray, k: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """Find each row's `k` nearest other rows by cosine similarity.

    The search is exhaustive, in single precision, on all cores. Only the upper triangle of the similarity matrix is
    computed, one tile at a time, and each tile updates the candidates of both its rows and its columns.

    Parameters
    ----------
    vectors : array_like of shape (n, dimensions)
        One vector in each row. The rows need not have unit length. A zero row has cosine 0 with every row.
    k : int, default 10
        Number of neighbours for each row, at least 1. At most `n - 1` are returned.

    Returns
    -------
    indices : int32 array of shape (n, min(k, n - 1))
        Row indices of the neighbours, the nearest first. Ties go to the lower index. A row is not its own neighbour.
    cosines : float32 array of the same shape
        The corresponding cosine similarities.

    Raises
    ------
    InputError
        If `k` is below 1, or if `vectors` is not two-dimensional or contains NaN or infinite values.

    Examples
    --------
    >>> import numpy as np
    >>> indices, cosines = nearest_neighbours(np.array([[1, 0], [0, 1], [4, 3]]), k=1)
    >>> indices.ravel().tolist()
    [2, 2, 0]
    >>> print(cosines.ravel().round(2))
    [0.8 0.6 0.8]

    References
    ----------
    Manning, Raghavan & Schütze (2008). Introduction to Information Retrieval, chapter 6. Cambridge University Press.
    """
    check_minimum(1, k=k)
    if np.ndim(vectors) != 2:
        raise InputError(f"`vectors` must have 2 dimensions, with one vector in each row, not {np.ndim(vectors)}.")
    unit_vectors = normalise_rows(np.asarray(vectors))
    row_count = len(unit_vectors)
    k = min(k, row_count - 1)
    if k < 1:
        return np.empty((row_count, 0), np.int32), np.empty((row_count, 0), np.float32)
    buffers = [TopKBuffer(start, min(TILE_SIZE, row_count - start), k) for start in range(0, row_count, TILE_SIZE)]

    def process_tile(tile: tuple[TopKBuffer, TopKBuffer]) -> None:
        row_buffer, column_buffer = tile
        products = unit_vectors[row_buffer.span] @ unit_vectors[column_buffer.span].T
        row_buffer.add_candidates(products, column_buffer.start)
        if row_buffer is not column_buffer:
            column_buffer.add_candidates(products, row_buffer.start, transposed=True)

    # Within a diagonal, concurrent tiles seldom contend for a buffer's lock.
    tiles = [tile for diagonal in range(len(buffers)) for tile in zip(buffers, buffers[diagonal:], strict=False)]
    with limit_blas_threads():
        for _ in track_progress(map_in_threads(process_tile, tiles), "neighbours", len(tiles)):
            pass
    indices, cosines = zip(*map_in_threads(TopKBuffer.get_top_k, buffers), strict=True)
    return np.concatenate(indices), np.concatenate(cosines)


def search_candidates(queries: np.ndarray, candidates: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices and the cosines of the `k` nearest `candidates` of each of `queries`, the nearest first.

    Both arrays have float32 rows of unit length. `k` is from 1 to `len(candidates)`. Ties go to the lower index.
    """

    def search_block(start: int) -> tuple[np.ndarray, np.ndarray]:
        block = queries[start : start + _QUERY_BLOCK_SIZE]
        buffer = TopKBuffer(len(candidates), len(block), k)  # no candidate has the index of one of these rows
        for offset in range(0, len(candidates), TILE_SIZE):
            buffer.add_candidates(block @ candidates[offset : offset + TILE_SIZE].T, offset)
        return buffer.get_top_k()

    with limit_blas_threads():
        starts = range(0, max(len(queries), 1), _QUERY_BLOCK_SIZE)
        indices, cosines = zip(*map_in_threads(search_block, starts), strict=True)
    return np.concatenate(indices), np.concatenate(cosines)


class TopKBuffer:
    """The `k` best neighbour candidates for each of `size` rows, beginning at row `start`.

    A candidate is one int64 key that sorts by cosine and then by descending index, so the result does not depend on
    the order of the tiles. Each row collects the keys at or above its threshold. When the row's buffer is full, the
    `k` largest keys are kept and the threshold rises to the smallest of them. The thresholds start at
    `min_cosines`.
    """

    def __init__(self, start: int, size: int, k: int, min_cosines: np.ndarray | float = -np.inf) -> None:
        self.start = start
        self.size = size
        self.k = k
        self.span = slice(start, start + size)
        self._keys = np.empty((size, k + max(k // 2, 16)), np.int64)
        self._key_counts = np.zeros(size, np.int64)
        self._thresholds = np.full(size, min_cosines, np.float32)
        self._lock = threading.Lock()

    def add_candidates(self, products: np.ndarray, candidate_start: int, transposed: bool = False) -> None:
        """Add the cosines between this block and the rows from `candidate_start` on.

        This block corresponds to the rows of `products`, or to its columns if `transposed`.
        """
        scratch = allocate_scratch(products.shape[1])
        with self._lock:
            _insert_candidates(
                products,
                scratch,
                transposed,
                self.start,
                candidate_start,
                self._keys,
                self._key_counts,
                self._thresholds,
                self.k,
            )

    def add_pairs(self, rows: np.ndarray, candidates: np.ndarray, candidate_start: int, cosines: np.ndarray) -> None:
        """Add the cosines between `rows`, which index this block, and the other rows `candidate_start + candidates`."""
        with self._lock:
            _insert_pairs(
                rows, candidates, candidate_start, cosines, self._keys, self._key_counts, self._thresholds, self.k
            )

    def find_incomplete_rows(self) -> np.ndarray:
        """Return the indices in this block of the rows that have fewer than `k` candidates."""
        return np.flatnonzero(self._key_counts < self.k)

    def get_top_k(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and the cosines of each row's `k` best candidates, the nearest first."""
        is_filled = np.arange(self._keys.shape[1]) < self._key_counts[:, None]
        keys = np.where(is_filled, self._keys, np.iinfo(np.int64).min)
        keys = np.sort(keys)[:, : -self.k - 1 : -1]
        sortable_bits = (keys >> 32).astype(np.int32)
        cosines = (sortable_bits ^ ((sortable_bits >> 31) & _INT32_MAX)).view(np.float32)
        return (_INT32_MAX - (keys & 0xFFFFFFFF)).astype(np.int32), np.clip(cosines, -1, 1)


def allocate_scratch(width: int) -> Scratch:
    """Return the arrays of `list_flagged_columns`. The first is for the caller's flag of each of `width` columns."""
    flags = np.zeros(width // 8 * 8 + 8, bool)
    return flags, flags.view(np.uint64), np.empty(len(flags), np.uint32), np.empty(len(flags), np.uint32)


@compile_inline
def list_flagged_columns(scratch: Scratch) -> np.ndarray:
    """Return the indices of the true flags in `scratch`. The loops have no branches, which would be mispredicted."""
    flags, packed_flags, groups, columns = scratch
    group_count = np.uint64(0)
    for group in range(len(packed_flags)):  # Test 8 flags per uint64 load; most are false.
        groups[group_count] = group
        group_count += np.uint64(packed_flags[group] != 0)
    column_count = np.uint64(0)
    for index in range(group_count):
        for offset in range(8):
            column = np.uint64(8 * groups[index] + offset)
            columns[column_count] = column
            column_count += np.uint64(flags[column])
    return columns[:column_count]


@compile_kernel
def _insert_candidates(
    products: np.ndarray,
    scratch: Scratch,
    transposed: bool,
    block_start: int,
    candidate_start: int,
    keys: np.ndarray,
    key_counts: np.ndarray,
    thresholds: np.ndarray,
    k: int,
) -> None:
    width = products.shape[1]
    flags = scratch[0]
    for i in range(len(products)):
        cosines = products[i]
        if transposed:
            for j in range(width):
                flags[j] = cosines[j] >= thresholds[j]
        else:
            threshold = thresholds[i]
            for j in range(width):
                flags[j] = cosines[j] >= threshold
        for j in list_flagged_columns(scratch):
            row = j if transposed else i
            candidate = candidate_start + (i if transposed else j)
            if candidate != block_start + row and cosines[j] >= thresholds[row]:
                _insert_key(row, candidate, np.float32(cosines[j]).view(np.int32), keys, key_counts, thresholds, k)


@compile_kernel
def _insert_pairs(
    rows: np.ndarray,
    candidates: np.ndarray,
    candidate_start: int,
    cosines: np.ndarray,
    keys: np.ndarray,
    key_counts: np.ndarray,
    thresholds: np.ndarray,
    k: int,
) -> None:
    for i in range(len(rows)):
        if cosines[i] >= thresholds[rows[i]]:
            bits = np.float32(cosines[i]).view(np.int32)
            _insert_key(rows[i], candidate_start + candidates[i], bits, keys, key_counts, thresholds, k)


@compile_inline
def _insert_key(
    row: int, candidate: int, bits: np.int32, keys: np.ndarray, key_counts: np.ndarray, thresholds: np.ndarray, k: int
) -> None:
    """Add a candidate whose float32 cosine has the bit pattern `bits`."""
    # Inverting the magnitude bits of a negative float makes integer order equal float order.
    sortable_bits = np.int64(bits ^ ((bits >> 31) & _INT32_MAX))
    keys[row, key_counts[row]] = (sortable_bits << 32) | (_INT32_MAX - candidate)
    key_counts[row] += 1
    if key_counts[row] == keys.shape[1]:
        sortable_bits = np.int64(_select_largest(keys[row], k) >> 32)
        thresholds[row] = np.int32(sortable_bits ^ ((sortable_bits >> 31) & _INT32_MAX)).view(np.float32)
        key_counts[row] = k


@compile_inline
def _select_largest(keys: np.ndarray, k: int) -> int:
    """Move the `k` largest of the distinct `keys` to the front by quickselect, and return the smallest of them."""
    low = 0
    high = len(keys) - 1
    while low < high:
        middle = (low + high) // 2
        if (keys[low] < keys[middle]) == (keys[middle] < keys[high]):  # the pivot is the median of three
            pivot_index = middle
        elif (keys[middle] < keys[low]) == (keys[low] < keys[high]):
            pivot_index = low
        else:
            pivot_index = high
        pivot = keys[pivot_index]
        keys[pivot_index] = keys[high]
        boundary = low
        for i in range(low, high):  # Branchless partition: a branch would be mispredicted half the time.
            key = keys[i]
            keys[i] = keys[boundary]
            keys[boundary] = key
            boundary += key > pivot
        keys[high] = keys[boundary]
        keys[boundary] = pivot
        if boundary == k - 1:
            break
        if boundary < k - 1:
            low = boundary + 1
        else:
            high = boundary - 1
    return keys[k - 1]
