"""Common Cypher returns Neo4j's columns and rows on the embedded engine, or raises InputError there.

Each line of cypher_portable.txt runs on both engines. LadybugDB itself rejects each line of cypher_unsupported.txt.
"""

import re
from pathlib import Path

import pandas as pd
import pytest

import assocnet

PARAMETERS = {"a": 100, "b": 100, "c": -100, "i": 1, "f": 0.5, "l": [1, 2, 100], "n": None, "e": []}
MATCH_CAT = "MATCH (w:Word {text: 'cat'})"
REJECTED_QUERIES = [  # the rejected query, the suggestion in its message, and the query with that suggestion applied
    (
        f"{MATCH_CAT} RETURN size((w)-->())",
        "COUNT { MATCH (w)-->() }",
        f"{MATCH_CAT} RETURN COUNT {{ MATCH (w)-->() }}",
    ),
    ("RETURN [1, 2, 3][1:2]", "list[from..to]", "RETURN [1, 2, 3][0..2]"),
    (
        "WITH [1, 2, 3] AS list RETURN reverse(list)",
        "UNWIND range(size(list) - 1, 0, -1) AS i RETURN collect(list[i])",
        "WITH [1, 2, 3] AS list UNWIND range(size(list) - 1, 0, -1) AS i RETURN collect(list[i])",
    ),
    ("MATCH (n) WHERE 'Word' IN labels(n) RETURN count(*)", "MATCH (n:Word)", "MATCH (n:Word) RETURN count(*)"),
    (f"{MATCH_CAT} RETURN keys(w)", "properties(n)", f"{MATCH_CAT} RETURN properties(w)"),
    ("MATCH (n:Word:Cluster) RETURN count(*)", "(n:Word|Cluster)", "MATCH (n:Word|Cluster) RETURN count(*)"),
    ("MATCH (n:word) RETURN count(*)", ":Word", "MATCH (n:Word) RETURN count(*)"),
    (f"{MATCH_CAT} RETURN w.TEXT", "w.text", f"{MATCH_CAT} RETURN w.text"),
    ("WITH 1 AS a, 2 AS A RETURN a, A", "differ in more than case", "WITH 1 AS a, 2 AS b RETURN a, b"),
    (
        f"{MATCH_CAT} WHERE w.frequency = '226' RETURN 1",
        "without quotes",
        f"{MATCH_CAT} WHERE w.frequency = 226 RETURN 1",
    ),
    (f"{MATCH_CAT} WHERE w.text <> 5 RETURN 1", "in quotes", f"{MATCH_CAT} WHERE w.text <> '5' RETURN 1"),
    (
        "RETURN 1 AS x, 2 AS y UNION ALL RETURN 3 AS y, 4 AS x",
        "same order",
        "RETURN 1 AS x, 2 AS y UNION ALL RETURN 4 AS x, 3 AS y",
    ),
    (
        "MATCH (a:Word) MATCH (a)-[r:ASSOCIATES]-(b) RETURN count(*)",
        "WHERE a <> b",
        "MATCH (a:Word) MATCH (a)-[r:ASSOCIATES]-(b) WHERE a <> b RETURN count(*)",
    ),
    (
        f"{MATCH_CAT}-[:ASSOCIATES]->()-[:ASSOCIATES]->(x) WITH DISTINCT * RETURN count(*)",
        "variable names",
        f"{MATCH_CAT}-[:ASSOCIATES]->()-[:ASSOCIATES]->(x) WITH DISTINCT w, x RETURN count(*)",
    ),
]
TROUT_TO_EXAM = "(a:Word {text: 'trout'})-[:ASSOCIATES*1..5]->(b:Word {text: 'exam'})"
CAT_TO_DOG = "(a:Word {text: 'cat'})-[:ASSOCIATES*1..2]->(b:Word {text: 'dog'})"
REJECTED_QUERIES += [
    (
        f"MATCH p = shortestPath({CAT_TO_DOG}) WHERE length(p) > 1 RETURN length(p)",
        "ORDER BY length(p) LIMIT 1",
        f"MATCH p = {CAT_TO_DOG} WHERE length(p) > 1 RETURN length(p) ORDER BY length(p) LIMIT 1",
    ),
    (
        f"MATCH p = shortestPath({TROUT_TO_EXAM.replace('1..', '0..')}) RETURN length(p)",
        "-[:ASSOCIATES*1..5]->",
        f"MATCH p = shortestPath({TROUT_TO_EXAM}) RETURN length(p)",
    ),
    (
        f"{MATCH_CAT}, (x:Word {{text: 'dog'}}) RETURN length(shortestPath((w)-[:ASSOCIATES*]->(x)))",
        "MATCH p = shortestPath((w)-[:ASSOCIATES*]->(x))",
        f"{MATCH_CAT}, (x:Word {{text: 'dog'}}) MATCH p = shortestPath((w)-[:ASSOCIATES*]->(x)) RETURN length(p)",
    ),
    (
        f"{MATCH_CAT}-[:ASSOCIATES]-(x), p = shortestPath({CAT_TO_DOG}) RETURN count(*)",
        "a separate MATCH",
        f"{MATCH_CAT}-[:ASSOCIATES]-(x) MATCH p = shortestPath({CAT_TO_DOG}) RETURN count(*)",
    ),
]
# A query with a slot `%s`, and a rejected construct for that slot. The message's alternative fills the same slot.
REPLACEABLE_CONSTRUCTS = [
    ("MATCH ()-[r:RESPONSE]->() WHERE %s RETURN count(*)", "20 <= r.age <= 31"),
    ("MATCH (w:Word) WHERE NOT %s RETURN count(*)", "-1 < w.frequency - $i <= size('a < b') <> w.code"),
    ("MATCH (w:Word) WHERE %s RETURN count(*)", "exists((w)-[:ASSOCIATES]->())"),
    ("MATCH (w:Word) WHERE NOT %s RETURN count(*)", "EXISTS((w)<-[:RESPONSE]-(:Word {text: 'cat'}))"),
    *(
        ("UNWIND [[1, 2, 3], [4], [], null] AS list RETURN %s AS x", f"{name}(list)")
        for name in ("head", "last", "tail", "isEmpty")
    ),
    ("RETURN %s AS x", "last([1] + [2])"),
    (f"MATCH p = shortestPath({TROUT_TO_EXAM}) RETURN %s.text AS x", "last(nodes(p))"),
    *(
        (f"{MATCH_CAT}%s(x:Word) RETURN x.text, count(*) ORDER BY x.text", edge)
        for edge in (
            "-[:ASSOCIATES]->{1,2}",
            "<-[:ASSOCIATES]-{2}",
            "-[:ASSOCIATES {count: 1}]->{,2}",
        )
    ),
    *((f"{MATCH_CAT}%s(x) RETURN count(*)", f"-[:MEMBER_OF]->{quantifier}") for quantifier in ("+", "*", "{2,}")),
]
# The rejected query, its equivalent with a slot `%s` for each group of the regex, and a regex for the alternative.
RESTRUCTURED_QUERIES = [
    ("RETURN [x IN [1, 2, 3] WHERE x > 1 | x * 2] AS y", "%s AS y", "(.+)"),
    ("RETURN [x IN [1, 2, 3] WHERE x > 5] AS y", "%s AS y", "(.+)"),
    ("RETURN [x IN range(1, 3)] AS y", "%s AS y", "(.+)"),
    (
        f"MATCH p = shortestPath({CAT_TO_DOG}) RETURN [n IN nodes(p) | n.text] AS y",
        f"MATCH p = shortestPath({CAT_TO_DOG}) %s AS y",
        "(.+)",
    ),
    (
        f"{MATCH_CAT} RETURN [(w)-[:ASSOCIATES]->(x) WHERE x.text = 'dog' | x.frequency] AS y",
        f"{MATCH_CAT} %s AS y",
        "(.+)",
    ),
    (
        "MATCH (word:Word WHERE word.frequency > 100) RETURN count(*)",
        "MATCH %s %s RETURN count(*)",
        "(.+) in the pattern, and (.+) after it",
    ),
    (
        f"{MATCH_CAT}-[r:RESPONSE WHERE r.age < 25]->() RETURN count(*)",
        f"{MATCH_CAT}-%s->() %s RETURN count(*)",
        "(.+) in the pattern, and (.+) after it",
    ),
    (
        f"{MATCH_CAT} (()-[:ASSOCIATES]->()){{1,2}} (x) RETURN count(*)",
        f"{MATCH_CAT}%s(x) RETURN count(*)",
        ".+ as in (.+)",
    ),
    *((template % construct, template, "(.+)") for template, construct in REPLACEABLE_CONSTRUCTS),
]


