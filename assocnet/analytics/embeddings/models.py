"""The embedding methods by name: the default, and two published baselines."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.sparse import csgraph

from assocnet.analytics.embeddings.default_model import DefaultModel
from assocnet.analytics.numerics.products import compute_principal_rows
from assocnet.analytics.numerics.weighting import compute_ppmi, scale_rows
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.responses import Counts

# Maps counts and word indices to vectors. A word that the method does not cover gets a zero vector.
type Fitter = Callable[[Counts, np.ndarray], np.ndarray]


def fit_ppmi_svd_vectors(counts: Counts, words: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return UΣ of the stimulus × reaction PPMI in 300 dimensions (Vylomova et al. 2017). Covers the stimuli."""
    stimuli = np.flatnonzero(counts.is_stimulus)
    return _select_rows(words, stimuli, compute_principal_rows(compute_ppmi(counts.matrix[stimuli]), 300, rng))


def fit_katz_vectors(counts: Counts, words: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the PPMI of a decaying random walk (De Deyne et al. 2019). Covers the largest strong component."""
    labels = csgraph.connected_components(counts.links, connection="strong")[1]
    component = np.flatnonzero(labels == np.bincount(labels).argmax())
    if len(component) > limits.DENSE_WORDS:
        raise InputError(
            f"The katz method needs a dense matrix and takes at most {limits.DENSE_WORDS:,} words, "
            f"not {len(component):,}. Use the default method."
        )
    if len(component) < 2:
        return np.zeros((len(words), 1), np.float32)
    transitions = scale_rows(compute_ppmi(scale_rows(counts.links[component][:, component]))).astype(np.float32)
    walks = (-0.75 * transitions).toarray()
    np.fill_diagonal(walks, 1)
    walks = linalg.inv(walks, overwrite_a=True, check_finite=False)
    walks /= walks.sum(axis=1, keepdims=True)
    walks /= walks.mean(axis=0)
    return _select_rows(words, component, np.log2(np.maximum(walks, 1, out=walks), out=walks))


def _select_rows(words: np.ndarray, covered: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    rows = vectors[np.searchsorted(covered, words).clip(max=len(covered) - 1)]
    rows[~np.isin(words, covered)] = 0
    return rows


BASELINES = {"ppmi-svd": fit_ppmi_svd_vectors, "katz": fit_katz_vectors}


def create_fitter(method: str, seed: int, stream: int = 0) -> Fitter:
    """Return a function that fits one study's counts, or a group's that are blended with them.

    Each `stream` of a seed has separate random numbers.
    """
    entropy = [seed, 1, stream]
    if method == "default":
        return DefaultModel(np.random.default_rng(entropy)).fit_vectors
    return lambda counts, words: BASELINES[method](counts, words, np.random.default_rng(entropy))


def fit_vectors(method: str, counts: Counts, words: np.ndarray, seed: int) -> np.ndarray:
    """Return a vector for each word index in `words`."""
    return create_fitter(method, seed)(counts, words)
