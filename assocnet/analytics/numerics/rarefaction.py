"""The diversity of answers at a given sample size."""

import numpy as np
import pandas as pd
from scipy.special import gammaln


def rarefy_diversity(cells: np.ndarray, counts: np.ndarray, sample_sizes: np.ndarray) -> pd.DataFrame:
    """Return the expected diversity of a sample of each cell's answers, drawn without replacement.

    A reaction's count in the sample is hypergeometric, so the expected values are exact and need no seed. At a cell's
    own size they equal the observed values.

    Parameters
    ----------
    cells
        For each distinct reaction, the index of its cell (such as one group's answers to one stimulus).
    counts
        For each distinct reaction, its count in the cell.
    sample_sizes
        For each cell, the number of answers to draw.

    Returns
    -------
    pandas.DataFrame
        A row for each cell, with the expected number of distinct `reactions`, of those drawn at least twice
        (`set_size`), the share of answers drawn once (`share_once`) and `entropy_bits`. The row is NaN if the sample
        size is 0 or exceeds the cell's answers.

    Examples
    --------
    >>> table = rarefy_diversity(np.array([0, 0]), np.array([3, 1]), np.array([2]))
    >>> table.round(6).iloc[0].to_dict()
    {'reactions': 1.5, 'set_size': 0.5, 'share_once': 0.5, 'entropy_bits': 0.5}

    References
    ----------
    Hurlbert (1971). The nonconcept of species diversity: a critique and alternative parameters. Ecology 52, 577-586.
    """
    cells = np.asarray(cells, np.int64)
    counts = np.asarray(counts, np.int64)
    sample_sizes = np.asarray(sample_sizes, np.int64)
    cell_count = len(sample_sizes)
    totals = np.bincount(cells, counts, cell_count).astype(np.int64)
    is_valid = (sample_sizes > 0) & (sample_sizes <= totals)

    # Reactions with equal counts in one cell contribute equally, so each (cell, count) is computed once.
    base = counts.max(initial=0) + 1
    keys, multiplicities = np.unique((cells * base + counts)[is_valid[cells]], return_counts=True)
    key_cells, key_counts = np.divmod(keys, base)
    key_indices, drawn, probabilities = _enumerate_draws(key_counts, totals[key_cells], sample_sizes[key_cells])
    draw_cells = key_cells[key_indices]
    weights = probabilities * multiplicities[key_indices]
    shares = drawn / sample_sizes[draw_cells]
    terms = {
        "reactions": 1.0,
        "set_size": drawn > 1,
        "share_once": shares * (drawn == 1),
        "entropy_bits": shares * np.log2(1 / shares),
    }
    sums = {name: np.bincount(draw_cells, weights * term, cell_count) for name, term in terms.items()}
    return pd.DataFrame({name: np.where(is_valid, values, np.nan) for name, values in sums.items()})


def _enumerate_draws(
    counts: np.ndarray, totals: np.ndarray, sample_sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List the positive outcomes of hypergeometric variables: the variable's index, the outcome and its probability."""
    lowest = np.maximum(counts + sample_sizes - totals, 1)
    lengths = np.minimum(counts, sample_sizes) - lowest + 1
    indices = np.repeat(np.arange(len(counts)), lengths)
    drawn = np.arange(len(indices)) + (lowest + lengths - np.cumsum(lengths))[indices]
    log_probabilities = (
        _compute_log_binomial(counts[indices], drawn)
        + _compute_log_binomial((totals - counts)[indices], sample_sizes[indices] - drawn)
        - _compute_log_binomial(totals, sample_sizes)[indices]
    )
    return indices, drawn, np.exp(log_probabilities)


def _compute_log_binomial(total: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
