"""Graphs of format 2 open whole, and their withdrawals stay valid. The fixtures are simulated and permanent.

Commit 8094d8d built lists.db from lists.csv with `--only load`. Each case of withdrawals.json excludes id 3.
"""

import json
import lzma
from pathlib import Path

import pytest

import assocnet
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.graph.engines import open_store
from assocnet.graph.schema import FORMAT_VERSION, NODES
from assocnet.loaders.study import load_study
from assocnet.pipeline.withdrawals import NO_OVERRIDES, update_withdrawals
from tests.helpers import ROOT, get_rows, write_file

FIXTURES = ROOT / "tests/fixtures/format_2"
CASES = json.loads((FIXTURES / "withdrawals.json").read_text(encoding="utf-8"))


def compute_withdrawals(case, **options):
    """Return the record that a rebuild over the stored one would publish."""
    study = load_study([write_file("a.csv", case["text"])], ReadOptions(**case["options"], **options), True)
    return json.loads(update_withdrawals({"withdrawals": json.dumps(case["withdrawals"])}, study.roster, NO_OVERRIDES))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_stored_digest_is_computed_again_from_the_same_data(case):
    without_records = case | {"withdrawals": case["withdrawals"] | {"records": []}}
    assert compute_withdrawals(without_records, exclude=["3"]) == case["withdrawals"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_stored_withdrawal_refuses_a_build_without_the_exclusion(case):
    with pytest.raises(InputError, match=r"would restore respondents who withdrew.*'3'"):
        compute_withdrawals(case)


@pytest.fixture
def address(db, request):
    """A graph of format 2. On Neo4j, only its version differs from a current graph without analyses."""
    if db.startswith("bolt:"):
        get_rows("build", FIXTURES / "lists.csv", "--only", "load", "--db", db)
        request.getfixturevalue("admin")("MATCH (b:Build) SET b.format_version = 2")
    else:
        Path(db).write_bytes(lzma.decompress((FIXTURES / "lists.db.xz").read_bytes()))
    return db


@pytest.mark.slow
def test_commands_compute_from_the_answers_until_a_rebuild_stores_the_added_tables(address):
    with open_store(address) as store:
        assert store.read_build()["format_version"] == 2
        assert all(store.read_nodes(label, list(names)).column_names == list(names) for label, names in NODES.items())
        assert store.read_edges("RESPONSE", {"added": "number"})["added"].to_pylist() == [None] * 16
    with assocnet.open(address) as network:
        assert network.classify_zones().loc[0, ["reaction", "count", "zone"]].tolist() == ["wave", 6, "core"]
        pairs = network.count_cooccurrences()
        assert pairs.loc[0, ["reaction", "other", "respondents"]].tolist() == ["wave", "salt", 5]
        with pytest.raises(InputError, match="needs a rebuild: the graph has format 2"):
            network.query("cooccurrences", word="sea")
        with pytest.raises(InputError, match="format 2, which stores no LIST_LINK"):
            network.query("list_links", stimulus="sea")

        get_rows("import", "more", "--triples", write_file("more.csv", "sea,wave,0.5\n"), "--db", address)
        assert network.count_cooccurrences().equals(pairs)
        assert "needs a rebuild" in network.query("cooccurrences", word="sea").attrs["note"]

        get_rows("build", FIXTURES / "lists.csv", "--only", "cooccurrence", "--db", address)
        stored_pairs = network.query("cooccurrences", word="sea")
        assert sorted(stored_pairs.values.tolist()) == sorted(pairs.query("respondents > 1").values.tolist())
        assert network.query("MATCH (b:Build) RETURN b.format_version").values.item() == FORMAT_VERSION


@pytest.mark.slow
def test_user_edges_of_an_added_type_survive_builds_and_imports(neo4j, admin, monkeypatch):
    # With this limit, an import republishes the graph.
    monkeypatch.setattr("assocnet.graph.neo4j.model_update.read_max_transaction_edges", lambda session: 0)
    build_arguments = ["build", FIXTURES / "lists.csv", "--force", "--db", neo4j, "--only"]
    get_rows(*build_arguments, "load")
    admin("MATCH (a:Word {text: 'sea'}), (b:Word {text: 'fish'}) CREATE (a)-[:CO_OCCURS {respondents: 99}]->(b)")
    import_arguments = ["import", "more", "--triples", write_file("more.csv", "sea,wave,0.5\n"), "--db", neo4j]
    for arguments in ([*build_arguments, "cooccurrence"], import_arguments, [*build_arguments, "cooccurrence"]):
        get_rows(*arguments)
        counts = admin("MATCH ()-[r:CO_OCCURS]->() RETURN r.respondents AS count ORDER BY count")
        assert counts == [[2], [2], [3], [5], [99]]
