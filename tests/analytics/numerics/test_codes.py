import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics.numerics import codes

CODE_PAIRS = st.lists(st.tuples(st.integers(0, 4), st.sampled_from([0, 1, 2, 2**31 - 1])), max_size=40)


@given(st.lists(st.integers(0, 3) | st.integers(0, 2**63 - 1), max_size=40))
def test_argsort_matches_stable_sort(values):
    expected = sorted(range(len(values)), key=values.__getitem__)
    assert codes.argsort_codes(np.array(values, np.int64)).tolist() == expected


@given(CODE_PAIRS)
def test_distinct_counts_match_sets(pairs):
    groups, values = np.array(pairs, np.int32).reshape(-1, 2).T
    expected = [len({value for group, value in pairs if group == code}) for code in range(6)]
    assert codes.count_distinct(groups, values, 6).tolist() == expected


@given(CODE_PAIRS)
def test_repeats_match_earlier_rows(pairs):
    table = pd.DataFrame(np.array(pairs, np.int32).reshape(-1, 2))
    assert codes.mark_repeats(table).tolist() == [pair in pairs[:index] for index, pair in enumerate(pairs)]


def test_rows_with_equal_hashes_are_not_repeats():
    table = pd.DataFrame({"first": [1, 0, 1], "second": [0, codes._HASH_MULTIPLIER, 0]})
    assert codes.mark_repeats(table).tolist() == [False, False, True]


@given(CODE_PAIRS, st.booleans())
def test_combined_codes_and_ranks_match_plain_numbering(pairs, is_sorted):
    pairs = sorted(pairs) if is_sorted else pairs
    first, second = np.array(pairs, np.int32).reshape(-1, 2).T
    distinct_pairs, distinct_values = list(dict.fromkeys(pairs)), sorted(set(second))
    assert codes.combine_codes(first, second).tolist() == [*map(distinct_pairs.index, pairs)]
    assert codes.rank_codes(second).tolist() == [*map(distinct_values.index, second)]


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2**31 - 1])] * 3, st.sampled_from([-1, 0, 2**40])), max_size=40))
def test_row_order_matches_stable_sort(rows):
    table = pd.DataFrame(np.array(rows, np.int64).reshape(-1, 4))
    assert codes.argsort_rows(table).tolist() == sorted(range(len(rows)), key=rows.__getitem__)
