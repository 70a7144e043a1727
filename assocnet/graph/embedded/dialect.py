"""Translate read-only Cypher so that LadybugDB returns Neo4j's rows, and reject what cannot be translated.

The regexes match one nesting level of a `TokenizedCypher`, in which `(#3)` stands for a parenthesised group.
"""

import itertools
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.graph.embedded.cypher_tokens import TokenizedCypher
from assocnet.graph.schema import EDGES, NODES
from assocnet.graph.store import READ_ONLY_MESSAGE

_READ_STATEMENT = re.compile(r"\s*((explain|profile)\s+)?(match|optional|with|unwind|return|call)\b[^;]*[;\s]*", re.I)
_WRITE_KEYWORD = re.compile(r"\b(create|merge|drop|alter|copy|export|import|install|load|attach|checkpoint)\b", re.I)

_NAME = r"(?:[^\W\d]\w*|`@\d+`)"
_KEYWORD = r"(?:return|with|unwind|where|when|then|else|and|or|xor|not|in|by|distinct|contains|match|skip|limit)\b"
_GROUP = r"[(\[{]#\d+[)\]}]"
_ATOM = (
    rf"(?<![\w$#@`])(?<!(?<!\.)\.)(?:case#\d+end|(?!{_KEYWORD})\$?{_NAME}(?:\s*[({{]#\d+[)}}])?|{_GROUP}"
    r"""|['"]@\d+['"]|\d[\w.]*)"""
)
_OPERAND = rf"{_ATOM}(?:\s*\.\s*{_NAME}|\s*\[#\d+\])*"
_ARITHMETIC = re.compile(rf"(?:-\s*)?{_OPERAND}(?:\s*[-+*/%^][-\s]*{_OPERAND})*", re.I)
_SUBSCRIPT = re.compile(rf"({_OPERAND})\s*(\[#\d+\])", re.I)
_CALL = re.compile(r"(?<![\w.$])(\w+)\s*(\(#\d+\))")
_NODE = r"\(#\d+\)"
_EDGE = r"(<?)\s*-\s*(\[#\d+\])?\s*-\s*(>?)"
_PATTERN = re.compile(rf"{_NODE}(?:\s*{_EDGE}\s*{_NODE})+")
_CLAUSE = re.compile(  # the lookaheads distinguish a keyword from a variable of the same name, such as `limit`
    r"(?<![\w.$:])(?<!starts )(?<!ends )(?<!as )(optional\s+match|match|with|unwind|return|union|order\s+by"
    r"|(?:skip|limit)(?=\s*[\d$(])|(?:call|set|delete|detach)(?=\s+(?!as\b)\w)|(?:create|merge)(?=\s*\())\b(?!\s*:)",
    re.I,
)
_EDGE_BODY = re.compile(rf"\s*({_NAME})?\s*(:[^*{{]*)?(\*\s*)?(.*)", re.DOTALL)
_AGGREGATE = re.compile(r"\b(count|sum|avg|min|max|collect|percentile\w+)\s*\(", re.I)
_WILDCARD_GROUPING = re.compile(rf"\bdistinct\s*\*|\b(with|return)\s*\*\s*,[^;]*?{_AGGREGATE.pattern}", re.I)
_LOOP_FREE_TYPES = {"MEMBER_OF", "NEIGHBOUR", "SUBSTITUTABLE"}
_SIMPLE_TYPES = {"ASSOCIATES", "MEMBER_OF"}  # at most one edge between two nodes
# LadybugDB 0.24.1 drops rows when it extends a batch of nodes with duplicates, as parallel edges produce. A lambda
# that reads the edge makes the planner flatten that batch into single rows first.
_FLATTEN_TEMPLATE = "any(_assocnet_item IN [1] WHERE id({0}) IS NOT NULL)"
_SCHEMA_NAMES = {name.lower(): name for name in NODES | EDGES}
_GENERATED_PREFIX = "_assocnet_"
_EXISTENTIAL_MARKER = "\f"  # whitespace after the MATCH of an EXISTS subquery, where duplicate rows have no effect

