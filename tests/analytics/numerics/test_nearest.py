import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics import nearest_neighbours
from assocnet.analytics.numerics import nearest, quantisation, simd

requires_avx2 = pytest.mark.skipif(not simd.has_avx2(), reason="The 8-bit product needs AVX2.")


@given(st.integers(0, 10**6), st.integers(2, 150), st.integers(1, 60), st.sampled_from([7, 32, 1024]))
def test_nearest_neighbours_match_a_full_sort(seed, size, k, tile_size):
    vectors = np.random.default_rng(seed).normal(size=(size, 9))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = units @ units.T - 9 * np.eye(size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nearest, "_TRIANGLE_TILE_SIZE", tile_size)
        indices, actual = nearest_neighbours(vectors, k)
    np.testing.assert_allclose(actual, -np.sort(-cosines)[:, : min(k, size - 1)], atol=1e-5)
    np.testing.assert_allclose(actual, np.take_along_axis(cosines, indices, 1), atol=1e-5)
    assert all(len(set(row)) == len(row) for row in indices.tolist())


def create_vectors(kind, row_count, dimensions, rng):
    vectors = rng.normal(size=(row_count, dimensions))
    if kind == "clustered":
        vectors += 2 * rng.normal(size=(30, dimensions))[rng.integers(30, size=row_count)]
    elif kind == "parallel":  # the integer products are near the limits of int16
        vectors = (np.ones(dimensions) + 0.01 * vectors) * rng.choice([-1, 1], (row_count, 1))
    elif kind == "sparse":  # includes zero rows
        vectors *= rng.random(vectors.shape) < 2 / dimensions
    elif kind == "clipped":
        vectors[0, 0] = 1000
    return nearest.normalise_rows(vectors)


VECTOR_KINDS = ["random", "clustered", "parallel", "sparse", "clipped"]


@requires_avx2
@pytest.mark.parametrize("kind", VECTOR_KINDS)
@pytest.mark.parametrize("dimensions", [1, 2, 4, 33, 512, quantisation.MAX_DIMENSIONS])
def test_bounds_keep_each_pair_that_reaches_a_threshold(kind, dimensions):
    vectors = create_vectors(kind, 400, dimensions, np.random.default_rng(dimensions))
    scale = quantisation.choose_scale(vectors)
    for first, second in [(vectors[:3], vectors[3:]), (vectors[3:], vectors[:1])]:
        products = first @ second.T
        blocks = [quantisation.QuantisedBlock(block, scale) for block in (first, second)]
        thresholds = [np.full(len(block), np.inf, np.float32) for block in (first, second)]
        if len(first) < len(second):
            thresholds[0] = products.max(axis=1)
        else:
            thresholds[1] = np.median(products, axis=0)
        rows, columns, cosines = blocks[0].find_pairs(blocks[1], *thresholds)
        is_found = np.zeros(products.shape, bool)
        is_found[rows, columns] = True
        assert is_found[products >= np.minimum.outer(*thresholds)].all()
        np.testing.assert_allclose(cosines, products[rows, columns], atol=1e-5)


@requires_avx2
@pytest.mark.parametrize("kind", VECTOR_KINDS)
def test_quantised_search_matches_a_full_sort(kind, monkeypatch):
    monkeypatch.setattr(nearest, "_TRIANGLE_TILE_SIZE", 200)
    pair_counts = []
    find_pairs = quantisation.QuantisedBlock.find_pairs

    def record_pairs(*arguments):
        pairs = find_pairs(*arguments)
        pair_counts.append(200**2 if pairs is None else len(pairs[0]))
        return pairs

    monkeypatch.setattr(quantisation.QuantisedBlock, "find_pairs", record_pairs)
    vectors = create_vectors(kind, 1402, 71, np.random.default_rng(0))
    products = vectors @ vectors.T - 9 * np.eye(len(vectors))
    indices, cosines = nearest_neighbours(vectors, 3)
    np.testing.assert_allclose(cosines, -np.sort(-products)[:, :3], atol=1e-5)
    np.testing.assert_allclose(cosines, np.take_along_axis(products, indices, 1), atol=1e-5)
    if kind == "random":
        assert np.mean(pair_counts) < 0.1 * 200**2
    elif kind == "parallel":
        assert max(pair_counts) == 200**2  # the fallback to the float32 product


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
