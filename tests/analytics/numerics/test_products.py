from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from assocnet.analytics.numerics import products


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 150))
def test_products_match_scipy(seed, size, width):
    rng = np.random.default_rng(seed)
    matrix = sparse.random_array((size, 30), density=0.3, rng=rng, format="csr")
    dense = rng.normal(size=(30, width))
    scales = rng.normal(size=size)
    multiplier = products.Multiplier(matrix)
    multiplier.scale_rows(scales)
    matrix = sparse.diags_array(scales) @ matrix
    product = products.transform_columns(multiplier.multiply_block, dense, np.empty((size, width)))
    np.testing.assert_allclose(product, matrix @ dense, atol=1e-4)
    expected = product
    for shift in (0, 0.5):
        expected = matrix @ (matrix.T @ expected) - shift * expected
    products.transform_columns(lambda block: multiplier.multiply_gram(block, (0, 0.5)), product, product)
    np.testing.assert_allclose(product, expected, atol=1e-4 * (1 + abs(expected).max()))


@given(st.integers(0, 10**6), st.integers(4, 9))
def test_tiled_product_matches_scipy(seed, tile_columns):
    rng = np.random.default_rng(seed)
    densities = rng.choice([0, 0.1, 0.9], size=(25, 1))  # empty, short and long rows
    matrix = sparse.csr_array(rng.normal(size=(25, 70)) * (rng.random((25, 70)) < densities))
    block, start = (rng.standard_normal((row_count, 64), np.float32) for row_count in (70, 25))
    scales = rng.normal(size=25)
    scaled = sparse.diags_array(scales) @ matrix
    with mock.patch.object(products, "_TILE_COLUMNS", tile_columns):
        multiplier = products.Multiplier(matrix)
        multiplier.scale_rows(scales)
        np.testing.assert_allclose(multiplier.transposed.multiply_block(start), scaled.T @ start, atol=1e-4)
    expected = scaled @ block + 0.5 * start
    np.testing.assert_allclose(multiplier.multiply_block(block, start, 0.5, out=start), expected, atol=1e-4)


@pytest.mark.parametrize(("basis_count", "rank"), [(30, 40), (200, 24)])
def test_projection_matches_dense_svd(basis_count, rank):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(250, 120)) * 0.95 ** np.arange(120)
    _, singular_values, right_vectors = np.linalg.svd(dense[:basis_count], full_matrices=False)
    expected = dense @ right_vectors[:rank].T
    if basis_count > rank:
        expected *= (1 - (singular_values[rank - 1] / singular_values[:rank]) ** 2) ** 0.25
    basis = products.Multiplier(sparse.csr_array(dense[:basis_count]))
    actual = dense @ dense[:basis_count].T @ products.compute_projection(basis, rank, rng)
    error = np.linalg.norm(actual @ actual.T - expected @ expected.T) / np.linalg.norm(expected @ expected.T)
    assert error < (0.06 if basis_count > rank else 1e-3)
