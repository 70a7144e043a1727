"""Changes to the text of the settings file, against the same changes to its parsed values."""

import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.config.settings_editing import edit_settings_bytes, set_settings
from assocnet.config.settings_file import TEMPLATE

HAND_WRITTEN = """\
# first
wide = [
  "a=A*",  # second
  "b=B*",
]
max-missing = 0.5  # third

[recode.gender]  # fourth
f = "female"

# seed = 0
[[analysis]]
command = "norms"  # fifth
"""
TEXTS = st.text(st.characters(codec="utf-8"), max_size=5)
VALUES = st.fixed_dictionaries(
    {},
    optional={
        "seed": st.none() | st.integers(0, 9),
        "balance": st.none() | st.integers(1, 9),
        "wide": st.none() | st.lists(st.sampled_from(["a=A*", "b=B*"]) | TEXTS, max_size=3),
        "recode": st.none() | st.dictionaries(st.just("gender") | TEXTS, st.dictionaries(TEXTS, TEXTS, max_size=2)),
    },
)


@pytest.mark.slow
@given(st.sampled_from(["", HAND_WRITTEN, TEMPLATE.read_text(encoding="utf-8")]), st.lists(VALUES, max_size=3))
def test_the_text_parses_to_the_changed_values(text, changes):
    expected = tomllib.loads(text)
    for values in changes:
        text = set_settings(text, values)
        expected |= values
        expected["recode"] = {name: table for name, table in (expected.get("recode") or {}).items() if table} or None
        expected = {name: value for name, value in expected.items() if value is not None}
    assert tomllib.loads(text) == expected


def test_comments_spellings_and_line_endings_stay():
    values = {"wide": ["a=A*", "c=C*"], "max_missing": 0.2, "recode": {"gender": {"m": "male"}}, "seed": 1}
    content = edit_settings_bytes(HAND_WRITTEN.replace("\n", "\r\n").encode(), lambda text: set_settings(text, values))
    assert re.findall("# .*\r\n", content.decode()) == re.findall("# .*\r\n", HAND_WRITTEN.replace("\n", "\r\n"))
    assert b"max-missing = 0.2" in content


def test_a_data_set_that_is_only_a_pattern_gains_options():
    text = set_settings('dataset = { a = "a.csv", b = "b.csv" }\n', {"respondent": "id"}, "a")
    assert tomllib.loads(text) == {"dataset": {"a": {"inputs": "a.csv", "respondent": "id"}, "b": "b.csv"}}


def test_data_sets_in_a_list_gain_options():
    text = set_settings('dataset = ["a=1.csv", "a=2.csv", "b=3.csv"]  # why\n', {"respondent": "id"}, "a")
    expected = {"a": {"inputs": ["1.csv", "2.csv"], "respondent": "id"}, "b": {"inputs": ["3.csv"]}}
    assert tomllib.loads(text) == {"dataset": expected}
    assert "# why" in text
