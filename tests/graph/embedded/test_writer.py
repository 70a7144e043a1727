import pandas as pd
import pytest

import assocnet
from assocnet.graph.embedded import writer
from assocnet.simulated import simulate

QUERIES = [
    "MATCH (a)-[r:RESPONSE]->(b) RETURN r, r.education, r.asked ORDER BY a.text, b.text, r.respondent",
    "MATCH (a)<-[r:ASSOCIATES]-(b) WHERE r.relations IS NULL RETURN r, r.ngram_frequency ORDER BY a.text, b.text",
    "MATCH p = (:Word {text: 'work'})-[]->(b:Word) WITH b, relationships(p)[1] AS r "
    "RETURN r ORDER BY b.text, r.respondent, r.count",
]


@pytest.mark.slow
def test_deferred_null_columns_give_the_same_results(tmp_path, monkeypatch):
    answers = simulate(100)
    with assocnet.build(answers, tmp_path / "expected.db", only="load") as network:
        expected_tables = [network.query(cypher) for cypher in QUERIES]
    monkeypatch.setattr(writer, "_MIN_DEFERRED_ROWS", 1)
    with assocnet.build(answers, tmp_path / "deferred.db", only="load") as network:
        for cypher, expected in zip(QUERIES, expected_tables, strict=True):
            assert len(expected)
            pd.testing.assert_frame_equal(network.query(cypher), expected)
