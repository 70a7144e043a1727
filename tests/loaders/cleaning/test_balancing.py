"""The Small World of Words steps: word-list screening, balancing, non-answer counts and the largest component."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analytics.structure.graphs import select_subgraph
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from tests.helpers import make_counts, read_answers, write_file


def simulate_answers(respondent_count=30):
    """Each person gives two answers to `cat` and to `dog`. Five also answer `sun`."""
    rng = np.random.default_rng(0)
    rows = [
        (f"p{index}", stimulus, reaction)
        for index in range(respondent_count)
        for stimulus in ["cat", "dog", "sun"][: 2 + (index < 5)]
        for reaction in rng.choice(["fur", "pet", "paw", "tail", "bark", "purr", "bone"], 2, False)
    ]
    return pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"])


def list_trials(table, **options):
    study = load_study([table], ReadOptions(**options))
    answers = study.responses.answers
    return set(zip(answers["respondent"], study.counts.words[answers["stimulus"]], strict=True))


def test_balancing_keeps_whole_trials_and_counts_the_surplus():
    study = load_study([simulate_answers()], ReadOptions(balance=10))
    assert study.responses.answers.groupby("stimulus")["respondent"].nunique().tolist() == [10, 10, 5]
    assert (study.loaded_count, study.cleaning_log.count_dropped()) == (50, {"surplus after balancing": 80})


def test_balancing_depends_on_the_seed_and_not_on_row_order():
    table = simulate_answers()
    expected = list_trials(table, balance=10)
    assert list_trials(table.sample(frac=1, random_state=0), balance=10) == expected
    assert list_trials(table, balance=10, seed=1) != expected
    assert list_trials(table, balance=11) > expected


def test_balancing_is_unbiased_among_identical_respondents():
    table = pd.DataFrame({"respondent": range(400), "stimulus": "cat", "reaction": ["dog"] * 300 + ["fur"] * 100})
    for seed in range(3):
        counts = load_study([table], ReadOptions(balance=200, seed=seed)).counts
        assert counts.frequency[counts.get_word_index("fur")] == pytest.approx(50, abs=14)


def test_balancing_a_form_ignores_its_row_numbers():
    lines = [f"w{index % 7},w{index % 11}\n" for index in range(40)]
    samples = [
        Counter(read_answers(write_file("a.csv", "cat,dog\n" + "".join(rows)), columns="raw", wide="*", balance=8))
        for rows in (lines, lines[::-1])
    ]
    assert (samples[0], samples[0].total()) == (samples[1], 16)


def test_rebuild_guard_accepts_balancing_and_still_detects_lost_rows():
    table = simulate_answers()
    path = write_file("a.csv", table.to_csv(index=False))
    assocnet.build(path, only="load").close()
    write_file("a.csv", simulate_answers(31).to_csv(index=False))
    with assocnet.build(path, only="load", balance=6) as network:
        assert network.stimuli()["answers"].tolist() == [12, 12, 10]
    write_file("a.csv", table.head(80).to_csv(index=False))
    with pytest.raises(assocnet.InputError, match="now has 80"):
        assocnet.build(path, only="load", balance=6)


@pytest.mark.parametrize(("min_listed", "expected_ids"), [(None, "12"), (1, "1"), (0.4, "123")])
def test_word_list_screens_by_the_share_of_given_answers(min_listed, expected_ids):
    path = write_file("a.csv", "id,v,w,x,y,z\n1,Fur,pet,,,\n2,fur,pet,paw,qq,zz\n3,fur,pet,jj,qq,zz\n")
    options = {"word_list": write_file("words.txt", "fur\nPET\npaw\nice cream\n"), "min_listed": min_listed}
    assert {row[0] for row in read_answers(path, columns="respondent", wide="*", **options)} == set(expected_ids)


def test_unusable_settings_are_errors():
    counts = pd.DataFrame({"stimulus": ["cat"], "reaction": ["dog"], "count": [3]})
    for table, options, message in [
        (counts, {"balance": 2}, "needs a row for each answer"),
        (simulate_answers(), {"min_listed": 0.5}, "needs `word_list="),
        (simulate_answers(), {"word_list": write_file("words.txt", "chien\nchat\n")}, "No answer is in"),
    ]:
        with pytest.raises(assocnet.InputError, match=message):
            load_study([table], ReadOptions(**options))


def test_unknown_and_missing_answers_are_stored_and_exported():
    rows = "1,cat,fur\n2,cat,unknown word\n3,cat,\n4,cat,No more responses\n1,dog,Dunno\n2,dog,bark\n1,yak,?\n"
    path = write_file("a.csv", "id,cue,response\n" + rows)
    with assocnet.build(path, only="load", unknown_answers="dunno") as network:
        network.export("stimuli.csv", table="stimuli")
        for table in (network.stimuli(), pd.read_csv("stimuli.csv")):
            values = table[["stimulus", "answers", "unknown", "missing"]].to_numpy().tolist()
            assert values == [["cat", 1, 1, 2], ["dog", 1, 1, 0]]
        assert "unknown" not in network.where(position=1).stimuli()


def test_unknown_answers_are_those_of_the_balanced_sample():
    table = pd.DataFrame({"respondent": range(800), "stimulus": "cat", "reaction": ["dog", "Unknown word"] * 400})
    study = load_study([table], ReadOptions(balance=100))
    assert (study.loaded_count, study.non_answers["unknown_answers"].sum()) == (100, pytest.approx(100, abs=40))


@pytest.mark.parametrize("seed", range(5))
def test_scc_graph_equals_that_of_networkx(seed):
    dense = 1 * (np.random.default_rng(seed).random((30, 30)) < 0.07)
    counts = make_counts(dense)
    expected = max(map(sorted, nx.strongly_connected_components(nx.DiGraph(dense))), key=len)
    subgraph = select_subgraph(counts, "scc")
    assert subgraph.words.tolist() == counts.words[expected].tolist()
    assert np.array_equal(subgraph.matrix.toarray(), dense[np.ix_(expected, expected)])
