"""Read and write assocnet.toml, and merge it with the options of a call."""

import copy
import functools
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

from assocnet.config.common import DEFAULT_CLOZE_STORE, DEFAULT_DATABASE, DEFAULT_SETTINGS_FILE
from assocnet.config.options import as_list
from assocnet.config.settings_editing import ENTRIES_KEY, set_settings
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import PathLike, expand_home, expand_pattern, write_atomically
lazy from assocnet.config.build import BuildSettings
lazy from assocnet.config.collection import DEFAULT_COLLECTION_STORE
lazy from assocnet.config.datasets import map_dataset_paths, parse_datasets

log = logging.getLogger(__name__)

COLLECTION_KEY = "collect"
NON_BUILD_KEYS = ("inputs", "db", ENTRIES_KEY, COLLECTION_KEY)  # the keys that are not fields of BuildSettings
TEMPLATE = Path(__file__).with_name("template.toml")


class Project(NamedTuple):
    """A settings file merged with the options of a call."""

    inputs: list[Path]
    db: str | None
    settings: BuildSettings
    path: Path | None  # None if there is no settings file
    has_implicit_cloze: bool  # whether `settings.cloze` was found in the directory, and named by no setting


def _get_path_keys() -> dict[str, bool]:
    """Map each key that holds paths to whether it takes a list of patterns."""
    fields = BuildSettings.get_fields().values()
    return {"inputs": True, "db": False} | {f.name: f.is_repeatable for f in fields if f.value_type is Path}