def read_queries(file_name):
    return Path(__file__).with_name(file_name).read_text(encoding="utf-8").splitlines()


def normalise_value(value):
    """Round floats to 10 significant digits, since the engines sum in different orders."""
    if isinstance(value, list):
        return [normalise_value(item) for item in value]
    if isinstance(value, dict):
        return {name: normalise_value(item) for name, item in value.items()}
    if pd.isna(value):
        return None
    return float(f"{value:.10g}") if isinstance(value, float) else value


def run_query(network, cypher):
    table = network.query(cypher, PARAMETERS)
    rows = normalise_value(table.astype(object).to_numpy().tolist())
    return list(table.columns), sorted(rows, key=repr) if "UNION" in cypher.upper() else rows  # a union has no order


@pytest.mark.parametrize("cypher", read_queries("cypher_portable.txt"))
def test_portable_query_gives_the_rows_of_neo4j(cypher, demo, neo4j_demo):
    assert run_query(demo, cypher) == run_query(neo4j_demo, cypher)


@pytest.mark.parametrize("cypher", read_queries("cypher_unsupported.txt"))
def test_unsupported_query_raises_on_the_embedded_engine_only(cypher, demo, neo4j_demo):
    assert len(neo4j_demo.query(cypher, PARAMETERS))
    with pytest.raises(assocnet.InputError, match="The query failed"):
        demo.query(cypher, PARAMETERS)