# LadybugDB's string functions count grapheme clusters; Neo4j's count code points.
_CODE_POINTS = "regexp_extract_all({0}, '(?s).')"
_ROUND_HALF_UP = "floor({0} + 0.5)"
_FUNCTION_TEMPLATES = {  # by name and argument count
    ("log", 1): "ln({0})",
    ("exp", 1): "pow(2.718281828459045, {0})",
    ("ceil", 1): "ceil(1.0 * {0})",
    ("floor", 1): "floor(1.0 * {0})",
    ("round", 1): _ROUND_HALF_UP,
    # Neo4j rounds the decimal representation: the inner call restores the tie in 0.145 * 100 = 14.499999999999998.
    ("round", 2): f"CASE WHEN {{1}} = 0 THEN {_ROUND_HALF_UP} "
    "ELSE round(round({0} * pow(10, {1}), 9), 0) / pow(10, {1}) END",
    ("tofloat", 1): "CAST({0} AS DOUBLE)",
    ("type", 1): "label({0})",
    ("properties", 1): "{0}",
    ("size", 1): "CASE WHEN typeof({0}) = 'STRING' THEN size(regexp_extract_all(CAST({0} AS STRING), '(?s).')) "
    "ELSE size({0}) END",
    ("substring", 2): f"list_to_string('', list_slice({_CODE_POINTS}, {{1}} + 1, -1))",
    ("substring", 3): f"list_to_string('', list_slice({_CODE_POINTS}, {{1}} + 1, {{1}} + {{2}}))",
    ("left", 2): f"list_to_string('', list_slice({_CODE_POINTS}, 1, {{1}}))",
    ("right", 2): f"list_to_string('', list_reverse(list_slice(list_reverse({_CODE_POINTS}), 1, {{1}})))",
    # LadybugDB would reverse a list's string representation. `+ ''` makes that a type error; see `explain_error`.
    ("reverse", 1): "CASE WHEN {0} IS NOT NULL THEN "
    "list_to_string('', list_reverse(regexp_extract_all({0} + '', '(?s).'))) END",
}
_INDEX_TEMPLATE = (
    "list_extract({0}, CASE WHEN {1} >= size({0}) OR {1} < -size({0}) THEN NULL WHEN {1} < 0 THEN {1} ELSE {1} + 1 END)"
)
_SLICE_TEMPLATE = (
    "list_slice({0}, CASE WHEN {1} < 0 THEN {1} ELSE {1} + 1 END, CASE WHEN {2} < 0 THEN {2} - 1 ELSE {2} END)"
)
_UNSUPPORTED_FUNCTIONS = {"labels": "a label in the pattern, as in MATCH (n:Word)", "keys": "properties(n)"}


def _format_unsupported_message(construct: str, alternative: str) -> str:
    return f"The embedded engine cannot run {construct} as Neo4j does. On both engines, use {alternative}."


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


