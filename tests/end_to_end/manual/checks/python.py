"""Checks of the examples of the Python interface."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

from tests.end_to_end.manual.assertions import assert_figure, assert_norms, compute_vector_correlation
from tests.end_to_end.manual.examples import PAGES, register_check
from tests.end_to_end.manual.input_files import GENDER_STIMULI, STUDY


@register_check("README", "python 1")
def check_python_selection(namespace):
    norms = namespace["net"].where(gender="female", age=(18, 25)).norms("work")
    assert_norms(norms, STUDY.query("gender == 'female' and age <= 25"), "work")


@register_check("python", "python 1")
def check_python_network(namespace):
    answers = STUDY.query("gender == 'female' and age <= 25")
    assert_norms(namespace["norms"], answers, "work")
    assert namespace["norms"].attrs["parameters"]["words"] == ["work"]
    assert namespace["norms"].attrs["answers"] == len(answers)
    assert set(namespace["comparison"].table["stimulus"][:3]) == GENDER_STIMULI


@register_check("python", "python 2")
def check_error_message_matches_the_manual(namespace):
    assert f"# {namespace['message']}\n" in PAGES["python"].read_text("utf-8")


def assert_maximum_likelihood(fit, values):
    tail = values[values >= fit.xmin]
    alphas = np.arange(1.1, 5, 0.001)
    log_likelihoods = -alphas * np.log(tail).sum() - len(tail) * np.log(special.zeta(alphas, fit.xmin))
    assert fit.alpha == pytest.approx(alphas[log_likelihoods.argmax()], abs=0.001)


@register_check("python", "python 3")
def check_functions_without_a_database(namespace):
    assert namespace["counts_fit"].alpha == pytest.approx(2, abs=0.2)
    assert_maximum_likelihood(namespace["counts_fit"], np.loadtxt("counts.txt"))
    assert_figure("fit.pdf")
    grouped_words = namespace["groups"]["words"].str.split(", ").explode()
    word_counts = pd.Series(Path("dialogue.txt").read_text("utf-8").split()).value_counts()
    assert grouped_words.is_unique
    assert word_counts[grouped_words].min() >= 20
    assert namespace["scores"]["score"].item() == pytest.approx(compute_vector_correlation(), abs=1e-3)
    assert namespace["views"]["vowels"].tolist() == ["cvcvcvc", "cvc", "cvccco"]
    assert namespace["accuracies"][["first", "second", "judge"]].values.tolist() == [["cat", "dog", "bigram"]]


@register_check("python", "python 4")
def check_array_functions(namespace):
    assert namespace["fit"].alpha == pytest.approx(2.5, abs=0.15)
    assert_maximum_likelihood(namespace["fit"], namespace["values"])
    unit_vectors = namespace["vectors"] / np.linalg.norm(namespace["vectors"], axis=1, keepdims=True)
    cosines = unit_vectors @ unit_vectors.T
    np.fill_diagonal(cosines, -1)
    expected = -np.sort(-cosines)[:, :10]
    np.testing.assert_allclose(namespace["cosines"], expected, atol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(cosines, namespace["indices"], 1), expected, atol=1e-5)
