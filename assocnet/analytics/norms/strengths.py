"""Association strengths, and the statistics of each stimulus."""

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.rarefaction import rarefy_diversity
from assocnet.core.responses import Counts


def compute_strengths(counts: Counts) -> pd.DataFrame:
    """Return a row for each pair: the `stimulus` and `reaction` codes, `count`, `forward` and `backward`.

    Backward strength is the forward strength of the reverse pair. It is 0 if the reaction was a stimulus and never
    evoked this word, and NaN if the reaction was never a stimulus.
    """
    pairs = counts.matrix.tocoo()
    stimulus, reaction = pairs.coords
    normed_indices = np.flatnonzero(counts.is_stimulus[reaction])
    backward = np.full(pairs.nnz, np.nan)
    if len(normed_indices):
        reverse_counts = counts.matrix[reaction[normed_indices], stimulus[normed_indices]]
        backward[normed_indices] = reverse_counts / counts.denominator[reaction[normed_indices]]
    forward = pairs.data / counts.denominator[stimulus]
    return pd.DataFrame(
        {"stimulus": stimulus, "reaction": reaction, "count": pairs.data, "forward": forward, "backward": backward}
    )


def compute_stimulus_statistics(
    counts: Counts, sample_sizes: np.ndarray | None = None, is_normed: np.ndarray | None = None
) -> pd.DataFrame:
    """Return each stimulus's answer and reaction counts, set size, share of singletons, entropy and coverage.

    Omitted singletons count in all but the coverage, for which their words would be needed, and are reported in the
    column `omitted_singletons` if there are any. `sample_sizes` has a number of answers for each word: the diversity
    statistics are then expected values at that number, which is reported as `sample_size`. `is_normed` marks
    the words that count as stimuli in the coverage, by default those of `counts`.
    """
    pairs = counts.matrix.tocoo()
    stimulus, reaction = pairs.coords
    omitted = counts.omitted_singletons
    answers = counts.answers + omitted
    cells = np.append(stimulus, np.repeat(np.arange(len(omitted)), omitted))
    cell_counts = np.append(pairs.data, np.ones(omitted.sum(), np.int64))
    table = rarefy_diversity(cells, cell_counts, answers if sample_sizes is None else sample_sizes)
    table.insert(0, "stimulus", counts.words)
    table.insert(1, "answers", answers)
    shares = pairs.data / counts.answers[stimulus]
    is_normed = counts.is_stimulus if is_normed is None else is_normed
    table["coverage"] = np.bincount(stimulus, shares * is_normed[reaction], len(counts.words))
    if omitted.any():
        table["omitted_singletons"] = omitted
    if sample_sizes is not None:
        table["sample_size"] = sample_sizes
    table = table[counts.is_stimulus].reset_index(drop=True)
    return table.astype({"reactions": np.int64, "set_size": np.int64}) if sample_sizes is None else table


def find_common_sample_sizes(group_counts: list[Counts]) -> np.ndarray:
    """Return each word's smallest number of answers in a group that answered it, or 0 if none did."""
    sizes = [counts.answers + counts.omitted_singletons for counts in group_counts]
    return np.ma.masked_equal(sizes, 0).min(axis=0).filled(0)


def count_reactions(counts: Counts) -> pd.DataFrame:
    """Return each reaction's `count`, `share` and number of evoking `stimuli`, the most frequent first."""
    table = pd.DataFrame(
        {
            "reaction": counts.words,
            "count": counts.frequency,
            "share": counts.frequency / counts.frequency.sum(),
            "stimuli": np.bincount(counts.matrix.indices, minlength=len(counts.words)),
        }
    )
    return table[table["count"] > 0].sort_values("count", ascending=False, kind="stable", ignore_index=True)
