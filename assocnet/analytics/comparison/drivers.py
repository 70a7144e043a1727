"""The reactions behind a difference between groups."""

import re

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.membership import Membership
from assocnet.analytics.numerics.codes import combine_codes, cross_tabulate, map_codes, rank_codes, sum_by_cell
from assocnet.analytics.numerics.intervals import compute_clustered_interval, correct_singleton_bounds

MIN_DRIVER_Z = 2
_NAMED_DRIVER_COUNT = 3  # for each group
_NAMED_DRIVER_TOTAL = 6  # for each stimulus


def tabulate_drivers(
    answers: pd.DataFrame, membership: Membership, min_respondents: int, is_complete: bool = True
) -> pd.DataFrame:
    """Return the observed and expected count, in each group, of each reaction that occurs at least twice.

    `z` is the Mantel-Haenszel residual. It ranks the reactions, and is not a test statistic. A row `is_driver` if `z`
    is at least 2 and `min_respondents` of the group gave the reaction. Each stimulus's drivers come first.
    Unless `is_complete`, the table has only the drivers.
    """
    stimulus, reaction, person, group = (
        answers[name].to_numpy() for name in ("stimulus", "reaction", "person", "group")
    )
    blocks, block_shares = membership
    group_count = block_shares.shape[1]
    pair = combine_codes(stimulus, reaction)
    is_repeated = np.bincount(pair) > 1
    repeated = np.flatnonzero(is_repeated)
    pair_rows = np.where(is_repeated, np.cumsum(is_repeated), 0)[pair]  # the singletons share the row 0
    stimuli = map_codes(pair, stimulus)[repeated]
    reactions = map_codes(pair, reaction)[repeated]
    stimulus_rows = rank_codes(stimulus)
    pair_stimuli = map_codes(pair, stimulus_rows)[repeated]

    def sum_by_pair(weights: np.ndarray | None = None) -> np.ndarray:
        return sum_by_cell(pair_rows, group, group_count, weights)[1:]

    def sum_by_stimulus(weights: np.ndarray | None = None) -> np.ndarray:
        return sum_by_cell(stimulus_rows, group, group_count, weights)[pair_stimuli]

    trial = combine_codes(combine_codes(stimulus, person), group)
    trial_sizes = np.bincount(trial)[trial]
    trial_pair = combine_codes(trial, pair)
    trial_counts = np.bincount(trial_pair)[trial_pair]  # above 1 only if several words stand for one reaction
    counts = sum_by_pair()
    totals = sum_by_stimulus()
    count_squares = sum_by_pair(trial_counts)

    block_counts = cross_tabulate(pair, blocks, len(block_shares))[repeated]
    entry_sizes = np.bincount(blocks)[block_counts.indices]
    variance_factors = block_counts.astype(float)
    variance_factors.data *= (entry_sizes - block_counts.data) / np.maximum(entry_sizes - 1, 1)
    expected = block_counts @ block_shares
    clustering = count_squares.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
    variances = clustering * (variance_factors @ (block_shares * (1 - block_shares)))

    z_values = ((counts - expected) / np.sqrt(np.maximum(variances, 1e-12))).round(9) + 0.0
    respondent_counts = sum_by_pair(1 / trial_counts).round().astype(int)
    is_driver = (z_values >= MIN_DRIVER_Z) & (respondent_counts >= min_respondents)

    rows, columns = cells = np.nonzero((totals > 0) & (is_driver | is_complete))
    shares = counts[cells] / totals[cells]
    residual_squares = (
        count_squares[cells]
        - 2 * shares * sum_by_pair(trial_sizes)[cells]
        + shares**2 * sum_by_stimulus(trial_sizes)[cells]
    )
    repeats = sum_by_stimulus(trial_counts)[cells] / totals[cells]
    low, high = compute_clustered_interval(
        counts[cells], totals[cells], residual_squares, count_squares[cells], repeats
    )
    table = pd.DataFrame(
        {
            "stimulus": stimuli[rows],
            "reaction": reactions[rows],
            "group": columns,
            "count": counts[cells],
            "answers": totals[cells],
            "share": shares,
            "expected": expected[cells],
            "z": z_values[cells],
            "low": correct_singleton_bounds(low, shares, respondent_counts[cells]),
            "high": high,
            "respondents": respondent_counts[cells],
            "is_driver": is_driver[cells],
        }
    )
    keys = {"stimulus": True, "is_driver": False, "z": False, "reaction": True, "group": True}
    order = np.lexsort(
        [table[name].to_numpy() * (1 if is_ascending else -1) for name, is_ascending in reversed(keys.items())]
    )
    return table.iloc[order].reset_index(drop=True)


def describe_drivers(drivers: pd.DataFrame, by: str) -> dict[str, str]:
    """Name each stimulus's top drivers for each value of the column `by`, as in `female: music, tea; male: beer`."""
    named = drivers[drivers["is_driver"]].groupby(["stimulus", by]).head(_NAMED_DRIVER_COUNT)
    named = named.groupby("stimulus").head(_NAMED_DRIVER_TOTAL)
    reactions: dict[str, dict[str, list[str]]] = {}
    for stimulus, group, reaction in zip(*(named[name].tolist() for name in ("stimulus", by, "reaction")), strict=True):
        reactions.setdefault(stimulus, {}).setdefault(group, []).append(shorten_label(str(reaction)))
    return {
        stimulus: "; ".join(f"{group}: {', '.join(words)}" for group, words in sorted(by_group.items()))
        for stimulus, by_group in reactions.items()
    }


def shorten_label(text: str) -> str:
    """Cut a theme's label, or a long answer, at the first separator of a description.

    >>> shorten_label("lazy, uneducated, jobless"), shorten_label("hard work")
    ('lazy…', 'hard work')
    """
    return re.sub(r"(?s)[,;].*", "…", text)
