"""The sibling tree: rounds of merging under a falling threshold (Grönqvist & Gunnarsson 2003)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from assocnet.analytics.siblings.contexts import Contexts
from assocnet.analytics.siblings.merges import MAX_ROUNDS, Merges
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
lazy from assocnet.analytics.siblings.average_linkage import compute_average_linkage
lazy from assocnet.analytics.siblings.pooled_linkage import compute_pooled_linkage
lazy from assocnet.analytics.siblings.smoothed import compute_smoothed_vectors, compute_vector_linkage


@dataclass(frozen=True, repr=False)
class SiblingTree:
    """A hierarchical clustering of words. `membership[r, w]` is the cluster id of word w after round r.

    Groups (clusters of two or more words) have ids from 1 in order of formation, and get a new id when they grow.
    The id of a singleton is `group_count + 1` plus its word index.
    """

    contexts: Contexts
    thresholds: np.ndarray
    membership: np.ndarray
    clusters: pd.DataFrame  # a row for each group, in the order of `id`; its `label` is its three most frequent words

    @classmethod
    def from_contexts(
        cls,
        contexts: Contexts,
        thresholds: Sequence[float] | None = None,
        linkage: str = "average",
        measure: str = "published",
        seed: int = 0,
    ) -> Self:
        """Cluster the words. Without `thresholds`, they are selected from the data."""
        word_count = len(contexts.words)
        schedule = np.unique([] if thresholds is None else thresholds)[::-1]
        min_count = OptionRef("min_count")
        if word_count < 2:
            raise InsufficientDataError(t"Fewer than two words are frequent enough to be siblings. Lower {min_count}.")
        if word_count > limits.TREE_WORDS:
            raise InputError(
                t"A sibling tree takes at most {limits.TREE_WORDS:,} words, not {word_count:,}. Raise {min_count}."
            )
        if len(schedule) > MAX_ROUNDS or not all(0 < threshold <= 1 for threshold in schedule):
            raise InputError(
                t"{OptionRef('thresholds')} takes at most {MAX_ROUNDS} values, each above 0 and at most 1."
            )
        merges = Merges.from_linkage(_compute_linkage(contexts, linkage, measure, seed), word_count)
        if not len(schedule):
            schedule = merges.choose_thresholds(word_count)
        membership, group_count = _assign_clusters(merges, word_count, schedule)
        clusters = _tabulate_clusters(contexts, merges, schedule, membership, group_count)
        return cls(contexts, schedule, membership, clusters)

    @classmethod
    def from_parents(cls, contexts: Contexts, clusters: pd.DataFrame, parents: np.ndarray) -> Self:
        """Restore a tree from its `clusters` and `parents`, without the rounds in which no group formed."""
        thresholds = np.unique(clusters["threshold"])[::-1]
        rounds = np.searchsorted(-thresholds, -clusters["threshold"].to_numpy()) + 1
        parent_rounds = np.append(0, rounds)[parents]
        level = np.arange(len(clusters) + 1, len(parents))
        membership = np.empty((len(thresholds), len(level)), np.int64)
        for index in range(len(thresholds)):
            membership[index] = level = np.where(parent_rounds[level] == index + 1, parents[level], level)
        return cls(contexts, thresholds, membership, clusters.assign(round=rounds))

    def __repr__(self) -> str:
        return f"<SiblingTree of {len(self.contexts.words):,} words in {len(self.thresholds)} rounds>"

    def to_table(self) -> pd.DataFrame:
        """Return every word at every threshold: `threshold`, `cluster`, `word`, and the cluster's `size`."""
        order = np.argsort(self.membership, axis=1, kind="stable")
        cluster = np.take_along_axis(self.membership, order, axis=1).ravel()
        return pd.DataFrame(
            {
                "threshold": np.repeat(self.thresholds, order.shape[1]),
                "cluster": cluster,
                "word": self.contexts.words[order.ravel()],
                "size": self._sizes[cluster],
            }
        )

    def summarize_levels(self) -> pd.DataFrame:
        """Return a row for each round. The `recommended` round has the highest mean `information`.

        A word in a group of s among n words has log2(n / s) bits of information, and a singleton has none.
        The mean is therefore low both while most words are singletons and once the groups are large.
        """
        sizes = self._sizes[self.membership]
        is_grouped = sizes > 1
        information = (is_grouped * np.log2(sizes.shape[1] / sizes)).mean(axis=1)
        return pd.DataFrame(
            {
                "threshold": self.thresholds,
                "groups": (is_grouped / sizes).sum(axis=1).round().astype(int),
                "coverage": is_grouped.mean(axis=1),
                "largest": sizes.max(axis=1),
                "information": information,
                "recommended": np.arange(len(sizes)) == information.argmax(),
            }
        )

    @property
    def recommended(self) -> float:
        """The threshold of the round with the highest mean information."""
        return float(self.thresholds[self.summarize_levels()["recommended"].argmax()])

    def get_groups(self, threshold: float | None = None) -> pd.DataFrame:
        """Return the groups of the round nearest `threshold` (default: the recommended one), the largest first."""
        level = self.membership[np.abs(self.thresholds - (threshold or self.recommended)).argmin()]
        groups = self.clusters[self.clusters["id"].isin(level)]
        return self._describe_groups(groups.sort_values("size", ascending=False, kind="stable"))

    def rank_subtrees(self, rank: str = "persistence", top: int = 20, min_size: int = 3) -> pd.DataFrame:
        """Return the `top` disjoint groups with the highest value in the column `rank`.

        `persistence` is how far the threshold falls before a group gains a word, and
        `cohesion` the mean similarity of its words.
        """
        ranked = self.clusters[self.clusters["size"] >= min_size].sort_values(rank, ascending=False, kind="stable")
        is_covered = np.zeros(len(self.contexts.words), bool)
        selected_ids = []
        for cluster in ranked["id"]:
            members = self.get_members(cluster)
            if not is_covered[members].any():
                is_covered[members] = True
                selected_ids.append(cluster)
            if len(selected_ids) == top:
                break
        return self._describe_groups(self.clusters.iloc[np.array(selected_ids, int) - 1])

    def get_members(self, cluster: int) -> np.ndarray:
        """Return the indices of a group's words, the most frequent first."""
        words = np.flatnonzero(self.membership[self.clusters["round"].iat[cluster - 1] - 1] == cluster)
        return words[np.argsort(-self.contexts.frequency[words], kind="stable")]

    def to_newick(self) -> str:
        """Return the tree in Newick format. Branch lengths are threshold differences, and the root is at 0."""
        names = ["'" + word.replace("'", "''") + "'" for word in self.contexts.words.tolist()]
        heights = np.concatenate([[0], self.clusters["threshold"], np.ones(len(names))])
        children: list[list[str]] = [[] for _ in range(self.group_count + 1)]
        for node in [*range(self.group_count + 1, len(heights)), *range(1, self.group_count + 1)]:
            text = (
                names[node - self.group_count - 1]
                if node > self.group_count
                else f"({','.join(children[node])})c{node}"
            )
            children[self.parents[node]].append(f"{text}:{heights[node] - heights[self.parents[node]]:.6g}")
        return f"({','.join(children[0])});\n"

    @property
    def group_count(self) -> int:
        return len(self.clusters)

    @cached_property
    def parents(self) -> np.ndarray:
        """The id of the group that each cluster joins next, or 0. Indexed by cluster id, including singletons."""
        previous_level = self.group_count + 1 + np.arange(len(self.contexts.words))
        parents = np.zeros(previous_level[-1] + 1, np.int64)
        for level in self.membership:
            parents[previous_level[level != previous_level]] = level[level != previous_level]
            previous_level = level
        return parents

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.concatenate([[0], self.clusters["size"], np.ones(len(self.contexts.words), np.int64)])

    def _describe_groups(self, clusters: pd.DataFrame) -> pd.DataFrame:
        by_frequency = np.argsort(-self.contexts.frequency, kind="stable")
        texts = np.array(self.contexts.words.tolist(), object)[by_frequency]
        members: dict[int, list[str]] = {cluster: [] for cluster in clusters["id"].tolist()}
        for round_number, cluster_ids in clusters.groupby("round")["id"]:
            level = self.membership[cast(int, round_number) - 1, by_frequency]
            is_member = np.isin(level, cluster_ids)
            for cluster, text in zip(level[is_member].tolist(), texts[is_member], strict=True):
                members[cluster].append(text)
        words = [", ".join(group) for group in members.values()]
        table = clusters.rename(columns={"id": "cluster"}).drop(columns=["round", "label"])
        return table.assign(words=words).reset_index(drop=True)


