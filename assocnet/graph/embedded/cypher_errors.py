"""Report a query's errors in terms of the text that the user typed, never of its translation."""

import re

from assocnet.core.errors import InputError
from assocnet.graph.embedded.cypher_syntax import GENERATED_PREFIX
from assocnet.graph.store import READ_ONLY_MESSAGE

_PARSER_POSITION = re.compile(r"\(line: (\d+), offset: (\d+)\)")
_EXCERPT_TOKEN_COUNT = 5
_QUOTED_EXPRESSION = re.compile(r"(?:Expression )?(.+?)(?= has data type | contains nested aggregation)", re.DOTALL)
_ARGUMENT_ERROR = re.compile(
    r"(?:Function|Cannot match a built-in function for given function) ([^\s(]+)"
    r"(?: did not receive correct arguments:\s*Actual:\s*)?(\(.*\))"
)


def create_unsupported_error(construct: str, alternative: str) -> InputError:
    """Return the error for a `construct` that the embedded engine rejects, with a portable `alternative`."""
    return InputError(f"The embedded engine cannot run {construct} as Neo4j does. On both engines, use {alternative}.")


def convert_engine_error(error: RuntimeError, source: str, translation: str) -> InputError:
    """Return the error for the query `source`, given the `error` that LadybugDB raised for its `translation`."""
    message = str(error).strip()
    if message.startswith("Parser exception"):
        cause = _describe_syntax_error(message, source, translation)
    elif "read-only" in message:
        return InputError(READ_ONLY_MESSAGE)
    elif "[],STRING)" in message and re.search(r"\breverse\s*\(", source, re.I):
        alternative = "UNWIND range(size(list) - 1, 0, -1) AS i RETURN collect(list[i])"
        return create_unsupported_error("reverse(list)", alternative)
    else:
        cause = _remove_generated_text(re.sub(r"^\w+ exception: ", "", message), source, translation)
    return InputError(f"The query failed. {cause}\nQuery: {source.strip()}")


def _describe_syntax_error(message: str, source: str, translation: str) -> str:
    """Quote `source` from the token at which the parser stopped, unless that token is generated."""
    location = ""
    if position := _PARSER_POSITION.search(message):
        remainder = translation.split("\n", int(position[1]) - 1)[-1][int(position[2]) :]
        tokens = [re.escape(token) for token in re.findall(r"\w+|\S", remainder)[:_EXCERPT_TOKEN_COUNT]]
        while tokens and not (excerpt := re.search(r"\s*".join(tokens), source)):
            tokens.pop()
        if tokens and excerpt and re.search(r"\w", excerpt[0]):  # punctuation alone may be generated
            location = f" near “{excerpt[0]}”"
    return f"The syntax{location} is invalid, or the embedded engine does not support it."


def _remove_generated_text(message: str, source: str, translation: str) -> str:
    """Return `message` without the expressions, functions and variables that only `translation` has."""
    source_functions = set(re.findall(r"(\w+)\s*\(", source.lower()))
    if call := _ARGUMENT_ERROR.match(message):
        subject = f"{call[1].lower()}()" if call[1].lower() in source_functions else "A function, operator or subscript"
        return f"{subject} does not accept the argument types {call[2]}."
    if (expression := _QUOTED_EXPRESSION.match(message)) and expression[1] not in source:
        message = f"An expression{message[expression.end() :]}"
    if _find_function_names(message) & _find_function_names(translation) - source_functions:
        return "The embedded engine cannot evaluate one of its expressions."
    return re.sub(rf"{GENERATED_PREFIX}\w+", "an unnamed node or edge", message)


def _find_function_names(text: str) -> set[str]:
    return set(re.findall(r"(\w+)\(", text.lower()))
