"""The numeric columns of the word tables, and which of them a build loads."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from assocnet.config.build import BuildSettings
from assocnet.core.errors import InputError
from assocnet.core.files import FileVersion, read_file_version
from assocnet.core.text import create_lookup_key
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.resources.word_table import read_word_table
from assocnet.web.server import format_error

_EXAMPLE_COUNT = 3


class WordTable(NamedTuple):
    """A word table, or the reason why it can't be read."""

    path: Path
    word_count: int
    examples: dict[str, str]  # by numeric column
    error: str = ""


class WordColumn(NamedTuple):
    """A numeric column. `property_name` is None unless `word_property` selects it."""

    reference: str  # selects it in `word_property`
    name: str
    examples: str
    property_name: str | None


def read_word_tables(settings: BuildSettings) -> list[WordTable]:
    """Return the study's word tables."""
    return [
        _read_table(path, read_file_version(path), settings.language, settings.encoding) for path in settings.word_table
    ]


@functools.lru_cache(maxsize=16)
def _read_table(path: Path, version: FileVersion, language: str | None, encoding: str | None) -> WordTable:
    try:
        table = read_word_table(path, language, encoding, CleaningLog())
    except InputError as error:
        return WordTable(path, 0, {}, format_error(error))
    examples = {
        str(name): ", ".join(f"{word} {value:g}" for word, value in column.dropna().head(_EXAMPLE_COUNT).items())
        for name, column in table.items()
    }
    return WordTable(path, len(table), examples)


def list_word_columns(tables: Sequence[WordTable], word_property: dict[str, str]) -> list[WordColumn]:
    """Return the columns of all `tables`. A name that several have is qualified by its file."""
    names = [name for table in tables for name in table.examples]
    columns = []
    for table in tables:
        for name, examples in table.examples.items():
            qualified_name = f"{table.path.name}:{name}"
            keys = (create_lookup_key(name), create_lookup_key(qualified_name))
            selected = next((key for key, text in word_property.items() if create_lookup_key(text) in keys), None)
            columns.append(WordColumn(qualified_name if names.count(name) > 1 else name, name, examples, selected))
    return columns
