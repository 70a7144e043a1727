"""The evidence that two reactions share a theme: proximity in a list, spelling, and a text model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from assocnet.analytics.numerics.codes import cross_tabulate

LAG_WEIGHTS = (1.0, 0.4, 0.16)  # of two answers that are 1, 2 and 3 positions apart
_MAX_RANK = 100  # the null model pools later ranks
_POSITION_SHARE = 0.8  # of the null model; the rest ignores positions
_FITTING_ITERATIONS = 10
_NGRAM_LENGTH = 4
_MIN_SPELLING_COSINE = 0.4
_SPELLING_WEIGHT = 2.0  # in adjacent answers, at a cosine of 1
_TEXT_NEIGHBOUR_COUNT = 10
_TEXT_WEIGHT = 3.0  # likewise
_EPSILON = 1e-9


@dataclass(frozen=True)
class Transitions:
    """Pairs of nearby answers. Each array has one item per pair."""

    row: np.ndarray
    column: np.ndarray
    respondent: np.ndarray
    weight: np.ndarray
    shape: tuple[int, int]

    def sum_weights(self, is_selected: np.ndarray | None = None) -> sparse.csr_array:
        """Return the matrix of link weights, from the respondents that `is_selected` or from all."""
        kept = slice(None) if is_selected is None else np.flatnonzero(is_selected[self.respondent])
        return sparse.csr_array((self.weight[kept], (self.row[kept], self.column[kept])), shape=self.shape)


@dataclass(frozen=True)
class AnswerLists:
    """One stimulus's answers, sorted by list and rank. Each array has one item per answer."""

    word: np.ndarray  # consecutive indices
    respondent: np.ndarray  # consecutive indices
    rank: np.ndarray  # 0-based, within the list

    @classmethod
    def from_answers(cls, answers: pd.DataFrame, rng: np.random.Generator) -> AnswerLists:
        """Sort the columns `word`, `unit`, `list_number` and `position`. Equal positions get a random order."""
        word, unit, number, position = (
            answers[name].to_numpy(np.int64, na_value=0) for name in ("word", "unit", "list_number", "position")
        )
        order = np.lexsort((word, position, number, unit))  # makes the tie-break independent of the row order
        order = order[np.lexsort((rng.random(len(order)), position[order], number[order], unit[order]))]
        is_first = np.r_[True, (np.diff(unit[order]) != 0) | (np.diff(number[order]) != 0)]
        indices = np.arange(len(order))
        rank = indices - np.maximum.accumulate(np.where(is_first, indices, 0))
        return cls(word[order], np.unique(unit[order], return_inverse=True)[1], rank)

    def list_transitions(self, word_count: int, anchor_count: int) -> Transitions:
        """Return the pairs of different words, in both orders, that are at most 3 positions apart in a list.

        The first word of a pair is below `word_count`, and the second below `anchor_count`.
        """
        parts = []
        for lag, weight in enumerate(LAG_WEIGHTS, 1):
            later = np.flatnonzero(self.rank >= lag)
            for first, second in [(later, later - lag), (later - lag, later)]:
                rows, columns = self.word[first], self.word[second]
                is_kept = (rows < word_count) & (columns < anchor_count) & (rows != columns)
                weights = np.full(is_kept.sum(), weight, np.float32)
                parts.append((rows[is_kept], columns[is_kept], self.respondent[first[is_kept]], weights))
        row, column, respondent, weights = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(row * anchor_count + column, kind="stable")  # SciPy then need not sort each subset
        return Transitions(row[order], column[order], respondent[order], weights[order], (word_count, anchor_count))

    def compute_expected_transitions(self, word_count: int) -> np.ndarray:
        """Return the expected transitions among the first `word_count` words if each word depended only on its rank.

        Frequent reactions come early, so they are often adjacent without being related.
        """
        rank = np.minimum(self.rank, _MAX_RANK)
        rank_count = rank.max() + 1
        shares = cross_tabulate(self.word, rank, rank_count)[:word_count].toarray() / np.bincount(rank)
        rank_pairs = np.zeros((rank_count, rank_count))
        for lag, weight in enumerate(LAG_WEIGHTS, 1):
            rows = np.flatnonzero(self.rank >= lag)
            np.add.at(rank_pairs, (rank[rows - lag], rank[rows]), weight)
        return shares @ (rank_pairs + rank_pairs.T) @ shares.T


def create_null_model(expected_transitions: np.ndarray, prior_links: np.ndarray) -> np.ndarray:
    """Return the expected links without themes, up to the factor for each word that `fit_margins` finds."""
    null_model = (
        _POSITION_SHARE * expected_transitions
        + (1 - _POSITION_SHARE) * _compute_independence_model(expected_transitions)
        + _compute_independence_model(prior_links)
        + _EPSILON
    )
    np.fill_diagonal(null_model, 0)
    return null_model.astype(np.float32)


def fit_margins(null_model: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Scale the symmetric `null_model` to the row sums of `links`, by iterative proportional fitting."""
    margins = links.sum(axis=1)
    factors = np.ones_like(margins)
    for _ in range(_FITTING_ITERATIONS):
        factors = np.sqrt(factors * margins / (null_model @ factors + _EPSILON))
    return null_model * factors * factors[:, None]


def link_spellings(texts: Sequence[str], anchor_count: int) -> sparse.csr_array:
    """Link each text to those of the first `anchor_count` with similar character n-grams, such as its plural."""
    ngram_lists = [
        sorted({f" {text} "[start : start + _NGRAM_LENGTH] for start in range(max(len(text) + 3 - _NGRAM_LENGTH, 1))})
        for text in texts
    ]
    lengths = np.array([*map(len, ngram_lists)])
    codes, ngrams = pd.factorize(np.array([ngram for items in ngram_lists for ngram in items], object))
    vectors = cross_tabulate(np.arange(len(texts)).repeat(lengths), codes, len(ngrams), (lengths**-0.5).repeat(lengths))
    cosines = (vectors @ vectors[:anchor_count].T).tocoo()
    cosines.data *= _SPELLING_WEIGHT * ((cosines.data > _MIN_SPELLING_COSINE) & (cosines.row != cosines.col))
    cosines.eliminate_zeros()
    return cosines.tocsr().astype(np.float32)


def link_text_neighbours(vectors: np.ndarray, anchor_count: int) -> sparse.csr_array:
    """Link each word to its nearest among the first `anchor_count`, by the cosine of the centred `vectors`."""
    centred = normalise_rows(vectors - vectors[:anchor_count].mean(axis=0))
    cosines = (centred @ centred[:anchor_count].T).clip(0)
    np.fill_diagonal(cosines[:anchor_count], 0)
    neighbour_count = min(_TEXT_NEIGHBOUR_COUNT, anchor_count)
    cosines[cosines < np.partition(cosines, -neighbour_count)[:, [-neighbour_count]]] = 0
    cosines[:anchor_count] = (cosines[:anchor_count] + cosines[:anchor_count].T) / 2
    return sparse.csr_array(_TEXT_WEIGHT * cosines, dtype=np.float32)


def normalise_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to unit length. A row of zeros is unchanged."""
    return matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + _EPSILON)


def _compute_independence_model(links: np.ndarray) -> np.ndarray:
    margins = links.sum(axis=1)
    return np.outer(margins, margins / (margins.sum() + _EPSILON))
