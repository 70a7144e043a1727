"""Choose items, which are rows of word indices, so that no word is in two of them."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

_MAX_SOLVER_ITEMS = 1500
_MAX_SOLVER_NODES = 50  # unlike a time limit, this gives the same result on every machine


class Packing(NamedTuple):
    """Row indices. `is_maximum` is true if no larger set exists."""

    indices: np.ndarray
    is_maximum: bool


def select_disjoint_items(items: np.ndarray, order: np.ndarray, max_count: int) -> np.ndarray:
    """Return the indices of up to `max_count` items, taking each in `order` unless one of its words is used."""
    used_words: set[int] = set()
    indices: list[int] = []
    for index in order:
        if len(indices) == max_count:
            break
        if used_words.isdisjoint(words := items[index].tolist()):
            used_words.update(words)
            indices.append(index)
    return np.array(indices, np.intp)


def find_largest_packing(items: np.ndarray) -> Packing:
    """Return as many disjoint items as possible: by MILP, or for many items greedily, rarest words first."""
    word_indices = np.unique(items, return_inverse=True)[1].reshape(items.shape)
    conflicts = np.bincount(word_indices.ravel())[word_indices].sum(axis=1)
    indices = select_disjoint_items(items, np.argsort(conflicts, kind="stable"), len(items))
    if len(indices) == len(items) or len(items) > _MAX_SOLVER_ITEMS:
        return Packing(indices, len(indices) == len(items))
    item_indices = np.repeat(np.arange(len(items)), items.shape[1])
    memberships = sparse.csr_array((np.ones(items.size), (word_indices.ravel(), item_indices)))
    solution = optimize.milp(
        -np.ones(len(items)),
        integrality=1,
        bounds=(0, 1),
        constraints=optimize.LinearConstraint(memberships, ub=1),
        options={"node_limit": _MAX_SOLVER_NODES},
    )
    if solution.x is not None and solution.x.sum() > len(indices) + 0.5:
        indices = np.flatnonzero(solution.x > 0.5)
    return Packing(indices, solution.status == 0)
