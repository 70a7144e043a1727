import re
import shlex
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocnet
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from assocnet.studies.collection.lists import draw_lists
from tests.helpers import get_error_message, get_rows, read_answers, run_cli, write_file

STIMULI = ["sea", "city", "age", "ice cream", "null", "<b>sun", "doctor"]
REACTIONS = ["water", "blue", "old", "cold", "big", "nurse", "hot", "wave", "street", "sweet", "zero", "light"]
QUESTIONS = """question = [
    { name = "gender", text = "Gender", choices = ["female", "male"] },
    { name = "party", text = "Party", choices = ["left", "right"] },
]
"""


def write_design(text=""):
    write_file("assocnet.toml", f"[collect]\nstimuli = {STIMULI}\nstimuli_per_person = 4\n{text}")


def fill_in_lists():
    """Type answers into lists.csv, and return them. The attributes stand only on each person's first row."""
    rng = np.random.default_rng(0)
    table = pd.read_csv("lists.csv", dtype=str, keep_default_na=False)
    answers = []
    for index, row in table.iterrows():
        names = [name for name in table if re.fullmatch(r"response\d+", name)]
        words = rng.choice(REACTIONS, rng.integers(1, min(len(names), 9) + 1), replace=False).tolist()
        for position, (name, word) in enumerate(zip(names, words, strict=False), 1):
            table.loc[index, name] = word
            table.loc[index, table.columns.str.startswith(f"{name}_")] = str(rng.integers(1, 6))
            answers.append((row["respondent"], row["stimulus"], position, word))
        if "gender" in table and index % 4 == 0:
            table.loc[index, ["gender", "party"]] = rng.choice(["female", "male"]), rng.choice(["left", "right"])
    table.to_csv("lists.csv", index=False)
    return sorted(answers)


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 12), st.integers(0, 1000))
def test_every_prefix_of_the_lists_is_balanced(stimulus_count, length, count, seed):
    length = min(length, stimulus_count)
    lists = draw_lists(stimulus_count, length, count, seed)
    assert [(len(row), len(set(row))) for row in lists] == [(length, length)] * count
    for end in range(1, count + 1):
        assert np.ptp(np.bincount([*chain(*lists[:end])], minlength=stimulus_count)) <= 1
    assert draw_lists(stimulus_count, length, count + 1, seed)[:-1] == lists


def test_positions_and_neighbours_vary():
    assert [sorted(column) for column in zip(*draw_lists(6, 6, 6, 0), strict=True)] == [[*range(6)]] * 6
    lists = draw_lists(100, 20, 50, 0)
    assert max(Counter(chain(*map(enumerate, lists))).values()) == 1
    assert max(Counter(chain(*map(pairwise, lists))).values()) <= 2
    assert lists != draw_lists(100, 20, 50, 1)


@pytest.mark.parametrize("text", ["answers = 1", "", "seconds = 40", QUESTIONS + 'rating = { text = "?" }'])
def test_filled_in_table_is_read_without_options(text):
    write_design(text)
    get_rows("collect", "lists", "lists.csv", "--count", 12)
    expected = fill_in_lists()
    assert read_answers("lists.csv", columns="respondent stimulus position reaction") == expected
    if "rating" in text:
        assert {"gender", "rating"} <= {*load_study([Path("lists.csv")], ReadOptions()).responses.answers}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_stimuli_are_read_literally_only_in_a_table_of_lists(suffix):
    stimuli = ["-ing", "=1+1", "'=x", "'tis", "NA", "?", "<b>sun</b>"]
    write_file("assocnet.toml", f"[collect]\nstimuli = {stimuli}\n")
    get_rows("collect", "lists", "lists.csv", "--count", 2)
    answers = fill_in_lists()
    table = pd.read_csv("lists.csv", dtype=str, keep_default_na=False)
    assert "'-ing" in table["stimulus"].tolist()
    table.to_excel("lists.xlsx", index=False)
    write_file("other.csv", "respondent,stimulus,response1\n8,NA,salt\n8,'-ish,sand\n")
    inputs = [f"lists.{suffix}", "other.csv"]
    loaded = read_answers(*inputs, columns="stimulus reaction")
    assert {stimulus for stimulus, _ in loaded} == {*map(str.lower, stimuli), "'-ish"}
    assert len(loaded) == len(answers) + 1


@pytest.mark.slow
def test_suggested_options_load_the_other_columns():
    write_design(QUESTIONS + 'rating = { text = "?", name = "liking" }')
    message = run_cli("collect", "lists", "lists.csv", "--count", 12).stderr
    answer_count = len(fill_in_lists())
    options = shlex.split(message.partition("build it with ")[2].strip().removesuffix("."))
    assert get_rows("build", "lists.csv", "--only", "load", *options)[0]["answers"] == answer_count
    with assocnet.open() as network:
        query = "MATCH ()-[r:RESPONSE]->() RETURN count(r.party) AS parties, count(r.liking) AS ratings"
        assert network.query(query).values.tolist() == [[answer_count] * 2]


def test_count_follows_the_target_and_files_are_not_replaced():
    write_design("target_count = 3")
    assert get_rows("collect", "lists", "lists.html") == [
        {"file": "lists.html", "lists": 6, "length": 4, "min_per_stimulus": 3, "max_per_stimulus": 4}
    ]
    assert "lists.html already exists" in get_error_message("collect", "lists")
    assert ".csv or .html" in get_error_message("collect", "lists", "lists.csv", "lists.pdf")
    assert not Path("lists.csv").exists()
    assert "3 stimuli are in no list" in run_cli("collect", "lists", "a.csv", "--count", 1).stderr


@pytest.mark.slow
def test_questionnaires_have_the_tables_lists_on_separate_pages(page):
    write_design(f'language = "ar"\nconsent = "<i>موافقة"\ntexts.paper_list = "القائمة {{number}}"\n{QUESTIONS}')
    get_rows("collect", "lists", "--count", 3)
    page.goto(Path("lists.html").absolute().as_uri())
    table = pd.read_csv("lists.csv", keep_default_na=False)
    assert page.locator(".trial b").all_inner_texts() == table["stimulus"].tolist()
    assert page.locator("header b").all_inner_texts() == [f"القائمة {number}" for number in (1, 2, 3)]
    assert (page.get_by_text("<i>موافقة").count(), page.locator(".trial .line").count()) == (3, 36)
    assert page.locator(".trial b").first.bounding_box()["x"] > page.locator(".trial .line").first.bounding_box()["x"]
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 3
