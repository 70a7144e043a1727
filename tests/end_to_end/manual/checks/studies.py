"""Checks of the examples of fill in the blank, profiling and the thesaurus."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.end_to_end.manual.assertions import assert_figure, assert_top_rows, compute_cosines
from tests.end_to_end.manual.examples import PAGES, register_check
from tests.end_to_end.manual.input_files import WORDS
from tests.helpers import get_rows


@register_check("cloze", "cloze items --corpus dialogue.txt --source siblings --controls")
def check_cloze_pairs(table):
    groups = [words.split(", ") for words in pd.DataFrame(get_rows("siblings", "--groups"))["words"]]
    assert table["kind"].value_counts().to_dict() == {"siblings": len(groups), "random": len(groups)}
    for pair in table.query("kind == 'siblings'")[["first", "second"]].values:
        assert any(set(pair) <= set(group) for group in groups)


@register_check("cloze", "cloze score --corpus dialogue.txt")
def check_models_are_at_chance(table):
    """The corpus is random, so only a model that was trained on the items' sentences could exceed chance."""
    accuracies = table.groupby("judge")["accuracy"].mean()
    assert accuracies["unigram"] == 0.5
    assert accuracies["bigram"] == pytest.approx(0.5, abs=0.1)


@register_check("cloze", "cloze results --plot accuracy.svg")
def check_cloze_results(table):
    check_models_are_at_chance(table)
    assert_figure("accuracy.svg", "unigram", "bigram")


@register_check("cloze", "cloze export judgements.csv")
def check_export_has_unplayed_items_and_margins(table):
    exported = pd.read_csv("judgements.csv")
    assert table["judgements"].item() == exported["player"].count() == 0
    assert table["margins"].item() == exported["margin"].count() > 0
    assert table["items"].item() == exported["margin"].isna().sum() > 0


def assert_thesaurus(triples, neighbour_count):
    assert triples.groupby("word1").size().to_dict() == dict.fromkeys(WORDS, neighbour_count)
    neighbours = triples.query("word1 == 'doctor'").set_index("word2")
    assert_top_rows(neighbours["similarity"], compute_cosines()["doctor"].drop("doctor"), neighbour_count)


@register_check("profiling", "bleach Doritos for lunch! :)")
def check_views_match_the_manual(table):
    rows = re.findall(r"^\| `(\S+)` \|.*\| `(\S+)` \| `(\S+)` \|$", PAGES["profiling"].read_text("utf-8"), re.MULTILINE)
    assert len(rows) == 5
    for view, *expected in rows:
        assert table.set_index("token")[view][["Doritos", "lunch!"]].tolist() == expected


def assert_planted_style(table):
    assert table.set_index("model")["score"]["bleached"] > 0.9
    assert table["shuffled"].tolist() == pytest.approx([0.5] * 3, abs=0.1)


@register_check("profiling", "profile texts.jsonl --plot scores.pdf")
def check_profile_scores(table):
    assert_planted_style(table)
    assert_figure("scores.pdf")


@register_check("profiling", "python 1")
def check_python_profile(namespace):
    assert_planted_style(namespace["scores"])


@register_check("profiling", "profile texts.jsonl --show features")
def check_capitalisation_is_the_top_feature(table):
    assert "ull" in table.query("model == 'bleached' and label == 'b'")["feature"].iloc[0]


@register_check("profiling", "profile --by gender")
def check_only_words_predict_gender(table):
    assert table.set_index("model")["verdict"][["lexical", "bleached"]].tolist() == ["above chance", "at chance"]


@register_check("thesaurus", "thesaurus triples.parquet --corpus books.txt --lemmas --language ru")
def check_trained_thesaurus(table):
    triples = pd.read_parquet(table["file"].item())
    assert triples.groupby("word1")["word2"].nunique().to_dict() == dict.fromkeys(WORDS, 250)
    similarities = triples.pivot(index="word1", columns="word2", values="similarity")
    assert (similarities - similarities.T).abs().max(axis=None) < 1e-5
    assert np.isnan(np.diag(similarities)).all()


@register_check("thesaurus", "thesaurus news.csv --vectors news.bin")
def check_vector_thesaurus(table):
    assert_thesaurus(pd.read_csv(table["file"].item()), 250)


@register_check("thesaurus", "import books --triples triples.parquet")
def check_thesaurus_import(table):
    assert table.values.tolist() == [["books", len(WORDS), 250 * len(WORDS)]]


@register_check("thesaurus", "python 1")
def check_python_thesaurus(namespace):
    assert_thesaurus(pd.read_parquet("top-ten.parquet"), 10)
