"""Translate a read-only statement and its expressions from Neo4j's Cypher into LadybugDB's.

docs/graph.md lists what is translated, what is rejected, and what still differs.
"""

import re
import time
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.graph.embedded.cypher_checks import check_statement
from assocnet.graph.embedded.cypher_errors import create_unsupported_error
from assocnet.graph.embedded.cypher_patterns import EXISTENTIAL_MARKER, MatchRewriter
from assocnet.graph.embedded.cypher_syntax import (
    ARITHMETIC,
    CALL,
    CLAUSE,
    GENERATED_PREFIX,
    NAME,
    NODE,
    OPERAND,
    PATTERN,
    SHORTEST_PATH,
)
from assocnet.graph.embedded.cypher_tokens import TokenizedCypher
from assocnet.graph.store import READ_ONLY_MESSAGE

_READ_STATEMENT = re.compile(r"\s*((explain|profile)\s+)?(match|optional|with|unwind|return|call)\b[^;]*[;\s]*", re.I)
_WRITE_KEYWORD = re.compile(r"\b(create|merge|drop|alter|copy|export|import|install|load|attach|checkpoint)\b", re.I)
_SUBSCRIPT = re.compile(rf"({OPERAND})\s*(\[#\d+\])", re.I)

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
    # LadybugDB would reverse a list's string representation. `+ ''` makes that a type error; see cypher_errors.py.
    ("reverse", 1): "CASE WHEN {0} IS NOT NULL THEN "
    "list_to_string('', list_reverse(regexp_extract_all({0} + '', '(?s).'))) END",
}
_INDEX_TEMPLATE = (
    "list_extract({0}, CASE WHEN {1} >= size({0}) OR {1} < -size({0}) THEN NULL WHEN {1} < 0 THEN {1} ELSE {1} + 1 END)"
)
_SLICE_TEMPLATE = (
    "list_slice({0}, CASE WHEN {1} < 0 THEN {1} ELSE {1} + 1 END, CASE WHEN {2} < 0 THEN {2} - 1 ELSE {2} END)"
)


class Translation:
    """One statement for LadybugDB: `cypher` and `parameters`. Raises InputError if the statement is unsupported."""

    def __init__(self, cypher: str, parameters: Mapping[str, Any]) -> None:
        self._tokens = TokenizedCypher(cypher)
        self._values = parameters
        self._match_rewriter = MatchRewriter(self._tokens)
        self.parameters: dict[str, Any] = {}
        flat_text = self._tokens.flat_text
        # Read-only mode would still let COPY … TO and EXPORT write files, and INSTALL download code.
        if not (statement := _READ_STATEMENT.fullmatch(flat_text)):
            advice = "Expected one Cypher statement that starts with MATCH, WITH, UNWIND, RETURN or CALL."
            raise InputError(READ_ONLY_MESSAGE if _WRITE_KEYWORD.search(flat_text) else advice)
        check_statement(self._tokens)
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
        return [column for column in columns if not column[0].startswith(GENERATED_PREFIX)]

    def _parse_column_names(self) -> list[str]:
        """Return the alias, or else the source text, of each RETURN item."""
        clauses = CLAUSE.split(self._tokens.text.rstrip("; \t\r\n"))
        branches = []
        for keyword, body in zip(clauses[1::2], clauses[2::2], strict=True):
            if keyword.lower() == "return":
                names = []
                for item in re.sub(r"^\s*distinct\b", "", body, flags=re.I).split(","):
                    alias = re.search(rf"(?:^\s*|\bas\s*(?=`)|\bas\s+)({NAME})\s*$", item, re.I)
                    name = self._tokens.expand_placeholders(alias[1] if alias else item.strip())
                    names.append(name[1:-1].replace("``", "`") if alias and name.startswith("`") else name)
                branches.append(names)
        if any(names != branches[0] for names in branches):
            raise create_unsupported_error("this UNION", "the same column names in the same order in each RETURN")
        return branches[0] if branches else []

    def _rewrite_level(self, text: str) -> str:
        """Rewrite one nesting level. Operands become fragments, which `expand` passes to this method in turn."""
        parts = CLAUSE.split(text)
        for index in range(0, len(parts), 2):
            if index and parts[index - 1].lower().endswith("match"):
                parts[index] = self._match_rewriter.rewrite_match(parts, index, is_top_level=text is self._tokens.text)
            else:
                parts[index] = self._rewrite_expressions(parts[index])
        return "".join(parts)

    def _rewrite_expressions(self, text: str) -> str:
        text = re.sub(r"\b(exists|count)\s*(\{#\d+\})", self._rewrite_subquery, text, flags=re.I)
        text = PATTERN.sub(self._rewrite_pattern_predicate, text)
        text = ARITHMETIC.sub(self._rewrite_addition, text)
        text = _SUBSCRIPT.sub(self._rewrite_subscript, text)
        text = CALL.sub(self._rewrite_call, text)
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
            raise create_unsupported_error("list[from:to]", "list[from..to], which starts at 0 and excludes to")
        start, separator, end = index.partition("..")
        if separator:
            return self._fill_template(_SLICE_TEMPLATE, match[1], start.strip() or "0", end.strip() or str(2**31))
        return self._fill_template(_INDEX_TEMPLATE, match[1], index)

    def _rewrite_call(self, match: re.Match[str]) -> str:
        name = match[1].lower()
        arguments = self._tokens.get_fragment(match[2]).split(",")
        if SHORTEST_PATH.match(match[0]):
            call = self._tokens.expand_placeholders(match[0])
            raise create_unsupported_error(f"{match[1]} in an expression", f"MATCH p = {call}")
        if name == "sum":  # LadybugDB's sum of no values is null
            return f"coalesce({match[0]}, 0)"
        template = _FUNCTION_TEMPLATES.get((name, len(arguments)))
        return self._fill_template(template, *arguments) if template else match[0]

    def _rewrite_subquery(self, match: re.Match[str]) -> str:
        body = self._tokens.get_fragment(match[2])
        if not CLAUSE.match(body.lstrip()):
            body = f"MATCH {body}"
        if match[1].lower() == "exists":
            body = re.sub(r"\bmatch\b", f"MATCH{EXISTENTIAL_MARKER}", body, count=1, flags=re.I)
        return f"{match[1]} {{{self._tokens.add_fragment(body)}}}"

    def _rewrite_pattern_predicate(self, match: re.Match[str]) -> str:
        """A subquery has a WHERE clause, which can hold the uniqueness conditions."""
        if len(re.findall(NODE, match[0])) == 2 and "*" not in self._tokens.expand_placeholders(match[0]):
            return match[0]
        return f"EXISTS {{{self._tokens.add_fragment(f'MATCH{EXISTENTIAL_MARKER}{match[0]}')}}}"
