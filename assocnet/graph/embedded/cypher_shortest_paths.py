"""Translate `shortestPath` and `allShortestPaths` in a MATCH into LadybugDB's path modes."""

import re

from assocnet.graph.embedded.cypher_errors import create_unsupported_error
from assocnet.graph.embedded.cypher_syntax import EDGE, NAME, NODE, SHORTEST_PATH
from assocnet.graph.embedded.cypher_tokens import TokenizedCypher

_ASSIGNED_CALL = re.compile(rf"(?:({NAME})\s*=\s*)?{SHORTEST_PATH.pattern}", re.I)
_SINGLE_EDGE_PATTERN = re.compile(rf"\s*({NODE})\s*{EDGE}\s*({NODE})\s*")
_EDGE_BODY = re.compile(rf"\s*({NAME})?\s*(:[^*{{]*)?(?:(\*)\s*(?:1?\s*\.\.\s*(\d*)|(1))?)?\s*")


def rewrite_shortest_paths(tokens: TokenizedCypher, pattern: str, predicate: str) -> str:
    """Return the `pattern` of a MATCH without shortest-path calls. `predicate` is the text of its WHERE."""

    def rewrite_call(call: re.Match[str]) -> str:
        path_variable, function_name, argument = call.groups()
        path = _SINGLE_EDGE_PATTERN.fullmatch(tokens.get_fragment(argument))
        edge = path and _EDGE_BODY.fullmatch(tokens.get_fragment(path[3]) if path[3] else "")
        if not path or not edge or (edge[1] and not edge[3]):
            raise create_unsupported_error(
                tokens.expand_placeholders(function_name + argument),
                "one variable-length edge with a lower bound of 1 and no properties, as in -[:ASSOCIATES*1..5]->",
            )
        source, left, _, right, target = path.groups()
        edge_variable, types, star, upper_bound, exact_bound = edge.groups("")
        # Neo4j returns the shortest path that satisfies the predicate. LadybugDB would filter the shortest paths.
        variables = tokens.find_variables(f"{path_variable or ''} {edge_variable}")
        if variables & tokens.find_variables(predicate):
            raise create_unsupported_error(
                f"{function_name} with a WHERE on its path",
                "a variable-length pattern with an upper bound, and ORDER BY length(p) LIMIT 1",
            )
        bounds = f"1..{upper_bound}" if star and not exact_bound else "1..1"
        mode = "ALL SHORTEST" if function_name.lower().startswith("all") else "SHORTEST"
        assignment = f"{path_variable} = " if path_variable else ""
        return f"{assignment}{source}{left}-[{edge_variable}{types}* {mode} {bounds}]-{right}{target}"

    return _ASSIGNED_CALL.sub(rewrite_call, pattern)
