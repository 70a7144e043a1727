"""Compare the neighbours of one word between groups: the overlap of their lists, and a permutation test."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from assocnet.analytics.comparison.list_lengths import find_surplus_answers
from assocnet.analytics.embeddings.lists import fit_lists
from assocnet.analytics.embeddings.models import Fitter, create_fitter
from assocnet.analytics.embeddings.neighbours import Fit, NeighbourSearch
from assocnet.analytics.embeddings.samples import MIN_RESPONDENTS, Sample
from assocnet.analytics.numerics.codes import pack_codes
from assocnet.analytics.numerics.nearest import normalise_rows

_RANDOM_SPLIT_COUNT = 4
# Above this, a random group borrows nearly all its counts, and one split's overlap has a standard deviation below .02.
_LARGE_ANSWER_COUNT = 250_000
_BATCH_SIZE = 250  # permutations evaluated in one matrix product
_TIE_TOLERANCE = 1e-9
_MIN_DEVIATION = 1e-6  # exceeds the rounding error where all respondents have one position
_COMPONENT_COUNT = 16  # the principal components that give the standard deviation of the statistic


def compare_group_lists(
    search: NeighbourSearch,
    groups: Sequence[Sample],
    neighbour_sets: Sequence[set[str]],
    tested_answers: pd.DataFrame,
    split_count: int,
    permutations: int,
) -> dict[str, float]:
    """Return the sets' mean `overlap`, its mean over random groups of the same sizes, and the position test.

    Each random grouping refits every group's model. `split_count` is their number if it exceeds the default of 4.
    `tested_answers` is a result of `select_tested_answers`.
    """
    responses = groups[0].responses
    assert responses is not None
    labels = assign_labels(groups)
    if split_count <= _RANDOM_SPLIT_COUNT:
        is_precise = len(labels) > _LARGE_ANSWER_COUNT and not groups[0].alone
        split_count = 1 if is_precise else _RANDOM_SPLIT_COUNT
    profiles, associates, profile_labels = build_profiles(
        *tested_answers[["person", "group", "associate"]].to_numpy().T
    )
    study_fitter = create_fitter(search.method, search.seed)
    p_value = np.nan
    if len(associates):
        vectors = normalise_rows(study_fitter(responses.counts, associates))
        rng = np.random.default_rng([search.seed, 3])
        p_value = run_position_test(profiles @ vectors, profile_labels, permutations, rng)
    random_overlaps = _compute_random_overlaps(search, study_fitter, groups[0], labels, split_count)
    return {
        "overlap": compute_mean_overlap(neighbour_sets),
        "random_overlap": float(np.mean(random_overlaps)),
        "p_value": p_value,
        "respondents": len(profile_labels),
    }


def assign_labels(groups: Sequence[Sample]) -> np.ndarray:
    """Return each answer's index in `groups`, or -1."""
    return np.select([np.asarray(group.mask) for group in groups], list(range(len(groups))), -1)


def select_tested_answers(answers: pd.DataFrame, word: int, seed: int) -> pd.DataFrame:
    """Return the answers with `word` that its test uses, with the pair's other word as `associate`.

    `answers` has the columns that `find_surplus_answers` takes. The associates are the reactions to `word` or, if it
    has none, the stimuli that evoked it. The groups' lists are cut to equal lengths.
    """
    is_stimulus = (answers["stimulus"] == word).any()
    own_role, other_role = ("stimulus", "reaction") if is_stimulus else ("reaction", "stimulus")
    answers = answers[answers["stimulus"].isin(answers["stimulus"][answers[own_role] == word])]
    if len(answers):
        answers = answers[~find_surplus_answers(answers, False, seed) & (answers[own_role] == word).to_numpy()]
    return answers.assign(associate=answers[other_role])


