"""Equal list lengths for the groups of a test.

People start with the common reactions. A group with shorter lists therefore has other shares of the reactions, even if
it associates exactly as the others do. Cutting the longer lists removes that difference.
"""

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.adjustment import assign_quantile_bins
from assocnet.analytics.numerics.codes import (
    argsort_codes,
    argsort_rows,
    map_codes,
    mark_repeats,
    mark_run_starts,
    pack_codes,
)

MIN_Z = 2  # a smaller difference in mean length is left to the permutations, as chance
_TREND_BINS = 4


def find_surplus_answers(answers: pd.DataFrame, is_trend: bool, seed: int, min_z: float = MIN_Z) -> np.ndarray:
    """Return the answers to omit so that the groups have equally many lists a person, and equally long ones.

    `answers` has the non-negative integer columns `stimulus`, `person`, `group`, `list_number` and `position`. Each
    person keeps the start of their first list. Nothing is omitted from a stimulus whose groups' mean lengths are
    within `min_z` standard errors. For a trend, `group` is the rank of the attribute's value, and its quantile bins are
    the groups.
    """
    stimuli, persons, groups, list_numbers = (
        answers[name].to_numpy(np.int64) for name in ("stimulus", "person", "group", "list_number")
    )
    trials = pack_codes(pack_codes(stimuli, persons), groups)
    order = argsort_codes(trials)
    if mark_run_starts(trials[order]).all():
        return np.zeros(len(answers), bool)
    if is_trend:
        firsts = order[mark_run_starts(trials[order])]
        bins = np.zeros(groups.max() + 1, np.int64)
        bins[groups[firsts]] = assign_quantile_bins(groups[firsts], _TREND_BINS)
        groups = bins[groups]
    order = argsort_rows(answers[["stimulus", "person", "group", "list_number", "position", "reaction"]])
    starts_trial = mark_run_starts(trials[order])
    starts_list = starts_trial | mark_run_starts(list_numbers[order])
    rng = np.random.default_rng([seed, 5])
    firsts = order[starts_list]
    is_surplus = _find_surplus_items(stimuli[firsts], groups[firsts], starts_trial[starts_list], rng, min_z)
    is_surplus = is_surplus[np.cumsum(starts_list) - 1]
    rows = order[~is_surplus]
    is_surplus[~is_surplus] = _find_surplus_items(stimuli[rows], groups[rows], starts_list[~is_surplus], rng, min_z)
    mask = np.empty(len(answers), bool)
    mask[order] = is_surplus
    return mask


def find_repeats(answers: pd.DataFrame, is_surplus: np.ndarray) -> np.ndarray:
    """Return the answers that repeat a person's reaction to a stimulus, within one group.

    `answers` is as in `find_surplus_answers`. The copy that remains is the earliest one that is not surplus, if any is.
    """
    keys = answers[["stimulus", "person", "group", "reaction"]]
    is_repeat = mark_repeats(keys)
    if is_repeat.any():
        order = argsort_codes(
            pack_codes(pack_codes(is_surplus, answers["list_number"].to_numpy()), answers["position"].to_numpy())
        )
        is_repeat[order] = mark_repeats(keys.iloc[order])
    return is_repeat


def _find_surplus_items(
    stimuli: np.ndarray, groups: np.ndarray, starts_run: np.ndarray, rng: np.random.Generator, min_z: float
) -> np.ndarray:
    """Return the items to cut from the ends of runs. A run is the lists of a person, or the answers of a list."""
    starts = np.flatnonzero(starts_run)
    sizes = np.diff(starts, append=len(starts_run))
    limits = _match_sizes(pd.factorize(stimuli[starts])[0], groups[starts], sizes, rng, min_z)
    return np.arange(len(starts_run)) >= np.repeat(starts + limits, sizes)


def _match_sizes(
    stimuli: np.ndarray, groups: np.ndarray, sizes: np.ndarray, rng: np.random.Generator, min_z: float
) -> np.ndarray:
    """Lower each size to the smallest that any class has at its quantile, within its stimulus.

    A group whose mean size differs from the others' is a class, and the remaining groups are one class together.
    """
    cells = pd.factorize(pack_codes(stimuli, groups))[0]
    counts = np.bincount(stimuli)[stimuli]
    cell_counts = np.bincount(cells)[cells]
    deviations = sizes - np.bincount(stimuli, sizes)[stimuli] / counts
    variances = np.bincount(stimuli, deviations**2)[stimuli] / np.maximum(counts - 1, 1)
    sum_variances = variances * cell_counts * (1 - cell_counts / counts)
    is_distinct = np.bincount(cells, deviations)[cells] ** 2 > min_z**2 * sum_variances + 1e-9
    if not is_distinct.any():
        return sizes
    classes = pd.factorize(pack_codes(stimuli, (groups + 1) * is_distinct), sort=True)[0]
    order = np.lexsort((rng.random(len(sizes)), sizes, classes))
    class_counts = np.bincount(classes)
    class_starts = np.cumsum(class_counts) - class_counts
    quantiles = np.empty(len(sizes))
    quantiles[order] = (np.arange(len(sizes)) - class_starts[classes[order]] + 0.5) / class_counts[classes[order]]
    classes_by_stimulus = np.bincount(map_codes(classes, stimuli))
    first_classes = np.cumsum(classes_by_stimulus) - classes_by_stimulus
    limits = sizes
    for offset in range(classes_by_stimulus.max()):
        others = first_classes[stimuli] + offset % classes_by_stimulus[stimuli]
        limits = np.minimum(limits, sizes[order[class_starts[others] + (quantiles * class_counts[others]).astype(int)]])
    return limits
