"""Translate a MATCH clause so that LadybugDB's patterns have Neo4j's semantics."""

import itertools
import re
from dataclasses import dataclass, replace

from assocnet.graph.embedded.cypher_errors import create_unsupported_error
from assocnet.graph.embedded.cypher_shortest_paths import rewrite_shortest_paths
from assocnet.graph.embedded.cypher_syntax import EDGE, GENERATED_PREFIX, GROUP, NAME, NODE, SHORTEST_PATH
from assocnet.graph.embedded.cypher_tokens import TokenizedCypher
from assocnet.graph.schema import EDGES

_EDGE_BODY = re.compile(rf"\s*({NAME})?\s*(:[^*{{]*)?(\*\s*)?(.*)", re.DOTALL)
_AGGREGATE = re.compile(r"\b(count|sum|avg|min|max|collect|percentile\w+)\s*\(", re.I)
_WILDCARD_GROUPING = re.compile(rf"\bdistinct\s*\*|\b(with|return)\s*\*\s*,[^;]*?{_AGGREGATE.pattern}", re.I)
_LOOP_FREE_TYPES = {"MEMBER_OF", "NEIGHBOUR", "SUBSTITUTABLE"}
_SIMPLE_TYPES = {"ASSOCIATES", "MEMBER_OF"}  # at most one edge between two nodes
# LadybugDB 0.24.1 drops rows when it extends a batch of nodes with duplicates, as parallel edges produce. A lambda
# that reads the edge makes the planner flatten that batch into single rows first.
_FLATTEN_TEMPLATE = "any(_assocnet_item IN [1] WHERE id({0}) IS NOT NULL)"
EXISTENTIAL_MARKER = "\f"  # whitespace after the MATCH of an EXISTS subquery, where duplicate rows have no effect


@dataclass(frozen=True)
class _Edge:
    """One relationship of a pattern: `[variable:types*suffix]`."""

    variable: str
    types: str
    is_recursive: bool
    suffix: str

    @property
    def type_names(self) -> set[str]:
        """An edge without types, or with a quoted one, may have any type."""
        return set(EDGES) if "`" in self.types else set(re.findall(r"\w+", self.types) or EDGES)

    @property
    def id_list(self) -> str:
        return f"properties(rels({self.variable}), '_id')" if self.is_recursive else f"[id({self.variable})]"


