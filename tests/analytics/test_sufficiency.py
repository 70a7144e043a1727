import numpy as np
import pytest

from assocnet.analytics.sufficiency import REQUIREMENTS, describe_insufficiency, is_component_representative
from tests.helpers import make_counts


def make_study(stimulus_count, is_linked):
    """Each stimulus has 5 reactions of its own and shares one. If `is_linked`, sets of 5 stimuli evoke each other."""
    dense = np.zeros((6 * stimulus_count + 1,) * 2, int)
    for stimulus in range(stimulus_count):
        dense[stimulus, stimulus_count + 5 * stimulus + np.arange(5)] = 10
        dense[stimulus, -1] = 1
        if is_linked:
            dense[stimulus, :stimulus_count] = 50 * (np.arange(stimulus_count) // 5 == stimulus // 5)
    return make_counts(dense)


def list_insufficient_analyses(counts):
    return {analysis for analysis in REQUIREMENTS if describe_insufficiency(analysis, counts)}


@pytest.mark.parametrize(
    ("stimulus_count", "is_linked", "expected"),
    [
        (9, True, set(REQUIREMENTS)),
        (10, True, set(REQUIREMENTS) - {"communities", "network"}),
        (19, True, set(REQUIREMENTS) - {"communities", "network"}),
        (20, True, set()),
        (20, False, {"siblings", "communities", "betweenness"}),
        (50, False, {"communities", "betweenness"}),
    ],
)
def test_minimums_depend_on_the_stimuli_and_their_links(stimulus_count, is_linked, expected):
    assert list_insufficient_analyses(make_study(stimulus_count, is_linked)) == expected


def test_power_law_needs_one_order_of_magnitude():
    counts = make_study(20, True)
    assert "in-degree is 4" in describe_insufficiency("powerlaw", counts.select_words(counts.words != counts.words[-1]))


def test_component_needs_half_of_the_eligible_words_and_a_tenth_of_all():
    counts = make_study(20, True)  # 121 words
    assert [is_component_representative(size, counts, False) for size in (12, 13)] == [False, True]
    assert [is_component_representative(size, counts, True) for size in (60, 61)] == [False, True]
