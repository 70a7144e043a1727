"""Reject Cypher that LadybugDB cannot run as Neo4j does, and suggest a spelling that runs on both engines."""

import itertools
import re
from collections.abc import Iterator

from assocnet.graph.embedded.cypher_errors import create_unsupported_error
from assocnet.graph.embedded.cypher_syntax import ARITHMETIC, CALL, CLAUSE, EDGE, NAME, NODE, OPERAND, PATTERN
from assocnet.graph.embedded.cypher_tokens import TokenizedCypher
from assocnet.graph.schema import EDGES, NODES

type Rejections = Iterator[tuple[str, str]]  # a construct and its alternative, both with placeholders

_SCHEMA_NAMES = {name.lower(): name for name in NODES | EDGES}
_FUNCTION_ALTERNATIVES = {
    "labels": "a label in the pattern, as in MATCH (n:Word)",
    "keys": "properties(n)",
    "head": "{0}[0]",
    "last": "{0}[-1]",
    "tail": "{0}[1..]",
    "isempty": "(size({0}) = 0)",
    "exists": "{0} IS NOT NULL",
}
_PATTERN_FUNCTION_ALTERNATIVES = {"size": "COUNT", "exists": "EXISTS"}
_COMPARISON_OPERATOR = re.compile(r"\s*(?<![-<>:=])(<=|>=|<>|[<>=])(?![<>=~])\s*")
_COMPARISON_CHAIN = re.compile(
    rf"{ARITHMETIC.pattern}(?:{_COMPARISON_OPERATOR.pattern}{ARITHMETIC.pattern}){{2,}}", re.I
)
_FILTER_AND_PROJECTION = r"(?:\s*\bwhere\b\s*(?P<filter>[^|]+?))?\s*(?:\|\s*(?P<projection>.+?))?"
_LIST_COMPREHENSION = re.compile(
    rf"(?P<variable>{NAME})\s+in\b\s*(?P<list>[^,|]+?){_FILTER_AND_PROJECTION}", re.I | re.DOTALL
)
_PATTERN_COMPREHENSION = re.compile(
    rf"(?P<pattern>(?:{NAME}\s*=\s*)?{PATTERN.pattern}){_FILTER_AND_PROJECTION}", re.I | re.DOTALL
)
_INLINE_WHERE = re.compile(rf"({NAME}?\s*(?:[:|][:\s]*{NAME}\s*)*(?:\{{#\d+\}})?)\s*\bwhere\b\s*(.+)", re.I | re.DOTALL)
_QUANTIFIER = r"([+*]|\{#\d+\})"
_QUANTIFIED_EDGE = re.compile(rf"(?<=\))\s*{EDGE}\s*{_QUANTIFIER}(?=\s*{NODE})")
_QUANTIFIED_GROUP = re.compile(rf"({NODE})\s*{_QUANTIFIER}(?=\s*{NODE})")


def check_statement(tokens: TokenizedCypher) -> None:
    """Raise InputError for the first construct that LadybugDB lacks, or would evaluate differently from Neo4j."""
    for level in [tokens.text, *tokens.fragments]:
        for find_rejections in (_find_calls, _find_comparison_chains, _find_bracketed_forms, _find_quantifiers):
            for rejection in find_rejections(tokens, level):
                raise create_unsupported_error(*map(tokens.expand_placeholders, rejection))
    _check_names(tokens)


def _find_calls(tokens: TokenizedCypher, level: str) -> Rejections:
    for call in CALL.finditer(level):
        name = call[1].lower()
        argument = tokens.get_fragment(call[2]).strip()
        if name in _PATTERN_FUNCTION_ALTERNATIVES and PATTERN.fullmatch(argument):
            yield call[0], f"{_PATTERN_FUNCTION_ALTERNATIVES[name]} {{ MATCH {argument} }}"
        elif name in _FUNCTION_ALTERNATIVES:
            operand = argument if re.fullmatch(OPERAND, argument, re.I) else f"({argument})"
            yield call[0], _FUNCTION_ALTERNATIVES[name].format(operand)


def _find_comparison_chains(tokens: TokenizedCypher, level: str) -> Rejections:
    for chain in _COMPARISON_CHAIN.finditer(PATTERN.sub(",", level)):  # the arrows of a pattern are not operators
        parts = _COMPARISON_OPERATOR.split(chain[0])
        comparisons = [" ".join(parts[index : index + 3]) for index in range(0, len(parts) - 1, 2)]
        yield chain[0], f"({' AND '.join(comparisons)})"


