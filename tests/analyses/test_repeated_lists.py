"""People who answered one stimulus on several occasions."""

import pandas as pd
import pytest

import assocnet
from assocnet.graph.migrations import COOCCURRENCE_MARKER
from assocnet.loaders.cleaning import positions
from tests.helpers import ROOT, read_answers

WAVES = pd.read_csv(ROOT / "tests/fixtures/waves.csv")
WORDS_BY_WAVE = [{"wave", "water", "salt"}, {"boat", "ship", "sail"}]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with assocnet.build(WAVES, tmp_path_factory.mktemp("waves") / "a.db", only="cooccurrence") as built:
        yield built


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (WAVES, {}),
        (WAVES, {"attribute": "wave"}),
        (WAVES.sample(frac=1, random_state=0), {}),
        (WAVES.drop(columns="wave"), {}),
        (WAVES.assign(wave=WAVES["wave"] + 8), {}),
    ],
    ids=["column", "attribute", "shuffled", "restarting positions", "waves 9 and 10"],
)
def test_each_wave_is_a_list(table, options):
    expected = sorted(WAVES[["respondent", "wave", "position", "reaction"]].itertuples(index=False, name=None))
    assert read_answers(table, columns="respondent list_number position reaction", **options) == expected


def test_word_of_an_earlier_list_is_not_a_repeat():
    table = pd.concat([WAVES.query("wave == 1").assign(wave=wave) for wave in (1, 2)])
    assert len(read_answers(table, columns="reaction", max_repeated=0.1)) == len(table)


def test_pairs_stay_within_a_list(network):
    stored = network.query("cooccurrences", word="sea")
    for table, row_count in [
        (network.count_cooccurrences(), 6),
        (network.count_cooccurrences(tree=True), 4),
        (stored, 6),
    ]:
        assert table["respondents"].tolist() == [20] * row_count
        assert all(any({*pair} <= words for words in WORDS_BY_WAVE) for pair in table[["reaction", "other"]].values)
    assert network.answers()["list_number"].value_counts().to_dict() == {1: 60, 2: 60}


def test_chaining_uses_one_list_of_each_person(network):
    table = network.count_cooccurrences(ordered=True)
    assert {*table["reaction"], *table["other"]} == WORDS_BY_WAVE[0]
    assert set(table["first_total"] + table["baseline_total"]) == {20}
    assert "earliest list" in table.attrs["note"]


def test_one_answer_in_each_wave_is_not_a_list(network):
    for analyse in (network.where(position=1).zones, network.where(position=1).cooccurrences):
        with pytest.raises(assocnet.InputError, match="only one answer"):
            analyse()


@pytest.mark.parametrize("has_list_numbers", [True, False])
def test_edges_of_an_earlier_version_are_refused_if_lists_repeat(monkeypatch, has_list_numbers):
    with monkeypatch.context() as patch:
        patch.setattr("assocnet.pipeline.build.METHOD_MARKERS", {})
        patch.setattr("assocnet.pipeline.cooccurrence.find_merged_lists", lambda answers: answers["position"] < 0)
        if not has_list_numbers:
            patch.setattr(positions, "mark_waves", lambda entries, *_: entries)
        network = assocnet.build(WAVES.drop(columns="wave"), "a.db", only="cooccurrence")
    with network:
        assert not COOCCURRENCE_MARKER.keys() & network._manager.snapshot.settings.keys()
        with pytest.raises(assocnet.InputError, match="merged each person's repeated lists"):
            network.query("cooccurrences", word="sea")
        assert "counts are wrong" in network.query("MATCH ()-[c:CO_OCCURS]->() RETURN count(c)").attrs["note"]
        if has_list_numbers:
            assert len(network.count_cooccurrences()) == 6
        else:
            with pytest.raises(assocnet.InputError, match="does not record which answer is in which"):
                network.count_cooccurrences()
