"""Assertions and independent computations that several modules of checks use."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.end_to_end.manual.input_files import PAIRS, VECTORS, WORDS

FILE_SIGNATURES = {".pdf": b"%PDF", ".png": b"\x89PNG", ".svg": b"<svg"}


def count_pairs(answers, *columns):
    return answers.groupby([*columns, "stimulus", "reaction"]).size()


def compute_cosines():
    unit_vectors = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    return pd.DataFrame(unit_vectors @ unit_vectors.T, WORDS, WORDS)


def compute_vector_correlation():
    return stats.spearmanr(PAIRS, compute_cosines().stack()[PAIRS.index].round(9)).statistic


def assert_top_rows(actual, expected, row_count=None):
    """Assert that the Series `actual` has the largest values of `expected`, in order. Ties may be in any order."""
    assert actual.tolist() == pytest.approx(expected.nlargest(row_count or len(expected)).tolist(), abs=1e-5)
    assert actual.tolist() == pytest.approx(expected[actual.index].tolist(), abs=1e-5)


def assert_norms(table, answers, stimulus, row_count=None):
    reactions = answers.loc[answers["stimulus"] == stimulus, "reaction"]
    table = table.set_index("reaction")
    assert_top_rows(table["count"], reactions.value_counts(), row_count)
    assert_top_rows(table["forward"], reactions.value_counts(normalize=True), row_count)


def assert_sizes(table, answers):
    assert table[["answers", "respondents", "stimuli", "pairs"]].values.tolist() == [
        [len(answers), answers["respondent"].nunique(), answers["stimulus"].nunique(), len(count_pairs(answers))]
    ]


def assert_workbook(table, answers):
    norms = pd.read_excel("supplement.xlsx", "norms", engine="openpyxl").set_index(["stimulus", "reaction"])
    assert norms["count"].to_dict() == count_pairs(answers).to_dict()
    assert table.set_index("table")["rows"]["norms"] == len(norms)


def assert_figure(path, *labels):
    """Assert the file's format and, for SVG, that it contains the labels."""
    content = Path(path).read_bytes()
    assert FILE_SIGNATURES[Path(path).suffix] in content[:1000]
    assert [label for label in labels if label.encode() not in content] == []
