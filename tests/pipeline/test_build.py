"""Complete builds, on both engines."""

import json
from pathlib import Path

import pandas as pd
import pytest

import assocnet
from assocnet.graph.embedded.library import import_ladybug
from assocnet.graph.engines import open_store
from assocnet.pipeline import stages
from assocnet.simulated import simulate
from tests.helpers import SMALL_STUDY, get_error_message, get_rows, run_cli, write_file


def test_answers_become_typed_edges(db):
    (status,) = get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", db)
    assert [status[name] for name in ("answers", "respondents", "stimuli", "words", "pairs")] == [7, 4, 2, 4, 5]
    cypher = "MATCH (:Word {text: 'cat'})-[r:RESPONSE]->(w) RETURN w.text AS word, r ORDER BY r.respondent"
    assert [(row["word"], row["r"]) for row in get_rows("query", cypher, "--db", db)] == [
        ("dog", {"respondent": "1", "position": 1, "raw": "dog", "gender": "female", "age": 20}),
        ("dog", {"respondent": "2", "position": 1, "raw": "Dog ", "gender": "male", "age": 31}),
        ("milk", {"respondent": "3", "position": 1, "raw": "milk", "gender": "female"}),
        ("cat", {"respondent": "4", "position": 1, "raw": "cat", "age": 45}),
    ]
    norms = [list(row.values())[:5] for row in get_rows("norms", "CAT", "--db", db)]
    assert norms == [["cat", "dog", 2, 0.5, 2 / 3], ["cat", "cat", 1, 0.25, 0.25], ["cat", "milk", 1, 0.25, None]]
    assert get_rows("norms", "--db", db)[:3] == get_rows("norms", "cat", "--db", db)
    assert [row["reaction"] for row in get_rows("norms", "dog", "--where", "age=30..", "--db", db)] == ["bone"]
    assert get_rows("status", "--where", "gender=Female", "--db", db)[0]["respondents"] == 2


def test_aggregated_counts_have_no_respondents(db):
    path = write_file("a.csv", "cue,response,count,asked\ncat,dog,30,100\ncat,milk,10,100\ndog,bone,5,50\n")
    assert get_rows("build", path, "--db", db)[0]["respondents"] is None
    assert [(row["forward"], row["backward"]) for row in get_rows("norms", "--db", db)] == [
        (0.3, 0),
        (0.1, None),
        (0.1, None),
    ]
    assert get_rows("query", "MATCH ()-[r:RESPONSE]->() RETURN count(r) AS n", "--db", db) == [{"n": 0}]
    assert "aggregated" in get_error_message("norms", "cat", "--where", "gender=female", "--db", db)


def test_special_characters_round_trip(db):
    texts = ['say "hi"', "it's", "back\\slash\\", "two\nlines", "🐈‍⬛", "null", "nan", "None", "true", "007", "=1+1"]
    texts += ["'}) DETACH DELETE (n //", '{"a": 1}', "[1, 2]", "$word", "ёж", "a,b;c\td", "2020-01-01", "\\x41"]
    frame = pd.DataFrame({"id": texts, "stimulus": "x", "reaction": texts, "custom": texts})
    frame.to_csv("a.csv", index=False)
    recodings = ["order:null=null", "order:nan=nan"]
    with assocnet.build("a.csv", db, attribute={"order": "custom"}, recode=recodings) as network:
        edges = network.query("MATCH ()-[r:RESPONSE]->() RETURN r.raw AS raw, r.respondent AS id")
        assert sorted(edges["raw"]) == sorted(edges["id"]) == sorted(network.answers()["raw"]) == sorted(texts)
        for text in texts:
            assert network.query("spellings", word=text)["raw"].tolist() == [text]
            assert network.query("group_reactions", word="x", attribute="order", value=text)["answers"].tolist() == [1]
            assert network.where(order=text).status()["answers"][0] == 1


def test_failed_build_keeps_the_previous_graph(db, monkeypatch):
    initial_status = get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", db)
    get_error_message("build", write_file("empty.csv", ""), "--db", db)
    monkeypatch.setitem(stages.ANALYSES, "hubs", lambda context: 1 / 0)
    assert "hubs stage" in get_error_message("build", "a.csv", "--force", "--db", db, status=1)
    # An edge from a word that does not exist makes the publish stage fail during the write.
    monkeypatch.setitem(stages.ANALYSES, "hubs", lambda context: context.graph.add_edges("NEIGHBOUR", ([99], [0]), {}))
    assert "publish stage" in get_error_message("build", "a.csv", "--force", "--db", db, status=1)
    assert get_rows("status", "--db", db) == initial_status
    assert get_rows("query", "MATCH ()-[r:RESPONSE]->() RETURN count(r) AS n", "--db", db) == [{"n": 7}]


