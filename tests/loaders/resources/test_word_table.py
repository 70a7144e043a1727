"""A word table gives the same numbers however it was saved."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.core.errors import InputError
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.number_columns import parse_number_column
from assocnet.loaders.resources.word_table import read_word_table
from tests.helpers import write_file

TABLE = "Word,POS,V.Mean,Freq\nCat,noun,6.25,1204\nnull,adj,NA,7\nword,noun,-0.5,\n"
EXPECTED = pd.DataFrame({"V.Mean": [6.25, np.nan, -0.5], "Freq": [1204, 7, np.nan]}, ["cat", "null", "word"])


def read_table(text):
    return read_word_table(write_file("t.csv", text), None, None, CleaningLog())


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ";").replace("6.25", "6,25").replace("-0.5", "−0,5").replace("1204", "1.204"),
        TABLE.replace("1204", '"1,204"'),
        "Ratings,2024\n\n" + TABLE + "\nSource: simulated\n",
        "Ratings\n" + TABLE.replace("Word", "Spelled as"),
        TABLE + "Word,POS,V.Mean,Freq\n",
        *("".join(f"{n or name},{line}\n" for n, line in enumerate(TABLE.splitlines())) for name in ("", "X", "id")),
    ],
)
def test_saves_of_one_table_agree(text):
    pd.testing.assert_frame_equal(read_table(text), EXPECTED)


def test_workbook_with_a_sheet_of_notes():
    with pd.ExcelWriter("t.xlsx") as writer:
        pd.DataFrame({"Notes": ["simulated"]}).to_excel(writer, sheet_name="about", index=False)
        EXPECTED.rename_axis("Word").to_excel(writer, sheet_name="ratings", startrow=2)
    pd.testing.assert_frame_equal(read_word_table(Path("t.xlsx"), None, None, CleaningLog()), EXPECTED)


def test_table_without_a_header_is_named_after_its_file():
    assert read_table("good\t3\nbad\t-3\n").to_dict() == {"t": {"bad": -3, "good": 3}}


def test_column_names_can_be_numbers():
    assert read_table("word,1990,2020\ncat,3,4\n").to_dict() == {"1990": {"cat": 3}, "2020": {"cat": 4}}


def test_lower_case_row_takes_precedence_and_other_repeats_are_averaged():
    table = read_table("word,v\nAIDS,1\naids,5\nrun,2\nrun,4\nTV,7\n")
    assert table["v"].to_dict() == {"aids": 5, "run": 3, "tv": 7}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,pos\ncat,noun\n", "needs a column of words and a column of numbers"),
        ('word,v\ncat,"1,234"\ndog,"2,345"\n', "could be 1.234 or 1234"),
        ("word,v\ncat,5\ndog,6\nsun,7,5\n", "line 4: this row has more"),
    ],
)
def test_invalid_table_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_table(text)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_formatted_numbers_are_restored(hundredths, marks):
    texts = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in hundredths]
    assert parse_number_column(pd.Categorical(texts), "t").tolist() == [value / 100 for value in hundredths]
