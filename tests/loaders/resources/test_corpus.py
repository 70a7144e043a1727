"""Tokenisation of a corpus, and siblings in running text."""

import itertools
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocnet
from assocnet.core.responses import BOUNDARY
from assocnet.loaders.resources.corpus import count_bigrams, split_tokens
from tests.helpers import (
    SMALL_STUDY,
    get_error_message,
    get_rows,
    write_file,
)

TEXT = "\n".join(
    f"{subject} {verb} the {noun}."
    for subject in ("We", "They")
    for verb in ("saw", "like")
    for noun in ("cat", "dog", "o'clock")
)


@given(st.lists(st.lists(st.sampled_from(["a", "B", "ёж", "n't", "'s", "th-"]), max_size=5), max_size=8))
def test_bigram_counts_match_reference_implementation(lines):
    lines = [["a"], *lines]
    padded = [[BOUNDARY, *map(str.lower, line), BOUNDARY] for line in lines if line]
    expected = Counter(pair for line in padded for pair in itertools.pairwise(line))
    counts = count_bigrams(["\r\n".join("  ".join(line) for line in lines)], None)
    cells = counts.matrix.todok().items()
    assert {(counts.words[row], counts.words[column]): count for (row, column), count in cells} == expected


@pytest.mark.parametrize(
    ("chunk", "words"),
    [
        ("'Hello,'", ["hello"]),
        ("uh-huh", ["uh-huh"]),
        ("a--b", ["a", "b"]),
        ("3.5", ["3.5"]),
        ("हिन्दी", ["हिन्दी"]),
        ("—", []),
    ],
)
def test_tokens_exclude_surrounding_punctuation(chunk, words):
    assert split_tokens(chunk, None) == words


@pytest.mark.slow
@pytest.mark.parametrize("method", [[], ["--linkage", "average"], ["--linkage", "pooled"]])
def test_corpus_siblings_need_no_database(method, tmp_path):
    rows = get_rows("siblings", "--corpus", write_file("a.txt", TEXT), "--min-count", 2, "--groups", *method)
    assert sorted(row["words"] for row in rows) == ["cat, dog, o'clock", "like, saw", "they, we"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


@pytest.mark.slow
def test_stored_tree_matches_corpus_tree(db):
    corpus = ["--corpus", write_file("a.txt", TEXT), "--min-count", 2]
    get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", db)
    assert "--force" in get_error_message("siblings", *corpus, "--store", "--db", db)
    assert get_rows("siblings", *corpus, "--store", "--force", "--db", db) == get_rows("siblings", "--db", db)
    assert get_rows("siblings", "we", *corpus) == get_rows("siblings", "we", "--db", db)
    assert get_rows("query", "word_clusters", "--param", "word=cat", "--db", db)[0]["size"] == 3


@pytest.fixture(scope="module")
def switchboard(data):
    return assocnet.Corpus(data / "switchboard/utterances.txt.gz")


def test_switchboard_similarities_match_reference_values(switchboard):
    pairs = [*itertools.combinations(["lot", "couple", "moment"], 2), *itertools.combinations(["we", "they", "I"], 2)]
    similarities = [round(switchboard.shared_contexts(*pair)["contribution"].sum(), 3) for pair in pairs]
    assert similarities == [0.785, 0.126, 0.107, 0.758, 0.591, 0.544]


def test_default_tree_groups_words_by_part_of_speech(switchboard, data):
    tags = pd.read_csv(data / "switchboard/tags.tsv", sep="\t", keep_default_na=False)
    tree = switchboard.sibling_tree(min_count=20)
    assert tree.table()["word"].nunique() == 2_887
    threshold = tree.levels().query("coverage >= 0.9 and groups <= 350")["threshold"].max()
    level = tree.table().merge(tags).query(f"threshold == {threshold} and size > 1")
    assert level.value_counts(["cluster", "tag"]).groupby("cluster").max().sum() / len(level) >= 0.83
