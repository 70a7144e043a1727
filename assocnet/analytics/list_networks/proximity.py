"""The network of the words that are closer in the lists than their frequencies and positions explain."""

import numpy as np

from assocnet.analytics.list_networks.edges import Edges, label_components, mark_spanning_edges
from assocnet.analytics.list_networks.lists import WordLists
from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.themes.theme_links import LAG_WEIGHTS, create_null_model, fit_margins

MIN_RELATIVE_EXCESS = 1 / 3  # of the geometric mean of the two words' largest excesses
FIT_TOLERANCE = 0.01  # a smaller excess, relative to its link, can be an error of `fit_margins`
_LINK_SCALE = 25  # makes `LAG_WEIGHTS` integers, whose sums do not depend on the order of the lists
_INTEGER_LAG_WEIGHTS = [round(weight * _LINK_SCALE) for weight in LAG_WEIGHTS]
_NO_PRIOR_LINKS = np.zeros((1, 1), np.float32)


def compute_excess_links(lists: WordLists) -> np.ndarray:
    """Return each pair's link minus the link that the themes' null model expects, or 0 if that is not positive."""
    answers = lists.to_answer_lists()
    links = answers.sum_links(
        lists.word_count, np.arange(lists.word_count), once_per_respondent=True, lag_weights=_INTEGER_LAG_WEIGHTS
    )
    links /= _LINK_SCALE
    with limit_blas_threads():
        transitions = answers.compute_expected_transitions(lists.word_count).astype(np.float32)
        excess = links - fit_margins(create_null_model(transitions, _NO_PRIOR_LINKS), links)
    excess *= excess > FIT_TOLERANCE * links
    return excess


def link_close_answers(lists: WordLists) -> Edges:
    """Return the pairs whose excess link is large for their words, weighted by it. See `select_strong_links`."""
    return select_strong_links(compute_excess_links(lists))


def select_strong_links(excess: np.ndarray) -> Edges:
    """Return the pairs that reach `MIN_RELATIVE_EXCESS`, and the strongest pairs that join their components.

    The threshold is relative, because a significance test keeps almost nothing of few lists, and keeps indirect links
    of many lists.
    """
    scales = np.sqrt(MIN_RELATIVE_EXCESS * excess.max(axis=1, initial=0))
    is_positive = excess > 0
    is_edge = is_positive & (excess >= scales[:, None] * scales)
    edges = Edges.from_matrix(excess, is_edge)
    components = label_components(edges.first, edges.second, len(excess))
    if (components == components[:1]).all():
        return edges
    bridges = Edges.from_matrix(excess, is_positive & (components[:, None] != components))
    bridges = bridges.select_rows(mark_spanning_edges(bridges, components))
    is_edge[bridges.first, bridges.second] = True
    return Edges.from_matrix(excess, is_edge)