def _compute_linkage(contexts: Contexts, linkage: str, measure: str, seed: int) -> np.ndarray:
    match linkage, measure:
        case "average", "published":
            return compute_average_linkage(contexts)
        case "pooled", "published":
            return compute_pooled_linkage(contexts)
        case "average", "smoothed":
            return compute_vector_linkage(compute_smoothed_vectors(contexts, seed))
    raise InputError(
        t"{OptionRef('measure', measure)} can't be combined with {OptionRef('linkage', linkage)}. "
        t"The published measure takes average or pooled linkage; the smoothed measure takes only average."
    )


def _assign_clusters(merges: Merges, word_count: int, thresholds: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the rounds × words matrix of cluster ids, and the number of groups."""
    membership = np.zeros((len(thresholds), word_count), np.int64)
    group_ids = np.zeros(word_count, np.int64)
    previous_sizes = np.ones(word_count)
    group_count = 0
    for round_index, threshold in enumerate(thresholds):
        pairs = merges.pairs[: merges.count_merges(threshold)]
        links = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(word_count, word_count))
        components = csgraph.connected_components(links, directed=False)[1]
        sizes = np.bincount(components)[components]
        has_grown = sizes > previous_sizes
        new_groups, new_indices = np.unique(components[has_grown], return_inverse=True)
        group_ids[has_grown] = group_count + 1 + new_indices
        membership[round_index] = group_ids
        previous_sizes = sizes
        group_count += len(new_groups)
    singleton_ids = group_count + 1 + np.arange(word_count)
    return np.where(membership > 0, membership, singleton_ids), group_count


def _tabulate_clusters(
    contexts: Contexts, merges: Merges, thresholds: np.ndarray, membership: np.ndarray, group_count: int
) -> pd.DataFrame:
    """Return `SiblingTree.clusters`."""
    by_frequency = np.argsort(-contexts.frequency, kind="stable")
    words = np.array(contexts.words.tolist(), object)[by_frequency]
    rounds: list[int] = []
    labels = []
    last_merges = np.zeros(group_count + 1, np.int64)  # the merge that completed each group
    for round_index, level in enumerate(membership):
        merge_count = merges.count_merges(thresholds[round_index])
        np.maximum.at(last_merges, level[merges.pairs[:merge_count, 0]], np.arange(merge_count))
        cluster_ids = level[by_frequency]
        new_members = np.flatnonzero((cluster_ids > len(rounds)) & (cluster_ids <= group_count))
        new_members = new_members[np.argsort(cluster_ids[new_members], kind="stable")]
        _, starts, sizes = np.unique(cluster_ids[new_members], return_index=True, return_counts=True)
        for start, size in zip(starts, sizes, strict=True):
            labels.append(", ".join(words[new_members[start : start + min(size, 3)]]))
            rounds.append(round_index)
    return pd.DataFrame(
        {
            "id": np.arange(1, group_count + 1),
            "round": np.array(rounds, int) + 1,
            "threshold": thresholds[rounds],
            "size": merges.sizes[last_merges[1:]],
            "label": pd.array(labels, "str"),
            "cohesion": merges.cohesion[last_merges[1:]],
            "persistence": (merges.heights - merges.parent_heights)[last_merges[1:]],
        }
    )
