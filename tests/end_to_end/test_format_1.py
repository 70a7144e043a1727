"""Files and databases written by version 0.1.0 open whole. These tests and their fixtures are permanent."""

import json
import lzma
import shlex
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import assocnet
from assocnet.graph.engines import open_store
from assocnet.graph.schema import EDGES, FORMAT_VERSION, NODES
from assocnet.web.explorer import create_explorer
from tests.helpers import ROOT, get_error_message, get_rows

FIXTURES = ROOT / "tests/fixtures/format_1"
EXPECTED = json.loads(lzma.decompress((FIXTURES / "expected.json.xz").read_bytes()))
# The columns of each command that are not stored, and whose method has been corrected since the release.
CORRECTED_COLUMNS = {
    "types": ["low", "high", "normalised_low", "normalised_high"],
    "powerlaw": ["truncated_power_law_p"],
    "cloze results": ["low", "high", "gap_low", "gap_high"],
}


def extract_fixture(name):
    Path(name).write_bytes(lzma.decompress((FIXTURES / f"{name}.xz").read_bytes()))
    return name


def restore_neo4j(admin):
    """Create the dumped nodes, relationships, indexes and constraints with plain Cypher."""
    dump = json.loads(Path(extract_fixture("neo4j.json")).read_text())
    for statement in dump["schema"]:
        admin(statement.replace(" FOR ", " IF NOT EXISTS FOR ", 1))
    create_nodes = "UNWIND $nodes AS node CREATE (n:$(node[1])) SET n = node[2] RETURN node[0], elementId(n)"
    element_ids = dict(admin(create_nodes, nodes=dump["nodes"]))
    admin(
        """UNWIND $edges AS edge
        MATCH (a) WHERE elementId(a) = edge[0]
        MATCH (b) WHERE elementId(b) = edge[2]
        CREATE (a)-[r:$(edge[1])]->(b) SET r = edge[3]""",
        edges=[[element_ids[a], name, element_ids[b], properties] for a, name, b, properties in dump["edges"]],
    )


@pytest.fixture(params=["embedded", "neo4j"])
def released_graph(request):
    """The address of the released graph, and the rows and command outputs that the release gave for it."""
    if request.param == "embedded":
        return extract_fixture("graph.db"), EXPECTED["embedded"]
    address = request.getfixturevalue("neo4j")
    restore_neo4j(request.getfixturevalue("admin"))
    return address, EXPECTED["neo4j"]


def count_rows(records):
    return Counter(json.dumps(record, sort_keys=True) for record in records)


def assert_same_table(actual, expected, command):
    """Later versions may add columns, and reword a verdict, which is not stored but derived from the other columns."""
    expected = pd.DataFrame(expected).drop(columns=["verdict", *CORRECTED_COLUMNS.get(command, [])], errors="ignore")
    assert len(expected), command
    pd.testing.assert_frame_equal(pd.DataFrame(actual)[expected.columns], expected, rtol=1e-6, obj=command)


def test_graph_has_every_row_and_gives_the_released_outputs(released_graph):
    address, expected = released_graph
    with assocnet.open(address) as network:
        for label, nodes in expected["nodes"].items():
            assert count_rows(network.query(f"MATCH (n:{label}) RETURN n")["n"]) == count_rows(nodes) != {}, label
        for edge_type, edges in expected["edges"].items():
            table = network.query(f"MATCH (a)-[r:{edge_type}]->(b) RETURN a.text, a.id, b.text, b.id, r").astype(object)
            assert count_rows(table.where(table.notna(), None).values.tolist()) == count_rows(edges) != {}, edge_type
    for command, table in expected["commands"].items():
        assert_same_table(get_rows(*shlex.split(command), "--db", address), table, command)


