"""Direct and indirect association strengths of word pairs (Nelson, McEvoy & Schreiber 1998)."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from assocnet.analytics.numerics.weighting import replace_values
from assocnet.core.responses import Counts
lazy from assocnet.analytics.pairs.indirect import compute_indirect_strengths

_COSINE_CHUNK_PAIRS = 64  # their vectors fit in the L2 cache
_SOURCES_PER_SEARCH = 64  # one bit of a uint64 for each


def compute_forward_matrix(counts: Counts) -> sparse.csr_array:
    """Return the forward strengths, with a row for each stimulus."""
    matrix = counts.matrix
    return replace_values(matrix, matrix.data / np.repeat(counts.denominator, np.diff(matrix.indptr)))


def get_entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return `matrix[rows, columns]` as an array, also for empty indices."""
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


def get_strengths(counts: Counts, stimuli: np.ndarray, reactions: np.ndarray) -> np.ndarray:
    """Return each pair's forward strength, or NaN if its first word was never a stimulus."""
    denominators = np.where(counts.is_stimulus, counts.denominator, np.nan)
    return get_entries(counts.matrix, stimuli, reactions) / denominators[stimuli]


def compute_pair_features(counts: Counts, words: np.ndarray, others: np.ndarray, undirected: bool) -> pd.DataFrame:
    """Return `forward`, `backward`, `mediated`, `overlap`, `steps`, `shared_count` and `shared_associates`.

    With F the forward strengths, `mediated` is F·F and `overlap` is F·Fᵀ. A measure is missing if it needs the
    reactions to a word that was never a stimulus.
    """
    mediated, shared_entries = compute_indirect_strengths(compute_forward_matrix(counts), words, others)
    shared = shared_entries.tocsr()
    forward = get_strengths(counts, words, others)
    backward = get_strengths(counts, others, words)
    is_unnormed = np.isnan(forward + backward)

    is_linked = (forward > 0) | (undirected & (backward > 0))
    steps = np.select([words == others, is_linked, mediated > 0], [0, 1, 2], -1)
    if (is_distant := steps < 0).any():
        links = counts.links + counts.links.T if undirected else counts.links
        steps[is_distant] = count_steps(links, words[is_distant], others[is_distant])
    return pd.DataFrame(
        {
            "forward": forward,
            "backward": backward,
            "mediated": np.where(np.isnan(forward), np.nan, mediated),
            "overlap": np.where(is_unnormed, np.nan, shared.sum(axis=1)),
            "steps": pd.arrays.IntegerArray(steps, steps < 0),
            "shared_count": pd.arrays.IntegerArray(np.diff(shared.indptr).astype(np.int64), is_unnormed),
            "shared_associates": _join_row_words(shared, counts.words).mask(is_unnormed),
        },
        copy=False,
    )


def count_steps(links: sparse.csr_array, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the length of the shortest path from each source to its target, or -1 if there is none.

    A breadth-first search advances 64 sources at a time, and stops when their targets are reached.
    """
    incoming = links.T.tocsr()
    evoked_words = np.flatnonzero(np.diff(incoming.indptr))
    offsets = incoming.indptr[evoked_words]
    steps = np.where(sources == targets, 0, -1)
    searched_pairs = np.flatnonzero(np.diff(links.indptr)[sources])
    distinct_sources, source_indices = np.unique(sources[searched_pairs], return_inverse=True)
    batches, bit_indices = np.divmod(source_indices, _SOURCES_PER_SEARCH)
    bits = np.uint64(1) << np.arange(_SOURCES_PER_SEARCH, dtype=np.uint64)
    for batch, start in enumerate(range(0, len(distinct_sources), _SOURCES_PER_SEARCH)):
        batch_sources = distinct_sources[start : start + _SOURCES_PER_SEARCH]
        pairs = searched_pairs[batches == batch]
        pair_bits = bits[bit_indices[batches == batch]]
        reached = np.zeros(links.shape[0], np.uint64)
        reached[batch_sources] = bits[: len(batch_sources)]
        for step in range(1, links.shape[0]):
            previous = reached.copy()
            reached[evoked_words] |= np.bitwise_or.reduceat(previous[incoming.indices], offsets)
            steps[pairs[(reached[targets[pairs]] & pair_bits > 0) & (steps[pairs] < 0)]] = step
            if (steps[pairs] >= 0).all() or np.array_equal(previous, reached):
                break
    return steps


def compute_pair_cosines(unit_vectors: np.ndarray, words: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the cosine of each pair of rows of `unit_vectors`, or NaN if either row is zero."""
    cosines = np.empty(len(words))
    for start in range(0, len(words), _COSINE_CHUNK_PAIRS):
        chunk = slice(start, start + _COSINE_CHUNK_PAIRS)
        cosines[chunk] = np.vecdot(unit_vectors[words[chunk]], unit_vectors[others[chunk]])
    zero_pairs = np.flatnonzero(cosines == 0)
    if len(zero_pairs):
        has_vector = unit_vectors.any(axis=1)
        cosines[zero_pairs[~(has_vector[words[zero_pairs]] & has_vector[others[zero_pairs]])]] = np.nan
    return cosines.clip(-1, 1)


def _join_row_words(matrix: sparse.csr_array, words: pd.Index) -> pd.Series:
    """Return each row's words as comma-separated text, by descending value. The values are in (0, 1]."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.argsort(rows - matrix.data.round(9) / 2, kind="stable")
    texts = pa.table({"word": words})["word"].cast(pa.large_string()).combine_chunks().take(matrix.indices[order])
    lists = pa.LargeListArray.from_arrays(matrix.indptr.astype(np.int64), texts)
    return pc.binary_join(lists, pa.scalar(", ", pa.large_string())).to_pandas()
