import pandas as pd
import pytest

import assocnet
from assocnet.loaders.resources import word2vec
from tests.helpers import SMALL_STUDY, get_error_message, get_rows, write_file


@pytest.mark.parametrize("text", ["3 2\ncat 1 0\n", "2 2\ncat 1 0\ndog 1\n", "cat 1 nan\n", "", "cat 1 x\n"])
def test_malformed_vector_files_are_rejected(text):
    with pytest.raises(assocnet.InputError, match="word2vec"):
        word2vec.read_vectors(write_file("v.txt", text))


@pytest.mark.slow
def test_imported_models_leave_responses_unchanged_and_survive_rebuild(db):
    response_query = "MATCH (a:Word)-[r:RESPONSE]->(b) RETURN a.text AS s, b.text AS t, r ORDER BY r.respondent, s"
    with assocnet.build(write_file("a.csv", SMALL_STUDY), db) as network:
        before = network.query(response_query)
        write_file("v.txt", "4 2\nCat 1 0\nmilk 1 0.1\nbone 0 1\nzebra 1 0.05\n")
        assert get_rows("import", "news", "--vectors", "v.txt", "--db", db) == [
            {"model": "news", "words": 3, "edges": 6}
        ]
        network.import_triples(write_file("t.csv", "cat;zebra;0,5\ncat;dog;0,9\n"), "external", all_words=True)
        pd.testing.assert_frame_equal(network.query(response_query), before)
        assocnet.build(write_file("b.csv", "cue,response\ndog,bark\n"), db).close()
        assert network.status()["words"][0] == 2
        assert network.neighbours("cat", method="news")["word"].tolist() == ["milk", "bone"]
        assert network.neighbours("cat", method="external")[["word", "cosine"]].values.tolist() == [
            ["dog", 0.9],
            ["zebra", 0.5],
        ]
        network.remove_model("external")
        assert network.query("models")["model"].tolist() == ["news"]
        assert network.query("MATCH (w:Word {text: 'zebra'}) RETURN w").empty


def test_replacing_a_model_requires_force_and_each_change_is_in_the_history(db):
    with assocnet.build(write_file("a.csv", SMALL_STUDY), db, only="load") as network:
        network.import_triples(write_file("t.csv", "cat,dog,0.9\ncat,milk,0.5\n"), "news")
        arguments = ["import", "NEWS", "--triples", write_file("u.csv", "cat,bone,0.9\n"), "--db", db]
        assert "--force" in get_error_message(*arguments)
        assert network.neighbours("cat", method="news")["word"].tolist() == ["dog", "milk"]
        get_rows(*arguments, "--force")
        assert network.neighbours("cat", method="news")["word"].tolist() == ["bone"]
        network.remove_model("news")
        assert network.models == []
    assert [row["changes"] for row in get_rows("status", "--history", "--db", db)] == [
        "removed model news",
        "replaced model news from u.csv",
        "imported model news from t.csv",
        "first build",
    ]
