import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocnet
from assocnet.analyses.publishing.collected_answers import export_answers
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.text import normalise_text
from assocnet.graph.engines import open_store
from assocnet.graph.imported_models import read_built_graph
from assocnet.graph.schema import EDGES
from assocnet.loaders.collected.columns import create_column_name
from assocnet.loaders.collected.table import tabulate_store
from assocnet.loaders.study import load_study
from tests.helpers import ROOT, get_error_message, read_answers, run_cli, write_file
from tests.studies.collection.stores import STORE, add_answers, add_participants, get_id

FORMATS = ["csv", "tsv", "xlsx", "parquet"]
AWKWARD_TEXTS = [
    *["NA", "99", "-99", "=1+1", "'=1", "a, b", "a;b", "<b>", "<b>x</b>", '["a", "b"]', '"', "#N/A", "null", " x "],
    *["Unknown word", "007", "1.0", "12:30:00", "2020-01-01 10:00", "respondent", "# P1", "猫", "<r>x</r>", "_x0041_"],
]
# The store holds what the server accepts: text that has a word in it.
TEXTS = st.sampled_from(AWKWARD_TEXTS) | st.text(max_size=5).map("{}w".format)
TRIALS = st.tuples(TEXTS, st.sampled_from(["answered", "no_more", "timeout", None]), st.lists(TEXTS, max_size=3))


@pytest.fixture
def format_1_store():
    with closing(sqlite3.connect(STORE)) as connection:
        connection.executescript((ROOT / "tests/fixtures/collection_1/store.sql").read_text(encoding="utf-8"))
    write_file("assocnet.toml", '[collect]\nstimuli = ["cat"]\nconsent = "Yes?"\n')


def read_graph(db):
    with open_store(db) as store:
        graph = read_built_graph(store, store.read_build())
    edges = [table.table.to_pandas() for table in graph.edges]
    return graph.nodes, [table.astype(str).sort_values(list(table)).to_numpy().tolist() for table in edges]


@pytest.mark.slow
def test_a_store_of_format_1_and_its_export_build_to_the_same_graph(format_1_store):
    with assocnet.build() as network:
        cypher = "MATCH (w:Word) WHERE w.is_stimulus RETURN w.text, w.answers, w.unknown_answers, w.missing_answers"
        assert sorted(network.query(cypher).to_numpy().tolist()) == [["cat", 4, 0, 0], ["sea", 1, 3, 2]]
    assert run_cli("collect", "export", "answers.csv").exit_code == 0
    expected = (ROOT / "tests/fixtures/collection_1/export.csv").read_text(encoding="utf-8")
    assert Path("answers.csv").read_text(encoding="utf-8") == expected
    assocnet.build("answers.csv", "export.db").close()
    assert read_graph("export.db") == read_graph("assocnet.db")
    assert "already exists" in get_error_message("collect", "export", "answers.csv")
    assert "parquet" in get_error_message("collect", "export", "answers.txt")


@pytest.mark.parametrize("file_format", FORMATS)
def test_awkward_texts_survive_an_export(file_format):
    trials = [(text, "answered", [text]) for text in AWKWARD_TEXTS]
    check_export([trials, trials], {"age": "99", "count": "NA", "finished": "=1"}, file_format)


@pytest.mark.slow
@given(
    st.lists(st.lists(TRIALS, max_size=3), max_size=2),
    st.dictionaries(TEXTS, TEXTS, max_size=3),
    st.sampled_from(FORMATS),
)
def test_any_text_survives_an_export(lists, attributes, file_format):
    check_export(lists, attributes, file_format)


def check_export(lists, attributes, file_format):
    """The store and its export load the same study, with every answer as typed."""
    STORE.unlink(missing_ok=True)
    add_answers(["first"])
    add_participants(dict(enumerate(lists)), attributes, seconds=60)
    with closing(sqlite3.connect(STORE)) as connection, connection:  # a design would refuse some of these names
        questions = pd.DataFrame({"name": list(attributes)}).to_json(orient="records")
        connection.execute("UPDATE tasks SET description = json_set(description, '$.questions', json(?))", [questions])
    export_answers(STORE, path := Path(f"answers.{file_format}"), force=True)
    study, exported = (load_study([item], ReadOptions()) for item in (STORE, path))
    assert study.counts.words.equals(exported.counts.words)
    pd.testing.assert_frame_equal(study.responses.answers, exported.responses.answers)
    assert study.cleaning_counts == exported.cleaning_counts

    def remove_controls(text):
        return "".join(" " if char < " " or char in "\x7f\ufffe\uffff" else char for char in text)

    expected = [
        (get_id(number), position, remove_controls(reaction))
        for number, trials in [("first", [("cat", None, ["dog", "milk", "ownfirst"])]), *enumerate(lists)]
        for _, _, reactions in trials
        for position, reaction in enumerate(reactions, 1)
    ]
    answers = study.responses.answers
    assert len(study.responses.attributes) == 1 + len(attributes) * any(trial[2] for item in lists for trial in item)
    assert sorted(answers[["respondent", "position", "raw"]].itertuples(index=False, name=None)) == sorted(expected)


