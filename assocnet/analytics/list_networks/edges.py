"""The edges of an estimated network, and their selection from a dense matrix."""

from typing import NamedTuple

import numpy as np

from assocnet.analytics.numerics.kernels import compile_inline, compile_kernel

_TIE_TOLERANCE = 1e-8  # relative


class Edges(NamedTuple):
    """Undirected edges, sorted, with `first` < `second`. A larger weight is a closer link, and all are positive."""

    first: np.ndarray
    second: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_matrix(cls, weights: np.ndarray, is_edge: np.ndarray) -> Edges:
        """Return the cells above the diagonal that `is_edge`."""
        first, second = np.divmod(np.flatnonzero(is_edge), len(weights))
        is_upper = first < second
        first = first[is_upper]
        second = second[is_upper]
        return cls(first, second, weights[first, second].astype(float))

    def select_rows(self, is_selected: np.ndarray) -> Edges:
        """Return the edges that `is_selected`."""
        return Edges(self.first[is_selected], self.second[is_selected], self.weights[is_selected])


def mark_spanning_edges(edges: Edges, components: np.ndarray) -> np.ndarray:
    """Return whether each edge is in some maximum spanning forest, so that ties need no order.

    Words with the same label in `components` count as already connected.

    >>> edges = Edges(np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([3.0, 1.0, 2.0]))
    >>> mark_spanning_edges(edges, np.arange(3)).tolist()
    [True, False, True]
    """
    is_spanning = np.zeros(len(edges.weights), bool)
    _run_kruskal(*edges, np.argsort(-edges.weights), components.copy(), is_spanning)
    return is_spanning


@compile_kernel
def label_components(first: np.ndarray, second: np.ndarray, node_count: int) -> np.ndarray:
    """Return the lowest node of each node's connected component, by union-find. SciPy's overhead would dominate.

    >>> label_components(np.array([3, 0]), np.array([1, 4]), 5).tolist()
    [0, 1, 2, 1, 0]
    """
    parents = np.arange(node_count)
    for edge in range(len(first)):
        one, other = _find_root(parents, first[edge]), _find_root(parents, second[edge])
        parents[max(one, other)] = min(one, other)
    for node in range(node_count):  # a parent is never above its child, so its root is already known
        parents[node] = parents[parents[node]]
    return parents


@compile_inline
def _find_root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compile_kernel
def _run_kruskal(
    first: np.ndarray,
    second: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    components: np.ndarray,
    is_spanning: np.ndarray,
) -> None:
    """Test all edges of equal weight before any of them merges two `components`."""
    stop = 0
    while stop < len(order):
        start = stop
        minimum = weights[order[start]] * (1 - _TIE_TOLERANCE)
        while stop < len(order) and weights[order[stop]] >= minimum:
            edge = order[stop]
            is_spanning[edge] = components[first[edge]] != components[second[edge]]
            stop += 1
        for index in range(start, stop):
            kept = components[first[order[index]]]
            merged = components[second[order[index]]]
            if kept != merged:
                for word in range(len(components)):
                    components[word] = kept if components[word] == merged else components[word]
