"""Commands report nodes and edges that another client deleted, and a build restores them."""

import pytest

import assocnet
from tests.helpers import SMALL_STUDY, get_error_message, get_rows, run_cli, write_file

DELETIONS = {
    "MATCH (w:Word {text: 'bone'}) DETACH DELETE w": "1 of 4 Word nodes",
    "MATCH ()-[r:ASSOCIATES]->(:Word {text: 'bone'}) DELETE r": "1 of 5 ASSOCIATES edges",
    "MATCH ()-[r:RESPONSE]->(:Word {text: 'bone'}) DELETE r": "1 of 7 RESPONSE edges",
    "MATCH (b:Build) DELETE b": "the Build node",
}


@pytest.mark.slow
@pytest.mark.parametrize("has_manifest", [True, False])
def test_deletion_is_reported_and_rebuilt(neo4j, admin, has_manifest):
    build_arguments = ["build", write_file("a.csv", SMALL_STUDY), "--only", "load", "--db", neo4j]
    get_rows(*build_arguments)
    get_rows("import", "news", "--triples", write_file("t.csv", "cat,dog,0.9\n"), "--db", neo4j)
    admin("MATCH (w:Word {text: 'cat'}) SET w.rating = 5 CREATE (:Note)-[:ABOUT]->(w)")
    expected_norms = get_rows("norms", "--db", neo4j)
    for cypher, expected in DELETIONS.items():
        if not has_manifest:  # as version 0.1.0 wrote it
            admin("MATCH (m:AssocnetManifest) DELETE m")
            admin("MATCH ()-[r:NEIGHBOUR]->() REMOVE r._assocnet")
        admin(cypher)
        assert expected in get_error_message("norms", "--db", neo4j, status=1)
        assert expected in run_cli(*build_arguments).stderr
        assert get_rows("norms", "--db", neo4j) == expected_norms
    assert admin("MATCH (:Note)-->(w:Word)-[n:NEIGHBOUR]->() RETURN w.rating, n.model") == [[5, "news"]]
    assert len(get_rows("status", "--history", "--db", neo4j)) == 2 + len(DELETIONS)


@pytest.mark.slow
def test_deleting_user_data_is_not_reported(neo4j, admin):
    with assocnet.build(write_file("a.csv", SMALL_STUDY), neo4j, only="load") as network:
        admin("MATCH (w:Word {text: 'bone'}) CREATE (w)-[:NEIGHBOUR {model: 'mine'}]->(w)")
        assocnet.build(write_file("b.csv", SMALL_STUDY.replace("bone", "ball")), neo4j, only="load").close()
        admin("MATCH (w:Word {text: 'bone'}) DETACH DELETE w")
        assert len(network.norms()) == 5
        admin("MATCH (w:Word {text: 'ball'}) DETACH DELETE w")
        with pytest.raises(assocnet.AssocnetError, match="1 of 4 Word nodes"):
            network.norms()
