"""Regexes for one nesting level of a `TokenizedCypher`, in which `(#3)` stands for a parenthesised group."""

import re

NAME = r"(?:[^\W\d]\w*|`@\d+`)"
_KEYWORD = r"(?:return|with|unwind|where|when|then|else|and|or|xor|not|in|by|distinct|contains|match|skip|limit)\b"
GROUP = r"[(\[{]#\d+[)\]}]"
_ATOM = (
    rf"(?<![\w$#@`])(?<!(?<!\.)\.)(?:case#\d+end|(?!{_KEYWORD})\$?{NAME}(?:\s*[({{]#\d+[)}}])?|{GROUP}"
    r"""|['"]@\d+['"]|\d[\w.]*)"""
)
OPERAND = rf"{_ATOM}(?:\s*\.\s*{NAME}|\s*\[#\d+\])*"
ARITHMETIC = re.compile(rf"(?:-\s*)?{OPERAND}(?:\s*[-+*/%^][-\s]*{OPERAND})*", re.I)
CALL = re.compile(r"(?<![\w.$])(\w+)\s*(\(#\d+\))")
NODE = r"\(#\d+\)"
EDGE = r"(<?)\s*-\s*(\[#\d+\])?\s*-\s*(>?)"
PATTERN = re.compile(rf"{NODE}(?:\s*{EDGE}\s*{NODE})+")
CLAUSE = re.compile(  # the lookaheads distinguish a keyword from a variable of the same name, such as `limit`
    r"(?<![\w.$:])(?<!starts )(?<!ends )(?<!as )(optional\s+match|match|with|unwind|return|union|order\s+by"
    r"|(?:skip|limit)(?=\s*[\d$(])|(?:call|set|delete|detach)(?=\s+(?!as\b)\w)|(?:create|merge)(?=\s*\())\b(?!\s*:)",
    re.I,
)
SHORTEST_PATH = re.compile(r"(?<![\w.$])(shortestPath|allShortestPaths)\s*(\(#\d+\))", re.I)
GENERATED_PREFIX = "_assocnet_"  # of the variables that a translation adds
