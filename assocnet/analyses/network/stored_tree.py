"""Read the sibling tree that a build stored."""

import numpy as np

from assocnet.analyses.context import AnalysisContext
from assocnet.analytics.siblings.contexts import Contexts
from assocnet.analytics.siblings.tree import SiblingTree

_MIN_WORDS = 20_000  # a smaller tree is computed in seconds, and keeps the rounds in which no group forms
_CLUSTER_COLUMNS = ["id", "round", "threshold", "size", "label", "cohesion", "persistence"]


def read_stored_tree(context: AnalysisContext, contexts: Contexts) -> SiblingTree | None:
    """Return the build's tree of `contexts`, or None if it is small, absent, or of other answers or words."""
    snapshot = context.snapshot
    if len(contexts.words) < _MIN_WORDS or context.selection or snapshot is not snapshot.unfiltered:
        return None
    clusters = snapshot.store.read_nodes("Cluster", _CLUSTER_COLUMNS).to_pandas()
    if clusters.empty or clusters.isna().any(axis=None):
        return None
    word_edges, cluster_edges = (
        snapshot.store.read_keyed_edges("MEMBER_OF", {}, (label, "Cluster"), None).to_pandas()
        for label in ("Word", "Cluster")
    )
    words = contexts.words.get_indexer(word_edges["from"])
    if (words < 0).any():
        return None
    parents = np.zeros(1 + len(clusters) + len(contexts.words), np.int64)
    parents[cluster_edges["from"].to_numpy(np.int64)] = cluster_edges["to"]
    parents[1 + len(clusters) + words] = word_edges["to"]
    return SiblingTree.from_parents(contexts, clusters, parents)
