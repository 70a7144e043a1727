"""Normalisation, corrections and lemmas."""

import unicodedata
from collections import Counter
from itertools import permutations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocnet
from assocnet.loaders.cleaning.words import replace_homoglyphs
from assocnet.loaders.resources.lemmas import create_lemmatiser
from tests.helpers import get_rows, read_answers, run_cli, write_file
from tests.loaders.helpers import CASES

RAW_TEXTS = st.sampled_from(
    ["cat", " Cat", "CAT  FOOD", "cat food", "e\u0301", "é", "", " ", "NA", "na", "?", "null", "0"]
)


@given(st.lists(st.tuples(RAW_TEXTS, RAW_TEXTS), max_size=30))
def test_each_row_matches_reference_normalisation_or_is_listed_as_dropped(pairs):
    pairs = [("x", "y"), ("x", "z"), *pairs]
    words = [[unicodedata.normalize("NFC", " ".join(text.lower().split())) for text in pair] for pair in pairs]
    kept_mask = [not {text.strip() for text in pair} & {"", "NA", "?"} for pair in pairs]
    frame = pd.DataFrame(pairs, columns=["stimulus", "reaction"])
    expected = Counter(tuple(pair) for pair, is_kept in zip(words, kept_mask, strict=True) if is_kept)
    options = {"real_answers": ["na", "null", "0"]}  # otherwise, many of these are a question about missing codes
    assert Counter(read_answers(frame, columns="stimulus reaction", **options)) == expected
    assert assocnet.inspect(frame, dropped=True, **options)["line"].tolist() == [
        line for line, is_kept in enumerate(kept_mask, 1) if not is_kept
    ]


def test_russian_lemmas_are_stored_with_word_forms():
    get_rows("build", write_file("a.csv", "стимул,реакция\nкошка,мыши\nкошка,ёжики\n"), "--lemmas", "--language", "ru")
    rows = get_rows("query", "MATCH (w:Word) RETURN w.text AS text, w.lemma AS lemma ORDER BY text")
    assert [tuple(row.values()) for row in rows] == [("ежики", "ежик"), ("кошка", "кошка"), ("мыши", "мышь")]


@pytest.mark.parametrize(
    ("raw_text", "expected"), [("кoшкa", "кошка"), ("Mосква", "Москва"), ("copy", "copy"), ("sms-ка", "sms-ка")]
)
def test_homoglyphs_are_replaced_only_in_cyrillic_words(raw_text, expected):
    assert replace_homoglyphs(raw_text) == expected


def test_misspellings_output_is_a_valid_corrections_file():
    reactions = {
        "doctor": ["hospital"] * 12 + ["hosptial", "hospitals", "nurse"] + ["cure"] * 9 + ["care"],
        "bag": ["purse"] * 9,
    }
    pairs = [(stimulus, reaction) for stimulus in reactions for reaction in reactions[stimulus]]
    pd.DataFrame(pairs, columns=["cue", "response"]).to_csv("a.csv")
    get_rows("build", "a.csv")
    assert [row["word"] for row in get_rows("misspellings")] == ["care", "hosptial"]
    write_file("corrections.csv", run_cli("misspellings", "--language", "en", "--format", "csv").stdout)
    get_rows("build", "a.csv", "--corrections", "corrections.csv")
    counts = {row["reaction"]: row["count"] for row in get_rows("norms", "doctor")}
    assert counts == {"hospital": 13, "cure": 9, "care": 1, "hospitals": 1, "nurse": 1}
    assert get_rows("misspellings", "--language", "en") == []


@pytest.mark.slow
def test_german_nouns_are_lemmatised_as_typed():
    answers = read_answers(CASES / "german_nouns.csv", columns="stimulus reaction", language="de", nodes="lemmas")
    assert Counter(answers) == {("urlaub", "garten"): 2, ("urlaub", "berg"): 2, ("urlaub", "sonne"): 1}


@pytest.mark.parametrize(
    ("language", "lemma_by_text"),
    [
        ("de", {"garten": "garten", "GARTEN": "garten", "Garten": "garten"}),
        ("de", {"schöne Berge": "schön berg", "spiele": "spielen"}),
        ("de", {"SONNE": "sonne", "berge": "berg", "gute": "gut"}),
        ("en", {"Mars": "mars", "Broken": "break", "broken": "break"}),
    ],
)
def test_lemma_depends_on_the_typed_spellings_and_not_on_row_order(language, lemma_by_text):
    for texts in permutations(lemma_by_text):
        frame = pd.DataFrame({"stimulus": "x", "reaction": texts})
        assert dict(read_answers(frame, columns="raw reaction", language=language, nodes="lemmas")) == lemma_by_text


def test_lemmatiser_without_spellings_prefers_german_nouns():
    assert list(map(create_lemmatiser("de"), ["garten", "bäume", "ging", "rote"])) == ["garten", "baum", "gehen", "rot"]