class Translation:
    """One statement for LadybugDB: `cypher` and `parameters`. Raises InputError if the statement is unsupported."""

    def __init__(self, cypher: str, parameters: Mapping[str, Any]) -> None:
        self._tokens = TokenizedCypher(cypher)
        self._values = parameters
        self._variable_numbers = itertools.count()
        self.parameters: dict[str, Any] = {}
        flat_text = self._tokens.flat_text
        # Read-only mode would still let COPY … TO and EXPORT write files, and INSTALL download code.
        if not (statement := _READ_STATEMENT.fullmatch(flat_text)):
            advice = "Expected one Cypher statement that starts with MATCH, WITH, UNWIND, RETURN or CALL."
            raise InputError(READ_ONLY_MESSAGE if _WRITE_KEYWORD.search(flat_text) else advice)
        self._check_names()
        self._column_names = [] if statement[1] else self._parse_column_names()
        self.cypher = self._tokens.expand_placeholders(self._tokens.text, self._rewrite_level)
        if statement[1]:
            self.cypher += f"\n/* {time.time_ns()} */"  # Ladybug crashes if it runs EXPLAIN or PROFILE from its cache

    def get_columns(self, engine_names: list[str]) -> list[tuple[str, int]]:
        """Return Neo4j's column names in Neo4j's order, each with its index in LadybugDB's rows."""
        names = self._column_names
        explicit_names = names[1:] if names[:1] == ["*"] else names
        if not names or any(name.endswith("*") for name in explicit_names):
            return [(name, index) for index, name in enumerate(engine_names)]
        wildcard_count = len(engine_names) - len(explicit_names)
        columns = [(name, index) for index, name in enumerate(engine_names[:wildcard_count] + explicit_names)]
        columns[:wildcard_count] = sorted(columns[:wildcard_count])
        return [column for column in columns if not column[0].startswith(_GENERATED_PREFIX)]

    def explain_error(self, error: RuntimeError) -> str:
        """Return the message for an error that LadybugDB raised for `cypher`."""
        if "read-only" in str(error):
            return READ_ONLY_MESSAGE
        if "[],STRING)" in str(error) and re.search(r"\breverse\s*\(", self._tokens.flat_text, re.I):
            return _format_unsupported_message(
                "reverse(list)", "UNWIND range(size(list) - 1, 0, -1) AS i RETURN collect(list[i])"
            )
        return f"The query failed. {error}"

    def _check_names(self) -> None:
        """Reject names that match only because LadybugDB ignores case, and `:A:B`, which it reads as `:A|B`."""
        variables = set()
        clauses = _CLAUSE.split(self._tokens.text)
        for keyword, body in zip(clauses[1::2], clauses[2::2], strict=True):
            if keyword.lower() != "return":
                variables |= set(re.findall(r"\bas\s+(\w+)", body, re.I))
        element = r"[(\[]\s*(\w*)\s*((?::\s*\w+\s*)(?:[|:\s]+\w+)*|(?=[)\]]\s*<?-[-\[>(]))"
        text = self._tokens.flat_text
        for variable, labels in [*re.findall(element, text), *re.findall(r"->?\s*\((\w+)()\)", text)]:
            variables.add(variable)
            if re.search(r"\w\s*:", labels):
                raise InputError(
                    _format_unsupported_message(labels, "one label, or alternatives as in (n:Word|Cluster)")
                )
            for label in re.findall(r"\w+", labels):
                if (expected := _SCHEMA_NAMES.get(label.lower(), label)) != label:
                    raise InputError(_format_unsupported_message(f":{label}", f":{expected}"))
                if variable:
                    _check_properties(text, variable, label)
        for first, second in itertools.combinations(sorted(variables), 2):
            if first.lower() == second.lower():
                raise InputError(
                    _format_unsupported_message(f"{first} and {second}", "names that differ in more than case")
                )

    def _parse_column_names(self) -> list[str]:
        """Return the alias, or else the source text, of each RETURN item."""
        clauses = _CLAUSE.split(self._tokens.text.rstrip("; \t\r\n"))
        branches = []
        for keyword, body in zip(clauses[1::2], clauses[2::2], strict=True):
            if keyword.lower() == "return":
                names = []
                for item in re.sub(r"^\s*distinct\b", "", body, flags=re.I).split(","):
                    alias = re.search(rf"(?:^\s*|\bas\s*(?=`)|\bas\s+)({_NAME})\s*$", item, re.I)
                    name = self._tokens.expand_placeholders(alias[1] if alias else item.strip())
                    names.append(name[1:-1].replace("``", "`") if alias and name.startswith("`") else name)
                branches.append(names)
        if any(names != branches[0] for names in branches):
            raise InputError(
                _format_unsupported_message("this UNION", "the same column names in the same order in each RETURN")
            )
        return branches[0] if branches else []

    def _rewrite_level(self, text: str) -> str:
        """Rewrite one nesting level. Operands become fragments, which `expand` passes to this method in turn."""
        parts = _CLAUSE.split(text)
        for index in range(0, len(parts), 2):
            if index and parts[index - 1].lower().endswith("match"):
                parts[index] = self._rewrite_match(parts, index, is_top_level=text is self._tokens.text)
            else:
                parts[index] = self._rewrite_expressions(parts[index])
        return "".join(parts)

    def _rewrite_expressions(self, text: str) -> str:
        text = re.sub(r"\b(exists|count)\s*(\{#\d+\})", self._rewrite_subquery, text, flags=re.I)
        text = _PATTERN.sub(self._rewrite_pattern_predicate, text)
        text = _ARITHMETIC.sub(self._rewrite_addition, text)
        text = _SUBSCRIPT.sub(self._rewrite_subscript, text)
        text = _CALL.sub(self._rewrite_call, text)
        return re.sub(r"\$(\w+)", self._bind_parameter, text)

    def _bind_parameter(self, match: re.Match[str]) -> str:
        """Inline integers, which LadybugDB would type as INT8 if they fit, and null, which it would type as BOOL."""
        name = match[1]
        if name not in self._values:
            option = OptionRef("parameters", {name: "VALUE"})
            raise InputError(t"The query needs a value for ${name}. Pass it with {option}.")
        value = self._values[name]
        if value is None:
            return " NULL"
        if isinstance(value, Integral) and not isinstance(value, bool):
            return f" {int(value)}" if int(value) >= 0 else f"({int(value)})"
        self.parameters[name] = value
        return match[0]

    def _fill_template(self, template: str, *operands: str) -> str:
        placeholders = [f"( {self._tokens.add_fragment(operand)} )" for operand in operands]
        return f"({template.format(*placeholders)})"

    def _rewrite_addition(self, match: re.Match[str]) -> str:
        """LadybugDB concatenates a null string as ''. Sums that are certainly numeric need no null check."""
        operands = match[0].split("+")
        if len(operands) == 1 or re.search(r"[-*/%^]|(^|\+)\s*\d", match[0]):
            return match[0]
        fields = [f"{{{index}}}" for index in range(len(operands))]
        condition = " AND ".join(f"{field} IS NOT NULL" for field in fields)
        return self._fill_template(f"CASE WHEN {condition} THEN {' + '.join(fields)} END", *operands)

    def _rewrite_subscript(self, match: re.Match[str]) -> str:
        """LadybugDB's indices start at 1 and fail when out of range, and its slices include their end."""
        index = self._tokens.get_fragment(match[2])
        if ":" in index:
            raise InputError(
                _format_unsupported_message("list[from:to]", "list[from..to], which starts at 0 and excludes to")
            )
        start, separator, end = index.partition("..")
        if separator:
            return self._fill_template(_SLICE_TEMPLATE, match[1], start.strip() or "0", end.strip() or str(2**31))
        return self._fill_template(_INDEX_TEMPLATE, match[1], index)

    def _rewrite_call(self, match: re.Match[str]) -> str:
        name = match[1].lower()
        arguments = self._tokens.get_fragment(match[2]).split(",")
        if name in _UNSUPPORTED_FUNCTIONS:
            raise InputError(_format_unsupported_message(f"{name}()", _UNSUPPORTED_FUNCTIONS[name]))
        if name == "size" and _PATTERN.fullmatch(arguments[0].strip()):
            pattern = self._tokens.expand_placeholders(arguments[0].strip())
            raise InputError(_format_unsupported_message("size(pattern)", f"COUNT {{ MATCH {pattern} }}"))
        if name == "sum":  # LadybugDB's sum of no values is null
            return f"coalesce({match[0]}, 0)"
        template = _FUNCTION_TEMPLATES.get((name, len(arguments)))
        return self._fill_template(template, *arguments) if template else match[0]

    def _rewrite_subquery(self, match: re.Match[str]) -> str:
        body = self._tokens.get_fragment(match[2])
        if not _CLAUSE.match(body.lstrip()):
            body = f"MATCH {body}"
        if match[1].lower() == "exists":
            body = re.sub(r"\bmatch\b", f"MATCH{_EXISTENTIAL_MARKER}", body, count=1, flags=re.I)
        return f"{match[1]} {{{self._tokens.add_fragment(body)}}}"

    def _rewrite_pattern_predicate(self, match: re.Match[str]) -> str:
        """A subquery has a WHERE clause, which can hold the uniqueness conditions."""
        if len(re.findall(_NODE, match[0])) == 2 and "*" not in self._tokens.expand_placeholders(match[0]):
            return match[0]
        return f"EXISTS {{{self._tokens.add_fragment(f'MATCH{_EXISTENTIAL_MARKER}{match[0]}')}}}"

    def _generate_variable(self) -> str:
        if _WILDCARD_GROUPING.search(self._tokens.flat_text):  # the new variable would become a grouping key
            raise InputError(
                _format_unsupported_message("grouping by * after this pattern", "the variable names instead of *")
            )
        return f"{_GENERATED_PREFIX}{next(self._variable_numbers)}"

    def _rewrite_match(self, parts: list[str], index: int, is_top_level: bool) -> str:
        """Rewrite the MATCH body `parts[index]`, where `parts` alternates between clause keywords and bodies.

        LadybugDB lets a pattern use one edge twice, and matches a self-loop twice if the edge has no direction.
        """
        pattern, *predicate = re.split(r"(?<![.:])\bwhere\b", parts[index], maxsplit=1, flags=re.I)
        if re.search(r"\bhint\s", parts[index], re.I):  # only LadybugDB has join hints, so its semantics apply
            return "WHERE".join([pattern, *map(self._rewrite_expressions, predicate)])
        edges = [self._parse_edge(match[2]) for match in re.finditer(_EDGE, pattern)]
        has_duplicates = self._has_undirected_self_loop(pattern, "".join(predicate)) and not (
            pattern.startswith(_EXISTENTIAL_MARKER) or self._is_distinct_projection(parts[index + 1 : index + 3])
        )
        distinct_items: list[str] = []
        if has_duplicates:
            # Rows that only MATCH clauses produced are distinct once each node and edge has a variable.
            is_first_clause = index == 2 or parts[index - 3].lower() == "union"
            if not (is_top_level and is_first_clause):
                alternative = "-> or <-, or (a)-[r]-(b) WHERE a <> b to exclude self-loops"
                raise InputError(_format_unsupported_message("an undirected edge after the first clause", alternative))
            distinct_items += re.findall(rf"({_NAME})\s*=", pattern)  # path variables
            for node in re.findall(_NODE, pattern):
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
        pattern = re.sub(_EDGE, lambda match: self._format_edge(match, next(remaining_edges)), pattern)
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
        suffix = re.sub(_GROUP, lambda group: f" {group[0]}", edge.suffix)
        return f"{match[1]}-[{edge.variable}{edge.types}{quantifier}{suffix}]-{match[3]}"

    def _get_node_variable(self, node: str) -> str:
        match = re.match(rf"\s*({_NAME})", self._tokens.get_fragment(node))
        return match[1] if match else ""

    def _has_undirected_self_loop(self, pattern: str, predicate: str) -> bool:
        """Return whether `pattern` has an undirected edge that can be a self-loop, given `predicate`."""
        conjuncts = [] if re.search(r"\bx?or\b", predicate, re.I) else re.split(r"\band\b", predicate, flags=re.I)
        unequal_pairs = [{name.strip() for name in conjunct.split("<>")} for conjunct in conjuncts]
        for source, left, group, right, target in re.findall(rf"({_NODE})\s*{_EDGE}\s*(?=({_NODE}))", pattern):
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


def _check_properties(text: str, variable: str, label: str) -> None:
    """Reject a property of `variable` in the wrong case, or compared with a literal that LadybugDB would cast."""
    types = (NODES | EDGES).get(label, {})
    for name, literal in re.findall(rf"""\b{variable}\.(\w+)(?:\s*[=<>]+\s*(['"\d]))?""", text):
        if name not in types and name.lower() in types:
            raise InputError(_format_unsupported_message(f"{variable}.{name}", f"{variable}.{name.lower()}"))
        is_attribute = label == "RESPONSE" and name not in (
            "respondent",
            "raw",
            "position",
            "list_number",
        )  # typed by its data
        if literal and name in types and not is_attribute and literal.isdigit() == (types[name] == "text"):
            alternative = "a string in quotes" if literal.isdigit() else "a value without quotes"
            raise InputError(
                _format_unsupported_message(f"a comparison of {variable}.{name} with another type", alternative)
            )


def _format_uniqueness_condition(first: _Edge, second: _Edge) -> str:
    if not (first.is_recursive or second.is_recursive):
        return f"id({first.variable}) <> id({second.variable})"
    edge_ids = f"list_concat({first.id_list}, {second.id_list})"
    return f"size(list_distinct({edge_ids})) = size({edge_ids})"
