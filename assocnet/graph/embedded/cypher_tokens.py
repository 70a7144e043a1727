"""A Cypher tokenizer that replaces nested text with placeholders, so that a regex sees one nesting level.

`f(a, 'b') + 1` becomes `f(#0) + 1`, where fragment 0 is `a, '@0'` and literal 0 is `b`. Comments become spaces.
"""

import re
from collections.abc import Callable

from assocnet.core.errors import InputError

_TOKEN = re.compile(
    r"""(?P<literal>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:`[^`]*`)+)|(?P<comment>//[^\r\n]*|/\*.*?\*/)"""
    r"|(?P<operator>STARTS|ENDS)\s+WITH\b|(?P<name>(?:\$|\.(?<!\.\.)\s*|\bAS\s+)[^\W\d]\w*|\w+(?=\s*:))|\w+|.",
    re.DOTALL | re.IGNORECASE,
)
_CLOSING_TOKENS = {"(": ")", "[": "]", "{": "}", "CASE": "END"}


class TokenizedCypher:
    """`text` is the top level. `flat_text` has all levels, with placeholders for literals only."""

    def __init__(self, cypher: str) -> None:
        self.fragments: list[str] = []
        self.literals: list[str] = []
        self.flat_text = ""
        levels = [""]
        expected_closers: list[str] = []
        for match in _TOKEN.finditer(cypher):
            token = " " if match["comment"] else match[0]
            if match["operator"]:
                token = " ".join(token.split())
            if token in ("#", "@"):
                raise InputError(f"The query failed. Unexpected {token!r} at offset {match.start()}.")
            if match["literal"]:
                self.literals.append(token[1:-1])
                token = f"{token[0]}@{len(self.literals) - 1}{token[0]}"
            self.flat_text += token
            keyword = "" if match["name"] else token.upper()
            if keyword in _CLOSING_TOKENS:
                expected_closers.append(_CLOSING_TOKENS[keyword])
                levels[-1] += token
                levels.append("")
            elif expected_closers and keyword == expected_closers[-1]:
                expected_closers.pop()
                placeholder = self.add_fragment(levels.pop())
                levels[-1] += placeholder + token
            else:
                levels[-1] += token
        if expected_closers:
            raise InputError(f"The query failed. Expected {expected_closers[-1]!r} before the end of the statement.")
        self.text = levels[0]

    def add_fragment(self, text: str) -> str:
        """Store `text` and return its placeholder."""
        self.fragments.append(text)
        return f"#{len(self.fragments) - 1}"

    def get_fragment(self, group: str) -> str:
        """Return the text inside `group`, such as `(#3)`."""
        return self.fragments[int(re.findall(r"#(\d+)", group)[0])]

    def find_variables(self, text: str) -> set[str]:
        """Return the words of `text` and its nested levels, except literals, labels, properties and parameters."""
        names = set(re.findall(r"(?<![\w$#@:])(?<!(?<!\.)\.)[^\W\d]\w*", text))
        names |= {self.literals[int(index)] for index in re.findall(r"`@(\d+)`", text)}
        return names.union(*(self.find_variables(self.fragments[int(index)]) for index in re.findall(r"#(\d+)", text)))

    def expand_placeholders(self, text: str, transform: Callable[[str], str] = str) -> str:
        """Return `text` without placeholders, applying `transform` to each level from the outermost inwards."""

        def replace_placeholder(match: re.Match[str]) -> str:
            index = int(match[2])
            return (
                self.literals[index] if match[1] == "@" else self.expand_placeholders(self.fragments[index], transform)
            )

        return re.sub(r"([#@])(\d+)", replace_placeholder, transform(text))
