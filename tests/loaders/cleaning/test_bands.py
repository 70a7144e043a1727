"""Ranges among the old values of `recode`."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.loaders.cleaning.bands import apply_bands, create_bands
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.study import load_study


def load_ages(ages, *recode):
    table = pd.DataFrame({"respondent": range(len(ages)), "stimulus": "sea", "reaction": "water", "age": ages})
    study = load_study([table.assign(rating=3)], ReadOptions(recode=recode, answer_measure="rating=rating"))
    return study.responses.answers["age"].astype("str").fillna("").tolist()


def test_single_values_and_missing_codes_precede_bands():
    ages = ["18", "25 years", "twenty", "26", "999", "40"]
    bands = ["age:..25=Young", "age:26..=older", "age:twenty=20", "age:40=teacher"]
    assert load_ages(ages, *bands) == ["young", "young", "young", "older", "", "teacher"]
    assert load_ages(["12", "30"], "age:..17=") == ["", "30"]


def test_numbers_outside_the_bands_do_not_make_the_bands_missing():
    assert load_ages(["18", "30", "31", "32"], "age:18..25=young") == ["young", "30", "31", "32"]


@pytest.mark.parametrize(("recode", "message"), [("age:25..18=x", "is empty"), ("rating:1..3=1", "only to attributes")])
def test_invalid_ranges(recode, message):
    with pytest.raises(InputError, match=message):
        load_ages(["18", "30"], recode)


@given(st.sets(st.integers(-9, 9), min_size=1), st.integers(-20, 20), st.booleans())
def test_a_number_is_in_the_band_after_the_starts_that_it_reaches(starts, number, is_integer):
    value = number if is_integer else number / 2
    bands = create_bands(starts, is_integer)
    column = apply_bands("score", pd.Categorical([str(value)]), bands, ReadOptions(), CleaningLog())
    assert column[0] == [*bands.values()][sum(start <= value for start in starts)]
