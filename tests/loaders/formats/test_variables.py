"""Labelled scales in SPSS, Stata and R files."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import assocnet
from assocnet.config.reading import ReadOptions
from assocnet.loaders.cleaning.attributes import list_scales
from assocnet.loaders.study import load_study
from tests.helpers import get_rows
from tests.loaders.formats.test_r_data import serialise_vector, write_tibble
from tests.loaders.helpers import CASES, load_case

LABELS = {1: "low", 2: "middle", 3: "high"}


def read_scale(path, **options):
    """Return the values of the measure `rating`, and the scales of the attributes."""
    study = load_study([Path(path)], ReadOptions(attribute=["view"], **options))
    answers = study.responses.answers
    return answers["rating"].dropna().tolist(), list_scales(study.cleaning_log.scale_points, answers)


def write_labelled_file(write, codes, labels, measure_name="rating"):
    frame = pd.DataFrame({"cue": "sea", "response": [f"w{code}" for code in codes], measure_name: codes, "view": codes})
    write(frame, "a", variable_value_labels={measure_name: labels, "view": labels})
    return "a"


@pytest.mark.parametrize(
    ("write", "labels", "codes", "expected_scale"),
    [
        (pyreadstat.write_dta, LABELS, [1, 2, 3], {"low": 1, "middle": 2, "high": 3}),
        (pyreadstat.write_sav, LABELS, [1, 2, 3, 4], {"low": 1, "middle": 2, "high": 3, "4": 4}),
        (pyreadstat.write_sav, LABELS | {4: "Don't know", 9: "other"}, [1, 3, 4, 9], {"low": 1, "high": 3}),
        (pyreadstat.write_sav, {-2: "a", -1: "b", 1: "c", 2: "d"}, [-2, -1, 2], {"a": -2, "b": -1, "d": 2}),
        (pyreadstat.write_sav, dict(zip([1, 3, 5, 7, 9], "abcde", strict=True)), [1, 9], {"a": 1, "e": 9}),
    ],
)
def test_measure_has_the_numbers_and_attribute_has_the_scale(write, labels, codes, expected_scale):
    assert read_scale(write_labelled_file(write, codes, labels)) == (
        [*expected_scale.values()],
        {"view": expected_scale},
    )


def test_named_measure_and_recoded_labels():
    path = write_labelled_file(pyreadstat.write_sav, [1, 2, 3], LABELS, "Q2")
    result = read_scale(path, answer_measure=["rating=Q2"], recode=["view:low=small"])
    assert result == ([1, 2, 3], {"view": {"small": 1, "middle": 2, "high": 3}})
    assert read_scale(path, answer_measure=["rating=Q2"], recode=["view:low=middle"])[1] == {}


def test_ordered_factor_and_haven_labels_are_scales():
    ordered = serialise_vector([3, 1], levels=[*LABELS.values()], class_=["ordered", "factor"])
    labelled = serialise_vector([3.0, 1.0], labels=serialise_vector([1.0, 2.0, 3.0], names=[*LABELS.values()]))
    for column in (ordered, labelled):
        words = serialise_vector(["sea", "salt"])
        path = write_tibble(cue=words, response=words, rating=column, view=column)
        assert read_scale(path) == ([3, 1], {"view": {"low": 1, "high": 3}})


def test_labelled_rating_is_an_answer_measure():
    assert load_case("labelled_scales.sav").responses.answers["rating"].mean() == pytest.approx(3.175)


@pytest.mark.slow
def test_labelled_attribute_is_ordered_and_gives_the_trend_of_its_numbers():
    path = CASES / "labelled_scales.sav"
    with assocnet.build(pyreadstat.read_sav(path)[0], "n.db", attribute=["ideology"], only="load"):
        pass
    get_rows("build", path, "--attribute", "ideology", "--only", "load")
    trend = ("compare", "--by", "ideology", "--trend", "--permutations", 99)
    assert get_rows(*trend) == get_rows(*trend, "--db", "n.db")
    expected = get_rows("norms", "sea", "--where", "ideology=1..2", "--db", "n.db")
    assert get_rows("norms", "sea", "--where", "ideology=1..2") == expected
    expected = get_rows("norms", "sea", "--where", "ideology=2", "--db", "n.db")
    assert get_rows("norms", "sea", "--where", "ideology=left") == expected
