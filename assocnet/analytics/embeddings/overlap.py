"""Compare the neighbours of one word between groups: the overlap of their lists, and a permutation test."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from assocnet.analytics.embeddings import models
from assocnet.analytics.embeddings.lists import fit_lists
from assocnet.analytics.embeddings.neighbours import Fit, NeighbourSearch
from assocnet.analytics.embeddings.samples import Sample
from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.analytics.numerics.weighting import scale_rows
from assocnet.core.responses import Responses

MIN_RANDOM_SPLITS = 4
_BATCH_SIZE = 250  # permutations evaluated in one matrix product
_TIE_TOLERANCE = 1e-9


def compare_group_lists(
    search: NeighbourSearch,
    groups: Sequence[Sample],
    neighbour_sets: Sequence[set[str]],
    split_count: int,
    permutations: int,
) -> dict[str, float]:
    """Return the sets' mean `overlap`, its mean over random groups of the same sizes, and the position test.

    `split_count` is the number of random groupings, each of which refits every group's model.
    """
    responses = groups[0].responses
    assert responses is not None
    assert search.word is not None
    labels = np.select([np.asarray(group.mask) for group in groups], list(range(len(groups))), -1)
    random_overlaps = _compute_random_overlaps(search, groups[0], labels, max(split_count, MIN_RANDOM_SPLITS))
    profiles, associates, profile_labels = build_profiles(responses, labels, search.word)
    vectors = normalise_rows(models.fit_vectors(search.method, responses.counts, associates, search.seed))
    rng = np.random.default_rng([search.seed, 3])
    return {
        "overlap": compute_mean_overlap(neighbour_sets),
        "random_overlap": float(np.mean(random_overlaps)),
        "p_value": run_position_test(profiles @ vectors, profile_labels, permutations, rng),
        "respondents": len(profile_labels),
    }


def build_profiles(
    responses: Responses, labels: np.ndarray, word: int
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return a respondents × associates matrix of shares, the associates' word indices, and each row's group.

    `labels` has each answer's group, or -1. The associates are the reactions to `word` or, if the groups have no
    answer to it, the stimuli that evoked it. Only the respondents with such an answer have a row.
    """
    stimuli, reactions = (responses.answers[name].to_numpy() for name in ("stimulus", "reaction"))
    is_stimulus = np.any((stimuli == word) & (labels >= 0))
    own_words, other_words = (stimuli, reactions) if is_stimulus else (reactions, stimuli)
    answer_rows = np.flatnonzero((own_words == word) & (labels >= 0))
    _, first_rows, rows = np.unique(responses.units[answer_rows], return_index=True, return_inverse=True)
    associates, columns = np.unique(other_words[answer_rows], return_inverse=True)
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(first_rows), len(associates)))
    return scale_rows(counts), associates, labels[answer_rows[first_rows]]


def run_position_test(positions: np.ndarray, labels: np.ndarray, permutations: int, rng: np.random.Generator) -> float:
    """Return the permutation p-value of the between-group sum of squares of `positions`, which has a row per label.

    The positions come from the pooled model, which does not depend on the labels, so the test is exact without a
    refit. The p-value is NaN with fewer than two groups.
    """
    groups, sizes = np.unique(labels, return_counts=True)
    if len(groups) < 2:
        return np.nan
    centred = positions - positions.mean(axis=0)

    def compute_statistics(label_rows: np.ndarray) -> np.ndarray:
        return np.sum([np.square((label_rows == group) @ centred).sum(axis=1) for group in groups] / sizes[:, None], 0)

    threshold = compute_statistics(labels[None])[0] - _TIE_TOLERANCE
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
    search: NeighbourSearch, template: Sample, labels: np.ndarray, split_count: int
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
            yield partial(fit_lists, sample, search.method, search.words, search.top, search.seed)

    fits = (fit for index in range(1, split_count + 1) for fit in plan_fits(index))
    results = search.run_fits(fits, split_count * group_count, "random groups")
    neighbour_sets = (set(lists.indices[0].tolist()) - {-1} for lists in results)
    return [compute_mean_overlap(sets) for sets in itertools.batched(neighbour_sets, group_count, strict=True)]