@functools.lru_cache(4)
def _parse_toml(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        table = copy.deepcopy(_parse_toml(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"The settings file {path} can't be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return _normalise_keys(table)


def _normalise_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace("-", "_"): value for name, value in table.items()}


def list_collection_stores(values: Mapping[str, Any]) -> list[str]:
    """Return the name of the collection's store, if the top-level keys `values` have a `[collect]` table."""
    table = values.get(COLLECTION_KEY)
    return [str(table.get("store", DEFAULT_COLLECTION_STORE))] if isinstance(table, dict) else []


def add_default_inputs(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the top-level keys `values`, with the collection's store as `inputs` if they name nothing to read."""
    stores = [] if values.get("inputs") or values.get("dataset") else list_collection_stores(values)
    return {**values, "inputs": stores} if stores else dict(values)


def read_settings_file(path: Path) -> dict[str, Any]:
    """Return the file's settings, with `-` read as `_` and paths resolved against the file's directory."""
    values = add_default_inputs(_read_toml(path))
    values.pop(ENTRIES_KEY, None)
    values.pop(COLLECTION_KEY, None)
    for name, is_list in _get_path_keys().items():
        value = values.get(name)
        if is_list and value is not None:
            values[name] = [file for pattern in as_list(value) for file in expand_pattern(str(pattern), path.parent)]
        elif isinstance(value, str) and "://" not in value:
            values[name] = str(path.parent / expand_home(value))
    if isinstance(values.get("dataset"), dict | list | str):
        values["dataset"] = _resolve_dataset_paths(values["dataset"], path.parent)
    return values


def read_entries(path: Path) -> list[dict[str, Any]]:
    """Return the file's `[[analysis]]` entries, which are not settings of the build."""
    entries = _read_toml(path).get(ENTRIES_KEY, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"In {path}, each analysis must start with the line [[{ENTRIES_KEY}]], in double brackets.")
    return [*map(_normalise_keys, entries)]


def read_collection_table(path: Path) -> dict[str, Any]:
    """Return the file's `[collect]` table, which is not a setting of the build."""
    if not path.is_file() or not isinstance(table := _read_toml(path).get(COLLECTION_KEY), dict):
        raise InputError(f"{path} has no [{COLLECTION_KEY}] table. Write one with `assocnet collect init`.")
    return _normalise_keys(table)


def list_input_patterns(path: Path) -> list[str]:
    """Return the unexpanded names and patterns of all the files that a build with these settings reads."""
    values = _read_toml(path)
    patterns = [item for name in _get_path_keys() if name != "db" for item in as_list(values.get(name, []))]
    for dataset in (parse_datasets(values.get("dataset", {})) or {}).values():
        map_dataset_paths(dataset, patterns.append)
    return [*map(str, patterns), *list_collection_stores(values)]


def _resolve_dataset_paths(value: Any, base_directory: Path) -> dict[str, Any]:
    """Return each data set as a table with `inputs`, with its paths resolved against `base_directory`."""
    datasets = {}
    for name, item in (value if isinstance(value, dict) else parse_datasets(value) or {}).items():
        table = item if isinstance(item, dict) else {"inputs": item}
        table = {"inputs": []} | _normalise_keys(table)
        datasets[name] = map_dataset_paths(table, lambda pattern: base_directory / expand_home(str(pattern)))
        patterns = map(str, as_list(table["inputs"]))
        datasets[name]["inputs"] = [file for pattern in patterns for file in expand_pattern(pattern, base_directory)]
    return datasets


def resolve_database_address(db: PathLike | None = None, configured_db: str | None = None) -> str:
    """Return the first that is set of `db`, ASSOCNET_DB, `configured_db`, `db` in ./assocnet.toml and the default."""
    address = db or os.environ.get("ASSOCNET_DB") or configured_db
    if not address and DEFAULT_SETTINGS_FILE.is_file():
        address = read_settings_file(DEFAULT_SETTINGS_FILE).get("db")
    return str(address or DEFAULT_DATABASE)


def parse_settings(values: Mapping[str, Any]) -> BuildSettings:
    """Validate settings. A value of None selects the default."""
    for name in sorted(values.keys() - BuildSettings.get_fields().keys()):
        raise UnknownNameError("setting", name, [*NON_BUILD_KEYS, *BuildSettings.get_fields()])
    return BuildSettings(**{name: value for name, value in values.items() if value is not None})


def load_project(path: PathLike | None, overrides: Mapping[str, Any]) -> Project:
    """Read `path`, or ./assocnet.toml if it exists. `attribute`, `recode` and `exclude` in `overrides` add to it."""
    path = Path(path) if path else None
    if path is None and DEFAULT_SETTINGS_FILE.is_file():
        path = DEFAULT_SETTINGS_FILE
        log.info("Using the settings in %s.", path)
    file_values = read_settings_file(path) if path else {}
    inputs = file_values.pop("inputs", [])
    db = file_values.pop("db", None)
    cloze_store = Path(path or "").parent / DEFAULT_CLOZE_STORE
    has_implicit_cloze = "cloze" not in file_values and overrides.get("cloze") is None and cloze_store.is_file()
    if has_implicit_cloze:
        file_values["cloze"] = cloze_store
    settings = parse_settings(file_values | {name: value for name, value in overrides.items() if value is not None})
    for name in file_values.keys() & {"attribute", "recode", "exclude"}:
        from_file = BuildSettings.get_fields()[name].validate(file_values[name])
        current = getattr(settings, name)
        merged = sorted({*from_file, *current}) if name == "exclude" else from_file | current
        settings = settings.replace(**{name: merged})
    return Project(inputs, db, settings, path, has_implicit_cloze)


def write_settings_file(
    path: Path, inputs: Sequence[str], db: PathLike | None, values: Mapping[str, Any], force: bool
) -> None:
    """Write the commented template with these values filled in. Patterns are stored unexpanded."""
    validated = parse_settings(values).to_dict()
    path_keys = _get_path_keys()
    for name, dataset in (validated["dataset"] or {}).items():
        validated["dataset"][name] = map_dataset_paths(dataset, lambda item: to_relative_path(item, path.parent))
    given = {
        name: value for name, value in {"inputs": list(inputs) or None, "db": db, **values}.items() if value is not None
    }
    stored = {
        name: to_relative_path(value, path.parent) if name in path_keys else validated[name]
        for name, value in given.items()
    }
    text = set_settings(TEMPLATE.read_text(encoding="utf-8"), stored)
    with write_atomically(path, force) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def to_relative_path(value: Any, base_directory: Path) -> Any:
    """Convert paths to text, rewriting relative ones to start at `base_directory`."""
    if isinstance(value, list | tuple):
        return [to_relative_path(item, base_directory) for item in value]
    is_absolute = expand_home(value).is_absolute() or "://" in str(value)
    return str(value) if is_absolute else os.path.relpath(value, base_directory)
