"""What results take from their analysis's docstring: the descriptions of the columns, and the cited works."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
lazy import tomllib

from assocnet.config.declaration import split_sections

# The columns that mean the same in most tables. A `Columns` section lists them without a description.
COMMON_COLUMNS = {
    "group": "The respondents whose answers this row counts",
    "stimulus": "The word that was shown",
    "reaction": "The word that was given",
    "word": "A word of the graph",
    "count": "How many answers gave this reaction to this stimulus",
    "answers": "The number of answers that this row uses",
    "respondents": "The number of people whose answers this row uses",
    "low": "Lower end of the 95% interval",
    "high": "Upper end of the 95% interval",
    "p_value": "The probability of a result at least this extreme if there is no effect",
    "q_value": "The p-value adjusted for the number of tests, by the method of Benjamini and Hochberg",
    "file": "The file that was written",
}


def parse_columns(*docstrings: str) -> dict[str, str]:
    """Return the lines `NAME, NAME: description` of the `Columns` sections, as descriptions by their names.

    An indented line continues the previous one. A line without a description lists some of `COMMON_COLUMNS`.
    """
    columns: dict[str, str] = {}
    for docstring in docstrings:
        for line in re.sub(r"\n +", " ", split_sections(docstring).get("Columns", "")).splitlines():
            names, _, text = line.partition(": ")
            columns = columns | {
                key: columns.get(key) or text or COMMON_COLUMNS[key] for key in ([names] if text else names.split(", "))
            }
    return columns


def format_columns(*docstrings: str) -> str:
    """Return the result of `parse_columns` as a section in NumPy's docstring style."""
    return "\n".join(f"{names}\n    {text}." for names, text in parse_columns(*docstrings).items())


def describe_column(column: str, descriptions: Mapping[str, str]) -> str:
    """Look up a column in a result of `parse_columns`. Upper-case letters in a name stand for any text.

    >>> describe_column("top_usf", {"top_NAME, first": "The commonest reaction"})
    'The commonest reaction'
    """
    by_name = {name: text for names, text in descriptions.items() for name in names.split(", ")}
    matches = (text for name, text in by_name.items() if re.fullmatch(re.sub("[A-Z]+", ".*", name), column))
    return by_name.get(column) or next(matches, "")


class Reference(NamedTuple):
    """A published work. `str` gives its entry in a list of references."""

    authors: str
    year: int
    title: str
    source: str
    location: str = ""  # the volume and the pages

    def __str__(self) -> str:
        return f"{self.authors} ({self.year}). {self.title}. {', '.join(filter(None, self[3:]))}."


@functools.cache
def load_references() -> dict[str, Reference]:
    """Return the works of references.toml by the text of their citation."""
    works = tomllib.loads(Path(__file__).with_name("references.toml").read_text(encoding="utf-8"))
    return {citation: Reference(*fields) for citation, fields in works.items()}


def list_cited_references(text: str) -> list[Reference]:
    """Return the works that `text` cites in parentheses, in alphabetical order.

    >>> [reference.authors for reference in list_cited_references("The divergence (Lin 1991).")]
    ['Lin, J.']
    """
    single_line = " ".join(text.split())
    return [work for citation, work in load_references().items() if f"{citation})" in single_line]
