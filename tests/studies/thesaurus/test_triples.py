import numpy as np
import pandas as pd
import pytest

from assocnet.studies.thesaurus.triples import write_triples


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_triples_round_trip(suffix, tmp_path):
    rng = np.random.default_rng(0)
    words = ['say "a"', "a,b", "two\nlines", "кот", "=1+1", "unused"]
    indices = rng.integers(5, size=(6, 400))
    cosines = rng.uniform(-1, 1, indices.shape).astype(np.float32)
    cosines[0, :10] = [1, -1, 0, 0.5, -0.25, 1e-6, -1e-6, -1e-8, 0.1001, 0.9999999]
    path = tmp_path / f"t{suffix}"
    results = [(start, (indices[start : start + 4], cosines[start : start + 4])) for start in (0, 4)]
    assert write_triples(path, words, results, None) == indices.size
    table = pd.read_csv(path) if suffix == ".csv" else pd.read_parquet(path)
    texts = np.array([f"'{word}" if suffix == ".csv" and word[0] == "=" else word for word in words])
    similarities = cosines.ravel().astype(float).round(6)
    expected = pd.DataFrame({"word1": texts.repeat(400), "word2": texts[indices.ravel()], "similarity": similarities})
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
