import numpy as np
import pandas as pd
from hypothesis import given
from scipy.sparse import csgraph

from assocnet.analytics.embeddings import models
from assocnet.analytics.embeddings.lists import fit_lists
from assocnet.analytics.embeddings.samples import Sample
from assocnet.core.responses import Responses
from tests.helpers import random_counts


def compute_dense_ppmi(matrix):
    with np.errstate(divide="ignore", invalid="ignore"):
        pmi = np.log2(matrix * matrix.sum() / np.outer(matrix.sum(axis=1), matrix.sum(axis=0)))
    return np.where(pmi > 0, pmi, 0)


def compute_row_shares(matrix):
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)


@given(random_counts())
def test_ppmi_svd_preserves_row_dot_products(counts):
    vectors = models.fit_vectors("ppmi-svd", counts, np.arange(len(counts.words)), 0)
    weights = compute_dense_ppmi(counts.matrix.toarray())
    np.testing.assert_allclose(vectors @ vectors.T, weights @ weights.T, atol=5e-3)


@given(random_counts())
def test_katz_equals_sum_of_decaying_walks(counts):
    labels = csgraph.connected_components(counts.links, connection="strong")[1]
    component = np.flatnonzero(labels == np.bincount(labels).argmax())
    vectors = models.fit_vectors("katz", counts, np.arange(len(counts.words)), 0)
    assert not np.delete(vectors, component, axis=0).any()
    if len(component) > 1:
        transitions = compute_row_shares(
            compute_dense_ppmi(compute_row_shares(counts.links.toarray()[np.ix_(component, component)]))
        )
        walks = sum(np.linalg.matrix_power(0.75 * transitions, n) for n in range(80))
        np.testing.assert_allclose(vectors[component], compute_dense_ppmi(compute_row_shares(walks)), atol=1e-3)


def test_random_groups_have_nearly_equal_lists_and_a_shared_fitter_changes_no_vector():
    rng = np.random.default_rng(0)
    stimuli = np.arange(6000) % 30
    answers = pd.DataFrame({"stimulus": stimuli, "reaction": (stimuli * 7 + rng.zipf(1.2, len(stimuli))) % 600})
    responses = Responses(pd.Index(map(str, range(600))), answers)
    is_member = rng.random(len(answers)) < 0.5
    groups = [Sample(responses.counts, responses, mask) for mask in (is_member, ~is_member)]
    words = np.arange(30)
    first, second = (fit_lists(group, models.create_fitter("default", 0), words, 10) for group in groups)
    assert first.find_shared(second, 10).mean() > 0.99
    study_fitter = models.create_fitter("default", 0)
    for counts in (groups[0].counts, responses.counts, groups[1].counts):
        np.testing.assert_array_equal(study_fitter(counts, words), models.fit_vectors("default", counts, words, 0))
