"""Centrality measures. Edges are weighted by their counts, and self-loops are excluded.

PageRank and HITS follow NetworkX's definitions but run on the sparse matrix, because constructing a NetworkX graph
takes far longer than either. The tests compare them with NetworkX.
"""

import numpy as np
from scipy import sparse
lazy from scipy.sparse.linalg import aslinearoperator, eigsh
lazy from scipy.special import gammaln

from assocnet.analytics.structure.graphs import compute_degrees, symmetrise_counts
from assocnet.core.responses import Counts
lazy from assocnet.analytics.structure.pagerank import compute_pagerank

_TOLERANCE = 1e-10  # on the L1 norm of the change in scores


def compute_hits(links: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the HITS hub and authority scores, each summing to 1.

    Power iteration starts from uniform scores, which resolves ties between components. If it converges slowly, ARPACK
    continues from its result.
    """
    links = links.astype(float)
    sources = np.flatnonzero(np.diff(links.indptr))
    forward = links[sources]
    backward = forward.T
    source_scores = np.full(len(sources), 1 / len(sources))
    max_iterations = 30 if len(sources) > 2 else 100_000  # ARPACK is not used for 1 or 2 sources
    for _ in range(max_iterations):
        next_scores = forward @ (backward @ source_scores)
        next_scores /= next_scores.sum()
        change = abs(next_scores - source_scores).sum()
        source_scores = next_scores
        if change < _TOLERANCE:
            break
    else:
        operator = aslinearoperator(forward) @ aslinearoperator(backward)
        _, eigenvectors = eigsh(operator, 1, v0=source_scores, tol=_TOLERANCE, rng=0)
        source_scores = abs(eigenvectors[:, 0])
    hub_scores = np.zeros(links.shape[0])
    hub_scores[sources] = source_scores / source_scores.sum()
    authority_scores = backward @ source_scores
    return hub_scores, authority_scores / authority_scores.sum()


def compute_centralities(counts: Counts) -> dict[str, np.ndarray]:
    """Return each word's `strength`, `pagerank`, `hub` and `authority` scores."""
    hub_scores, authority_scores = compute_hits(counts.links)
    return {
        "strength": compute_hub_scores(counts, "strength"),
        "pagerank": compute_pagerank(counts.links),
        "hub": hub_scores,
        "authority": authority_scores,
    }


def compute_hub_scores(counts: Counts, measure: str) -> np.ndarray:
    """Return each word's score for one key of `compute_centralities`, or for `in_`, `out_` or `total_degree`."""
    if measure == "strength":
        return counts.links.sum(axis=0) + counts.links.sum(axis=1)
    if measure.endswith("_degree"):
        return compute_degrees(counts, measure.removesuffix("_degree"))
    if measure == "pagerank":
        return compute_pagerank(counts.links)
    hub_scores, authority_scores = compute_hits(counts.links)
    return authority_scores if measure == "authority" else hub_scores


def compute_expected_degrees(counts: Counts, kind: str, answer_count: int, sample_size: int) -> np.ndarray:
    """Return each word's mean degree over all subsamples of `sample_size` of the `answer_count` answers."""
    links = (symmetrise_counts(counts) if kind == "total" else counts.links).tocoo()
    other_counts = answer_count - links.data
    # The hypergeometric probability of drawing none of an edge's answers. gammaln is infinite where that is impossible.
    log_absence = gammaln(other_counts + 1) - gammaln(np.maximum(other_counts - sample_size + 1, 0))
    log_absence -= gammaln(answer_count + 1) - gammaln(answer_count - sample_size + 1)
    return np.bincount(links.col if kind == "in" else links.row, -np.expm1(log_absence), len(counts.words))
