"""Checks of the examples of siblings."""

import re
from pathlib import Path

import pandas as pd
import pytest

from tests.end_to_end.manual.assertions import assert_figure, assert_top_rows
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import DEMO, FISH, MEDICAL_WORDS


def compute_context_shares(word):
    """Return the share of each stimulus that evokes `word` (left), and of each reaction to it (right)."""
    answers = DEMO.query("stimulus != reaction")
    sides = {
        "left": answers.loc[answers["reaction"] == word, "stimulus"].value_counts(normalize=True),
        "right": answers.loc[answers["stimulus"] == word, "reaction"].value_counts(normalize=True),
    }
    return pd.concat(sides, names=["side", "context"])


def compute_contributions(word, other):
    shares = pd.concat([compute_context_shares(word), compute_context_shares(other)], axis=1, join="inner")
    return shares.min(axis=1) / 2


@register_check("siblings", "siblings trout")
def check_siblings(table):
    assert set(table["word"][:4]) <= FISH
    assert table.set_index("word")["similarity"]["salmon"] == pytest.approx(
        compute_contributions("trout", "salmon").sum()
    )


@register_check("siblings", "siblings trout salmon")
def check_shared_contexts(table):
    assert_top_rows(table.set_index(["side", "context"])["contribution"], compute_contributions("trout", "salmon"))


@register_check("siblings", "siblings trout --plot trout.svg")
def check_dendrogram(table):
    check_siblings(table)
    assert_figure("trout.svg", *FISH)


@register_check("siblings", "siblings --groups")
def check_groups_recover_the_topic(table):
    (group,) = (set(words) for words in table["words"].str.split(", ") if "trout" in words)
    assert group >= FISH
    assert not group & MEDICAL_WORDS


@register_check("siblings", "siblings --subtrees persistence")
def check_subtrees(table):
    assert table["persistence"].is_monotonic_decreasing
    assert table["size"].min() >= 3
    words = table["words"].str.split(", ").explode()
    assert words.is_unique
    assert len(words) == table["size"].sum()


@register_check("siblings", "siblings --newick tree.nwk")
def check_newick(table):
    assert set(re.findall("[a-z]{2,}", Path("tree.nwk").read_text("utf-8"))) == set(table["word"])
    last_round = table[table["threshold"] == table["threshold"].min()].set_index("word")["cluster"]
    assert last_round[list(FISH)].nunique() == 1
    assert last_round["trout"] != last_round["doctor"]
