"""Fit one model to a sample, and list the nearest neighbours of some words in it."""

from dataclasses import dataclass

import numpy as np

from assocnet.analytics.embeddings.default_model import select_core_words
from assocnet.analytics.embeddings.models import Fitter
from assocnet.analytics.embeddings.samples import Sample
from assocnet.analytics.numerics.nearest import nearest_neighbours, normalise_rows, search_candidates


@dataclass(frozen=True)
class NeighbourLists:
    """A row for each of `words`, the nearest neighbour first. A short row is padded with index -1 and cosine -1."""

    sample: Sample
    words: np.ndarray
    indices: np.ndarray
    cosines: np.ndarray

    def select_words(self, words: np.ndarray) -> NeighbourLists:
        """Return the rows of `words`, which are a subset of the sorted `self.words`."""
        rows = np.searchsorted(self.words, words)
        return NeighbourLists(self.sample, words, self.indices[rows], self.cosines[rows])

    def find_shared(self, other: NeighbourLists, top: int) -> np.ndarray:
        """Return whether each of the `top` neighbours is among the `top` in the same row of `other`."""
        indices = self.indices[:, :top]
        offsets = np.arange(len(indices))[:, None] * (len(self.sample.pooled_counts.words) + 1)
        return np.isin(offsets + indices, offsets + other.indices[:, :top]) & (indices >= 0)


def fit_lists(sample: Sample, fit_vectors: Fitter, words: np.ndarray, length: int) -> NeighbourLists:
    """Return the `length` nearest core words of the sample's pooled counts, for each of the sorted `words`."""
    indices = np.full((len(words), length), -1)
    cosines = np.full((len(words), length), -1, np.float32)
    core = select_core_words(sample.pooled_counts)
    if not len(core) or not sample.counts.matrix.nnz:
        return NeighbourLists(sample, words, indices, cosines)
    fitted_words = np.union1d(core, words)
    vectors = fit_vectors(sample.counts, fitted_words)
    has_vector = vectors.any(axis=1)
    is_candidate = has_vector & np.isin(fitted_words, core)
    is_query = has_vector & np.isin(fitted_words, words)
    candidates = fitted_words[is_candidate]
    queries = fitted_words[is_query]
    if not len(candidates):
        return NeighbourLists(sample, words, indices, cosines)
    if np.array_equal(queries, candidates):
        vectors = vectors[is_candidate]  # frees the other rows before the search
        nearest, values = nearest_neighbours(vectors, length)
    else:
        vectors = normalise_rows(vectors)
        nearest, values = search_candidates(vectors[is_query], vectors[is_candidate], min(length + 1, len(candidates)))
    # A query word that is a candidate is found too. Move it to the end of its row, as padding.
    is_self = candidates[nearest] == queries[:, None]
    order = np.argsort(is_self, kind="stable")[:, :length]
    rows = np.searchsorted(words, queries)
    indices[rows, : order.shape[1]] = np.take_along_axis(np.where(is_self, -1, candidates[nearest]), order, 1)
    cosines[rows, : order.shape[1]] = np.take_along_axis(np.where(is_self, -1, values), order, 1)
    return NeighbourLists(sample, words, indices, cosines)
