"""`shortestPath` and `allShortestPaths` on both engines, in a graph with parallel edges, loops and two components."""

import json
import random
from itertools import pairwise

import pytest

import assocnet
from tests.helpers import write_file

MATCH_PAIRS = "MATCH (a:Word), (b:Word) WHERE a <> b"
EDGES = [
    "-[:RESPONSE*]->",
    "<-[:RESPONSE*1..]-",
    "-[:RESPONSE*..3]-",
    "-[:RESPONSE]->",
    "-[:ASSOCIATES*1..2]->",
    "<-[:ASSOCIATES*1]-",
    "-[:ASSOCIATES|RESPONSE*..2]->",
    "-[*..2]-",
]


@pytest.fixture(scope="module")
def networks(server, admin, tmp_path_factory):
    """The embedded graph and the Neo4j graph of one simulated study."""
    rng = random.Random(0)
    words = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]
    pairs = [*pairwise(words), *(rng.sample(words, 2) for _ in range(4))]
    pairs += [("cat", "cat"), ("hen", "end"), ("sun", "moon")]
    lines = [
        f"{respondent},{stimulus},{reaction}\n"
        for respondent, (stimulus, reaction) in enumerate(pair for pair in pairs for _ in range(rng.randint(1, 2)))
    ]
    directory = tmp_path_factory.mktemp("paths")
    study = write_file(directory / "a.csv", "respondent,stimulus,reaction\n" + "".join(lines))
    admin("MATCH (n) DETACH DELETE n")
    with (
        assocnet.build(study, directory / "a.db", only="load") as embedded,
        assocnet.build(study, server, only="load") as neo4j,
    ):
        yield embedded, neo4j


def get_sorted_rows(network, cypher):
    table = network.query(cypher).astype(object)
    return sorted(json.dumps(row, sort_keys=True) for row in table.where(table.notna(), None).to_numpy().tolist())


@pytest.mark.slow
@pytest.mark.parametrize("edge", EDGES)
def test_paths_between_all_pairs_equal_those_of_neo4j(edge, networks):
    embedded, neo4j = networks
    template = f"{MATCH_PAIRS} MATCH p = %s((a){edge}(b)) RETURN a.text, b.text, length(p)"
    details = ", nodes(p), relationships(p), p"
    all_paths = get_sorted_rows(neo4j, template % "allShortestPaths" + details)
    assert get_sorted_rows(embedded, template % "allShortestPaths" + details) == all_paths
    # Each engine may choose any one of several equally short paths.
    assert set(get_sorted_rows(embedded, template % "shortestPath" + details)) <= set(all_paths)
    lengths = get_sorted_rows(neo4j, template % "shortestPath")
    assert get_sorted_rows(embedded, template % "shortestPath") == lengths
    assert 0 < len(lengths) < 11 * 10  # some pairs of the 11 words have no path
    assert "RESPONSE" not in edge or len(all_paths) > len(lengths)


@pytest.mark.parametrize(
    "cypher",
    [
        f"{MATCH_PAIRS} OPTIONAL MATCH p = shortestPath((a)-[:RESPONSE*..2]->(b)) RETURN a.text, b.text, length(p)",
        "MATCH p = shortestPath((:Word {text: 'ant'})-[*]-(:Word {text: 'sun'})) RETURN count(p)",
        "MATCH p = allShortestPaths((:Word {text: 'end'})<-[r:RESPONSE*]-(:Word {text: 'ant'})) RETURN r",
        "MATCH shortestPath((a:Word)-[:RESPONSE*]->(b:Word {text: 'end'})) WHERE a <> b RETURN a.text",
        "MATCH (a:Word)-[:RESPONSE]->(b:Word), p = shortestPath((a)-[:RESPONSE*]->(b)) WHERE a <> b RETURN length(p)",
        "MATCH (:Word {text: 'ant'})-[:RESPONSE*1..2]->(a) "
        "MATCH p = allShortestPaths((a)-[:RESPONSE*]->(:Word {text: 'moon'})) RETURN count(*)",
        "MATCH (:Word)-[:RESPONSE]->(a) WHERE a.text <> 'end' "
        "MATCH p = allShortestPaths((a)-[:RESPONSE*]->(:Word {text: 'end'})) RETURN a.text, length(p), count(*)",
        f"{MATCH_PAIRS} MATCH p = SHORTESTPATH((a)-[:ASSOCIATES*]->(b)), q = shortestPath((b)-[:ASSOCIATES*]-(a)) "
        "WITH * WHERE length(p) > length(q) RETURN a.text, b.text",
    ],
)
def test_shortest_path_within_a_larger_query_gives_the_rows_of_neo4j(cypher, networks):
    embedded_rows, neo4j_rows = (get_sorted_rows(network, cypher) for network in networks)
    assert neo4j_rows
    assert embedded_rows == neo4j_rows


@pytest.mark.parametrize("predicate", ["length(p) > 1", "all(e IN r WHERE e.count > 1)", "length(`p`) > 1"])
def test_predicate_on_the_path_is_rejected(predicate, demo):
    with pytest.raises(assocnet.InputError, match="a WHERE on its path"):
        demo.query(f"MATCH p = shortestPath((a:Word)-[r:ASSOCIATES*]->(b:Word)) WHERE {predicate} RETURN a.text")
