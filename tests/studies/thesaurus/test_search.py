import numpy as np
import pytest

from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.studies.thesaurus import pairs, search
from assocnet.studies.thesaurus.checkpoint import Checkpoint

WORD_COUNT = 901


def create_vectors(kind):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(WORD_COUNT, 12))
    if kind == "clustered":  # sorted by cluster, with duplicates and zero rows
        vectors += 3 * rng.normal(size=(9, 12))[np.sort(rng.integers(9, size=WORD_COUNT))]
        vectors[rng.integers(WORD_COUNT, size=200)] = vectors[5]
        vectors[rng.integers(WORD_COUNT, size=50)] = 0
    elif kind == "identical":
        vectors[:] = vectors[0]
    elif kind == "sparse":
        vectors *= rng.random(vectors.shape) < 0.15
    return normalise_rows(vectors)


def search_all_blocks(vectors, k, directory):
    checkpoint = Checkpoint(directory / "t.csv")
    checkpoint.initialise([], vectors, "")
    results = [result for _, result in search.search_blocks(vectors, k, checkpoint, None)]
    return *map(np.concatenate, zip(*results, strict=True)), checkpoint


@pytest.mark.parametrize("kind", ["random", "clustered", "identical", "sparse"])
@pytest.mark.parametrize(("k", "miss_probability"), [(1, 1e-4), (20, 1e-4), (60, 0.5), (1000, 1e-4)])
def test_search_matches_a_full_sort(kind, k, miss_probability, monkeypatch, tmp_path):
    monkeypatch.setattr(search, "BLOCK_ROWS", 300)
    monkeypatch.setattr(pairs, "_MISS_PROBABILITY", miss_probability)
    vectors = create_vectors(kind)
    products = vectors @ vectors.T - 9 * np.eye(WORD_COUNT)
    indices, cosines, _ = search_all_blocks(vectors, k, tmp_path)
    np.testing.assert_allclose(cosines, -np.sort(-products)[:, : min(k, WORD_COUNT - 1)], atol=1e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(products, indices, 1), atol=1e-6)
    assert np.diff(np.sort(indices)).all()


@pytest.mark.parametrize("kind", ["random", "clustered", "identical", "sparse"])
def test_thresholds_bound_the_number_of_stored_pairs(kind, monkeypatch, tmp_path):
    monkeypatch.setattr(pairs, "SAMPLE_SHARE", 0.2)
    monkeypatch.setattr(search, "BLOCK_ROWS", WORD_COUNT)
    *_, checkpoint = search_all_blocks(create_vectors(kind), 5, tmp_path)
    assert len(checkpoint.load_tile(0, 0)) < 0.1 * WORD_COUNT**2
    if kind == "random":
        assert np.isfinite(checkpoint.load_thresholds()).all()


def test_thresholds_do_not_depend_on_the_blocks_of_the_sample():
    vectors = create_vectors("random")
    expected = np.sort(vectors[:50] @ vectors[50:].T)[:, -16]
    np.testing.assert_allclose(pairs.estimate_thresholds(vectors[:50], np.split(vectors[50:], 37), 250), expected, 1e-5)
