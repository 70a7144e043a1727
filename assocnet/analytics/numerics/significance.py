"""The correction of p-values for multiple tests."""

import numpy as np


def compute_q_values(p_values: np.ndarray) -> np.ndarray:
    """Return the Benjamini-Hochberg q-values.

    >>> compute_q_values(np.array([0.5, 0.01, 0.02])).tolist()
    [0.5, 0.03, 0.03]
    """
    order = np.argsort(p_values)[::-1]
    return np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))[np.argsort(order)]
