"""The distance between groups' reactions, which does not depend on the sample size."""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.membership import Membership
from assocnet.analytics.numerics.codes import combine_codes, map_codes, split_rows
from assocnet.analytics.numerics.threads import map_in_threads

CHUNK_ANSWERS = 50_000  # the arrays and hash tables of this many answers fit the CPU cache
# The influences have heavy tails, so their squares estimate a variance as well as this share of normal values would.
_DEGREES_SHARE = 0.3


def estimate_balanced_distances(answers: pd.DataFrame, group_count: int) -> pd.DataFrame:
    """Apply `estimate_distances` with weights that give each group the same mixture of the column `stratum`."""
    answers = answers[["stimulus", "reaction", "person", "group", "stratum"]]

    def estimate_rows(rows: np.ndarray) -> pd.DataFrame:
        chunk = answers.take(rows)
        weights = Membership.from_strata(chunk, group_count).compute_overlap_weights(chunk["group"].to_numpy())
        if not weights.any():
            return pd.DataFrame(index=np.empty(0, int), columns=["distance", "low", "high"], dtype=float)
        return estimate_distances(chunk[weights > 0], weights[weights > 0])

    return pd.concat(map_in_threads(estimate_rows, split_rows(answers["stimulus"].to_numpy(), CHUNK_ANSWERS)))


def estimate_distances(answers: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
    """Return Morisita's `distance` for each stimulus, with its 95% interval `low` to `high`.

    The distance is 1 - between / within: the probability that two respondents of different groups give the same
    reaction, over that for two of one group. With several groups, both are means over groups. It is NaN unless two
    groups have two respondents each and some reaction recurs within a group.

    The variance is the sum of the respondents' squared influences. As that of a noncentral chi-square variable, it is
    modelled as proportional to (distance + bias / 2)(1 - distance), where `bias` is that of the plug-in estimate, and
    the interval is symmetric on the scale that makes this variance constant.

    Parameters
    ----------
    answers
        The integer columns `stimulus`, `reaction`, `person` and `group`. A person may be in several groups.
    weights
        The weight of each answer. It is equal for the answers of one person and group to one stimulus.

    References
    ----------
    Morisita (1959). Measuring of interspecific association and similarity between communities.
    """
    chunks = split_rows(answers["stimulus"].to_numpy(), CHUNK_ANSWERS)
    return pd.concat(map_in_threads(lambda rows: _estimate_chunk(answers.iloc[rows], weights[rows]), chunks))


def _estimate_chunk(answers: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
    """Return the result of `estimate_distances` for all the answers to some stimuli."""
    stimulus, stimuli = pd.factorize(answers["stimulus"], sort=True)
    pair = combine_codes(stimulus, answers["reaction"].to_numpy())
    cell = combine_codes(stimulus, answers["group"].to_numpy())
    unit = combine_codes(stimulus, answers["person"].to_numpy())
    trial = combine_codes(unit, answers["group"].to_numpy())
    cell_stimuli = map_codes(cell, stimulus)
    trial_counts = np.bincount(map_codes(trial, cell))
    shares = np.where(trial_counts[cell] > 1, weights / np.bincount(cell, weights)[cell], 0)

    def sum_matching(*codes: np.ndarray) -> np.ndarray:
        """For each answer, sum the shares of the answers with equal `codes`."""
        keys = codes[0] if len(codes) == 1 else combine_codes(*codes)
        return np.bincount(keys, shares)[keys]

    # For each answer, the weight of its pairs with other people's answers: all pairs, and those with equal reactions.
    own_matches = sum_matching(trial, pair)
    cell_matches = sum_matching(cell, pair)
    pooled_matches = sum_matching(pair)
    own_shares = sum_matching(trial)
    within_matches = shares * (cell_matches - own_matches)
    within_pairs = shares * (1 - own_shares)
    between_matches = shares * (pooled_matches - cell_matches - (sum_matching(unit, pair) - own_matches))
    between_pairs = shares * (sum_matching(stimulus) - 1 - (sum_matching(unit) - own_shares))

    with np.errstate(divide="ignore", invalid="ignore"):
        group_counts = np.bincount(cell_stimuli, trial_counts > 1)
        cell_pairs = np.maximum(np.bincount(cell, within_pairs), 1e-300)
        cell_rates = np.bincount(cell, within_matches) / cell_pairs
        within = np.bincount(cell_stimuli, cell_rates) / group_counts
        within[(within < 1e-12) | (group_counts < 2)] = np.nan
        pair_totals = np.bincount(stimulus, between_pairs)
        between = np.bincount(stimulus, between_matches) / pair_totals
        similarity = np.maximum(between / within, 0)

        between_terms = (between_matches - between[stimulus] * between_pairs) / pair_totals[stimulus]
        within_terms = (within_matches - cell_rates[cell] * within_pairs) / (cell_pairs[cell] * group_counts[stimulus])
        # A jackknife's leave-one-out effect is larger than the influence, by this factor.
        inflation = np.sqrt(trial_counts / np.maximum(trial_counts - 2, 1))[cell]
        terms = 2 * inflation * (similarity[stimulus] * within_terms - between_terms) / within[stimulus]
        variances = np.bincount(map_codes(unit, stimulus), np.bincount(unit, terms) ** 2)

        plug_in_within = np.bincount(stimulus, shares * cell_matches) / group_counts
        # Rare reactions add to the bias, but little to the variance. With equally frequent ones, `evenness` is 1.
        moments = [np.bincount(stimulus, shares * pooled_matches**power) for power in range(3)]
        evenness = moments[1] ** 2 / (moments[0] * moments[2])
        bias = np.maximum(evenness * (plug_in_within / within - 1), 1e-9)
        inverse_sizes = np.bincount(cell_stimuli, (trial_counts > 1) / trial_counts)
        # Satterthwaite's, for variances in inverse proportion to the sizes: a small group decides them.
        inverse_degrees = (trial_counts > 1) / trial_counts**2 / np.maximum(trial_counts - 1, 1)
        degrees_of_freedom = inverse_sizes**2 / np.bincount(cell_stimuli, inverse_degrees)
        degrees_of_freedom = np.maximum(degrees_of_freedom * _DEGREES_SHARE, 2)
        low, high = _compute_bounds(1 - similarity, variances, bias, inverse_sizes, degrees_of_freedom)
    return pd.DataFrame({"distance": np.clip(1 - similarity, 0, 1), "low": low, "high": high}, stimuli)


def _compute_bounds(
    distances: np.ndarray,
    variances: np.ndarray,
    bias: np.ndarray,
    inverse_sizes: np.ndarray,
    degrees_of_freedom: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    offsets = bias / 2
    clipped = np.maximum(distances, 0)
    slopes = variances / ((clipped + bias) * (1 - clipped))
    slopes = np.where(distances > 1 - 1e-9, 2 * inverse_sizes, slopes)  # no reaction is shared, so the variance is 0
    angles = np.arcsin(np.sqrt(np.minimum((clipped + offsets) / (1 + offsets), 1)))
    margins = special.stdtrit(degrees_of_freedom, 0.975) * np.sqrt(slopes) / 2
    low, high = (np.sin(np.clip(angles + sign * margins, 0, np.pi / 2)) ** 2 for sign in (-1, 1))
    return np.clip(low * (1 + offsets) - offsets, 0, clipped), np.clip(high * (1 + offsets) - offsets, clipped, 1)
