"""The files, the data sets and the reading options in assocnet.toml."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from assocnet.config.common import DEFAULT_SETTINGS_FILE
from assocnet.config.datasets import get_dataset_options, parse_datasets
from assocnet.config.options import as_list
from assocnet.config.reading import PRESETS, ReadOptions
from assocnet.config.settings_editing import set_settings, to_toml
from assocnet.config.settings_file import NON_BUILD_KEYS, add_default_inputs, parse_settings
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import expand_pattern
from assocnet.core.text import create_property_name
from assocnet.web.ui.edits import Edit

# These treat words alike in all data sets. Any other reading option describes the files of one set.
_SHARED_OPTIONS = ("language", "corrections", "lemmas", "nodes", "look_alikes", "seed")
_MAX_NAME_LENGTH = 40


class SettingsEditor:
    """The settings within an edit, as they are written: patterns are not expanded.

    `dataset` is the name of the data set to edit. It is None in a study without data sets.
    """

    def __init__(self, edit: Edit, dataset: str | None) -> None:
        self.edit = edit
        if not isinstance(self.read_values().get("dataset", {}), dict):
            edit.set_settings({"dataset": self.read_datasets()})
        self.dataset = select_dataset([*self.read_datasets()], dataset)

    def read_values(self) -> dict[str, Any]:
        """Return the top-level keys."""
        content = self.edit.read_bytes(DEFAULT_SETTINGS_FILE) or b""
        try:
            return _normalise_keys(tomllib.loads(content.decode("utf-8-sig")))
        except ValueError as error:
            raise InputError(f"The settings file is not valid TOML in UTF-8: {error}.") from None

    def read_datasets(self) -> dict[str, dict[str, Any]]:
        """Return the keys of each data set."""
        value = self.read_values().get("dataset", {})
        tables = value if isinstance(value, dict) else parse_datasets(value) or {}
        return {
            name: _normalise_keys(item) if isinstance(item, dict) else {"inputs": item} for name, item in tables.items()
        }

    def read_options(self) -> ReadOptions:
        """Return the reading options in effect. Raise InputError if any setting is invalid."""
        values = {name: item for name, item in self.read_values().items() if name not in NON_BUILD_KEYS}
        settings = parse_settings(values)
        return (
            get_dataset_options(settings, settings.dataset[self.dataset])
            if settings.dataset and self.dataset
            else settings
        )

    def read_patterns(self, key: str) -> list[str]:
        """Return the names and patterns under `inputs`, `respondents` or `word_table`."""
        values = add_default_inputs(self.read_values())
        if self.dataset:
            values |= self.read_datasets()[self.dataset]
        return [*map(str, as_list(values.get(key, [])))]

    def set_options(self, values: Mapping[str, Any]) -> None:
        """Validate the reading options `values`, and write those that differ from the ones in effect."""
        options = self.read_options()
        new_options = options.replace(**values)
        preset = PRESETS.get(options.preset or "", {})
        for name in values:
            if (value := getattr(new_options, name)) == getattr(options, name):
                continue
            is_default = value == ReadOptions.get_fields()[name].default and name not in preset
            if self.dataset and is_default and name in self.read_values():
                self._unshare_option(name)
            self.edit.set_settings({name: None if is_default else new_options.to_dict()[name]}, self.dataset)
        self.read_options()

    def add_files(self, key: str, names: Sequence[str]) -> None:
        """Add to `inputs` or `word_table` those files that it does not match yet."""
        patterns = self.read_patterns(key)
        paths = {path.resolve() for pattern in patterns for path in expand_pattern(pattern)}
        self._set_patterns(key, [*patterns, *(name for name in names if Path(name).resolve() not in paths)])

    def remove_file(self, key: str, name: str) -> None:
        """Remove a file from `key`. A pattern that matches it is replaced by its other files."""
        patterns = []
        for pattern in self.read_patterns(key):
            names = [path.as_posix() for path in expand_pattern(pattern)]
            patterns += [item for item in names if item != name] if name in names else [pattern]
        if key == "respondents" and not patterns:
            self.set_options({key: None})
        elif key == "inputs" and self.dataset and not patterns:
            datasets = self.read_values()["dataset"]
            del datasets[self.dataset]
            self.edit.set_settings({"dataset": datasets or None})
            self.dataset = next(iter(datasets), None)
        elif key != "respondents":
            self._set_patterns(key, patterns)

    def add_dataset(self, name: str, files: Sequence[str]) -> None:
        """Add a data set, and select it. Top-level `inputs` become a data set too, with their own options."""
        if not self.dataset and (patterns := self.read_patterns("inputs")):
            if not self.read_values().get("inputs"):  # a collection's store is the default
                self.edit.set_settings({"inputs": patterns})
            first_name = _create_dataset_name([*map(os.fspath, expand_pattern(patterns[0]))], [name])
            own_names = ["inputs", *(key for key in ReadOptions.get_fields() if key not in _SHARED_OPTIONS)]
            self.edit.edit_settings(lambda text: _add_dataset_table(text, first_name, {}, own_names))
        names = [*self.read_datasets()]
        if name.casefold() in map(str.casefold, names):
            raise InputError(f"A data set is already named {name}. Choose another name.")
        self.dataset = new_name = name or _create_dataset_name(files, names)
        parse_datasets({new_name: files})
        self.edit.edit_settings(lambda text: _add_dataset_table(text, new_name, {"inputs": [*files]}, []))

    def _set_patterns(self, key: str, patterns: list[str]) -> None:
        if patterns != self.read_patterns(key):
            self.edit.set_settings({key: patterns or None}, self.dataset if key == "inputs" else None)

    def _unshare_option(self, name: str) -> None:
        """Move a top-level option into each data set, because TOML has no null with which one set could unset it."""
        value = self.read_values()[name]
        for dataset, table in self.read_datasets().items():
            if name not in table:
                self.edit.set_settings({name: value}, dataset)
        self.edit.set_settings({name: None})


def select_dataset(names: Sequence[str], name: str | None) -> str | None:
    """Return `name` or, if it is empty, the first of `names`."""
    if name and name not in names:
        raise UnknownNameError("data set", name, names)
    return name or next(iter(names), None)


def _normalise_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def _create_dataset_name(files: Sequence[str], used_names: Sequence[str]) -> str:
    stem = create_property_name(Path(files[0]).name.partition(".")[0])[:_MAX_NAME_LENGTH] or "data"
    candidates = [stem, *(f"{stem}_{number}" for number in range(2, len(used_names) + 2))]
    return next(name for name in candidates if name not in map(str.casefold, used_names))


def _add_dataset_table(text: str, name: str, values: Mapping[str, Any], moved_names: Sequence[str]) -> str:
    """Append `[dataset.NAME]` with `values`. The top-level keys `moved_names` move into it, with their comments."""
    old_values = tomllib.loads(text)
    moved = {key: value for key, value in old_values.items() if key.replace("-", "_") in moved_names}
    expected = {key: value for key, value in old_values.items() if key not in moved}
    expected["dataset"] = old_values.get("dataset", {}) | {name: moved | dict(values)}
    try:
        document = tomlkit.parse(text)
        table = tomlkit.table()
        for key in moved:
            table.add(key, document.item(key))
            document.remove(key)
        table.update({key: to_toml(value) for key, value in values.items()})
        candidate = document.as_string().rstrip("\n") + "\n\n" + tomlkit.dumps({"dataset": {name: table}})
        if tomllib.loads(candidate) == expected:
            return candidate
    except ValueError, tomlkit.exceptions.TOMLKitError:
        pass  # an inline `dataset` can't be extended by a table
    return set_settings(text, dict.fromkeys(_normalise_keys(moved)) | {"dataset": expected["dataset"]})
