"""Chains of two associations, such as lion, tiger, stripes (Balota & Lorch 1986)."""

import numpy as np
from scipy import sparse

from assocnet.analytics.pairs.features import get_entries
from assocnet.analytics.pairs.packing import Packing, find_largest_packing, select_disjoint_items
from assocnet.core.responses import Counts


def find_unlinked_chains(counts: Counts, first_links: np.ndarray, second_links: np.ndarray) -> np.ndarray:
    """Join two sets of links into rows of prime, mediator and target, whose ends differ and have no direct link."""
    second = sparse.csr_array((np.ones(len(second_links), bool), tuple(second_links.T)), counts.matrix.shape)
    link_indices, targets = second[first_links[:, 1]].tocoo().coords
    chains = np.column_stack([first_links[link_indices], targets])
    primes = chains[:, 0]
    direct_counts = get_entries(counts.matrix, primes, targets) + get_entries(counts.matrix, targets, primes)
    return chains[(direct_counts == 0) & (primes != targets)]


def draw_chains(chains: np.ndarray, weights: np.ndarray, is_preferred: np.ndarray, count: int, seed: int) -> Packing:
    """Return `count` chains without a common word, or as many as possible.

    Preferred chains are drawn first, each with a probability proportional to its weight.
    """
    rng = np.random.default_rng(seed)
    order = np.lexsort([rng.exponential(size=len(chains)) / weights, ~is_preferred])
    indices = select_disjoint_items(chains, order, count)
    if len(indices) == count:
        return Packing(indices, False)
    packing = find_largest_packing(chains)
    if len(packing.indices) < len(indices):
        return Packing(indices, False)
    return packing._replace(indices=rng.permutation(packing.indices)[:count])
