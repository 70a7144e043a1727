"""Change the text of assocnet.toml, keeping its comments, its order and its line endings."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
lazy import shutil
lazy import tomllib

lazy import tomlkit

from assocnet.config.options import as_list
from assocnet.core.errors import InputError
from assocnet.core.files import write_atomically
lazy from assocnet.config.datasets import parse_datasets

ENTRIES_KEY = "analysis"
_ENTRIES_COMMENT = "\n# Analyses for"  # starts the template's last section, after which no setting may follow


def edit_settings_file(path: Path, edit_text: Callable[[str], str]) -> None:
    """Replace the file's text by the result of `edit_text`."""
    replace_file_content(path, edit_settings_bytes(path.read_bytes(), edit_text))


def replace_file_content(path: Path, content: bytes) -> None:
    """Replace an existing file atomically. Its mode and a link to it stay."""
    path = path.resolve()
    with write_atomically(path, force=True) as temporary_path:
        temporary_path.write_bytes(content)
        shutil.copymode(path, temporary_path)


def edit_settings_bytes(content: bytes, edit_text: Callable[[str], str]) -> bytes:
    """Return `content` after `edit_text`, which sees only `\\n` as a line ending."""
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n")
        tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"The settings file is not valid TOML in UTF-8: {error}.") from None
    return edit_text(text).replace("\n", "\r\n" if b"\r\n" in content else "\n").encode()


def set_settings(text: str, values: Mapping[str, Any], dataset: str | None = None) -> str:
    """Set keys of the file, or of its data set `dataset`. None removes a key. A new key replaces its commented example.

    >>> set_settings('# seed = 0\\nmax-missing = 0.5 # lenient\\n', {"seed": 3, "max_missing": 0.2})
    'seed = 3\\nmax-missing = 0.2 # lenient\\n'
    """
    if dataset is not None:
        datasets = tomllib.loads(text).get("dataset", {})
        datasets = datasets if isinstance(datasets, dict) else parse_datasets(datasets) or {}
        table = datasets.get(dataset, {})
        table = dict(table) if isinstance(table, dict) else {"inputs": table}
        table |= {_find_key(table, name): value for name, value in values.items()}
        values = {"dataset": datasets | {dataset: {name: item for name, item in table.items() if item is not None}}}
    for name, given_value in values.items():
        document, value = tomlkit.parse(text), _omit_empty_tables(given_value)
        if (key := _find_key(document, name)) in document:
            _update_item(document, key, value)
            text = document.as_string()
        elif value is not None:
            text = _insert_setting(text, name, value)
    return text


def extend_array(text: str, table_name: str, key: str, values: Sequence[str]) -> str:
    """Append `values` to the array `key` of a table. A single value becomes an array."""
    document: Any = tomlkit.parse(text)
    table = document[table_name]
    _update_item(table, key, [*as_list(table.unwrap().get(key, [])), *values])
    return document.as_string()


def add_entry(text: str, entry: Mapping[str, Any]) -> str:
    """Append an `[[analysis]]` entry."""
    document = tomlkit.parse(text)
    if isinstance(entries := document.get(ENTRIES_KEY), tomlkit.items.Array):
        entries.append(to_toml(dict(entry)))
        return document.as_string()
    lines = [f"{name} = {to_toml(value).as_string()}" for name, value in entry.items()]
    return "\n".join([text.rstrip("\n"), "", f"[[{ENTRIES_KEY}]]", *lines, ""])


def add_entry_outputs(text: str, index: int, outputs: Sequence[str]) -> str:
    """Add to the `output` of the entry at `index`."""
    document: Any = tomlkit.parse(text)
    entry = document[ENTRIES_KEY][index]
    if isinstance(entry.get("output"), list):
        entry["output"].extend(outputs)
    else:
        entry["output"] = [*as_list(entry.unwrap().get("output", [])), *outputs]
    return document.as_string()


def remove_entry(text: str, index: int) -> str:
    """Remove the entry at `index`. Its comments stay, each on a line of its own.

    >>> remove_entry('[[analysis]]\\ncommand = "#1" # why\\n[[analysis]]\\ncommand = "b"\\n', 0)
    '# why\\n[[analysis]]\\ncommand = "b"\\n'
    """
    document = tomlkit.parse(text)
    if isinstance(entries := document[ENTRIES_KEY], tomlkit.items.Array):
        del entries[index]
        return document.as_string()
    headers = _list_headers(text)
    starts = [offset for offset, table in headers if not isinstance(table.get(ENTRIES_KEY), dict)]  # no subtables
    start = [offset for offset, table in headers if isinstance(table.get(ENTRIES_KEY), list)][index]
    end = next((offset for offset in starts if offset > start), len(text))
    expected = _parse_or_none(entry_text := text[start:end])
    comments: dict[int, str] = {}  # by the offset of the end of their line
    for match in re.finditer(r"(?=(#.*))", entry_text):
        if _parse_or_none(entry_text[: match.start()] + entry_text[match.end(1) :]) == expected:
            comments.setdefault(match.end(1), f"{match[1]}\n")
    text = text[:start] + "".join(comments.values()) + text[end:]
    return text.rstrip("\n") + "\n"


