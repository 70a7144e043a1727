"""Cache-efficient products of sparse and dense matrices, and a randomised truncated SVD that uses them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.kernels import allocate_aligned, compile_kernel, to_adjacency
from assocnet.analytics.numerics.simd import (
    ROW_WIDTH,
    add_scaled_row,
    create_zero_row,
    load_row,
    prefetch_row,
    store_row,
)
from assocnet.analytics.numerics.threads import map_in_threads

_CHUNK_ROWS = 2048  # rows of a dense matrix that are multiplied at a time
_PANEL_COLUMNS = 128  # columns of a triangular factor that are multiplied at a time
_PREFETCH_DISTANCE = 16  # in entries of the sparse matrix
_TILE_COLUMNS = 8192  # the rows of a block that these select take 2 MB
_MIN_TILE_COUNT = 5  # a smaller block fits the CPU cache whole
_MIN_SEGMENT_ENTRIES = 3  # on average; a shorter segment saves less than its access to the output row costs
_TAPER_EXPONENT = 0.25


class _Segments(NamedTuple):
    """A compressed sparse matrix with a row for each segment. The first segments are those of rows 0, 1, 2, …"""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray
    rows: np.ndarray  # the row that each segment is added to


def _split_rows(matrix: sparse.csr_array) -> _Segments:
    """Split each long row into a segment for each tile of columns, and order the segments by tile.

    A stimulus has many rare reactions. Taken by tile, their rows of a block are read from memory only once.
    """
    row_count, column_count = matrix.shape
    rows = np.arange(row_count, dtype=np.uint32)
    tile_count = -(-column_count // _TILE_COLUMNS)
    if tile_count < _MIN_TILE_COUNT:
        return _Segments(*to_adjacency(matrix), matrix.data, rows)
    row_lengths = np.diff(matrix.indptr)
    is_long = row_lengths >= _MIN_SEGMENT_ENTRIES * tile_count
    long_count = int(is_long.sum())
    long_indices = np.cumsum(is_long, dtype=np.int32) - 1
    tiles = matrix.indices // _TILE_COLUMNS * np.repeat(is_long, row_lengths)
    later_segments = row_count + (tiles - 1) * long_count + np.repeat(long_indices, row_lengths)
    segments = np.where(tiles, later_segments, np.repeat(rows.view(np.int32), row_lengths))
    rows = np.concatenate([rows, np.tile(rows[is_long], tile_count - 1)])
    split_matrix = sparse.csr_array((matrix.data, (segments, matrix.indices)), (len(rows), column_count))
    return _Segments(*to_adjacency(split_matrix), split_matrix.data, rows)


class Multiplier:
    """Multiplies the column blocks of `map_column_blocks` by a sparse matrix, in float32."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self.shape = matrix.shape
        self._segments = _split_rows(matrix.astype(np.float32))

    @cached_property
    def transposed(self) -> Multiplier:
        """The multiplier of the transposed matrix."""
        indptr, indices, values, rows = self._segments
        columns = sparse.csr_array((values, indices, indptr), (len(rows), self.shape[1])).tocsc()
        return Multiplier(sparse.csr_array((columns.data, rows[columns.indices], columns.indptr), self.shape[::-1]))

    def scale_rows(self, scales: np.ndarray) -> None:
        """Multiply each row by its element of `scales`, in place. `transposed` must not have been used."""
        indptr, _, values, rows = self._segments
        values *= np.repeat(scales.astype(np.float32)[rows], np.diff(indptr))

    def multiply_block(
        self, block: np.ndarray, start: np.ndarray | None = None, weight: float = 0, out: np.ndarray | None = None
    ) -> np.ndarray:
        """Return `matrix @ block + weight * start`. `out` may be `start`, but not `block`."""
        if out is None:
            out = allocate_aligned(self.shape[0], ROW_WIDTH, np.float32)
        _multiply_block(*self._segments, block, out if start is None else start, np.float32(weight), out)
        return out

    def multiply_gram(self, block: np.ndarray, shifts: Sequence[float] = (0,)) -> np.ndarray:
        """Multiply `block` in place by `matrix @ matrix.T - shift * I` for each of `shifts`, and return it."""
        transposed_product = None
        for shift in shifts:
            transposed_product = self.transposed.multiply_block(block, out=transposed_product)
            self.multiply_block(transposed_product, block, -shift, block)
        return block