def build_profiles(
    persons: np.ndarray, groups: np.ndarray, words: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return a respondents × associates matrix of shares, the associates' word indices, and each row's group.

    The arguments have an item for each answer. A person in several groups, as in a panel, has a row for each. A group
    with fewer than `MIN_RESPONDENTS` rows is omitted, because its spread can't be estimated.
    """
    _, first_rows, rows = np.unique(pack_codes(persons, groups), return_index=True, return_inverse=True)
    labels = groups[first_rows]
    is_kept = np.bincount(labels)[labels] >= MIN_RESPONDENTS
    associates, columns = np.unique(words[is_kept[rows]], return_inverse=True)
    rows = (np.cumsum(is_kept) - 1)[rows[is_kept[rows]]]
    shares = 1 / np.bincount(rows)[rows]
    return sparse.csr_array((shares, (rows, columns)), (is_kept.sum(), len(associates))), associates, labels[is_kept]


def run_position_test(positions: np.ndarray, labels: np.ndarray, permutations: int, rng: np.random.Generator) -> float:
    """Return the permutation p-value of the differences between the groups' mean `positions`, one row per label.

    The statistic is the between-group sum of squares, less its expected value, over its standard deviation. Both follow
    from each group's own covariance, as in Chen & Qin (2010), so a small group may be more variable than the others.
    The positions come from the pooled model, which does not depend on the labels, so no refit is needed. The p-value is
    NaN with fewer than two groups.
    """
    groups, sizes = np.unique(labels, return_counts=True)
    if len(groups) < 2:
        return np.nan
    centred = positions - positions.mean(axis=0, dtype=float)
    # The inner product of two rows of `products` is the square of that of their leading components.
    vectors, singular_values, _ = np.linalg.svd(centred, full_matrices=False)
    components = (vectors * singular_values)[:, :_COMPONENT_COUNT]
    products = (components[:, :, None] * components[:, None, :]).reshape(len(labels), -1)
    squares, product_squares = (np.vecdot(rows, rows) for rows in (centred, products))

    def compute_statistics(label_rows: np.ndarray) -> np.ndarray:
        excesses, deviations = np.zeros((2, len(label_rows)))
        for group, size in zip(groups, sizes, strict=True):
            is_member = (label_rows == group).astype(float)
            weight = 1 - size / len(labels)
            group_squares = np.square(is_member @ centred).sum(axis=1) / size
            excesses += group_squares - weight * (is_member @ squares - group_squares) / (size - 1)
            pair_squares = np.square(is_member @ products).sum(axis=1) - is_member @ product_squares
            deviations += weight * np.sqrt(np.maximum(pair_squares, 0) / (size * (size - 1)))
        return excesses / np.maximum(deviations, _MIN_DEVIATION)

    observed = compute_statistics(labels[None])[0]
    threshold = observed - _TIE_TOLERANCE * (1 + abs(observed))
    extreme_count = 0
    for start in range(0, permutations, _BATCH_SIZE):
        permuted_labels = rng.permuted(np.tile(labels, (min(_BATCH_SIZE, permutations - start), 1)), axis=1)
        extreme_count += int(np.sum(compute_statistics(permuted_labels) >= threshold))
    return (1 + extreme_count) / (1 + permutations)


def compute_mean_overlap(neighbour_sets: Sequence[set[Any]]) -> float:
    """Return the mean, over all pairs of sets, of the size of their intersection relative to the larger set."""
    pairs = itertools.combinations(neighbour_sets, 2)
    return float(np.mean([len(first & second) / max(len(first), len(second), 1) for first, second in pairs]))


def _compute_random_overlaps(
    search: NeighbourSearch, study_fitter: Fitter, template: Sample, labels: np.ndarray, split_count: int
) -> list[float]:
    """Return the mean overlap of the groups' lists, for each random assignment of the respondents to the groups."""
    assert template.responses is not None
    units = template.responses.units
    is_grouped = labels >= 0  # a group may omit some of a respondent's answers
    unit_labels = np.full(units.max() + 1, -1)
    unit_labels[units[is_grouped]] = labels[is_grouped]

    group_count = int(labels.max()) + 1

    def plan_fits(index: int) -> Iterator[Fit]:
        rng = np.random.default_rng([search.seed, 2, index])
        permuted_labels = unit_labels.copy()
        permuted_labels[unit_labels >= 0] = rng.permutation(unit_labels[unit_labels >= 0])
        for label in range(group_count):
            sample = replace(template, mask=is_grouped & (permuted_labels[units] == label))
            yield partial(fit_lists, sample, search.select_fitter(sample, study_fitter), search.words, search.top)

    fits = (fit for index in range(1, split_count + 1) for fit in plan_fits(index))
    results = search.run_fits(fits, split_count * group_count, "random groups")
    neighbour_sets = (set(lists.indices[0].tolist()) - {-1} for lists in results)
    return [compute_mean_overlap(sets) for sets in itertools.batched(neighbour_sets, group_count, strict=True)]
