"""Imports leave user-created data as it is."""

from unittest.mock import Mock

import pytest
from neo4j import exceptions

import assocnet
from assocnet.graph.neo4j import model_update
from assocnet.graph.neo4j.connection import open_driver
from tests.helpers import SMALL_STUDY, write_file

NEWS_EDGES_CYPHER = "MATCH (a)-[r:NEIGHBOUR {model: 'news'}]->(b) RETURN a.text, b.text ORDER BY a.text, b.text"
CREATE_EDGE_CYPHER = """MATCH (a:Word {text: $source}), (b:Word {text: $target})
    CREATE (a)-[r:NEIGHBOUR {model: 'news'}]->(b) SET r += $properties"""


@pytest.fixture
def network(neo4j):
    with assocnet.build(write_file("a.csv", SMALL_STUDY), neo4j, only="load") as network:
        network.import_triples(write_file("t.csv", "cat,dog,0.9\ncat,zebra,0.5\n"), "news", all_words=True)
        yield network


@pytest.mark.parametrize("max_edges", [0, 1000])
def test_import_keeps_user_properties_and_labels(network, admin, monkeypatch, max_edges):
    monkeypatch.setattr(model_update, "read_max_transaction_edges", lambda session: max_edges)
    admin("MATCH ()-[r]->() SET r.checked = true")
    admin("MATCH (n:Word|Build) SET n.checked = true, n:Mine")
    cypher = "MATCH (a:Mine {checked: true}) OPTIONAL MATCH (a)-[r {checked: true}]->() RETURN labels(a), elementId(r)"
    expected = admin(cypher)
    network.import_triples("t.csv", "books")
    assert admin(cypher) == expected
    network.remove_model("books")
    assert admin(cypher) == expected


@pytest.mark.slow
@pytest.mark.parametrize("max_edges", [0, 1000])
def test_user_edges_survive_rebuild_replacement_and_removal(network, neo4j, admin, monkeypatch, max_edges):
    monkeypatch.setattr(model_update, "read_max_transaction_edges", lambda session: max_edges)
    admin(CREATE_EDGE_CYPHER, source="dog", target="bone", properties={"rank": 1, "cosine": 0.5})
    assocnet.build("a.csv", neo4j, only="load", force=True).close()
    assert admin(NEWS_EDGES_CYPHER) == [["cat", "dog"], ["cat", "zebra"], ["dog", "bone"]]
    network.import_triples(write_file("u.csv", "cat,milk,0.9\n"), "news", force=True)
    assert admin(NEWS_EDGES_CYPHER) == [["cat", "milk"], ["dog", "bone"]]
    network.remove_model("news")
    assert admin(NEWS_EDGES_CYPHER) == [["dog", "bone"]]
    with pytest.raises(assocnet.InputError, match="force"):
        network.import_triples("u.csv", "news")


def test_user_edges_survive_in_a_graph_without_markers(network, admin):
    admin("MATCH ()-[r:NEIGHBOUR]->() REMOVE r._assocnet")
    admin("MATCH (m:AssocnetManifest) DELETE m")
    admin(CREATE_EDGE_CYPHER, source="cat", target="bone", properties={"rank": 9, "cosine": 0.1})
    admin(CREATE_EDGE_CYPHER, source="dog", target="bone", properties={"rank": 1, "cosine": 0.1, "author": "me"})
    admin(CREATE_EDGE_CYPHER, source="dog", target="milk", properties={})
    network.remove_model("news")
    assert admin(NEWS_EDGES_CYPHER) == [["cat", "bone"], ["dog", "bone"], ["dog", "milk"]]


def test_failed_import_changes_nothing(network, admin, monkeypatch):
    def raise_error(database):
        raise assocnet.AssocnetError("injected")

    expected = network.history()
    monkeypatch.setattr(model_update, "block_queries", raise_error)
    with pytest.raises(assocnet.AssocnetError, match="injected"):
        network.import_triples(write_file("u.csv", "cat,milk,0.9\n"), "news", force=True)
    assert admin(NEWS_EDGES_CYPHER) == [["cat", "dog"], ["cat", "zebra"]]
    assert network.history().equals(expected)


@pytest.mark.parametrize(
    ("values", "expected_bytes"),
    [
        (["0B", "0B", "637.35MiB"], 637.35 * 2**20),
        (["512.00KiB", "0B", "1,40GiB"], 2**19),
        (["0B", None, "1,40GiB"], 1.4 * 2**30),
        (["0B", "0B", "0B"], 320 * 2**20),
    ],
)
def test_edge_limit_follows_the_lowest_memory_limit(values, expected_bytes):
    session = Mock(**{"run.return_value.value.return_value": values})
    assert model_update.read_max_transaction_edges(session) == expected_bytes // model_update.TRANSACTION_BYTES_PER_EDGE


def test_default_heap_holds_300_000_edges_but_not_500_000(server):
    with open_driver(server) as driver, driver.session() as session:
        assert 300_000 < model_update.read_max_transaction_edges(session) < 500_000


@pytest.mark.slow
def test_memory_error_falls_back_to_a_copy_unless_edges_are_annotated(network, admin, monkeypatch):
    class MemoryPoolError(exceptions.TransientError):
        code = "Neo.TransientError.General.MemoryPoolOutOfMemoryError"

    monkeypatch.setattr(model_update, "block_queries", Mock(side_effect=MemoryPoolError))
    network.import_triples(write_file("u.csv", "cat,milk,0.9\n"), "news", force=True)
    assert admin(NEWS_EDGES_CYPHER) == [["cat", "milk"]]
    admin("MATCH ()-[r:RESPONSE]->() SET r.checked = true")
    with pytest.raises(assocnet.AssocnetError, match="too little heap to write and delete 2 edges"):
        network.import_triples("t.csv", "news", force=True)
    assert admin(NEWS_EDGES_CYPHER) == [["cat", "milk"]]


def test_import_keeps_a_masked_deletion_detectable(network, admin, monkeypatch):
    admin("MATCH (a)-[r:NEIGHBOUR {rank: 1}]->(b) DELETE r CREATE (a)-[:NEIGHBOUR {model: 'mine'}]->(b)")
    network.import_triples("t.csv", "books")
    monkeypatch.setattr(model_update, "read_max_transaction_edges", lambda session: 0)
    with pytest.raises(assocnet.AssocnetError, match="1 of 3 NEIGHBOUR edges"):
        network.remove_model("books")