def map_column_blocks[R](function: Callable[[np.ndarray, slice], R], dense: np.ndarray) -> Iterator[R]:
    """Call `function` with a copy of each block of 64 columns and their slice of `dense`, on all cores.

    The last block is padded with zeros.
    """

    def process_block(start: int) -> R:
        span = slice(start, min(start + ROW_WIDTH, dense.shape[1]))
        block = allocate_aligned(len(dense), ROW_WIDTH, np.float32)
        block[:, : span.stop - start] = dense[:, span]
        block[:, span.stop - start :] = 0
        return function(block, span)

    return map_in_threads(process_block, range(0, dense.shape[1], ROW_WIDTH))


def transform_columns(function: Callable[[np.ndarray], np.ndarray], dense: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write `function` of each column block of `dense` to `out`, which may be `dense`, and return `out`."""

    def write_block(block: np.ndarray, span: slice) -> None:
        out[:, span] = function(block)[:, : span.stop - span.start]

    list(map_column_blocks(write_block, dense))
    return out


def compute_subspace_coefficients(
    matrix: Multiplier, rank: int, iterations: int, rng: np.random.Generator
) -> np.ndarray:
    """Return M such that `matrix.T @ M` is an orthonormal basis of the leading right singular subspace.

    The subspace has at most `rank` dimensions and is approximated by randomised subspace iteration. Every dense
    factorisation has the size of the matrix's rows, never of its columns.
    """
    row_count = matrix.shape[0]
    if row_count <= rank:
        coefficients = np.eye(row_count, dtype=np.float32)
    else:
        coefficients = rng.random((row_count, rank), np.float32) - np.float32(0.5)
        for _ in range(iterations):
            transform_columns(matrix.multiply_gram, coefficients, coefficients)
            coefficients = _orthonormalise_columns(coefficients, _compute_gram_matrix(coefficients), 1e-11)
    return _orthonormalise_columns(coefficients, _compute_context_gram_matrix(matrix, coefficients), 1e-5)


def compute_projection(matrix: Multiplier, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Return M such that the columns of `matrix.T @ M` are the leading right singular vectors, at most `rank`.

    In a flat spectrum, the last vectors before the cutoff depend on the random start. So the vector with the
    squared singular value λ has the length (1 - λ_min / λ) ** `_TAPER_EXPONENT`, which is 0 at the cutoff λ_min.
    With at most `rank` rows there is no cutoff, and the columns are an orthonormal basis of the row space.
    """
    is_exact = matrix.shape[0] <= rank
    coefficients = np.eye(matrix.shape[0], dtype=np.float32) if is_exact else _find_leading_subspace(matrix, rank, rng)
    gram = _compute_context_gram_matrix(matrix, coefficients)
    if is_exact or not gram.any():
        return _orthonormalise_columns(coefficients, gram, 1e-5)
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    cutoff = max(eigenvalues[0] if len(gram) == rank else 0, 1e-5 * eigenvalues[-1])
    eigenvalues = np.maximum(eigenvalues, cutoff)
    weights = (1 - cutoff / eigenvalues) ** _TAPER_EXPONENT / np.sqrt(eigenvalues)
    rotation = (eigenvectors * weights).astype(np.float32)
    list(_map_row_chunks(lambda chunk: np.copyto(chunk, chunk @ rotation), coefficients))
    return coefficients


def _find_leading_subspace(matrix: Multiplier, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Approximate an orthonormal basis of the `rank` leading left singular vectors.

    Two power iterations locate the cutoff eigenvalue, and a quartic Chebyshev filter then damps the spectrum below it.
    """

    def apply_filter(columns: np.ndarray, roots: Sequence[float]) -> np.ndarray:
        transform_columns(lambda block: matrix.multiply_gram(block, roots), columns, columns)
        gram = _compute_gram_matrix(columns)
        return _orthonormalise_columns(columns, gram, 1e-12, np.sqrt(np.maximum(gram.diagonal(), 1e-30)))

    columns = rng.random((matrix.shape[0], rank), np.float32)
    columns -= np.float32(0.5)
    columns = apply_filter(columns, [0, 0])
    if columns.shape[1] < rank:  # the columns already span the matrix's range
        return apply_filter(columns, [0]) if columns.shape[1] else columns
    last_columns = columns[:, -max(rank // 32, 1) :]
    # The Rayleigh quotient of the last columns overestimates the cutoff eigenvalue by about a tenth.
    cutoff = 0.9 * _compute_context_gram_matrix(matrix, last_columns).trace() / np.sum(last_columns**2)
    return apply_filter(columns, (cutoff * (1 + np.polynomial.chebyshev.chebpts1(4)) / 2).tolist())


def compute_principal_rows(matrix: sparse.csr_array, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Return UΣ of the singular value decomposition, truncated to at most `rank` columns."""
    multiplier = Multiplier(matrix)
    oversampled_rank = rank + rank // 2 + 8
    coefficients = compute_subspace_coefficients(multiplier, oversampled_rank, 6, rng)
    rows = transform_columns(multiplier.multiply_gram, coefficients, coefficients)
    if not rows.shape[1]:
        return np.zeros((len(rows), 1))
    eigenvectors = np.linalg.eigh(rows.T @ rows).eigenvectors
    return rows @ eigenvectors[:, : -rank - 1 : -1]


def _map_row_chunks[R](function: Callable[[np.ndarray], R], dense: np.ndarray) -> Iterator[R]:
    """Apply `function` to views of consecutive rows, on all cores."""
    with limit_blas_threads():
        yield from map_in_threads(function, np.split(dense, range(_CHUNK_ROWS, len(dense), _CHUNK_ROWS)))


def _compute_gram_matrix(columns: np.ndarray) -> np.ndarray:
    """Return `columns.T @ columns` in float64, without a float64 copy of the whole input."""

    def multiply_chunk(chunk: np.ndarray) -> np.ndarray:
        chunk = chunk.astype(np.float64)
        return chunk.T @ chunk

    return reduce(np.add, _map_row_chunks(multiply_chunk, columns))


def _compute_context_gram_matrix(matrix: Multiplier, columns: np.ndarray) -> np.ndarray:
    """Return the Gram matrix of `matrix.T @ columns` in float64. Only its upper triangle is computed."""
    gram = np.zeros((columns.shape[1],) * 2)

    def multiply_block(block: np.ndarray, span: slice) -> None:
        gram[: span.stop, span] = (columns[:, : span.stop].T @ matrix.multiply_gram(block))[:, : span.stop - span.start]

    with limit_blas_threads():
        list(map_column_blocks(multiply_block, columns))
    return np.triu(gram) + np.triu(gram, 1).T


def _orthonormalise_columns(
    columns: np.ndarray, gram: np.ndarray, tolerance: float, lengths: np.ndarray | None = None
) -> np.ndarray:
    """Apply the inverse pivoted Cholesky factor of `gram` in place, and return a view of the result.

    Pivots below `tolerance` times the largest are dropped. They are those of the columns divided by `lengths`.
    """
    if not gram.any():
        return columns[:, :0]
    lengths = np.ones(len(gram)) if lengths is None else lengths
    gram = gram / np.outer(lengths, lengths)
    factor, pivots, rank, _ = linalg.lapack.dpstrf(gram, tolerance * gram.diagonal().max())
    pivots = pivots[:rank] - 1
    inverse = (np.triu(linalg.lapack.dtrtri(factor[:rank, :rank])[0]) / lengths[pivots, None]).astype(np.float32)

    def multiply_chunk(chunk: np.ndarray) -> None:
        permuted = chunk.take(pivots, axis=1, mode="clip")  # no bounds check
        for start in range(0, rank, _PANEL_COLUMNS):
            end = min(start + _PANEL_COLUMNS, rank)
            np.matmul(permuted[:, :end], inverse[:end, start:end], out=chunk[:, start:end])

    list(_map_row_chunks(multiply_chunk, columns))
    return columns[:, :rank]


@compile_kernel
def _multiply_block(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    block: np.ndarray,
    start: np.ndarray,
    weight: np.float32,
    out: np.ndarray,
) -> None:
    for segment in range(len(rows)):
        total = create_zero_row()
        for entry in range(indptr[segment], indptr[segment + 1]):
            prefetch_row(block, indices[np.uint64(min(entry + _PREFETCH_DISTANCE, len(indices) - 1))])
            total = add_scaled_row(total, values[np.uint64(entry)], load_row(block, indices[np.uint64(entry)]))
        row = rows[segment]
        if segment >= len(out):
            total = add_scaled_row(total, np.float32(1), load_row(out, row))
        elif weight:
            total = add_scaled_row(total, weight, load_row(start, row))
        store_row(out, row, total)
