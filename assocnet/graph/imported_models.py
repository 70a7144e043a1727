"""Preserve imported models. A build cannot recompute them, so it copies their edges from the previous build."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa

from assocnet.graph.schema import EDGE_ENDPOINTS, EDGES, NODES, Graph, get_key_property
from assocnet.graph.store import Row, Store


def read_imported_edges(store: Store, build: Row | None) -> pd.DataFrame:
    """Return the NEIGHBOUR edges of the imported models, with the words' texts in `from` and `to`."""
    model_names = json.loads(build["imported"]) if build else []
    if not model_names:
        return pd.DataFrame(columns=["from", "to", *EDGES["NEIGHBOUR"]])
    return store.read_keyed_edges("NEIGHBOUR", EDGES["NEIGHBOUR"], ("Word", "Word"), model_names).to_pandas()


def remove_imported_words(edges: pd.DataFrame, words: set[str]) -> pd.DataFrame:
    """Return the `edges` with neither endpoint in `words`, and renumber the ranks so that no gap remains."""
    is_removed = edges["from"].isin(words) | edges["to"].isin(words)
    if not is_removed.any():
        return edges
    edges = edges[~is_removed].reset_index(drop=True)
    return edges.assign(rank=edges.groupby(["model", "from"])["rank"].rank(method="first").astype("int64"))


def read_respondent_words(store: Store, respondent_ids: set[str]) -> set[str]:
    """Return the stimuli and reactions of `respondent_ids` in the published graph."""
    cypher = "MATCH (a:Word)-[r:RESPONSE]->(b:Word) WHERE r.respondent IN $ids RETURN DISTINCT a.text, b.text"
    return {word for row in store.run_query(cypher, {"ids": sorted(respondent_ids)})[1] for word in row}


def add_imported_edges(graph: Graph, edges: pd.DataFrame) -> list[str]:
    """Add `edges` to `graph` and return their model names.

    A word that is not in the study becomes a Word node with only the `text` property.
    """
    if edges.empty:
        return []
    study_words = pd.Index(graph.nodes["Word"].column("text").to_pandas())
    edge_words = pd.Index(pd.concat([edges["from"], edges["to"]]).unique(), dtype="str")
    missing_words = edge_words.difference(study_words)
    missing_nodes = pa.table({"text": pa.array(missing_words, pa.string())})
    graph.nodes["Word"] = pa.concat_tables([graph.nodes["Word"], missing_nodes], promote_options="default")
    words = study_words.append(missing_words)
    columns = {name: edges[name].astype("category") if name == "model" else edges[name] for name in edges.columns[2:]}
    graph.add_edges("NEIGHBOUR", (words.get_indexer(edges["from"]), words.get_indexer(edges["to"])), columns)
    return sorted(edges["model"].unique())


def read_built_graph(store: Store, build: Row) -> Graph:
    """Return the graph that `build` computed, without Build nodes, BuildRecord nodes and imported models."""
    graph = Graph.from_build(build)
    for label in NODES:
        if not label.startswith("Build"):
            graph.nodes[label] = store.read_nodes(label, list(graph.get_property_types(label)))
    keys = {label: pd.Index(table[get_key_property(label)].to_pandas()) for label, table in graph.nodes.items()}
    for edge_type, label_pairs in EDGE_ENDPOINTS.items():
        models = json.loads(build["models"]) if edge_type == "NEIGHBOUR" else None
        for labels in label_pairs:
            table = store.read_keyed_edges(edge_type, graph.get_property_types(edge_type), labels, models)
            sources = keys[labels[0]].get_indexer(table["from"].to_pandas())
            targets = keys[labels[1]].get_indexer(table["to"].to_pandas())
            is_built = np.minimum(sources, targets) >= 0  # both endpoints are nodes of the build
            non_null_names = [name for name in table.column_names[2:] if table[name].null_count < len(table)]
            columns = {name: table[name].filter(is_built).combine_chunks() for name in non_null_names}
            graph.add_edges(edge_type, (sources[is_built], targets[is_built]), columns, labels)
    return graph
