"""Recognise an edge list that does not say which word of a pair was the stimulus."""

import numpy as np

from assocnet.core.responses import Counts

_MIN_REVERSIBLE_LINKS = 1_000  # those whose reaction is also a stimulus
# In a random graph with the same degrees. Real norms have many times more, because association tends to be mutual.
_MIN_EXPECTED_RECIPROCAL_LINKS = 5


def is_symmetric(counts: Counts) -> bool:
    """Return whether every pair is listed in both directions with the same count."""
    return not (counts.links != counts.links.T).nnz


def is_undirected(counts: Counts) -> bool:
    """Return whether many pairs could be mutual, and yet none is, or all are with equal counts in both directions.

    Norms that state how many people were asked about each stimulus have a direction.
    """
    if counts.asked is not None:
        return False
    links = counts.links
    sources, targets = links.tocoo().coords
    out_degrees, in_degrees = (np.bincount(ends, minlength=len(counts.words)) for ends in (sources, targets))
    if np.count_nonzero(out_degrees[targets]) < _MIN_REVERSIBLE_LINKS:
        return False
    if links.multiply(links.T).nnz:
        return is_symmetric(counts)
    expected_count = np.minimum(out_degrees[targets] * in_degrees[sources] / links.nnz, 1).sum()
    return bool(expected_count >= _MIN_EXPECTED_RECIPROCAL_LINKS)
