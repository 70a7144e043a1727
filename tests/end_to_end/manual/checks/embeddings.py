"""Checks of the examples of embeddings and their evaluation."""

import pandas as pd
import pytest

import assocnet
from tests.end_to_end.manual.assertions import assert_top_rows, compute_cosines, compute_vector_correlation
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import DEMO, MEDICAL_WORDS, PAIRS, WORDS


@register_check("README", "neighbours doctor")
@register_check("embeddings", "neighbours doctor")
@register_check("tutorial", "neighbours doctor")
def check_neighbours_share_the_topic(table):
    assert table["rank"].tolist() == list(range(1, 11))
    assert set(table["word"][:5]) <= MEDICAL_WORDS


@register_check("embeddings", "neighbours cell --where specialization=medicine --where age=18..25")
def check_selected_neighbours(table):
    assert "blood" in table["word"][:3].tolist()
    assert "battery" not in table["word"].tolist()


@register_check("embeddings", "neighbours cell --by specialization")
def check_neighbours_by_group(table):
    assert {"blood", "patient"} <= set(table["specialization=medicine"]) - set(table["specialization=engineering"])
    assert "power" in set(table["specialization=engineering"]) - set(table["specialization=medicine"])
    assert table["p_value"][0] == pytest.approx(1 / 1000)


@register_check("embeddings", "vectors women.txt --where gender=female")
def check_vector_export(table):
    vectors = pd.read_csv("women.txt", sep=" ", skiprows=1, header=None, index_col=0)
    assert vectors.shape == (table["words"].item(), table["dimensions"].item())
    similarities = vectors @ vectors.loc["evening"]
    assert similarities[["music", "dance", "song"]].min() > similarities[["tea", "soup", "bread"]].max()


@register_check("embeddings", "import news --vectors news.bin")
def check_vector_import(table):
    assert table.values.tolist() == [["news", len(WORDS), 10 * len(WORDS)]]


@register_check("embeddings", "import books --triples triples.csv")
def check_triple_import(table):
    pairs = PAIRS.reset_index().query("stimulus != reaction")
    assert table.values.tolist() == [["books", pairs["stimulus"].nunique(), len(pairs)]]


@register_check("embeddings", "neighbours doctor --method news")
def check_imported_neighbours(table):
    assert_top_rows(table.set_index("word")["cosine"], compute_cosines()["doctor"].drop("doctor"), 10)


@register_check("embeddings", "import news --vectors newer.bin --force")
def check_model_replacement(table):
    assert table.values.tolist() == [["news", 20, 200]]


@register_check("embeddings", "import news --remove")
def check_model_removal(table):
    assert table.values.tolist() == [["news", 0, 0]]
    with assocnet.open() as network:
        assert {"news", "books"} & set(network.models) == {"books"}


@register_check("evaluation", "evaluate men.txt hj-test.csv --method katz --method default")
def check_models_correlate_with_counts(table):
    assert table["method"].tolist() == ["katz", "default"] * 2
    assert set(table["pairs"]) == {len(PAIRS)}
    assert table["low"].min() > 0.3


@register_check("evaluation", "evaluate rt-test.csv --scores my-pairs.csv --vectors news.bin")
def check_file_scores(table):
    assert table.set_index("method")["score"].to_dict() == pytest.approx(
        {"my-pairs.csv": 1, "news.bin": compute_vector_correlation()}, abs=1e-3
    )


@register_check("evaluation", "evaluate --by gender")
def check_personalised_model_gains(table):
    scores = table.query("metric == 'log_likelihood'").set_index("method")
    assert scores["gain_low"]["personalised"] > 0 > scores["gain_high"]["slice"]
    assert set(scores["pairs"]) == {len(DEMO)}
