"""The statistics of pairs that take the respondent as the sampling unit."""

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.intervals import (
    compute_clustered_interval,
    compute_wilson_interval,
    correct_singleton_bounds,
)


def compute_respondent_statistics(
    answers: pd.DataFrame, stimulus_codes: np.ndarray, reaction_codes: np.ndarray
) -> pd.DataFrame:
    """Return the interval of each pair's forward strength, and the share of respondents who gave the pair.

    Parameters
    ----------
    answers
        Every answer to the pairs' stimuli: the word codes `stimulus` and `reaction`, and the categorical `respondent`.
        An answer without a respondent is a sampling unit of its own, and is not counted in the share.
    stimulus_codes, reaction_codes
        The pairs. Each must occur in `answers`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair: the 95% bounds `low` and `high` of its share of the answers, the `respondents` who gave
        it at least once, their `respondent_share` of those who answered the stimulus, and that share's 95% Wilson
        bounds `respondent_low` and `respondent_high`.

    Examples
    --------
    >>> answers = pd.DataFrame({"stimulus": 0, "reaction": [1, 1, 2, 2], "respondent": pd.Categorical([*"aaab"])})
    >>> compute_respondent_statistics(answers, np.array([0, 0]), np.array([1, 2]))["respondent_share"].tolist()
    [0.5, 1.0]
    """
    answers = answers.loc[np.isin(answers["stimulus"], stimulus_codes), ["stimulus", "reaction", "respondent"]]
    stimuli = answers["stimulus"].to_numpy(np.int64)
    reactions = answers["reaction"].to_numpy(np.int64)
    respondent_codes = answers["respondent"].cat.codes.to_numpy(np.int64)
    id_count = len(answers["respondent"].cat.categories)
    units = np.where(respondent_codes >= 0, respondent_codes, id_count + np.arange(len(answers)))
    unit_count = id_count + len(answers)
    word_count = reactions.max(initial=0) + 1

    # A list is one unit's answers to one stimulus. An entry is a pair in a list, where it occurs `repeats` times.
    list_indices, list_keys = pd.factorize(stimuli * unit_count + units)
    lengths = np.bincount(list_indices)
    list_stimuli, list_units = np.divmod(list_keys, unit_count)
    has_id = list_units < id_count
    pair_indices, pair_keys = pd.factorize(stimuli * word_count + reactions)
    entry_keys, repeats = np.unique(pair_indices * len(list_keys) + list_indices, return_counts=True)
    entry_pairs, entry_lists = np.divmod(entry_keys, len(list_keys))
    list_squares = np.bincount(entry_lists, repeats**2)
    requested_pairs = pd.Index(pair_keys).get_indexer(stimulus_codes.astype(np.int64) * word_count + reaction_codes)

    def sum_over_entries(values: np.ndarray) -> np.ndarray:
        return np.bincount(entry_pairs, values)[requested_pairs]

    def sum_over_lists(values: np.ndarray) -> np.ndarray:
        return np.bincount(list_stimuli, values)[stimulus_codes]

    count = sum_over_entries(repeats)
    total = sum_over_lists(lengths)
    forward = count / total
    count_squares = sum_over_entries(repeats**2)
    products = sum_over_entries(repeats * lengths[entry_lists])
    residual_squares = count_squares - 2 * forward * products + forward**2 * sum_over_lists(lengths**2)
    pooled_repeats = sum_over_lists(list_squares) / total
    low, high = compute_clustered_interval(count, total, residual_squares, count_squares, pooled_repeats)
    respondents = sum_over_entries(has_id[entry_lists])
    respondent_totals = sum_over_lists(has_id)
    respondent_totals = np.where(respondent_totals > 0, respondent_totals, np.nan)
    respondent_low, respondent_high = compute_wilson_interval(respondents, respondent_totals)
    return pd.DataFrame(
        {
            "low": correct_singleton_bounds(low, forward, sum_over_entries(np.ones(len(repeats)))),
            "high": high,
            "respondents": respondents.astype(np.int64),
            "respondent_share": respondents / respondent_totals,
            "respondent_low": correct_singleton_bounds(respondent_low, respondents / respondent_totals, respondents),
            "respondent_high": respondent_high,
        }
    )