@pytest.mark.parametrize(("cypher", "suggestion", "portable_cypher"), REJECTED_QUERIES)
def test_rejection_suggests_a_portable_query(cypher, suggestion, portable_cypher, demo, neo4j_demo):
    with pytest.raises(assocnet.InputError, match="On both engines, use") as error:
        demo.query(cypher)
    assert suggestion in str(error.value).partition("On both engines")[2]
    columns, rows = run_query(neo4j_demo, portable_cypher)
    assert rows
    assert run_query(demo, portable_cypher) == (columns, rows)


@pytest.mark.parametrize(("cypher", "template", "alternative_regex"), RESTRUCTURED_QUERIES)
@pytest.mark.slow
def test_suggested_spelling_gives_the_rows_of_the_rejected_query(cypher, template, alternative_regex, demo, neo4j_demo):
    with pytest.raises(assocnet.InputError) as error:
        demo.query(cypher, PARAMETERS)
    portable_cypher = template % re.search(rf"On both engines, use {alternative_regex}\.$", str(error.value)).groups()
    expected = run_query(neo4j_demo, cypher)
    assert expected[1]
    assert run_query(demo, portable_cypher) == run_query(neo4j_demo, portable_cypher) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "pattern",
    [
        "-[:RESPONSE]->(x)<-[:RESPONSE]-(y)",
        "-[:RESPONSE]->(x) MATCH (x)<-[:RESPONSE]-(y)",
        "<-[:RESPONSE]-(x)-[:RESPONSE]->(y)",
        "-[:NEIGHBOUR]->(x)<-[:RESPONSE]-(y)",
        "-[:NEIGHBOUR]->(x)-[:NEIGHBOUR]->(y)",
        "-[:ASSOCIATES]-(x)<-[:RESPONSE]-(y)",
        "-[:RESPONSE*2]->(y)",
        "-->(x)<--(y)",
    ],
)
def test_second_hop_after_parallel_edges_loses_no_rows(pattern, demo, neo4j_demo):
    for word in ("dog", "food"):
        cypher = f"MATCH (:Word {{text: '{word}'}}){pattern} RETURN y.text AS word, count(*) AS n ORDER BY word"
        assert run_query(demo, cypher) == run_query(neo4j_demo, cypher)


def test_neo4j_error_quotes_the_typed_query(neo4j_demo):
    with pytest.raises(assocnet.InputError) as error:
        neo4j_demo.query("RETURN absent")
    assert '(line 1, column 8)\n"RETURN absent"' in str(error.value)


def test_limit_before_an_aggregate_keeps_the_sorted_rows(demo):
    cypher = "MATCH (w:Word) WITH w ORDER BY w.frequency DESC LIMIT 3 RETURN collect(w.text)"
    assert run_query(demo, cypher) == (["collect(w.text)"], [[["water", "food", "fish"]]])


@pytest.mark.parametrize("cypher", ["RETURN (1", "RETURN CASE WHEN true THEN 1", "RETURN #0", "RETURN 1)", "RETURN 'a"])
def test_malformed_query_raises_input_error(cypher, demo):
    with pytest.raises(assocnet.InputError, match="The query failed"):
        demo.query(cypher)