def set_table(text: str, name: str, table_text: str) -> str:
    """Replace the table `name`, its subtables and their comments by `table_text`, which starts with its header.

    The table follows the settings, and precedes the template's last section if that takes no key from another table.
    """
    headers = _list_headers(text)
    end = len(text)
    is_next_kept = False
    for start, table in reversed(headers):
        if name in table:
            section = text[start:end]
            # A comment directly above the next header belongs to that header.
            match = re.search(rf"{_ENTRIES_COMMENT}[\s\S]*", section) or (
                is_next_kept and re.search(r"(?<=\n)\n(#.*\n)+\Z", section)
            )
            text = text[:start].rstrip("\n") + "\n" + (match[0] if match else "\n") + text[end:]
        end = start
        is_next_kept = name not in table
    text = set_settings(text, {name: None})  # an inline table, or dotted keys
    candidate = text.replace(_ENTRIES_COMMENT, f"\n{table_text}{_ENTRIES_COMMENT}", 1)
    if _parse_or_none(candidate) == tomllib.loads(text) | tomllib.loads(table_text):
        return candidate
    return f"{text.rstrip('\n')}\n\n{table_text}".lstrip("\n")


def _list_headers(text: str) -> list[tuple[int, dict[str, Any]]]:
    """Return the offset and the parsed value of each table header."""
    # A line that starts with a bracket is a header unless it is inside a multi-line string or array.
    return [
        (match.start(), tomllib.loads(match[0]))
        for match in re.finditer(r"^[ \t]*\[.*", text, re.MULTILINE)
        if _parse_or_none(text[: match.start()]) is not None
    ]


def _parse_or_none(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def to_toml(value: Any) -> Any:
    """Convert to a TOML item that fits on one line."""
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(to_toml, value))
        return array
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({name: to_toml(item) for name, item in value.items()})
    return table


def _omit_empty_tables(value: Any) -> Any:
    """Return None for a table without values, which means the same as no table."""
    if not isinstance(value, dict):
        return value
    return {name: kept for name, item in value.items() if (kept := _omit_empty_tables(item)) is not None} or None


def _find_key(table: Mapping[str, Any], name: str) -> str:
    """Return the spelling of `name` in `table`, where `-` can stand for `_`."""
    return next((key for key in table if key.replace("-", "_") == name), name)


def _update_item(table: Any, key: str, value: Any) -> None:
    """Change only what differs, so that the comments inside a table or an array stay."""
    old_value = table.unwrap().get(key)
    if value is None:
        del table[key]
    elif isinstance(value, dict) and isinstance(old_value, dict):
        for name in dict.fromkeys([*old_value, *value]):
            _update_item(table[key], name, value.get(name))
    elif isinstance(value, list | tuple) and isinstance(table.get(key), tomlkit.items.Array):
        for index in reversed([index for index, item in enumerate(old_value) if item not in value]):
            del table[key][index]
        table[key].extend(to_toml(item) for item in value if item not in old_value)
        if table[key].unwrap() != list(value):
            table[key] = to_toml(value)
    elif old_value != value or type(old_value) is not type(value):
        table[key] = to_toml(value)


def _insert_setting(text: str, name: str, value: Any) -> str:
    """Add a key in place of its example, or before the template's last section, or else before the first table."""
    line = f"{name} = {to_toml(value).as_string()}"
    candidates = [text.replace(_ENTRIES_COMMENT, f"\n{line}\n{_ENTRIES_COMMENT}", 1)]
    if example := re.search(rf"^# {name} = .*", text, re.MULTILINE):
        candidates.insert(0, text[: example.start()] + line + text[example.end() :])
    expected = tomllib.loads(text) | tomllib.loads(line)
    for candidate in candidates:
        try:
            if tomllib.loads(candidate) == expected:  # after a table's header, the line would belong to that table
                return candidate
        except tomllib.TOMLDecodeError:
            continue
    document = tomlkit.parse(text)
    document[name] = to_toml(value)
    return document.as_string()
