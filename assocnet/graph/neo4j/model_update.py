"""Replace one imported model's edges and the Build node in a single transaction, leaving all else untouched.

The edges cannot be staged in smaller transactions. Neo4j cannot change an edge's type or endpoints, so a NEIGHBOUR edge
between two published words is visible to users' queries from the commit that creates it to the one that deletes it.
"""

import re
from contextlib import ExitStack

import neo4j
import numpy as np
import pandas as pd
from neo4j import exceptions

from assocnet.graph.neo4j import writer
from assocnet.graph.neo4j.connection import Database
from assocnet.graph.neo4j.disk_space import DiskBudget, find_data_directories
from assocnet.graph.neo4j.edge_markers import format_marker_predicate
from assocnet.graph.neo4j.locks import BuildLock, block_queries, close_reader_gate
from assocnet.graph.neo4j.manifest import read_manifest, write_manifest
from assocnet.graph.schema import NODES, Graph
from assocnet.graph.store import Row

TRANSACTION_BYTES_PER_EDGE = 3_500  # created or deleted; Neo4j's memory tracker peaks at 3,300 during the commit
_ASSUMED_LIMIT_BYTES = 320 * 2**20  # the default limit of a 512 MB heap
_BYTES_BY_UNIT = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}

_MEMORY_LIMITS_CYPHER = """
    SHOW SETTINGS 'db.memory.transaction.max', 'db.memory.transaction.total.max', 'dbms.memory.transaction.total.max'
    YIELD value"""
_MATCH_MODEL_CYPHER = f"MATCH (:Word)-[r:NEIGHBOUR {{model: $model}}]->() WHERE {format_marker_predicate('r')}"
_MERGE_WORDS_CYPHER = "UNWIND $texts AS text MERGE (n:Word:Assocnet {text: text}) RETURN text, elementId(n)"
_DELETE_UNUSED_WORDS_CYPHER = """
    MATCH (n:Word:Assocnet) WHERE keys(n) = ['text'] AND size(labels(n)) = 2 AND NOT EXISTS { (n)--() } DELETE n"""
_UPDATE_BUILD_CYPHER = """
    MATCH (b:Build:Assocnet) SET b += $build
    CREATE (record:Assocnet:BuildRecord) SET record = $record"""


def count_model_edges(session: neo4j.Session, model: str) -> int:
    """Return the number of edges that assocnet wrote for `model`."""
    return session.run(f"{_MATCH_MODEL_CYPHER} RETURN count(r)", model=model).value()[0]


def read_max_transaction_edges(session: neo4j.Session) -> int:
    """Return the number of created plus deleted edges that fit the server's lowest transaction memory limit."""
    try:
        values = session.run(_MEMORY_LIMITS_CYPHER).value()
    except exceptions.ClientError:  # the login may lack the privilege to show settings
        values = []
    matches = (re.fullmatch(r"([\d.,]+)([KMGT]iB|B)", value or "") for value in values)
    limits = [float(match[1].replace(",", ".")) * _BYTES_BY_UNIT[match[2]] for match in matches if match]
    limit_bytes = min(filter(None, limits), default=_ASSUMED_LIMIT_BYTES)  # 0 disables a limit
    return int(limit_bytes // TRANSACTION_BYTES_PER_EDGE)


def update_model(
    database: Database, lock: BuildLock, model: str, edges: pd.DataFrame, replaced_count: int, build: Row, record: Row
) -> None:
    """Replace the `replaced_count` edges of `model` with `edges`.

    The new BuildRecord has the properties of `build | record`.
    """
    word_indices, texts = pd.factorize(pd.concat([edges["from"], edges["to"]]))
    graph = Graph()
    if len(edges):
        columns = {name: edges[name] for name in ("model", "rank", "cosine")}
        graph.add_edges("NEIGHBOUR", (word_indices[: len(edges)], word_indices[len(edges) :]), columns)
    build_properties = {name: build.get(name) for name in NODES["Build"]}
    record_properties = {name: build.get(name) for name in NODES["BuildRecord"]} | record
    with database.open_session() as session:
        directories = find_data_directories(session)
        budget = DiskBudget(directories, [item.table for item in graph.edges], replaced_count)
        budget.check_before_write()
        manifest = read_manifest(session)
        expected_counts = manifest.expected_counts if manifest else {}
        expected_counts["NEIGHBOUR"] = expected_counts.get("NEIGHBOUR", 0) + len(edges) - replaced_count
        # An explicit transaction: the driver would retry a managed one that exceeds the memory limit.
        with ExitStack() as commit_guards, session.begin_transaction(metadata={"assocnet": "swap"}) as transaction:
            if replaced_count:
                transaction.run(f"{_MATCH_MODEL_CYPHER} DELETE r", model=model).consume()
            ids_by_text = dict(transaction.run(_MERGE_WORDS_CYPHER, texts=texts.tolist()).values())
            element_ids = {"Word": np.array([ids_by_text[text] for text in texts], object)}
            for edge_table in graph.edges:
                for batch in writer.split_into_batches(edge_table.table):
                    writer.create_edges(transaction, edge_table, batch, element_ids)
            if replaced_count:
                transaction.run(_DELETE_UNUSED_WORDS_CYPHER).consume()
            transaction.run(_UPDATE_BUILD_CYPHER, build=build_properties, record=record_properties).consume()
            write_manifest(transaction, build_properties, expected_counts)
            lock.check_held()
            budget.check_during_write()
            commit_guards.enter_context(close_reader_gate(database))
            commit_guards.enter_context(block_queries(database))
