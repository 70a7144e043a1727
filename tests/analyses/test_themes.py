"""Themes through the command line and Python: stored, computed, edited, and from a text model."""

import re
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analyses.lists.theme_tables import assign_themes, select_largest_themes
from assocnet.analyses.screens.overview import list_top_themes
from assocnet.analytics.themes import discovery
from assocnet.config.reading import ReadOptions
from assocnet.core.responses import Counts
from assocnet.loaders.resources.theme_table import read_theme_table
from assocnet.simulated.themes import simulate_themes
from assocnet.web.explorer import create_explorer
from tests.end_to_end.releases import FORMAT_3
from tests.helpers import get_address, get_error_message, run_cli, write_file

ANSWERS = simulate_themes(3).assign(gender=lambda table: np.where(table.index // 6 % 2, "male", "female"))
NOISE = ANSWERS.assign(stimulus="noise", reaction=ANSWERS["reaction"].sample(frac=1, random_state=0).values)
RARE_ANSWERS = ANSWERS.assign(
    reaction=ANSWERS["reaction"].mask(ANSWERS.index % 20 == 0, "rare " + ANSWERS.index.astype(str))
)
WORDS = pd.Index(["=1+1", "a, b", "cat", "cow", "dog", "fig", "pet", "yam"])


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with assocnet.build(ANSWERS, tmp_path_factory.mktemp("themes") / "study.db") as network:
        yield network


def get_assigned_themes(network):
    return network._read_build(lambda context: assign_themes(context, text_model=None, seed=0))


def test_default_build_stores_the_themes_that_the_command_computes(network, monkeypatch):
    with assocnet.build(ANSWERS[::-1], "load.db", only="load") as loaded:
        assert loaded.query("themes", stimulus="topic").empty
        expected = loaded.find_themes()
    monkeypatch.setattr(discovery, "tabulate_themes", None)
    table = network.find_themes("Topic")
    pd.testing.assert_frame_equal(table, expected)
    assert dict(table[["reaction", "count"]].values) == ANSWERS["reaction"].value_counts().to_dict()
    for _, rows in table.groupby("theme"):
        (letter,) = set(rows["reaction"].str[0])
        assert rows["share"].tolist() == pytest.approx([(ANSWERS["reaction"].str[0] == letter).mean()] * 12)
        assert set(rows["label"]) == {", ".join(rows["reaction"][:3])}
    assert table["share"].is_monotonic_decreasing


def test_selection_is_computed_from_its_own_answers(network):
    with assocnet.build(ANSWERS.query("gender == 'male'"), "male.db") as expected:
        pd.testing.assert_frame_equal(network.where(gender="male").find_themes(), expected.find_themes())


@pytest.mark.slow
def test_each_stimulus_is_computed_once_in_any_order(monkeypatch):
    answers = pd.concat([ANSWERS, ANSWERS.assign(stimulus="other", reaction="x" + ANSWERS["reaction"])])
    with assocnet.build(answers, "two.db", only="load") as network:
        expected = network.find_themes()
    compute = mock.Mock(wraps=discovery._tabulate_stimulus)
    monkeypatch.setattr(discovery, "_tabulate_stimulus", compute)
    with assocnet.open("two.db") as network:
        network.find_themes("topic")
        pd.testing.assert_frame_equal(network.find_themes(), expected)
        assert len(network.find_themes("other")) == (expected["stimulus"] == "other").sum()
    assert compute.call_count == 2


def test_first_answers_have_no_themes_but_are_assigned_those_of_whole_lists(network):
    message = get_error_message("themes", "--where", "position=1", "--db", get_address(network))
    assert "Themes can't be found from one answer a person" in message
    assert "--text-model" in message
    assigned = get_assigned_themes(network.where(position=1))
    assert assigned["label"].tolist() == network.find_themes()["label"].tolist()


def test_reaction_is_rejected_as_a_stimulus(network):
    assert "'aax' is not a stimulus. Choose from: topic" in get_error_message(
        "themes", "aax", "--db", get_address(network)
    )


def test_repeated_lists_are_kept_apart():
    """Each respondent has 15 lists. Their positions alone would make any two answers adjacent."""
    person, list_number = np.divmod(ANSWERS.index // 6, 15)
    answers = ANSWERS.drop(columns=["position", "gender"]).assign(respondent=person, listnum=list_number)
    with assocnet.build(answers, "lists.db", only="load") as network:
        table = network.find_themes()
    assert (table["stability"].mean() > 0.9, table.attrs["note"]) == (True, "")


@pytest.mark.slow
def test_lists_without_evidence_have_no_themes_in_any_interface(caplog):
    caplog.set_level("INFO")
    with assocnet.build(NOISE, "noise.db") as network:
        assert "“noise” hold no evidence of themes" in caplog.text
        assert network.query("themes", stimulus="noise").empty
        assert "no evidence of themes" in network._read_build(lambda context: list_top_themes(context, 5)).notes[0]
        assert "hold no evidence" in Path(network.report()).read_text(encoding="utf-8")
        page = create_explorer(network._manager).test_client().get("/stimulus?word=noise").text
        assert re.search("hold no evidence.*A text model can", page)
    for command in ("themes", "compare --by gender --themes"):
        message = get_error_message(*command.split(), "--db", "noise.db")
        assert "hold no evidence" in message
        assert "--text-model" in message


@pytest.mark.slow
def test_unassigned_reactions_complete_the_shares_and_survive_a_round_trip():
    answers = pd.concat([RARE_ANSWERS, NOISE])
    with assocnet.build(answers, "rare.db", only="themes") as network:
        theme_map = network.map_themes()
        assigned = get_assigned_themes(network)
    table, summary = theme_map.table, theme_map.summary
    assert "“noise” hold no evidence of themes" in table.attrs["note"]
    assert dict(table[["reaction", "count"]].values) == RARE_ANSWERS["reaction"].value_counts().to_dict()
    assert summary.iloc[-1][["label", "share", "reactions"]].tolist() == ["unassigned", 0.05, 45]
    assert summary["share"].sum() == pytest.approx(1)
    assert assigned["label"].tolist() == table["label"].tolist()
    assert assigned["theme"].tolist() == table["theme"].fillna(4).tolist()
    largest = select_largest_themes(summary, 1)
    assert largest["label"].tolist()[1:] == ["2 smaller themes", "unassigned"]
    assert largest["share"].sum() == pytest.approx(1)
    assert {"unassigned", "5.0%"} <= {text.get_text() for text in theme_map.plot().axes[0].texts}
    write_file("themes.csv", run_cli("themes", "--format", "csv", "--db", "rare.db").stdout)
    with assocnet.build(answers, "edited.db", theme_table="themes.csv", only="load") as edited:
        pd.testing.assert_frame_equal(edited.find_themes(), table)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["ratings", "word table"])
def test_valence_splits_a_theme_in_the_build_and_in_the_analysis(source):
    words = np.unique(ANSWERS["reaction"])
    valences = pd.Series(np.r_[np.tile([2, 8], 6), np.full(24, 7)], pd.Index(words, name="word"), name="valence")
    valences.to_csv("valence.csv")
    if source == "ratings":
        answers, options = (
            ANSWERS.assign(valence=ANSWERS["reaction"].map(valences)),
            {"answer_measure": "valence=valence"},
        )
    else:
        answers, options = ANSWERS, {"word_table": "valence.csv"}
    with assocnet.build(answers, "valence.db", only="themes", **options) as network:
        table = network.find_themes()
        pd.testing.assert_frame_equal(network.find_themes(seed=1), table)
    assert table["reaction"].map(valences).groupby(table["theme"]).unique().map(list).sort_values().tolist() == [
        [2],
        [7],
        [7],
        [8],
    ]


def test_stored_themes_of_version_0_2_are_computed_again_and_marked_in_queries():
    with assocnet.open(FORMAT_3.extract_file("graph.db")) as network:
        stored = network.query("theme_members", stimulus="sky")
        table = network.find_themes("sky").set_index("reaction").loc[stored["reaction"]]
    assert "corrected for chance" in stored.attrs["note"]
    assert set(table["label"]) == {"theme a"}
    assert table["stability"].tolist() != stored["stability"].tolist()


@pytest.mark.slow
def test_edited_table_applies_everywhere_and_triggers_a_rebuild(network):
    ANSWERS.to_csv("answers.csv", index=False)
    write_file("themes.csv", run_cli("themes", "--format", "csv", "--db", get_address(network)).stdout)
    with assocnet.build("answers.csv", "edited.db", theme_table="themes.csv", only="load") as edited:
        pd.testing.assert_frame_equal(edited.find_themes(), network.find_themes())
        table = pd.read_csv("themes.csv").drop(index=35)
        table.loc[0, "label"] = "$Renamed <b>$"
        table.loc[20, "theme"] = 1
        table.to_csv("themes.csv", index=False, sep=";", decimal=",")
        assocnet.build("answers.csv", "edited.db", theme_table="themes.csv", only="load").close()
        for selection in (edited, edited.where(gender="male")):
            result = selection.find_themes(seed=5).dropna(subset="theme").set_index("reaction")
            assert result["theme"].to_dict() == dict(table[["reaction", "theme"]].values)
            assert result.loc[table.loc[20, "reaction"], ["label", "stability"]].tolist() == ["$Renamed <b>$", 0]
        assert result["count"].sum() == ANSWERS.query("gender == 'male'")["reaction"].isin(result.index).sum()
        assert edited.where(position=1).find_themes()["stability"].isna().all()
        assert run_cli("themes", "--plot", "map.svg", "--db", "edited.db").exit_code == 0
        texts = {text.get_text() for axes in edited.map_themes().plot().axes for text in axes.texts}
        assert texts >= {"1. $Renamed <b>$", "aax", "bax", "cax"}


def read_edits(text):
    counts = Counts.from_pairs(WORDS, np.full(8, 6), np.arange(8))
    table, notes = read_theme_table(write_file("themes.csv", text), counts, ReadOptions())
    return {WORDS[row.reaction]: (row.theme, row.label) for row in table.itertuples()}, " ".join(notes)


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        (
            "Reaction,Label\nCAT ,Pets\ndog,pets\n'=1+1,Pets\nfig,\n",
            dict.fromkeys(["cat", "dog", "=1+1"], (1, "Pets")),
            "",
        ),
        ("reaction,theme\ncat,2.0\ndog,2\nfig,Plants\n", {"cat": (2, ""), "dog": (2, ""), "fig": (3, "Plants")}, ""),
        ("reaction,label\ncat,Pets\nfig,Unassigned\n", {"cat": (1, "Pets")}, ""),
        (
            "reaction,theme,label\ncat,0,A\ndog,0,unassigned\nfig,,unassigned\nyam,7,unassigned\n",
            {"cat": (0, "A"), "dog": (0, "A"), "yam": (7, "")},
            "",
        ),
        ("reaction,theme,label\ncat,1,Pets\ndog,2,Pets\n", {"cat": (1, "Pets"), "dog": (1, "Pets")}, ""),
        ("reaction,theme,label\ncat,1,A\nfig,,A\nelk,1,A\n", {"cat": (1, "A")}, "'elk' on line 4"),
        (
            "reaction,theme,label\ncat,1,A\ncow,1,A\ndog,2,A\nfig,2,B\n",
            {"cat": (1, "A"), "cow": (1, "A"), "dog": (2, "B"), "fig": (2, "B")},
            "another theme on line 4",
        ),
        (
            'reaction,theme,label\ncat,1,"a, b, cat, dog"\ncow,1,"a, b, cat, dog"\ndog,1,Pets\n'
            'fig,9,"a, b, cat, dog"\n',
            {"cat": (1, "Pets"), "cow": (1, "Pets"), "dog": (1, "Pets"), "fig": (9, "")},
            "",
        ),
    ],
)
def test_edits_are_read(text, expected, note):
    actual, notes = read_edits(text)
    assert (actual, note in notes, bool(notes)) == (expected, True, bool(note))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("reaction,theme\ncat,1\ncat,2\n", "line 3: 'cat' already has another theme"),
        ("reaction,theme,label\ncat,1,A\ndog,1,B\n", "lines 2 and 3: theme 1 has the labels 'A' and 'B'"),
        ("stimulus,reaction,theme\npet,cat,1\n,dog,1\n", "line 3: the stimulus is empty"),
        ("stimulus,reaction,theme\nfig,cat,1\n", "no pair of stimulus and reaction"),
        ("reaction,count\ncat,1\n", "gives no reaction a theme"),
    ],
)
def test_ambiguous_edits_are_rejected(text, message):
    with pytest.raises(assocnet.InputError, match=message):
        read_edits(text)


def test_text_model_needs_its_extra(network, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert ".[text-models]" in get_error_message(
        "themes", "--text-model", "any", "--db", get_address(network), status=1
    )
