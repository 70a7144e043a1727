"""`zones` and `cooccurrence` through the interfaces: published values, errors, figures and the stored edges."""

import math

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analytics.sufficiency import is_few_stimuli_study
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from tests.helpers import POLITICS, get_address, get_error_message, run_cli, simulate_lists, write_file

PHRASES = [
    "очень длинная фраза о широком море и о шуме волн, которая занимает несколько строк " * 2,
    "$a_$ <b>",
    "ш" * 70,
]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    answers = simulate_lists().replace({"reaction": dict(zip(["sand", "ship", "fish"], PHRASES, strict=True))})
    with assocnet.build(answers, tmp_path_factory.mktemp("lists") / "lists.db", only="load") as built:
        yield built


@pytest.fixture(scope="module")
def spanish(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("spanish") / "spanish.db"
    with assocnet.build(data / "spanish-survey/terminos.csv", path, only="load") as built:
        yield built


@pytest.mark.parametrize(
    ("stimulus", "min_count", "cuts", "zone_sizes"),
    [("big data", 5, (13.649, 2.928), [9, 4, 17, 27]), ("inteligencia artificial", 4, (10.82, 3.061), [13, 4, 18, 26])],
)
def test_zones_of_the_spanish_survey(spanish, stimulus, min_count, cuts, zone_sizes):
    table = spanish.classify_zones(stimulus, min_count)
    names = ["core", "first periphery", "contrast", "second periphery"]
    assert table["zone"].tolist() == np.repeat(names, zone_sizes).tolist()
    assert (table.attrs["count_cut"], table.attrs["position_cut"]) == pytest.approx(cuts, abs=5e-4)


def test_tree_of_the_spanish_survey(spanish):
    tree = spanish.count_cooccurrences("Big Data", 5, tree=True, weight="count")
    assert (len({*tree["reaction"], *tree["other"]}), len(tree), tree["respondents"].sum()) == (56, 55, 291)
    with pytest.raises(assocnet.InputError, match=r"Name a stimulus.*big data, ciencia"):
        spanish.zones()


@pytest.mark.slow
def test_chaining_in_the_politics_survey(data):
    with assocnet.build(data / "politics-survey/qualtrics.csv", "a.db", wide=POLITICS["wide"][-1:], only="load") as net:
        table = net.count_cooccurrences(ordered=True)
    columns = ["reaction", "other", "respondents", "first_total", "baseline", "baseline_total"]
    assert table.loc[0, columns].tolist() == ["poor", "needy", 27, 231, 11, 818]


def test_command_reports_the_minimum_and_the_cuts_of_a_selection(network):
    answers = simulate_lists().query("gender == 'female'")
    counts = answers["reaction"].value_counts()
    result = run_cli("zones", "--where", "gender=female", "--db", get_address(network))
    assert "count of 2 or more" in result.stderr
    assert f"count of at least {math.ceil(counts[counts >= 2].mean())} were frequent" in result.stderr
    attrs = network.where(gender="female").classify_zones().attrs
    assert (attrs["min_count"], attrs["answers"]) == (2, len(answers))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("zones wave", "Unknown stimulus 'wave'. Choose from: sea."),
        ("zones --min-count 999", "Lower --min-count."),
        ("zones --where position=1", "only one answer"),
        ("cooccurrence --where position=1", "only one answer"),
        ("cooccurrence --ordered --where position=2..3", "nobody has"),
        ("cooccurrence --ordered --min-count 999", "Lower --min-count."),
        ("cooccurrence --ordered --weight phi", "--weight can't be used with --ordered"),
        ("cooccurrence --ordered --tree", "--tree can't be used with --ordered"),
    ],
)
def test_error_names_the_cause(network, arguments, message):
    assert message in get_error_message(*arguments.split(), "--db", get_address(network))


@pytest.mark.parametrize(
    ("text", "zones_message", "pairs_message"),
    [
        ("stimulus,reaction,count\nsea,wave,5\nsea,salt,3\n", "aggregated counts", "aggregated counts"),
        ("stimulus,reaction\nsea,wave\nsea,salt\nsea,wave\n", "same position", "no respondent ids"),
    ],
)
def test_data_without_lists_is_rejected(text, zones_message, pairs_message):
    with assocnet.build(write_file("a.csv", text), "a.db", only="cooccurrence") as built:
        with pytest.raises(assocnet.InputError, match=zones_message):
            built.zones()
        with pytest.raises(assocnet.InputError, match=pairs_message):
            built.cooccurrences()


def test_reactions_in_no_pair_give_empty_tables():
    lists = [["a", "x1"], ["a", "x2"], ["y1", "b"], ["y2", "b"]]
    rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words]
    answers = pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"])
    with assocnet.build(answers, "a.db", only="cooccurrence") as built:
        for options in ({}, {"tree": True}, {"ordered": True}):
            result = built.cooccurrences(min_count=2, **options)
            assert result.table.empty
            assert "<img" not in result._repr_html_()
            with pytest.raises(assocnet.InputError, match="nothing to draw"):
                result.plot()


@pytest.mark.parametrize("method", ["zones", "cooccurrences"])
def test_figure_shows_every_reaction(network, method):
    texts = {text.get_text() for text in getattr(network, method)(min_count=1).plot().axes[0].texts}
    assert {*simulate_lists()["reaction"], PHRASES[1]} - texts == {"sand", "ship", "fish"}


@pytest.mark.parametrize(("weight", "name"), [(None, "log-likelihood ratio"), ("phi", "phi coefficient")])
def test_tree_names_its_weight(network, weight, name):
    result = network.cooccurrences(tree=True, weight=weight)
    assert all(name in text for text in (result.findings[0], result.methods, result.plot().caption))
    assert result.table["weight"].is_monotonic_decreasing


def test_chaining_figure_begins_with_the_planted_pair(network):
    assert network.cooccurrences(ordered=True).plot().axes[0].get_yticklabels()[0].get_text() == "salt → water"


@pytest.mark.parametrize(("stimulus_count", "max_position", "expected"), [(19, 2, True), (20, 2, False), (1, 1, False)])
def test_few_stimuli_study_needs_several_answers(stimulus_count, max_position, expected):
    answers = simulate_lists().query(f"position <= {max_position}")
    answers["stimulus"] = "cue" + (answers["respondent"] % stimulus_count).astype(str)
    assert is_few_stimuli_study(load_study([answers], ReadOptions()).responses) is expected


def test_query_says_that_a_large_study_stores_no_cooccurrences(demo):
    table = demo.query("cooccurrences", word="doctor")
    assert table.empty
    assert "stores no CO_OCCURS" in table.attrs["note"]
