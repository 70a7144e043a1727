"""The routines for pairs, against dense matrices, SciPy's shortest paths and exhaustive search."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csgraph

from assocnet.analytics.pairs.drm import ListBuilder
from assocnet.analytics.pairs.features import compute_pair_cosines, compute_pair_features
from assocnet.analytics.pairs.forms import WordForms
from assocnet.analytics.pairs.packing import find_largest_packing
from tests.helpers import make_counts, random_counts


def assert_features(counts, undirected):
    size = len(counts.words)
    words, others = np.divmod(np.random.default_rng(0).permutation(size**2), size)
    table = compute_pair_features(counts, words, others, undirected)
    strengths = counts.matrix.toarray() / np.maximum(counts.answers, 1)[:, None]
    normed = np.where(counts.is_stimulus[:, None], strengths, np.nan)
    distances = csgraph.shortest_path(counts.matrix, directed=not undirected, unweighted=True)
    expected = {
        "forward": normed,
        "backward": normed.T,
        "mediated": normed @ strengths,
        "overlap": normed @ normed.T,
        "shared_count": np.sign(normed) @ np.sign(normed).T,
        "steps": np.where(np.isinf(distances), np.nan, distances),
    }
    for name, matrix in expected.items():
        np.testing.assert_allclose(table[name].to_numpy(float, na_value=np.nan), matrix[words, others], err_msg=name)
    for index, text in table["shared_associates"].dropna().head(10).items():
        products = strengths[words[index]] * strengths[others[index]]
        order = np.argsort(-products.round(9), kind="stable")
        assert text == ", ".join(counts.words[order[: np.count_nonzero(products)]])


@given(random_counts())
def test_features_equal_dense_products(counts):
    assert_features(counts, undirected=False)
    assert_features(counts, undirected=True)


def test_steps_span_several_batches_of_sources():
    assert_features(make_counts((np.random.default_rng(0).random((150, 150)) < 0.012).astype(int)), undirected=False)


def test_cosine_is_missing_only_for_a_zero_vector():
    vectors = np.array([[1, 0], [0, 1], [0, 0], [0.6, 0.8]], np.float32)
    cosines = compute_pair_cosines(vectors, np.zeros(90, int), np.tile([1, 2, 3], 30))
    np.testing.assert_allclose(cosines, [0, np.nan, 0.6] * 30)


@pytest.mark.parametrize(
    ("language", "target", "forms", "other_words"),
    [
        (None, "sleep", "sleepy asleep sleeping slept oversleep sleepless", "sheep slumber sleet steep"),
        ("en", "run", "running runner ran runs", "rung prune"),
        (None, "happy", "happiness unhappy happier", "harpy hippy"),
        (None, "smoke", "smoking smoky", "smock"),
        (None, "knife", "knives", "knight"),
        (None, "art", "artist arts", "heart cart"),
        (None, "feet", "foot", "fee"),
        ("es", "gato", "gatos gata gatito", "pato"),
        (None, "кошка", "кошки кошкой", "мошка"),
        ("ru", "сон", "сны сонный", "слон"),
        (None, "猫", "小猫", "狗"),
    ],
)
def test_forms_are_recognised(language, target, forms, other_words):
    rules = WordForms({"сны": "сон"}, language)
    words = f"{forms} {other_words}".split()
    assert [word for word in words if rules.is_form(word, target)] == forms.split()


@pytest.mark.parametrize("seed", range(6))
def test_packing_equals_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    items = np.array([rng.choice(11, 2 + seed % 2, replace=False) for _ in range(10)])
    subsets = (list(subset) for size in range(6) for subset in itertools.combinations(range(10), size))
    expected = max(len(subset) for subset in subsets if len(np.unique(items[subset])) == items[subset].size)
    indices, is_maximum = find_largest_packing(items)
    assert (len(indices), len(np.unique(items[indices])), is_maximum) == (expected, items[indices].size, True)


@pytest.mark.parametrize("seed", range(4))
def test_lists_have_the_highest_total_strength(seed):
    counts = make_counts(np.random.default_rng(seed).integers(1, 50, (8, 8)))
    strengths = counts.matrix.toarray() / counts.answers[:, None]
    builder = ListBuilder(counts, np.ones(8, bool), WordForms({}, "en"), seed)
    candidates = builder.find_candidates([0, 1])
    expected = max(strengths[words, [0, 0, 1, 1]].sum() for words in itertools.permutations(range(2, 8), 4))
    assert builder.assign_lists(candidates, 2)["backward"].sum() == pytest.approx(expected)
    assert builder.find_max_length(candidates, 15) == 3
