import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics import nearest_neighbours
from assocnet.analytics.numerics import nearest


@given(st.integers(0, 10**6), st.integers(2, 150), st.integers(1, 60), st.sampled_from([7, 32, 1024]))
def test_nearest_neighbours_match_a_full_sort(seed, size, k, tile_size):
    vectors = np.random.default_rng(seed).normal(size=(size, 9))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = units @ units.T - 9 * np.eye(size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nearest, "TILE_SIZE", tile_size)
        indices, actual = nearest_neighbours(vectors, k)
    np.testing.assert_allclose(actual, -np.sort(-cosines)[:, : min(k, size - 1)], atol=1e-5)
    np.testing.assert_allclose(actual, np.take_along_axis(cosines, indices, 1), atol=1e-5)
    assert all(len(set(row)) == len(row) for row in indices.tolist())


def test_ties_and_zero_vectors_are_ordered_by_index():
    indices, cosines = nearest_neighbours(np.array([[1, 0], [1, 0], [1, 0], [0, 0]]), 2)
    assert indices.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]
    assert cosines.tolist() == [[1, 1], [1, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize(("query_count", "candidate_count", "k"), [(600, 1100, 7), (3, 5, 5), (0, 4, 2)])
def test_candidate_search_matches_sorting(query_count, candidate_count, k):
    rng = np.random.default_rng(0)
    queries, candidates = (nearest.normalise_rows(rng.normal(size=(n, 6))) for n in (query_count, candidate_count))
    products = queries @ candidates.T
    indices, cosines = nearest.search_candidates(queries, candidates, k)
    np.testing.assert_allclose(cosines, -np.sort(-products)[:, :k], atol=1e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(products, indices, 1), atol=1e-6)
