"""Distinguish assocnet's NEIGHBOUR edges from user-created ones with the same `model`.

The marker's value is the model's name, so that a user's copy of an edge under another name is not marked. Edges of a
type that a later format added are marked with that type, because users may have created edges of that type before.
"""

import json

import neo4j

from assocnet.graph.migrations import ADDED_TABLES
from assocnet.graph.schema import EDGES
from assocnet.graph.store import Row

MARKER = "_assocnet"
ADDED_EDGE_TYPES = [name for name in EDGES if name in ADDED_TABLES]

_MARK_BUILT_EDGES_CYPHER = f"""
    MATCH (:Word:Assocnet)-[r:NEIGHBOUR]->(:Word:Assocnet)
    WHERE coalesce(r.model IN $models, r.model = 'all' OR r.model CONTAINS '=') AND r.rank + r.cosine IS NOT NULL
    CALL (r) {{ SET r.{MARKER} = r.model }} IN TRANSACTIONS OF 20000 ROWS"""
# An import wrote exactly model, rank and cosine, and ranked each word's neighbours 1, 2, … by descending cosine.
_MARK_IMPORTED_EDGES_CYPHER = f"""
    MATCH (a:Word:Assocnet)
    UNWIND $models AS model
    CALL (a, model) {{
        MATCH (a)-[r:NEIGHBOUR {{model: model}}]->(b:Word:Assocnet)
        WHERE a <> b AND r.rank IS :: INTEGER NOT NULL AND r.cosine IS :: FLOAT NOT NULL
        WITH r.rank AS rank, collect(r) AS edges ORDER BY rank
        WITH collect(edges) AS groups
        UNWIND range(0, size(groups) - 1) AS i
        WITH i, groups, groups[i][0] AS r
        WHERE size(groups[i]) = 1 AND r.rank = i + 1
            AND (i = 0 OR any(previous IN groups[i - 1] WHERE previous.cosine >= r.cosine))
            AND all(name IN keys(r) WHERE name IN ['model', 'rank', 'cosine'])
        SET r.{MARKER} = r.model
    }} IN TRANSACTIONS OF 100 ROWS"""


def format_marker_predicate(variable: str) -> str:
    """Return a Cypher predicate, never null, that holds if assocnet wrote the NEIGHBOUR edge `variable`."""
    return f"coalesce({variable}.{MARKER} = {variable}.model, false)"


def format_added_type_predicate(variable: str) -> str:
    """Return a Cypher predicate, never null, that holds if assocnet wrote `variable`, of one of ADDED_EDGE_TYPES."""
    return f"coalesce({variable}.{MARKER} = type({variable}), false)"


def mark_format_1_edges(session: neo4j.Session, build: Row | None) -> None:
    """Mark the edges that version 0.1.0 wrote. An imported model's ambiguous edges are left to the user."""
    session.run(_MARK_BUILT_EDGES_CYPHER, models=json.loads(build["models"]) if build else None).consume()
    session.run(_MARK_IMPORTED_EDGES_CYPHER, models=json.loads(build["imported"]) if build else []).consume()
