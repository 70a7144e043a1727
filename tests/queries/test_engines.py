"""Named queries and raw Cypher give equal results on both engines, and word lookups use an index."""

import re

import pandas as pd
import pytest

from assocnet.queries.catalogue import find_query, load_catalogue
from tests.end_to_end.manual.examples import list_examples

ARGUMENTS = {
    "word": "cell",
    "stimulus": "cell",
    "other": "power",
    "value": ["female"],
    "source": "doctor",
    "target": "water",
    "relation": "antonym",
    "cluster": 20,
    "threshold": 0.3,
    "model": "specialization=medicine",
}
WORD_QUERY_NAMES = [
    name for name, query in load_catalogue().items() if any(parameter.type == "word" for parameter in query.parameters)
]


def get_required_arguments(query):
    return {parameter.name: ARGUMENTS[parameter.name] for parameter in query.parameters if parameter.default is None}


# The demo has no cloze results, co-occurrences, list links or themes. test_values.py runs those on both engines.
@pytest.mark.parametrize(
    "name",
    sorted(
        load_catalogue().keys()
        - {"cooccurrences", "list_links", "substitutes", "themes", "theme_members", "word_themes"}
    ),
)
def test_named_query_returns_equal_rows_on_both_engines(name, demo, neo4j_demo):
    arguments = get_required_arguments(find_query(name))
    if name == "shared_reactions":
        arguments |= {"word": "current", "other": "river"}
    embedded_rows = demo.query(name, arguments)
    assert len(embedded_rows)
    pd.testing.assert_frame_equal(embedded_rows, neo4j_demo.query(name, arguments))


@pytest.mark.parametrize(
    "run_analysis",
    [
        lambda net: net.norms("work", "cell", reverse=True),
        lambda net: net.where(age=(18, 25), location=["omsk", "tomsk"]).hubs("pagerank"),
        lambda net: net.query("group_reactions", word="work", attribute="age", value="18..25"),
        lambda net: net.query("MATCH p = (:Word {text: 'cod'})-[:MEMBER_OF*3..3]->() RETURN p"),
        lambda net: net.query("MATCH p = (:Word {text: 'cat'})-[:ASSOCIATES]->(w) RETURN p, w ORDER BY w.text"),
    ],
)
def test_selection_reverse_lookup_and_paths_return_equal_rows_on_both_engines(run_analysis, demo, neo4j_demo):
    pd.testing.assert_frame_equal(run_analysis(demo), run_analysis(neo4j_demo))


def test_cookbook_gives_equal_rows_on_both_engines(demo, neo4j_demo):
    queries = [example[1] for key, example in list_examples("graph") if key.startswith("cypher")]
    assert queries
    for query in queries:
        expected, actual = (network.query(query).round(9).values.tolist() for network in (demo, neo4j_demo))
        assert actual == expected != []


@pytest.mark.parametrize("name", WORD_QUERY_NAMES)
def test_word_query_does_not_scan_the_graph(name, demo, neo4j_demo):
    query = find_query(name)
    arguments = query.fill_defaults(get_required_arguments(query))
    arguments = {key: int(value) if str(value).isdigit() else value for key, value in arguments.items()}

    cypher = query.get_cypher("neo4j").replace("{{attribute}}", "gender")
    with neo4j_demo._manager.store.driver.session() as session:
        session.run("CALL db.awaitIndexes()").consume()
        session.run("CALL db.prepareForReplanning()").consume()  # earlier tests leave statistics of tiny graphs
        neo4j_plan = session.run(f"EXPLAIN {cypher}", arguments).consume().plan
    assert not re.search(r"'operatorType': '\w*Scan", str(neo4j_plan))

    cypher = query.get_cypher("embedded").replace("{{attribute}}", "gender")
    for terminator in ("", "", ";", ";"):  # a repeated statement uses the engine's plan cache
        embedded_plan = demo._manager.store.run_query(f"PROFILE {cypher}{terminator}", arguments)[1][0][0]
    assert "PRIMARY_KEY_SCAN" in embedded_plan
    tuple_counts = map(int, re.findall(r"NumOutputTuples: (\d+)", embedded_plan))
    assert max(tuple_counts) < demo.status()["pairs"][0]
