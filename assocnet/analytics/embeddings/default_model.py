"""The default embedding: low-rank PPMI context vectors, diffused along the association graph."""

import threading

import numpy as np
from scipy import sparse

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.analytics.numerics.products import Multiplier, compute_projection, map_column_blocks, transform_columns
from assocnet.analytics.numerics.weighting import compute_ppmi, scale_rows
from assocnet.analytics.structure.graphs import symmetrise_counts
from assocnet.core.memory import release_free_memory
from assocnet.core.responses import Counts

MIN_COUNT = 5
DIMENSIONS = 512
_OVERSAMPLING = 16
_SMOOTHING = 0.5
_SELF_WEIGHT = 0.2  # the weight of a word as its own context, which increases the similarity of direct associates
_DIFFUSION_STEPS = 6
_DAMPING = 0.75
MAX_RETAINED_WORDS = 22_000  # the allocator may keep the freed arrays of a smaller fit, which saves page faults


def select_core_words(counts: Counts) -> np.ndarray:
    """Return the indices of the candidate neighbours: stimuli, and reactions with `MIN_COUNT` answers and two links.

    Words that only one stimulus evokes have identical vectors, and would fill each other's neighbour lists.
    """
    degrees = np.diff(symmetrise_counts(counts).indptr)
    return np.flatnonzero((counts.is_stimulus & (degrees > 0)) | ((counts.frequency >= MIN_COUNT) & (degrees > 1)))


class DefaultModel:
    """Fits the counts of one study, and those of any groups that are blended with them.

    All fits project onto the leading directions of the whole study, which are computed once. With directions of their
    own, two groups' lists would also differ by the error of that computation.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._lock = threading.Lock()
        self._projection: tuple[Multiplier, np.ndarray] | None = None

    @limit_blas_threads()
    def fit_vectors(self, counts: Counts, words: np.ndarray) -> np.ndarray:
        """Return a vector for each word index in `words`. A word without links gets zeros."""
        core = select_core_words(counts.pooled or counts)
        if not len(core):
            return np.zeros((len(words), 1), np.float32)
        rows, contexts, walk = _build_matrices(counts)
        with self._lock:
            if self._projection is None:
                # Blended counts have the pairs of the pooled ones, and therefore the same rows.
                basis = Multiplier((_build_matrices(counts.pooled)[1] if counts.pooled else contexts)[rows[core]])
                # The rank of the links is at most twice the number of stimuli.
                dimensions = min(DIMENSIONS, 2 * int(counts.is_stimulus.sum()) + _OVERSAMPLING)
                self._projection = basis, compute_projection(basis, dimensions, self._rng)
        basis, coefficients = self._projection
        unit_contexts = _normalise_projections(contexts, basis, coefficients)
        has_links = np.diff(contexts.indptr) > 0
        del contexts  # the diffusion has the fit's peak memory
        if len(core) > MAX_RETAINED_WORDS:
            release_free_memory()
        needed_rows, row_indices = np.unique(rows[np.concatenate([core, words])], return_inverse=True)

        def diffuse_block(block: np.ndarray) -> np.ndarray:
            spare = basis.transposed.multiply_block(block)
            projected = unit_contexts.multiply_block(spare)
            block = walk.multiply_block(projected, projected, 1 - _DAMPING)
            for _ in range(_DIFFUSION_STEPS - 1):
                block, spare = walk.multiply_block(block, projected, 1 - _DAMPING, spare), block
            return block[needed_rows]

        units = np.empty((len(needed_rows), coefficients.shape[1]), np.float32)
        normalise_rows(transform_columns(diffuse_block, coefficients, units), units)
        core_weights = np.bincount(row_indices[: len(core)], minlength=len(units)) / len(core)
        units -= core_weights.astype(np.float32) @ units
        units[~has_links[needed_rows]] = 0
        return units[row_indices[len(core) :]]


def _normalise_projections(contexts: sparse.csr_array, basis: Multiplier, coefficients: np.ndarray) -> Multiplier:
    """Scale the rows of `contexts` so that their projections have unit length, without storing the projections."""
    multiplier = Multiplier(contexts)

    def sum_squares(block: np.ndarray, _: slice) -> np.ndarray:
        projected = multiplier.multiply_block(basis.transposed.multiply_block(block))
        return np.vecdot(projected, projected)

    lengths = np.sqrt(sum(map_column_blocks(sum_squares, coefficients), np.zeros(contexts.shape[0])))
    multiplier.scale_rows(1 / np.where(lengths > 0, lengths, 1))
    return multiplier


def _build_matrices(counts: Counts) -> tuple[np.ndarray, sparse.csr_array, Multiplier]:
    """Return each word's row index, the context matrix, and the damped transition probabilities between rows."""
    links = symmetrise_counts(counts)
    rows = _merge_leaves(links, counts.is_stimulus)
    weights = compute_ppmi(links, _SMOOTHING)
    has_links = np.bincount(rows, np.diff(links.indptr)) > 0

    def sum_merged(matrix: sparse.csr_array) -> sparse.csr_array:
        coordinates = (np.repeat(rows, np.diff(matrix.indptr)), rows[matrix.indices])
        return sparse.csr_array((matrix.data, coordinates), (len(has_links),) * 2)

    contexts = scale_rows(sum_merged(weights.power(2)).sqrt(), 2)
    contexts = scale_rows((contexts + sparse.diags_array(_SELF_WEIGHT * has_links)).tocsr(), 2)
    transitions = scale_rows(sum_merged(weights.multiply(links.sqrt())))
    return rows, contexts, Multiplier(_DAMPING * transitions)


def _merge_leaves(links: sparse.csr_array, is_stimulus: np.ndarray) -> np.ndarray:
    """Return each word's row index. All words that only the same stimulus evokes share a row; most words are leaves."""
    word_count = len(is_stimulus)
    degrees = np.diff(links.indptr)
    row_keys = np.where(degrees > 0, np.arange(word_count), -1)
    is_leaf = (degrees == 1) & ~is_stimulus
    row_keys[is_leaf] = word_count + links.indices[links.indptr[:-1][is_leaf]]
    return np.unique(row_keys, return_inverse=True)[1].astype(np.int32)
