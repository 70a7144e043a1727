import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.graph.embedded import store as embedded_store
from assocnet.simulated import SETTINGS, simulate

PROPERTY_TYPES = {
    "RESPONSE": {"respondent": "text", "gender": "text", "age": "integer", "education": "text"},
    "ASSOCIATES": {"count": "integer", "backward": "number", "relations": "texts", "ngram_frequency": "integer"},
}


@pytest.mark.parametrize("chunk_rows", [700, 1 << 20])
def test_bulk_reads_equal_query_rows_with_nulls_of_each_type(chunk_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded_store, "_ARROW_CHUNK_ROWS", chunk_rows)
    answers = simulate(300)
    answers = answers.assign(
        **{name: answers[name].where(answers["respondent"].factorize()[0] % 3 > 0) for name in ("gender", "age")}
    )
    with assocnet.build(answers, tmp_path / "study.db", only="types", thesaurus=SETTINGS["thesaurus"]) as network:
        store = network._manager.store
        for edge_type, types in PROPERTY_TYPES.items():
            columns = ", ".join(f"n.{name}" for name in types)
            expected = store.run_query(f"MATCH (a:Word)-[n:{edge_type}]->(b:Word) RETURN a.code, b.code, {columns}")[1]
            rows = [list(row.values()) for row in store.read_edges(edge_type, types).to_pylist()]
            assert sorted(map(repr, rows)) == sorted(map(repr, expected))
            assert 0 < np.mean([row[3] is None for row in rows]) < 1
        words = store.read_nodes("Word", ["in_thesaurus", "in_ngrams", "lemma"]).to_pandas()
    assert words["in_thesaurus"].nunique() == 2
    assert pd.isna(words[["in_ngrams", "lemma"]]).all(axis=None)
