"""Exact nearest neighbours by cosine similarity, from a tiled matrix product."""

import math
import threading
from collections.abc import Iterator

import numpy as np

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel
from assocnet.analytics.numerics.quantisation import MAX_DIMENSIONS, QuantisedBlock, choose_scale
from assocnet.analytics.numerics.simd import has_avx2
from assocnet.analytics.numerics.threads import map_in_threads
from assocnet.core.errors import InputError, check_minimum
from assocnet.core.progress import track_progress

TILE_SIZE = 1024
_TRIANGLE_TILE_SIZE = 864  # whole 8-bit panels; no power of two, whose stride is slow in the symmetric tiles
_MIN_QUANTISED_BLOCKS = 5  # with fewer, the time saved is small beside that of compiling the 8-bit kernels
_MIN_CANDIDATES_PER_NEIGHBOUR = 40  # until a row has seen this many, its threshold is too low for the bounds to help
_QUERY_BLOCK_SIZE = 512
_INT32_MAX = 0x7FFFFFFF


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
    computed, one tile at a time, and each tile updates the candidates of both its rows and its columns. On
    processors with AVX2, an 8-bit product first bounds each cosine, and pairs that can't be neighbours are skipped.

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
    search = _TileSearch(unit_vectors, k)
    with limit_blas_threads():
        for _ in track_progress(search.process_tiles(), "neighbours", math.comb(len(search.buffers) + 1, 2)):
            pass
    indices, cosines = zip(*map_in_threads(TopKBuffer.get_top_k, search.buffers), strict=True)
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