def _find_bracketed_forms(tokens: TokenizedCypher, level: str) -> Rejections:
    """Find list comprehensions, pattern comprehensions, and a WHERE inside a node or edge."""
    for group in re.findall(r"[(\[]#\d+[)\]]", level):
        body = tokens.get_fragment(group).strip()
        is_list = group.startswith("[") and "," not in body
        if match := _INLINE_WHERE.fullmatch(body):
            yield group, f"{group[0]}{match[1].strip()}{group[-1]} in the pattern, and WHERE {match[2]} after it"
        elif is_list and (match := _LIST_COMPREHENSION.fullmatch(body)):
            condition = f" WITH * WHERE {match['filter']}" if match["filter"] else ""
            projection = match["projection"] or match["variable"]
            yield group, f"UNWIND {match['list']} AS {match['variable']}{condition} RETURN collect({projection})"
        elif is_list and (match := _PATTERN_COMPREHENSION.fullmatch(body)) and match["projection"]:
            condition = f" WHERE {match['filter']}" if match["filter"] else ""
            yield group, f"MATCH {match['pattern']}{condition} RETURN collect({match['projection']})"


def _find_quantifiers(tokens: TokenizedCypher, level: str) -> Rejections:
    for match in _QUANTIFIED_EDGE.finditer(level):
        left, group, right, quantifier = match.groups()
        head, brace, properties = (tokens.get_fragment(group) if group else "").partition("{")
        body = f"{head.strip()}*{_format_bounds(tokens, quantifier)} {brace}{properties}".strip()
        yield match[0].strip(), f"{left}-[{body}]-{right}"
    for match in _QUANTIFIED_GROUP.finditer(level):
        if PATTERN.match(tokens.get_fragment(match[1]).strip()):
            yield match[0], f"a variable-length edge, as in -[:ASSOCIATES*{_format_bounds(tokens, match[2])}]->"


def _format_bounds(tokens: TokenizedCypher, quantifier: str) -> str:
    """Return the bounds of a variable-length edge that equal `quantifier`, such as `1..2` for `{1,2}`."""
    if quantifier in ("+", "*"):
        return "1.." if quantifier == "+" else "0.."
    lower, comma, upper = (part.strip() for part in tokens.get_fragment(quantifier).partition(","))
    return f"{lower or 0}..{upper}" if comma else lower


def _check_names(tokens: TokenizedCypher) -> None:
    """Reject names that match only because LadybugDB ignores case, and `:A:B`, which it reads as `:A|B`."""
    variables = set()
    clauses = CLAUSE.split(tokens.text)
    for keyword, body in zip(clauses[1::2], clauses[2::2], strict=True):
        if keyword.lower() != "return":
            variables |= set(re.findall(r"\bas\s+(\w+)", body, re.I))
    element = r"[(\[]\s*(\w*)\s*((?::\s*\w+\s*)(?:[|:\s]+\w+)*|(?=[)\]]\s*<?-[-\[>(]))"
    text = tokens.flat_text
    for variable, labels in [*re.findall(element, text), *re.findall(r"->?\s*\((\w+)()\)", text)]:
        variables.add(variable)
        if re.search(r"\w\s*:", labels):
            raise create_unsupported_error(labels, "one label, or alternatives as in (n:Word|Cluster)")
        for label in re.findall(r"\w+", labels):
            if (expected := _SCHEMA_NAMES.get(label.lower(), label)) != label:
                raise create_unsupported_error(f":{label}", f":{expected}")
            if variable:
                _check_properties(text, variable, label)
    for first, second in itertools.combinations(sorted(variables), 2):
        if first.lower() == second.lower():
            raise create_unsupported_error(f"{first} and {second}", "names that differ in more than case")


def _check_properties(text: str, variable: str, label: str) -> None:
    """Reject a property of `variable` in the wrong case, or compared with a literal that LadybugDB would cast."""
    types = (NODES | EDGES).get(label, {})
    for name, literal in re.findall(rf"""\b{variable}\.(\w+)(?:\s*[=<>]+\s*(['"\d]))?""", text):
        if name not in types and name.lower() in types:
            raise create_unsupported_error(f"{variable}.{name}", f"{variable}.{name.lower()}")
        is_attribute = label == "RESPONSE" and name not in (
            "respondent",
            "raw",
            "position",
            "list_number",
        )  # typed by its data
        if literal and name in types and not is_attribute and literal.isdigit() == (types[name] == "text"):
            alternative = "a string in quotes" if literal.isdigit() else "a value without quotes"
            raise create_unsupported_error(f"a comparison of {variable}.{name} with another type", alternative)
