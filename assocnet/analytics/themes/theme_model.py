"""Cluster one stimulus's reactions, and measure how well the clusters replicate.

Words are indexed by descending frequency. The first `anchor_count` are clustered, and each other word joins the
cluster that it has the most excess links to. A label of -1 means no cluster.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from assocnet.analytics.themes import theme_links
from assocnet.analytics.themes.theme_links import AnswerLists, fit_margins, normalise_rows
from assocnet.analytics.themes.theme_partition import create_indicators, find_partition

MIN_THEME_SIZE = 3
SPLIT_COUNT = 4
_RESOLUTION = 1.5  # of modularity
_ENSEMBLE_SIZE = 6
_NOISE_SCALE = 0.5  # the variance of a perturbed link, relative to its weight
_WALK_STEPS = 3
_MIN_RETAINED_SHARE = 0.4  # of the other words of a theme
_MIN_SIMILARITY = 0.19  # a pair above it gains from sharing a theme


class ThemeModel:
    """The links from every word to the anchors, and their null model."""

    def __init__(
        self, lists: AnswerLists, texts: Sequence[str], anchor_count: int, vectors: np.ndarray | None = None
    ) -> None:
        """`texts` and `vectors` describe the first words of `lists`. The remaining words get no label."""
        self._lists = lists
        self._transitions = lists.list_transitions(len(texts), anchor_count)
        self._anchor_count = anchor_count
        self._prior_links = theme_links.link_spellings(texts, anchor_count)
        if vectors is not None:
            self._prior_links += theme_links.link_text_neighbours(vectors, anchor_count)
        self._null_model = theme_links.create_null_model(
            lists.compute_expected_transitions(anchor_count), self._prior_links[:anchor_count].toarray()
        )
        self.links = self._transitions.sum_weights() + self._prior_links

    def find_labels(self, rng: np.random.Generator) -> np.ndarray:
        """Cluster on the mean of two similarities: co-assignment under perturbed links, and random-walk profiles."""
        anchor_links = self.links[: self._anchor_count]
        upper_links = sparse.triu(anchor_links, format="csr")
        indicators = []
        for _ in range(_ENSEMBLE_SIZE):
            perturbed = upper_links.copy()
            perturbed.data[:] = rng.gamma(perturbed.data / _NOISE_SCALE, _NOISE_SCALE)
            indicators.append(create_indicators(self._maximise_modularity((perturbed + perturbed.T).toarray(), rng)))
        memberships = np.hstack(indicators)
        profiles = self._compute_profiles(anchor_links.toarray())
        similarities = (memberships @ memberships.T / _ENSEMBLE_SIZE + profiles @ profiles.T) / 2
        return _extend_labels(self.links, find_partition(similarities - _MIN_SIMILARITY, rng), MIN_THEME_SIZE)

    def compute_stability(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the share of random splits of the respondents in which both halves put a word in its theme.

        Overlapping subsamples would share their noise, and so reproduce themes in data without structure.
        """
        lists = self._lists
        frequencies = np.bincount(lists.word)
        replication_counts = np.zeros(len(labels))
        for _ in range(SPLIT_COUNT):
            halves = rng.permutation(lists.respondent.max() + 1) % 2
            is_replicated = np.ones(len(labels), bool)
            for is_selected in (halves == 0, halves == 1):
                shares = np.bincount(lists.word, is_selected[lists.respondent]) / frequencies
                # A half has the part of a prior link that corresponds to its share of the two words' answers.
                prior_links = self._prior_links.tocoo(copy=True)
                prior_links.data *= (shares[prior_links.row] + shares[prior_links.col]) / 2
                links = self._transitions.sum_weights(is_selected) + prior_links
                anchor_labels = self._maximise_modularity(links[: self._anchor_count].toarray(), rng)
                is_replicated &= match_labels(labels, _extend_labels(links, anchor_labels, 2))
            replication_counts += is_replicated
        return replication_counts / SPLIT_COUNT

    def _maximise_modularity(self, links: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return find_partition(links - _RESOLUTION * fit_margins(self._null_model, links), rng)

    def _compute_profiles(self, links: np.ndarray) -> np.ndarray:
        """Return the centred unit vectors of short random walks on the smoothed positive PMI."""
        ppmi = np.log((links + 1) / (fit_margins(self._null_model, links) + 1)).clip(0)
        steps = ppmi / np.maximum(ppmi.sum(axis=1, keepdims=True), np.float32(1e-9))
        visits = steps
        for _ in range(_WALK_STEPS - 1):
            visits = steps + steps @ visits
        profiles = normalise_rows(visits)
        return normalise_rows(profiles - profiles.mean(axis=0)) * profiles.any(axis=1, keepdims=True)


def match_labels(labels: np.ndarray, other_labels: np.ndarray) -> np.ndarray:
    """Return whether each word stays with its theme in `labels` when the clusters are `other_labels`.

    It does if no theme is more common than its own among the other words of its cluster, as when a theme is split. It
    also does if its cluster has the largest part of the theme's other words, at least 2 and 40%, as when themes merge.

    >>> match_labels(np.array([0, 0, 0, 1, 1]), np.array([1, 1, 1, 1, 0])).tolist()
    [True, True, True, False, False]
    """
    themes = create_indicators(labels)
    clusters = create_indicators(other_labels)
    overlaps = clusters.T @ themes
    theme_counts = clusters @ overlaps - themes  # of the other words in a word's cluster
    cluster_counts = themes @ overlaps.T - clusters  # of the other words in a word's theme
    shared_counts = (theme_counts * themes).sum(axis=1)
    min_retained = np.maximum(
        cluster_counts.max(axis=1, initial=2), _MIN_RETAINED_SHARE * (themes @ themes.sum(axis=0) - 1)
    )
    return (shared_counts >= theme_counts.max(axis=1, initial=1)) | (shared_counts >= min_retained)


def _extend_labels(links: sparse.csr_array, anchor_labels: np.ndarray, min_size: int) -> np.ndarray:
    """Dissolve the clusters below `min_size`, and give each word without a cluster that with most excess links."""
    labels = np.full(links.shape[0], -1)
    is_large = np.bincount(anchor_labels) >= min_size
    if not is_large.any():
        return labels
    labels[: len(anchor_labels)] = np.where(is_large, np.cumsum(is_large) - 1, -1)[anchor_labels]
    totals = links @ create_indicators(labels[: len(anchor_labels)])
    excess = totals - np.outer(totals.sum(axis=1), totals.sum(axis=0) / max(totals.sum(), 1e-9))
    return np.where((labels < 0) & totals.any(axis=1), excess.argmax(axis=1), labels)