@pytest.mark.slow
def test_background_stage_gives_the_same_graph_and_reports_its_failure(tmp_path, monkeypatch):
    answers = simulate(200)
    cypher = "MATCH (w:Word)-[:MEMBER_OF]->(c:Cluster) RETURN w.text, w.community, c.id ORDER BY w.text"
    with assocnet.build(answers, tmp_path / "sequential.db", only=["siblings", "communities"]) as network:
        expected = network.query(cypher)
    monkeypatch.setattr("assocnet.pipeline.build._MIN_CONCURRENT_PAIRS", 0)
    with assocnet.build(answers, tmp_path / "concurrent.db", only=["siblings", "communities"]) as network:
        assert len(expected)
        pd.testing.assert_frame_equal(network.query(cypher), expected)
    monkeypatch.setitem(stages.ANALYSES, "siblings", lambda context: 1 / 0)
    with pytest.raises(assocnet.AssocnetError, match="siblings stage"):
        assocnet.build(answers, tmp_path / "failed.db", only="siblings")


def test_open_network_reads_the_new_build(db):
    with assocnet.build(write_file("a.csv", SMALL_STUDY), db) as network:
        female_network = network.where(gender="female")
        assert len(female_network.norms()) == 3
        assocnet.build(write_file("a.csv", SMALL_STUDY + "5,ant,hill,female,22\n"), db).close()
        assert female_network.norms()["stimulus"].tolist() == ["ant", "cat", "cat", "dog"]
        assert network.query("MATCH (w:Word) RETURN count(w) AS n")["n"][0] == 6


@pytest.mark.slow
def test_concurrent_build_fails_on_the_write_lock(db):
    with open_store(db) as store, store.acquire_write_lock():
        assert "Another build" in get_error_message("build", write_file("a.csv", SMALL_STUDY), "--db", db, status=1)
    assert get_rows("build", "a.csv", "--db", db)[0]["answers"] == 7


def test_build_id_changes_only_with_inputs_settings_or_force():
    write_file("fix.csv", "word,correction\nbone,stick\n")
    command = ["build", write_file("a.csv", SMALL_STUDY), "--corrections", "fix.csv"]
    build_ids = [get_rows(*command)[0]["build_id"]]
    assert get_rows(*command)[0]["build_id"] == build_ids[0]
    build_ids += [get_rows(*command, "--force")[0]["build_id"]]
    write_file("fix.csv", "word,correction\nbone,ball\n")
    build_ids += [get_rows(*command)[0]["build_id"], get_rows(*command, "--seed", 1)[0]["build_id"]]
    assert len(set(build_ids)) == 4


@pytest.mark.parametrize("content", [b"", b"my thesis", b"LBUG damaged"])
def test_foreign_file_is_not_overwritten(content):
    Path("foreign.db").write_bytes(content)
    assert run_cli("build", write_file("a.csv", SMALL_STUDY), "--db", "foreign.db", "--force").exit_code
    assert Path("foreign.db").read_bytes() == content


@pytest.mark.parametrize("has_graph", [False, True])
def test_database_with_foreign_tables_is_not_overwritten(has_graph):
    ladybug = import_ladybug()
    if has_graph:
        get_rows("build", write_file("a.csv", SMALL_STUDY))
    with ladybug.Database("assocnet.db") as database, ladybug.Connection(database) as connection:
        connection.execute("CREATE NODE TABLE Note(id INT64 PRIMARY KEY)")
    initial_bytes = Path("assocnet.db").read_bytes()
    assert "--db" in get_error_message("build", write_file("a.csv", SMALL_STUDY), "--force")
    assert Path("assocnet.db").read_bytes() == initial_bytes


def test_rebuild_preserves_file_mode_and_symlink():
    get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", "real.db")
    Path("real.db").chmod(0o600)
    Path("link.db").symlink_to("real.db")
    assert get_rows("build", "a.csv", "--force", "--db", "link.db") == get_rows("status", "--db", "real.db")
    assert Path("link.db").is_symlink()
    assert Path("real.db").stat().st_mode & 0o777 == 0o600


def test_demo_does_not_overwrite_another_study():
    initial_status = get_rows("build", write_file("a.csv", SMALL_STUDY))
    assert "--force" in get_error_message("demo")
    assert get_rows("status") == initial_status


def test_duplicate_input_is_not_counted_twice():
    assert get_rows("build", write_file("a.csv", SMALL_STUDY), "./a.csv", "*.csv")[0]["answers"] == 7
    assert "twice" in get_error_message("build", "a.csv", write_file("copy.csv", SMALL_STUDY))


def test_settings_file_merges_with_command_line_options(tmp_path):
    (tmp_path / "lab").mkdir()
    write_file("lab/a.csv", SMALL_STUDY)
    write_file("lab/s.toml", '\ufeffinputs = ["*.csv"]\ndb = "lab.db"\nexclude = [1]\nstability-resamples = 3\n')
    assert get_rows("build", "--config", "lab/s.toml", "--exclude", 2)[0]["respondents"] == 2
    (build,) = get_rows("query", "MATCH (b:Build) RETURN b.settings AS settings", "--db", "lab/lab.db")
    assert json.loads(build["settings"])["stability_resamples"] == 3
    assert "exclude" not in json.loads(build["settings"])
    write_file("assocnet.toml", "slises = []")
    assert "slices" in get_error_message("build", "lab/a.csv")