@pytest.mark.parametrize("text", ["NA", "99", "a, b"])
def test_the_same_text_everywhere_is_no_code(text):
    trials = [(stimulus, "answered", ["a", text, text]) for stimulus in (text, "b", "c", "d")]
    question = {"name": "region", "text": "Where?"}
    add_participants(dict.fromkeys(range(8), trials), {"region": text}, question=[question], rating={"text": "How?"})
    rows = read_answers(STORE, columns="stimulus reaction region rating submit_ms")
    word = normalise_text(text)
    region = 99 if text == "99" else word
    assert len(rows) == 96
    assert rows.count((word, word, region, 9, 200)) == 16
    assert rows.count((word, "a", region, 9, 99999)) == 8


def test_cleaning_options_apply():
    add_participants({1: [("cat", "answered", ["?", "NA", "a, b"])]})
    assert read_answers(STORE, columns="reaction") == [("a, b",), ("na",)]
    options = {"missing_codes": ["NA"], "real_answers": ["?"], "split": [","], "answer_measure": ["order=trial"]}
    assert read_answers(STORE, columns="reaction order", **options) == [("?", 1), ("a", 1), ("b", 1)]


def test_positions_without_an_answer_follow_each_participants_task():
    add_participants({1: [("a", "unknown", []), ("b", "no_more", ["x"]), ("c", None, ["y"])]}, answers=2)
    timed_trials = [("d", "timeout", ["x", "y"]), ("e", "timeout", []), ("f", None, [])]
    add_participants({2: timed_trials}, answers=50, seconds=60)
    assert tabulate_store(STORE).groupby("stimulus")["outcome"].agg(" ".join).to_dict() == {
        "a": "unknown unknown",
        "b": "answered no_more",
        "c": "answered",
        "d": "answered answered",
        "e": "timeout",
    }


def test_ratings_on_different_scales_stay_apart():
    for number, maximum in enumerate([9, 10]):
        add_participants(
            {number: [("cat", None, ["dog"])]}, rating={"name": "valence", "text": "?", "maximum": maximum}
        )
    study = load_study([STORE], ReadOptions())
    assert study.responses.measures == ("valence", "rating_valence", "first_key_ms", "submit_ms")
    assert study.responses.answers[["valence", "rating_valence"]].count().tolist() == [1, 1]


def test_no_column_takes_the_name_of_another_edge_property():
    names = {name for properties in EDGES.values() for name in properties}
    assert {name for name in names if create_column_name(name, [], is_rating=True) == name} == set()


def test_a_long_table_is_read_from_several_worksheets(monkeypatch):
    monkeypatch.setattr("assocnet.analyses.publishing.export_files.MAX_SHEET_ROWS", 4)
    add_answers(range(3))
    export_answers(STORE, Path("answers.xlsx"), force=False)
    assert read_answers("answers.xlsx", columns="respondent raw") == read_answers(STORE, columns="respondent raw")


def test_only_an_equal_id_is_a_copy():
    add_answers(range(3))
    export_answers(STORE, Path("older.csv"), force=False)
    add_answers([3])
    trials = [("cat", "answered", ["dog", "milk", "own0"])]
    add_participants({4: trials, 5: trials}, path=Path("other.sqlite"))
    assert len(read_answers(STORE, "older.csv", "other.sqlite", columns="respondent")) == 18


def test_other_files_get_clear_errors():
    with closing(sqlite3.connect("other.csv")) as connection:
        connection.execute("CREATE TABLE answers (stimulus, reaction)")
    add_answers([])
    assert "no answers in collection.sqlite yet" in get_error_message("inspect", STORE)
    add_answers(range(3))
    content = STORE.read_bytes()
    files = {
        "not the store of a collection": Path("other.csv").read_bytes(),
        "uncompressed": gzip.compress(content),
        "truncated": content[:-100],
        "damaged": content[:8192],
        "newer version": content[:60] + (99).to_bytes(4) + content[64:],
    }
    for message, file_content in files.items():
        Path("input").write_bytes(file_content)
        with pytest.raises(InputError, match=message):
            assocnet.inspect("input")