class _TileSearch:
    """Fills a `TopKBuffer` for each block of `_TRIANGLE_TILE_SIZE` rows."""

    def __init__(self, unit_vectors: np.ndarray, k: int) -> None:
        row_count, dimensions = unit_vectors.shape
        starts = range(0, row_count, _TRIANGLE_TILE_SIZE)
        self.buffers = [TopKBuffer(start, min(_TRIANGLE_TILE_SIZE, row_count - start), k) for start in starts]
        self._blocks = [unit_vectors[buffer.span] for buffer in self.buffers]
        self._quantised_blocks: list[QuantisedBlock] = []
        if len(starts) >= _MIN_QUANTISED_BLOCKS and 0 < dimensions <= MAX_DIMENSIONS and has_avx2():
            scale = choose_scale(unit_vectors)
            self._quantised_blocks = list(map_in_threads(lambda block: QuantisedBlock(block, scale), self._blocks))
        self._thresholds: list[np.ndarray] = []

    def process_tiles(self) -> Iterator[None]:
        """Process the upper triangle in bands of diagonals, and yield after each tile.

        The thresholds for the bounds change only between bands, so the result does not depend on the threads' timing.
        Within a diagonal, concurrent tiles seldom contend for a buffer's lock.
        """
        block_count = len(self.buffers)
        offset = 0
        while offset < block_count:
            end = min(offset + 1 + offset // 2, block_count) if self._quantised_blocks else block_count
            if offset * _TRIANGLE_TILE_SIZE >= _MIN_CANDIDATES_PER_NEIGHBOUR * self.buffers[0].k:
                self._thresholds = list(map_in_threads(TopKBuffer.get_min_cosines, self.buffers))
            tiles = [(i, i + diagonal) for diagonal in range(offset, end) for i in range(block_count - diagonal)]
            yield from map_in_threads(self._process_tile, tiles)
            offset = end

    def _process_tile(self, tile: tuple[int, int]) -> None:
        i, j = tile
        row_buffer = self.buffers[i]
        column_buffer = self.buffers[j]
        if self._thresholds and (
            pairs := self._quantised_blocks[i].find_pairs(
                self._quantised_blocks[j], self._thresholds[i], self._thresholds[j]
            )
        ):
            rows, columns, cosines = pairs
            row_buffer.add_pairs(rows, columns + column_buffer.start, cosines)
            column_buffer.add_pairs(columns, rows + row_buffer.start, cosines)
            return
        products = self._blocks[i] @ self._blocks[j].T
        row_buffer.add_candidates(products, column_buffer.start)
        if i != j:
            column_buffer.add_candidates(products, row_buffer.start, transposed=True)


class TopKBuffer:
    """The `k` best neighbour candidates for each of `size` rows, beginning at row `start`.

    A candidate is one int64 key that sorts by cosine and then by descending index, so the result does not depend on
    the order of the tiles. Each row collects the keys at or above its threshold. When the row's buffer is full, the
    `k` largest keys are kept and the threshold rises to the smallest of them.
    """

    def __init__(self, start: int, size: int, k: int) -> None:
        self.start = start
        self.size = size
        self.k = k
        self.span = slice(start, start + size)
        self._keys = np.empty((size, k + max(k // 2, 16)), np.int64)
        self._key_counts = np.zeros(size, np.int64)
        self._thresholds = np.full(size, -np.inf, np.float32)
        self._lock = threading.Lock()

    def add_candidates(self, products: np.ndarray, candidate_start: int, transposed: bool = False) -> None:
        """Add the cosines between this block and the rows from `candidate_start` on.

        This block corresponds to the rows of `products`, or to its columns if `transposed`.
        """
        flags = np.zeros(products.shape[1] // 8 * 8 + 8, bool)
        scratch = (flags, flags.view(np.uint64), np.empty(len(flags), np.int64))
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

    def add_pairs(self, rows: np.ndarray, candidates: np.ndarray, cosines: np.ndarray) -> None:
        """Add the cosines between `rows`, which index this block, and `candidates`, which are outside it."""
        with self._lock:
            _insert_pairs(rows, candidates, cosines, self._keys, self._key_counts, self._thresholds, self.k)

    def get_min_cosines(self) -> np.ndarray:
        """Return each row's `k`-th best cosine so far, or -inf if it has fewer candidates."""
        return np.where(self._key_counts >= self.k, self.get_top_k()[1][:, -1], -np.inf)

    def get_top_k(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and the cosines of each row's `k` best candidates, the nearest first."""
        is_filled = np.arange(self._keys.shape[1]) < self._key_counts[:, None]
        keys = np.where(is_filled, self._keys, np.iinfo(np.int64).min)
        keys = np.sort(keys)[:, : -self.k - 1 : -1]
        sortable_bits = (keys >> 32).astype(np.int32)
        cosines = (sortable_bits ^ ((sortable_bits >> 31) & _INT32_MAX)).view(np.float32)
        return (_INT32_MAX - (keys & 0xFFFFFFFF)).astype(np.int32), np.clip(cosines, -1, 1)


@compile_kernel
def _insert_candidates(
    products: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    transposed: bool,
    block_start: int,
    candidate_start: int,
    keys: np.ndarray,
    key_counts: np.ndarray,
    thresholds: np.ndarray,
    k: int,
) -> None:
    width = products.shape[1]
    flags, packed_flags, flagged_columns = scratch
    for i in range(len(products)):
        cosines = products[i]
        if transposed:
            for j in range(width):
                flags[j] = cosines[j] >= thresholds[j]
        else:
            threshold = thresholds[i]
            for j in range(width):
                flags[j] = cosines[j] >= threshold
        flagged_count = 0
        for group in range((width + 7) // 8):  # Test 8 flags per uint64 load; most are false.
            if packed_flags[group]:
                for j in range(8 * group, 8 * group + 8):
                    flagged_columns[flagged_count] = j
                    flagged_count += flags[j]
        for j in flagged_columns[:flagged_count]:
            row = j if transposed else i
            candidate = candidate_start + (i if transposed else j)
            if candidate != block_start + row and cosines[j] >= thresholds[row]:
                _insert_key(row, candidate, np.float32(cosines[j]).view(np.int32), keys, key_counts, thresholds, k)


@compile_kernel
def _insert_pairs(
    rows: np.ndarray,
    candidates: np.ndarray,
    cosines: np.ndarray,
    keys: np.ndarray,
    key_counts: np.ndarray,
    thresholds: np.ndarray,
    k: int,
) -> None:
    for i in range(len(rows)):
        if cosines[i] >= thresholds[rows[i]]:
            _insert_key(rows[i], candidates[i], np.float32(cosines[i]).view(np.int32), keys, key_counts, thresholds, k)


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