def test_rebuild_keeps_the_imported_model_and_the_history(released_graph):
    address, expected = released_graph
    extract_fixture("cloze.sqlite")
    get_rows("build", extract_fixture("answers.csv"), "--only", "cloze", "--db", address)
    for command in ("norms", "neighbours doctor --method outside", "query substitutes --param word=cat"):
        assert_same_table(get_rows(*shlex.split(command), "--db", address), expected["commands"][command], command)
    newest, *earlier = get_rows("status", "--history", "--db", address)
    assert_same_table(earlier, expected["commands"]["status --history"], "status --history")
    assert newest["build_id"] > earlier[0]["build_id"]


def test_import_keeps_every_answer_and_stored_neighbour(released_graph):
    address, expected = released_graph
    Path("more.csv").write_text("cat,milk,0.5\n")
    get_rows("import", "more", "--triples", "more.csv", "--db", address)
    for command in ("reactions --by gender", "neighbours doctor", "neighbours doctor --method outside", "types"):
        assert_same_table(get_rows(*shlex.split(command), "--db", address), expected["commands"][command], command)


def test_stored_stability_is_noted_as_bootstrap_until_the_next_build():
    address = extract_fixture("graph.db")
    Path("more.csv").write_text("cat,milk,0.5\n")
    get_rows("import", "more", "--triples", "more.csv", "--db", address)
    with assocnet.open(address) as network:
        client = create_explorer(network._manager).test_client()

        def list_notes():
            tables = [network.neighbours("doctor"), network.query("neighbours", word="doctor"), network.query("models")]
            urls = ["/word?word=doctor", "/neighbours?word=doctor", "/queries?name=models"]
            return [table.attrs["note"] for table in tables] + [client.get(url).text for url in urls]

        assert all("bootstrap" in note for note in list_notes())
        assert "bootstrap" not in network.neighbours("doctor", resamples=2).attrs["note"]
        assert "bootstrap" not in network.query("neighbours", word="cat", model="more").attrs["note"]
        extract_fixture("cloze.sqlite")
        get_rows("build", extract_fixture("answers.csv"), "--only", "neighbours", "--slices", "none", "--db", address)
        assert not any("bootstrap" in note for note in list_notes())


def test_cloze_store_has_every_row_and_takes_new_items():
    extract_fixture("cloze.sqlite")
    for command, table in EXPECTED["cloze"]["commands"].items():
        assert_same_table(get_rows(*shlex.split(command)), table, command)
    Path("corpus.txt").write_text("".join(f"the {word} is number {n} today\n" for word in "ab" for n in range(40)))
    new_item_count = assocnet.Cloze().items("corpus.txt", pairs=[("a", "b")])["items"].sum()
    with closing(sqlite3.connect("cloze.sqlite")) as connection:
        for name, expected in EXPECTED["cloze"]["tables"].items():
            stored = [list(row) for row in connection.execute(f"SELECT * FROM {name} ORDER BY rowid")]
            assert stored[: len(expected)] == expected != []
            assert len(stored) == len(expected) + (new_item_count if name == "items" else 0)


def test_cloze_export_imports():
    (result,) = get_rows("cloze", "import", extract_fixture("judgements.csv"))
    assert result["added"] == len(EXPECTED["cloze"]["tables"]["judgements"]) == 40
    people = [row for row in EXPECTED["cloze"]["commands"]["cloze results --pairs"] if row["judge"] == "people"]
    assert count_rows(get_rows("cloze", "results", "--pairs")) == count_rows(people)


def test_added_properties_are_null_and_a_rebuild_publishes_the_current_format(released_graph):
    address, _ = released_graph
    with open_store(address) as store:
        assert store.read_build().items() >= {"format_version": 1, "withdrawals": None}.items()
        assert store.read_nodes("Build", list(NODES["Build"]))["withdrawals"].to_pylist() == [None]
        assert len(store.read_edges("CO_OCCURS", EDGES["CO_OCCURS"])) == 0
    assert "needs a rebuild" in get_error_message("query", "cooccurrences", "--param", "word=cat", "--db", address)
    extract_fixture("cloze.sqlite")
    get_rows("build", extract_fixture("answers.csv"), "--only", "load", "--db", address)
    with open_store(address) as store:
        assert store.read_build()["format_version"] == FORMAT_VERSION
