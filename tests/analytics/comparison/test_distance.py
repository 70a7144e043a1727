import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics.comparison import distance
from assocnet.analytics.comparison.distance import estimate_distances
from assocnet.analytics.comparison.group_comparison import GroupComparison


def compute_distance(answers):
    """Enumerate the pairs of answers by different people. Each group has the same total weight."""
    weights = answers["weight"] / answers.groupby("group")["weight"].transform("sum")
    pairs = pd.DataFrame(
        (a.group if a.group == b.group else -1, a.weight * b.weight, a.weight * b.weight * (a.reaction == b.reaction))
        for a, b in itertools.combinations(answers.assign(weight=weights).itertuples(), 2)
        if a.person != b.person
    )
    sums = pairs.groupby(0).sum()
    rates = sums[2] / sums[1]
    return np.clip(1 - rates[-1] / rates.drop(-1).mean(), 0, 1)


@given(st.integers(0, 10**6), st.integers(2, 3), st.booleans())
def test_distance_equals_the_enumeration_of_pairs(seed, group_count, is_paired):
    rng = np.random.default_rng(seed)
    trial = np.append(np.arange(12), rng.integers(12, size=24))
    group = trial % group_count
    answers = pd.DataFrame({"stimulus": 4, "reaction": rng.integers(3, size=36) + group, "group": group})
    answers["person"] = trial // group_count if is_paired else trial
    answers["weight"] = rng.uniform(0.5, 2, 12)[trial]
    result = estimate_distances(answers, answers["weight"].to_numpy()).loc[4]
    assert result["distance"] == pytest.approx(compute_distance(answers), abs=1e-9)
    assert 0 <= result["low"] <= result["distance"] <= result["high"] <= 1


def test_chunks_give_the_distances_of_separate_stimuli(monkeypatch):
    rng = np.random.default_rng(0)
    person = rng.integers(40, size=600)
    answers = pd.DataFrame({"stimulus": 3 * rng.geometric(0.3, 600), "reaction": rng.integers(4, size=600)})
    answers = answers.assign(person=person, group=person % 2)
    expected = pd.concat(estimate_distances(rows, np.ones(len(rows))) for _, rows in answers.groupby("stimulus"))
    monkeypatch.setattr(distance, "CHUNK_ANSWERS", 70)
    pd.testing.assert_frame_equal(estimate_distances(answers, np.ones(600)), expected)


def test_disjoint_groups_have_an_interval_and_unique_answers_have_no_distance():
    person = np.arange(20)
    answers = pd.DataFrame({"stimulus": 0, "reaction": person % 2, "person": person, "group": person % 2})
    result = estimate_distances(answers, np.ones(20)).loc[0]
    assert 0.3 < result["low"] < 0.9
    assert result["distance"] == result["high"] == 1
    assert estimate_distances(answers.assign(reaction=person), np.ones(20)).loc[0].isna().all()


def test_stratified_distance_is_free_of_the_confounder():
    rng = np.random.default_rng(0)
    stratum = np.arange(4000) % 2
    group = 1 * (rng.random(4000) < 0.15 + 0.7 * stratum)
    answers = pd.DataFrame({"stimulus": 0, "reaction": stratum, "person": np.arange(4000), "group": group})
    crude, stratified = (
        GroupComparison(pd.RangeIndex(2), ["a", "b"], answers.assign(stratum=codes), 9, 0).table["distance"][0]
        for codes in (0, stratum)
    )
    assert stratified < 0.01 < 0.5 < crude
