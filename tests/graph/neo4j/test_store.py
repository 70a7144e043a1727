"""Sharing a Neo4j database with user-created data."""

import time

import pytest

from assocnet import AssocnetError
from assocnet.graph.engines import open_store
from assocnet.graph.neo4j import locks
from tests.helpers import SMALL_STUDY, get_error_message, get_rows, write_file


def test_build_rejects_foreign_word_nodes(neo4j, admin):
    admin("CREATE (:Word {text: 'mine'})")
    assert "did not create" in get_error_message("build", write_file("a.csv", SMALL_STUDY), "--db", neo4j)
    assert admin("MATCH (n) RETURN labels(n), n.text") == [[["Word"], "mine"]]


def test_user_data_is_preserved_across_rebuilds(neo4j, admin):
    get_rows("build", write_file("a.csv", SMALL_STUDY), "--db", neo4j)
    admin("CREATE CONSTRAINT starred IF NOT EXISTS FOR (n:`My Star`) REQUIRE n.text IS UNIQUE")
    admin(
        """MATCH (cat:Word {text: 'cat'}), (bone:Word {text: 'bone'}), (b:Build)
        SET cat:`My Star`, cat.seen = date('2020-01-02'), bone.rating = 5
        CREATE (n:Note {text: 'mine'})-[:ABOUT {why: 'x'}]->(cat), (bone)-[:ASSOCIATES]->(n), (n)-[:DURING]->(b),
               (cat)-[:LIKES]->(bone), (cat)-[:LIKES]->(cat), (cat)-[:NEIGHBOUR {model: 'mine', rank: 1}]->(bone)"""
    )
    for text in (SMALL_STUDY.replace("bone", "stick"), SMALL_STUDY.replace("bone", "ball"), SMALL_STUDY):
        (status,) = get_rows("build", write_file("a.csv", text), "--db", neo4j)
        match_user_edges = "MATCH (a)-[r]->(b) WHERE a:Note OR b:Note OR r:LIKES OR r.model = 'mine'"
        assert admin(f"{match_user_edges} RETURN a.text, type(r), b.text, r.why ORDER BY type(r), b.text") == [
            ["mine", "ABOUT", "cat", "x"],
            ["bone", "ASSOCIATES", "mine", None],
            ["mine", "DURING", None, None],
            ["cat", "LIKES", "bone", None],
            ["cat", "LIKES", "cat", None],
            ["cat", "NEIGHBOUR", "bone", None],
        ]
        assert admin("MATCH (w:Word:`My Star`) RETURN w.text, w.seen.year, w.answers") == [["cat", 2020, 4]]
        assert admin("MATCH (w:Word {text: 'bone'}) RETURN w.rating, w.frequency") == [
            [5, 1 if text == SMALL_STUDY else None]
        ]
        assert admin("MATCH (n) RETURN count(n:Build OR null), count(n:AssocnetOld OR null)") == [[1, 0]]
        assert len(get_rows("norms", "--db", neo4j)) == status["pairs"] == 5


def test_staged_nodes_of_an_interrupted_build_are_deleted(neo4j, admin):
    admin("CREATE (:Assocnet:AssocnetStaged {text: 'cat'})-[:RESPONSE]->(:Assocnet:AssocnetStaged), (:Mine)")
    get_rows("build", write_file("a.csv", SMALL_STUDY), "--only", "load", "--db", neo4j)
    assert admin("MATCH (n) RETURN count(n), count(n:Mine OR null)") == [[8, 1]]


def test_lock_timeout_reports_another_build_only_if_one_holds_the_lock(neo4j, monkeypatch):
    class SlowBuildLock(locks.BuildLock):
        def __init__(self, transaction):
            time.sleep(0.5)
            super().__init__(transaction)

    monkeypatch.setattr(locks, "LOCK_TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(locks, "BuildLock", SlowBuildLock)
    with (
        open_store(neo4j) as second_store,
        open_store(neo4j) as first_store,
        first_store.acquire_write_lock(),
        pytest.raises(AssocnetError, match="Another build is writing"),
    ):
        second_store.acquire_write_lock().__enter__()
