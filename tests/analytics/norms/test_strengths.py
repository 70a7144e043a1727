from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from assocnet.analytics.norms.strengths import compute_stimulus_statistics, compute_strengths
from tests.helpers import make_counts, random_counts


@given(random_counts())
def test_strengths_match_dense_computation(counts):
    dense = counts.matrix.toarray()
    table = compute_strengths(counts)
    assert len(table) == np.count_nonzero(dense)
    for stimulus, reaction, count, forward, backward in table.itertuples(index=False):
        assert count == dense[stimulus, reaction]
        assert forward == dense[stimulus, reaction] / dense[stimulus].sum()
        if dense[reaction].any():
            assert backward == dense[reaction, stimulus] / dense[reaction].sum()
        else:
            assert np.isnan(backward)


def create_counts(rows, asked):
    """Return the counts in which each of `rows` lists the counts of one stimulus's reactions."""
    size = len(rows) + max(map(len, rows))
    dense = np.zeros((size, size), int)
    for index, row in enumerate(rows):
        dense[index, len(rows) : len(rows) + len(row)] = row
    return replace(make_counts(dense), asked=asked and np.pad(asked, (0, size - len(rows))))


@pytest.mark.parametrize("sample_size", [None, 6])
def test_omitted_singletons_give_the_statistics_of_the_complete_norms(sample_size):
    complete = create_counts([[5, 2, 1, 1, 1], [4, 3, 2], [7, 1]], [10, 9, 8])
    truncated = create_counts([[5, 2, 0, 0, 0], [4, 3, 2], [7]], [10, 9, 8])
    sample_sizes = sample_size and np.full(8, sample_size)
    table = compute_stimulus_statistics(truncated, sample_sizes)
    assert table.pop("omitted_singletons").tolist() == [3, 0, 1]
    pd.testing.assert_frame_equal(table, compute_stimulus_statistics(complete, sample_sizes))
    assert truncated.select_words(np.arange(8) != 3).omitted_singletons[:3].tolist() == [3, 0, 1]


@pytest.mark.parametrize(
    ("rows", "asked"),
    [
        pytest.param([[5, 2], [4, 3]], None, id="no asked"),
        pytest.param([[5, 2], [4, 3, 1]], [9, 9], id="blank answers"),
        pytest.param([[49, 20, 3], [60, 12, 5]], [127, 130], id="strongest pairs only"),
        pytest.param([[5, 2], [4, 3]], [6, 6], id="more answers than people"),
    ],
)
def test_other_differences_from_asked_are_not_singletons(rows, asked):
    assert not create_counts(rows, asked).omitted_singletons.any()
