"""Building from an export gives the same words, counts and strengths."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analyses.publishing import export_files
from assocnet.config.reading import ReadOptions
from assocnet.core.responses import Counts
from assocnet.loaders.study import load_study
from tests.helpers import POLITICS, get_rows, write_file

TABLE_FORMATS = ["csv", "tsv", "parquet", "xlsx"]
SPECIAL_WORDS = [
    *("-ish", "=1+1", "'tis", "'=x", "''=x", "=x", "' =x", "'", "+7", "@home", "007", "7", "1e5", "1.0", "true"),
    *("na", "nan", "null", "n/a", "99", "-99", "999", "-", "?", ".", "unknown word", "no more responses", "#n/a"),
    *("[a, b]", '["a", "b"]', "['a']", '{"q0": "a"}', "[]", 'c("a", "b")', "<b>x</b>", "<r>x</r>", "a&amp;b"),
    *('"', '"a"', 'a "b', "a,b", "a;=1+1", "a|b|c", "a\\", "a\x01", "_x0041_", "ёж 🦔", "cобака", "don\u2019t"),
    *("stimulus", "reaction", "2020-01-01", "ã©"),
]
HEADER = "stimulus,reaction,count,forward,backward,low,high"


def list_pairs(counts):
    """Return the sorted (stimulus, reaction, count, denominator) of each pair."""
    pairs = counts.matrix.tocoo()
    stimuli, reactions = pairs.coords
    columns = (counts.words[stimuli], counts.words[reactions], pairs.data, counts.denominator[stimuli])
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def read_pairs(*paths, **options):
    return list_pairs(load_study(list(map(Path, paths)), ReadOptions(**options)).counts)


def create_random_counts(seed):
    """Return simulated counts in which every special word is a reaction, and some are frequent, as codes are."""
    rng = np.random.default_rng(seed)
    size = len(SPECIAL_WORDS)
    is_pair = rng.random((size, size)) < rng.choice([0.03, 0.95], size, p=[0.8, 0.2])
    is_pair[rng.integers(size)] = True
    stimuli, reactions = np.nonzero(is_pair)
    counts = rng.zipf(1.7, len(stimuli)).clip(max=200)
    return Counts.from_pairs(pd.Index(SPECIAL_WORDS), stimuli, reactions, counts, rng.integers(200, 400, size))


@pytest.mark.slow
@pytest.mark.parametrize("extension", TABLE_FORMATS)
def test_rebuilt_graph_has_equal_norms(extension):
    source = write_file("a.csv", "cue,response,count,asked\ncat,dog,49,127\ncat,-ish,20,127\ncat,=1+1,3,127\n")
    get_rows("build", source, "--only", "load")
    expected = get_rows("norms")
    assert [(row["reaction"], row["count"]) for row in expected] == [("dog", 49), ("-ish", 20), ("=1+1", 3)]
    get_rows("export", f"out.{extension}")
    get_rows("build", f"out.{extension}", "--only", "load", "--db", "copy.db")
    assert get_rows("norms", "--db", "copy.db") == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_special_words_round_trip(seed, monkeypatch):
    monkeypatch.setattr(export_files, "MAX_SHEET_ROWS", 97)
    expected = list_pairs(create_random_counts(seed))
    frame = pd.DataFrame(expected, columns=["stimulus", "reaction", "count", "asked"])
    with assocnet.build(frame.reindex(columns=[*HEADER.split(","), "asked"]), only="load") as network:
        for extension in TABLE_FORMATS:
            for table in (None, "reverse"):
                network.export(f"a.{extension}", table, force=True)
                assert read_pairs(f"a.{extension}") == expected, (extension, table)
        network.export("b.xlsx")
    assert read_pairs("b.xlsx", sheet="norms") == read_pairs("b.xlsx", sheet="reverse") == expected
    assert read_pairs("a.csv", stimulus="stimulus", reaction="2", count="count") == expected
    cells = pd.read_csv("a.csv", dtype=str, keep_default_na=False).stack()
    assert not cells.str.match(r"\s*[=+\-@]").any()


def test_groups_add_up():
    rng = np.random.default_rng(0)
    rows = [
        (index, ["=a", "b", "c"][index % 3], stimulus, rng.choice(["-ish", "cat", "dog"]))
        for index in range(30)
        for stimulus in ("cat", "dog")
    ]
    frame = pd.DataFrame(rows, columns=["respondent", "location", "stimulus", "reaction"])
    expected = [(*pair, count, 30) for pair, count in frame.groupby(["stimulus", "reaction"]).size().items()]
    with assocnet.build(frame, only="load") as network:
        for extension in TABLE_FORMATS:
            network.export(f"a.{extension}", by="location")
            assert read_pairs(f"a.{extension}") == expected
    pd.read_csv("a.csv").drop(columns="asked").to_csv("old.csv", index=False)
    assert read_pairs("old.csv") == expected


def test_export_of_version_0_1_0_has_its_strengths():
    rows = [f"cat,{word},{count},{count / 127},,0,1" for word, count in [("'-ish", 20), ("''=x", 3), ("'tis", 1)]]
    path = write_file("a.csv", "\n".join([HEADER, *rows, ""]))
    assert read_pairs(path) == [("cat", "''=x", 3, 127), ("cat", "'tis", 1, 127), ("cat", "-ish", 20, 127)]
    assert {denominator for *_, denominator in read_pairs(path, ignore="asked")} == {24}


def test_edited_counts_override_forward():
    path = write_file("a.csv", f"{HEADER}\ncat,Dog,7,0.5,,0,1\ncat,milk,2,0.2,,0,1\n")
    assert read_pairs(path) == [("cat", "dog", 7, 9), ("cat", "milk", 2, 9)]


def test_only_the_exported_file_is_read_literally():
    exported = write_file("a.csv", f"{HEADER},asked\ncat,'-ish,2,,,,,9\ncat,'-,1,,,,,9\n")
    ordinary = write_file("b.csv", "cue,response,count,asked\ndog,'-ish,2,8\ndog,-,1,8\n")
    assert read_pairs(exported, ordinary) == [("cat", "-", 1, 9), ("cat", "-ish", 2, 9), ("dog", "'-ish", 2, 8)]
    assert (
        read_pairs(exported, not_answers="-ish") == read_pairs(exported, missing_codes="-ish") == [("cat", "-", 1, 9)]
    )


def test_reaction_totals_are_not_read_as_pairs():
    with pytest.raises(assocnet.InputError, match="totals of reactions"):
        read_pairs(write_file("a.csv", "reaction,count,share,stimuli\ndog,3,0.75,2\ncat,1,0.25,1\n"))


@pytest.mark.slow
def test_usf_round_trips(usf):
    usf.export("a.csv")
    with assocnet.build("a.csv", only="load") as network:
        norms = network.norms()
    assert len(norms) == 72_176
    pd.testing.assert_frame_equal(norms, usf.norms(), check_exact=True)


@pytest.mark.slow
def test_politics_survey_round_trips(data):
    with assocnet.build(data / "politics-survey/qualtrics.csv", only="load", **POLITICS) as network:
        network.export("a.xlsx", "norms")
        expected = network.norms()
    with assocnet.build("a.xlsx", "copy.db", only="load") as network:
        columns = ["stimulus", "reaction", "count", "forward", "backward"]  # the intervals need the respondents
        pd.testing.assert_frame_equal(network.norms()[columns], expected[columns], check_exact=True)
