"""Detect deletions from the published graph, with a node that records its size and a copy of its Build node."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import neo4j

from assocnet.graph.neo4j.edge_markers import ADDED_EDGE_TYPES, format_added_type_predicate, format_marker_predicate
from assocnet.graph.schema import EDGE_ENDPOINTS, EDGES, NODES, Graph
from assocnet.graph.store import Row

type QueryRunner = neo4j.Session | neo4j.ManagedTransaction | neo4j.Transaction

_LABELS = [label for label in NODES if label != "BuildRecord"]
# Neo4j's count store answers these patterns in constant time. They also match user-created data.
_TOTAL_PATTERNS = {label: f"(:{label})" for label in _LABELS}
_TOTAL_PATTERNS |= {name: f"(:{label_pairs[0][0]})-[:{name}]->()" for name, label_pairs in EDGE_ENDPOINTS.items()}
_TOTAL_PATTERNS["MEMBER_OF"] = "()-[:MEMBER_OF]->(:Cluster)"
# These require a scan, and match only what assocnet wrote.
_EXACT_PATTERNS = {label: f"(:{label}:Assocnet)" for label in _LABELS}
_EXACT_PATTERNS |= {name: f"(:Word:Assocnet)-[r:{name}]->(:Word:Assocnet)" for name in EDGES}
_EXACT_PATTERNS["Word"] = "(n:Word:Assocnet) WHERE n.code IS NOT NULL AND n.text IS NOT NULL"
_EXACT_PATTERNS["MEMBER_OF"] = "(:Assocnet)-[:MEMBER_OF]->(:Cluster:Assocnet)"
_EXACT_PATTERNS["NEIGHBOUR"] += f" WHERE {format_marker_predicate('r')}"
_EXACT_PATTERNS |= {
    name: f"(:Assocnet)-[r:{name}]->(:Assocnet) WHERE {format_added_type_predicate('r')}" for name in ADDED_EDGE_TYPES
}
_MANIFESTS_CYPHER = "MATCH (m:AssocnetManifest) RETURN m.json"


@dataclass
class Manifest:
    """A build's properties, and its numbers of nodes and edges by label or type."""

    build: Row
    expected_counts: dict[str, int]  # written by assocnet
    total_counts: dict[str, int]  # including user-created data, at publication


def read_manifest(runner: QueryRunner, build: Row | None = None) -> Manifest | None:
    """Return the manifest, unless it belongs to another build than `build`. Version 0.1.0 wrote none."""
    return _select_manifest(runner.run(_MANIFESTS_CYPHER).value(), build)


def write_manifest(runner: QueryRunner, build: Row, expected_counts: dict[str, int]) -> None:
    """Replace the manifest."""
    manifest = Manifest(build, expected_counts, count_totals(runner))
    runner.run("MERGE (m:Assocnet:AssocnetManifest) SET m.json = $text", text=json.dumps(asdict(manifest))).consume()


def count_graph(graph: Graph) -> dict[str, int]:
    """Return the expected counts of `graph`. Word counts only the study's words."""
    counts = Counter({label: len(table) for label, table in graph.nodes.items() if label in _LABELS})
    counts["Word"] -= graph.nodes["Word"]["code"].null_count
    for edges in graph.edges:
        counts[edges.edge_type] += len(edges.table)
    return dict(counts)


def derive_expected_counts(build: Row) -> dict[str, int]:
    """Return the counts that a Build node itself records."""
    counts = {"Build": 1, "Word": build["words"], "ASSOCIATES": build["pairs"]}
    datasets = json.loads(build.get("datasets") or "{}").values()
    has_counts = json.loads(build["attributes"]) is None or any(dataset["is_aggregated"] for dataset in datasets)
    return counts if has_counts else counts | {"RESPONSE": build["answers"]}


def count_totals(runner: QueryRunner) -> dict[str, int]:
    """Return the published graph's counts, including user-created data, in constant time."""
    return count_patterns(runner, _TOTAL_PATTERNS)


def count_exactly(runner: QueryRunner, names: list[str]) -> dict[str, int]:
    """Return the numbers of assocnet's own nodes and edges with the labels or types in `names`."""
    return count_patterns(runner, {name: _EXACT_PATTERNS[name] for name in names}) if names else {}


def describe_deletions(session: neo4j.Session, build: Row | None, is_exhaustive: bool) -> str | None:
    """Return a list of what was deleted, or None. Unless `is_exhaustive`, scan only where a total has decreased."""
    cypher = f"RETURN {_format_counts(_TOTAL_PATTERNS)}, COLLECT {{ {_MANIFESTS_CYPHER} }} AS manifests"
    totals = session.run(cypher).data()[0]
    if build is None:
        has_words = totals["Word"] and count_exactly(session, ["Word"])["Word"]
        return "the Build node" if has_words else None
    manifest = _select_manifest(totals["manifests"], build)
    expected = manifest.expected_counts if manifest else derive_expected_counts(build)
    baseline = manifest.total_counts if manifest else expected
    names = [name for name in expected if is_exhaustive or totals[name] < max(baseline[name], expected[name])]
    deletions = [
        f"{expected[name] - count:,} of {expected[name]:,} {name} {'edges' if name in EDGES else 'nodes'}"
        if name != "Build"
        else "the Build node"
        for name, count in count_exactly(session, names).items()
        if count < expected[name]
    ]
    return ", ".join(deletions) or None


def count_patterns(runner: QueryRunner, patterns: dict[str, str]) -> dict[str, Any]:
    """Return the number of matches of each named Cypher pattern, in one round trip."""
    return runner.run(f"RETURN {_format_counts(patterns)}").data()[0]


def _format_counts(patterns: dict[str, str]) -> str:
    return ", ".join(f"COUNT {{ MATCH {pattern} }} AS {name}" for name, pattern in patterns.items())


def _select_manifest(texts: list[str], build: Row | None) -> Manifest | None:
    manifests = (Manifest(**json.loads(text)) for text in texts)
    return next((item for item in manifests if build is None or item.build["id"] == build["id"]), None)