class MatchRewriter:
    """Rewrites the MATCH clauses of one statement, and numbers the variables that they need."""

    def __init__(self, tokens: TokenizedCypher) -> None:
        self._tokens = tokens
        self._variable_numbers = itertools.count()

    def _generate_variable(self) -> str:
        if _WILDCARD_GROUPING.search(self._tokens.flat_text):  # the new variable would become a grouping key
            raise create_unsupported_error("grouping by * after this pattern", "the variable names instead of *")
        return f"{GENERATED_PREFIX}{next(self._variable_numbers)}"

    def rewrite_match(self, parts: list[str], index: int, is_top_level: bool) -> str:
        """Rewrite the MATCH body `parts[index]`, where `parts` alternates between clause keywords and bodies.

        LadybugDB lets a pattern use one edge twice, and matches a self-loop twice if the edge has no direction.
        """
        pattern, *predicate = re.split(r"(?<![.:])\bwhere\b", parts[index], maxsplit=1, flags=re.I)
        if re.search(r"\bhint\s", parts[index], re.I):  # only LadybugDB has join hints, so its semantics apply
            return "WHERE".join([pattern, *(f" {self._tokens.add_fragment(text)} " for text in predicate)])
        edges = [self._parse_edge(match[2]) for match in re.finditer(EDGE, pattern)]
        has_duplicates = self._has_undirected_self_loop(pattern, "".join(predicate)) and not (
            pattern.startswith(EXISTENTIAL_MARKER) or self._is_distinct_projection(parts[index + 1 : index + 3])
        )
        distinct_items: list[str] = []
        if has_duplicates:
            # Rows that only MATCH clauses produced are distinct once each node and edge has a variable.
            is_first_clause = index == 2 or parts[index - 3].lower() == "union"
            if not (is_top_level and is_first_clause):
                alternative = "-> or <-, or (a)-[r]-(b) WHERE a <> b to exclude self-loops"
                raise create_unsupported_error("an undirected edge after the first clause", alternative)
            if SHORTEST_PATH.search(pattern):
                raise create_unsupported_error("a shortest path beside an undirected edge", "a separate MATCH for each")
            distinct_items += re.findall(rf"({NAME})\s*=", pattern)  # path variables
            for node in re.findall(NODE, pattern):
                if not (variable := self._get_node_variable(node)):
                    variable = self._generate_variable()
                    pattern = pattern.replace(node, f"({variable} {node[1:]}")
                if variable not in distinct_items:
                    distinct_items.append(variable)
        overlapping_pairs = [
            (i, j) for j in range(len(edges)) for i in range(j) if edges[i].type_names & edges[j].type_names
        ]
        is_multi_hop = len(re.findall(r"\)\s*<?\s*-\s*[-\[]", self._tokens.flat_text)) > 1
        flattened_indices = [
            edge_index
            for edge_index, edge in enumerate(edges)
            if is_multi_hop and not edge.is_recursive and edge.type_names - _SIMPLE_TYPES
        ]
        for edge_index, edge in enumerate(edges):
            if not edge.variable and (
                has_duplicates or edge_index in itertools.chain(flattened_indices, *overlapping_pairs)
            ):
                edges[edge_index] = replace(edge, variable=self._generate_variable())
        # An undirected edge has a hidden direction column, which DISTINCT would compare. Its copy in a list has none.
        distinct_items += [
            edge.variable if edge.is_recursive else f"[{edge.variable}][1] AS {edge.variable}" for edge in edges
        ]
        remaining_edges = iter(edges)
        pattern = re.sub(EDGE, lambda match: self._format_edge(match, next(remaining_edges)), pattern)
        # In Neo4j, a shortest path may share edges with the rest of its MATCH, so it is not one of `edges`.
        pattern = rewrite_shortest_paths(self._tokens, pattern, "".join(predicate))
        conditions = [_format_uniqueness_condition(edges[i], edges[j]) for i, j in overlapping_pairs]
        conditions += [_FLATTEN_TEMPLATE.format(edges[edge_index].variable) for edge_index in flattened_indices]
        conditions += [f"({self._tokens.add_fragment(text)})" for text in predicate]
        where = f" WHERE {' AND '.join(conditions)} " if conditions else ""
        return pattern + where + (f" WITH DISTINCT {', '.join(distinct_items)} " if has_duplicates else "")

    def _parse_edge(self, group: str | None) -> _Edge:
        match = _EDGE_BODY.match(self._tokens.get_fragment(group) if group else "")
        assert match  # every part of the regex is optional
        return _Edge(match[1] or "", match[2] or "", bool(match[3]), match[4])

    def _format_edge(self, match: re.Match[str], edge: _Edge) -> str:
        has_path_mode = edge.suffix[:1].isalpha()  # such as SHORTEST
        quantifier = ""
        if edge.is_recursive:
            quantifier = "* " if has_path_mode else "* TRAIL "
        suffix = re.sub(GROUP, lambda group: f" {group[0]}", edge.suffix)
        return f"{match[1]}-[{edge.variable}{edge.types}{quantifier}{suffix}]-{match[3]}"

    def _get_node_variable(self, node: str) -> str:
        match = re.match(rf"\s*({NAME})", self._tokens.get_fragment(node))
        return match[1] if match else ""

    def _has_undirected_self_loop(self, pattern: str, predicate: str) -> bool:
        """Return whether `pattern` has an undirected edge that can be a self-loop, given `predicate`."""
        conjuncts = [] if re.search(r"\bx?or\b", predicate, re.I) else re.split(r"\band\b", predicate, flags=re.I)
        unequal_pairs = [{name.strip() for name in conjunct.split("<>")} for conjunct in conjuncts]
        for source, left, group, right, target in re.findall(rf"({NODE})\s*{EDGE}\s*(?=({NODE}))", pattern):
            edge = self._parse_edge(group)
            if bool(left) != bool(right) or edge.type_names <= _LOOP_FREE_TYPES or edge.suffix[:1].isalpha():
                continue
            endpoints = {self._get_node_variable(source), self._get_node_variable(target)}
            if edge.is_recursive or "" in endpoints or endpoints not in unequal_pairs:
                return True
        return False

    def _is_distinct_projection(self, clause: list[str]) -> bool:
        """Return whether `clause`, a keyword and its body, gives the same rows if input rows are duplicated."""
        if not clause or not re.match(r"\s*distinct\b", clause[1], re.I):
            return False
        return not _AGGREGATE.search(self._tokens.expand_placeholders(clause[1]))


def _format_uniqueness_condition(first: _Edge, second: _Edge) -> str:
    if not (first.is_recursive or second.is_recursive):
        return f"id({first.variable}) <> id({second.variable})"
    edge_ids = f"list_concat({first.id_list}, {second.id_list})"
    return f"size(list_distinct({edge_ids})) = size({edge_ids})"
