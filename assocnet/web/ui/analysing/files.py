"""The files that an analysis may read: only those inside the study's directory."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from assocnet.config.common import DEFAULT_CLOZE_STORE
from assocnet.config.options import Field, as_list
from assocnet.core.errors import InputError
from assocnet.core.files import expand_home, expand_pattern
from assocnet.queries.catalogue import find_query
from assocnet.web.ui.study import Study

_MAX_LISTED_FILE_COUNT = 300
_UNLISTED_SUFFIXES = (".db", ".wal", ".lock", ".sqlite", ".png", ".svg", ".pdf", ".html", ".docx")


def is_file_option(field: Field) -> bool:
    """Return whether an option's control is a choice among files."""
    return field.may_name_files and field.refers_to is None


def list_study_files(study: Study) -> list[str]:
    """Return the relative paths of the files that an analysis could read, the least nested first."""

    def iterate_files() -> Iterator[Path]:
        for directory, subdirectories, names in Path().walk():
            subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
            for path in (directory / name for name in sorted(names) if not name.startswith(".")):
                if path.suffix not in _UNLISTED_SUFFIXES and path != study.settings_path and not path.is_symlink():
                    yield path

    return [path.as_posix() for path in itertools.islice(iterate_files(), _MAX_LISTED_FILE_COUNT)]


def check_input_files(study: Study, fields: Mapping[str, Field], arguments: Mapping[str, Any]) -> list[object]:
    """Raise InputError if an argument can name a file outside the directory. Return the versions of the named files."""
    paths = [DEFAULT_CLOZE_STORE] if "store" in fields else []
    for name, value in arguments.items():
        if fields[name].refers_to == "query":
            for text in as_list(value):
                find_query(str(text))  # Cypher could read files, and sees every answer
        elif fields[name].may_name_files and fields[name].refers_to != "group":
            for text in map(str, as_list(value)):
                for pattern in dict.fromkeys([text, *filter(None, map(str.strip, text.split(",")))]):
                    paths += _expand_inside(study, pattern)
    return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]


def _expand_inside(study: Study, pattern: str) -> list[Path]:
    if "://" in pattern or "\0" in pattern or ".." in PureWindowsPath(pattern).parts:
        raise InputError(f"{pattern} is outside the study's directory, so this page does not use it.")
    try:
        study.resolve_path(expand_home(pattern))
        matches = [study.resolve_path(path) for path in expand_pattern(pattern)]
        return [study.resolve_path(item) for path in matches for item in (path.rglob("*") if path.is_dir() else [path])]
    except OSError as error:
        raise InputError(f"{pattern:.200} can't be used as a file name: {error.strerror}.") from None
