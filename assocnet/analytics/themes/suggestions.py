"""What one stimulus's answers suggest to a coder: a theme for a word, and a split of a theme."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from assocnet.analytics.themes.discovery import MAX_ANCHORS, RESAMPLING_SEED, index_reactions
from assocnet.analytics.themes.theme_forms import INFLECTION_ENDINGS, find_base_form
from assocnet.analytics.themes.theme_links import LAG_WEIGHTS, AnswerLists
from assocnet.analytics.themes.theme_partition import create_indicators

MIN_LOG_RATIO = 1.0  # of the likelihoods, after the correction for the number of themes
MIN_PEOPLE = 2  # who gave the word within three positions of a word of the theme
_MIN_SPLIT_SIZE = 2  # the words in each part


class Suggestion(NamedTuple):
    """A theme for a word. `other_form` is the word of that theme which it inflects, or which inflects it."""

    theme: str
    source: Literal["spelling", "lists"]
    other_form: str = ""


class ThemeEvidence:
    """The links between a stimulus's reactions. `reactions` is the table of `index_reactions`."""

    def __init__(self, answers: pd.DataFrame, words: pd.Index) -> None:
        self.reactions, lists = index_reactions(answers, words, RESAMPLING_SEED)
        self._texts: list[str] = self.reactions["text"].tolist()
        self._nodes = self.reactions["node"].to_numpy()
        self._polarities = self.reactions["polarity"].to_numpy()
        self._pairs = _list_pairs(lists)
        size = self._nodes.max() + 1
        pairs = self._pairs
        self._links = sparse.csr_array((pairs["weight"], (pairs["word"], pairs["other"])), shape=(size, size))
        vocabulary = set(self._texts)
        forms: dict[str, list[int]] = {}
        for index, text in enumerate(self._texts):
            forms.setdefault(find_base_form(text, vocabulary, INFLECTION_ENDINGS), []).append(index)
        self._form_groups = [indices for indices in forms.values() if len(indices) > 1]

    def suggest_themes(self, assignment: Mapping[str, str]) -> dict[str, Suggestion]:
        """Return a theme for each word that has evidence of one, from the themes of the other words.

        An assigned word is held out of its own suggestion. No word is offered a theme of the opposite valence.
        """
        names = sorted(set(assignment.values()))
        if not names:
            return {}
        indices = {name: index for index, name in enumerate(names)}
        labels = np.array([indices.get(assignment.get(text, ""), -1) for text in self._texts])
        members = create_indicators(labels)
        theme_polarities = np.sign(self._polarities @ members - self._polarities[:, None] * members)
        is_allowed = theme_polarities * self._polarities[:, None] >= 0
        scores = self._score_links(labels, len(names))[self._nodes] * is_allowed
        suggestions = {
            self._texts[index]: Suggestion(names[scores[index].argmax()], "lists")
            for index in np.flatnonzero(scores.max(axis=1) >= MIN_LOG_RATIO + np.log(len(names)))
        }
        label_list = labels.tolist()
        for group in self._form_groups:
            assigned = [index for index in group if label_list[index] >= 0]
            for index in group if assigned else []:
                others = [other for other in assigned if other != index]
                if len({label_list[other] for other in others}) == 1 and is_allowed[index, label := labels[others[0]]]:
                    suggestions[self._texts[index]] = Suggestion(names[label], "spelling", self._texts[others[0]])
        return suggestions

    def suggest_split(self, members: Collection[str]) -> list[str]:
        """Return the smaller part of a theme, by the leading eigenvector of its normalised modularity matrix.

        The list is empty if no division has more links within its parts than their degrees predict.
        """
        is_member = np.array([text in members for text in self._texts])
        nodes = np.unique(self._nodes[is_member])[:MAX_ANCHORS]
        links = self._links[nodes][:, nodes].toarray()
        is_linked = links.any(axis=1)
        nodes, links = nodes[is_linked], links[is_linked][:, is_linked]
        if len(nodes) < 2 * _MIN_SPLIT_SIZE:
            return []
        degrees = links.sum(axis=1)
        gains = links - np.outer(degrees, degrees / degrees.sum())
        scales = (degrees + degrees.mean()) ** -0.5  # the offset keeps a pair of rare words from forming a part
        is_part = np.linalg.eigh(gains * np.outer(scales, scales))[1][:, -1] > 0
        if degrees[is_part].sum() > degrees[~is_part].sum():
            is_part = ~is_part
        if min(is_part.sum(), (~is_part).sum()) < _MIN_SPLIT_SIZE or is_part @ gains @ is_part <= 1e-9:
            return []
        return [self._texts[index] for index in np.flatnonzero(is_member & np.isin(self._nodes, nodes[is_part]))]

    def _score_links(self, labels: np.ndarray, theme_count: int) -> np.ndarray:
        """Return, by node and theme, the binomial log-likelihood ratio of links beyond the theme's share of all."""
        node_labels = np.full(self._links.shape[0], -1)
        assigned_nodes, first_rows = np.unique(self._nodes[labels >= 0], return_index=True)
        node_labels[assigned_nodes] = labels[labels >= 0][first_rows]
        members = (node_labels[:, None] == np.arange(theme_count)).astype(float)
        observed = self._links @ members
        degrees = self._links.sum(axis=1)[:, None]
        # A word has no link to itself, so its own degree is no part of the expected shares.
        expected = degrees * (observed.sum(axis=0) - degrees * members).clip(0) / (degrees.sum() - degrees).clip(1e-9)
        word, other, respondent = (self._pairs[name].to_numpy() for name in ("word", "other", "respondent"))
        is_used = node_labels[other] >= 0
        cells = word[is_used] * theme_count + node_labels[other[is_used]]
        keys = pd.unique(respondent[is_used] * observed.size + cells)
        people = np.bincount(keys % observed.size, minlength=observed.size).reshape(observed.shape)
        ratios = np.zeros(observed.shape)
        scored = np.nonzero((observed > expected) & (people >= MIN_PEOPLE))
        observed, expected, degrees = observed[scored], expected[scored], degrees[scored[0], 0]
        ratios[scored] = special.rel_entr(observed, expected.clip(1e-9))
        ratios[scored] += special.rel_entr((degrees - observed).clip(0), (degrees - expected).clip(1e-9))
        return ratios


def _list_pairs(lists: AnswerLists) -> pd.DataFrame:
    """Return `word`, `other`, `respondent` and `weight` in both directions. A person counts once for a pair."""
    parts = []
    for lag, weight in enumerate(LAG_WEIGHTS, 1):
        later = np.flatnonzero(lists.rank >= lag)
        for first, second in ((later, later - lag), (later - lag, later)):
            columns = {"word": lists.word[first], "other": lists.word[second], "respondent": lists.respondent[later]}
            parts.append(pd.DataFrame(columns).assign(weight=weight))
    pairs = pd.concat(parts).drop_duplicates(["word", "other", "respondent"])
    return pairs[pairs["word"] != pairs["other"]]
