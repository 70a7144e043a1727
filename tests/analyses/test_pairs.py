"""`pairs`, against USF's own columns and the simulated answers."""

import csv
import io
import itertools

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.simulated import simulate
from tests.helpers import SMALL_STUDY, get_address, get_error_message, get_rows, run_cli, write_file


def read_usf_rows(data):
    """The rows of the appendix, parsed without the product's loader."""
    lines = itertools.chain.from_iterable(path.read_text("latin-1").splitlines() for path in (data / "usf").iterdir())
    cell_lists = (" ".join(line.lower().split()).split(", ") for line in lines)
    rows = [cells[:9] for cells in cell_lists if len(cells) > 9 and cells[2] in ("yes", "no")]
    table = pd.DataFrame(rows, columns=["cue", "target", "normed", "asked", "count", "fsg", "bsg", "msg", "osg"])
    return table.assign(**table.iloc[:, 3:].apply(pd.to_numeric, errors="coerce"))


@pytest.mark.slow
def test_indirect_strengths_agree_with_usf(usf, data):
    table = usf.get_pair_features(read_usf_rows(data), cosine=False).set_index(["cue", "target"])
    normed = table[table["normed"] == "yes"]
    assert (len(table), len(normed)) == (72_176, 63_619)
    for name, published_name in [("mediated", "msg"), ("overlap", "osg")]:
        assert ((normed[name] - normed[published_name]).abs() <= 0.001).mean() >= 0.995
    assert table.loc[("cab", "taxi"), ["mediated", "overlap"]].tolist() == pytest.approx([0.006, 0.035], abs=5e-4)
    is_stimulus = table["other"].isin(table["word"])
    for name in ("backward", "overlap", "shared_count", "shared_associates"):
        assert table[name].notna().equals(is_stimulus)


def test_selection_gives_the_groups_strengths_and_cosine(demo):
    answers = simulate().query("gender == 'female'")
    strengths = pd.crosstab(answers["stimulus"], answers["reaction"], normalize="index")
    vectors = demo.where(gender="female").vectors().loc[["doctor", "nurse"]].to_numpy()
    (row,) = get_rows("pairs", "Doctor", "nurse", "--where", "gender=female", "--db", get_address(demo))
    assert row["backward"] == pytest.approx(strengths.loc["nurse", "doctor"])
    assert row["mediated"] == pytest.approx((strengths.loc["doctor"] * strengths["nurse"]).sum())
    assert row["cosine"] == pytest.approx(vectors[0] @ vectors[1] / np.linalg.norm(vectors, axis=1).prod(), abs=1e-4)
    assert row["other_frequency"] == (answers["reaction"] == "nurse").sum()


def test_file_keeps_its_columns_and_rows(demo):
    text = 'id,Prime,Target,forward,effect\n007,NURSE,doctor,yes,-0.50\n010,zzz,fish,"a,b",\n007,doctor,,NA,1e3\n'
    result = run_cli("pairs", "--file", write_file("a.csv", text), "--db", get_address(demo), "--format", "csv")
    assert [row[:5] for row in csv.reader(io.StringIO(result.stdout))] == list(csv.reader(io.StringIO(text)))
    table = pd.read_csv(io.StringIO(result.stdout))
    assert table["forward_norms"].notna().tolist() == [True, False, False]
    assert table["other_length"].notna().tolist() == [True, True, False]
    assert ("2 of the 3 pairs" in result.stderr, "“zzz”" in result.stderr) == (True, True)


@pytest.mark.parametrize(
    ("text", "columns", "names"),
    [
        ("doctor,nurse\nfish,cod\n", (), "word other forward"),
        ("doctor,nurse,\nfish,cod,\n", (), "word other forward"),
        ("1\tdoctor\tnurse\n2\tfish\tcod\n", (), "column_1 word other"),
        ("\ufeffItems;;\r\n;;\r\nn;word1;word2\r\n1;doctor;nurse\r\n;;\r\n2;fish;cod\r\n", (), "n word1 word2"),
        ("n,wort_a,wort_b\n1,doctor,nurse\n2,fish,cod\n", (), "n wort_a wort_b"),
        ("a,b,c\nsea,nurse,doctor\nsea,cod,fish\n", "c,b", "a b c"),
        ("a,a,c\nsea,nurse,doctor\nsea,cod,fish\n", "3,2", "a a_2 c"),
    ],
)
def test_columns_of_words_are_found(text, columns, names, demo):
    table = demo.get_pair_features(write_file("a.csv", text), columns=columns, cosine=False)
    assert table[["word", "other"]].to_numpy().tolist() == [["doctor", "nurse"], ["fish", "cod"]]
    assert table.columns[:3].tolist() == names.split()


def test_pair_that_looks_like_a_header_drops_no_row(demo):
    table = demo.get_pair_features(write_file("a.csv", "doctor,nurse\nfirst,second\nfish,cod\n"), cosine=False)
    assert table["word"].tolist() == ["doctor", "first", "fish"]


def test_dataframe_keeps_its_index_and_types(demo):
    pairs = pd.DataFrame({"word": ["doctor", None], "other": ["nurse", "cod"], "n": [1, 2]}, index=[7, 7])
    table = demo.get_pair_features(pairs, cosine=False)
    pd.testing.assert_frame_equal(table.iloc[:, :3], pairs)
    assert table["steps"].fillna(-1).tolist() == [1, -1]
    assert demo.get_pair_features([]).columns.tolist() == table.columns.drop("n").tolist()


def test_small_study_has_no_cosine():
    with assocnet.build(write_file("a.csv", SMALL_STUDY), "a.db", only="load") as network:
        table = network.get_pair_features([("cat", "bone"), ("bone", "dog")])
    assert table["forward"].fillna(-1).tolist() == [0, -1]
    assert table["steps"].fillna(-1).tolist() == [2, -1]
    assert (table["cosine"].isna().all(), "2 stimuli" in table.attrs["note"]) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("doctor", "either two words"),
        ("doctor nurse --file a.csv", "either two words"),
        ("doctor nursee", "Did you mean: nurse"),
        ("--file a.csv", "found 3 among: a, b, c. Name them with --columns"),
        ("--file a.csv --columns a,d", "--columns a,d is not among"),
    ],
)
def test_invalid_arguments_name_the_cause(arguments, expected, demo):
    write_file("a.csv", "a,b,c\nsea,nurse,doctor\n")
    assert expected in get_error_message("pairs", *arguments.split(), "--db", get_address(demo))
