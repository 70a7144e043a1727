"""Choose the paths of new files, and store uploads. A new file replaces none, and becomes no input by accident."""

import ntpath
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from assocnet.config.settings_file import list_input_patterns
from assocnet.core.errors import InputError
from assocnet.core.files import is_matched_by_pattern
from assocnet.web.ui.edits import Edit
from assocnet.web.ui.study import CODING_DIRECTORY, Study

DATA_DIRECTORY = Path("data")
_FALLBACK_DIRECTORY = Path("uploads")  # for a file that a pattern such as data/* would make an input of answers
_MAX_NAME_BYTES = 150
_MAX_NAME_NUMBER = 100


def create_safe_name(name: str) -> str:
    """Return a file name that is valid on every system and is no pattern. Letters of any script stay.

    >>> create_safe_name("../ответы [1]*.csv"), create_safe_name("nul.csv"), create_safe_name("..")
    ('ответы _1__.csv', '_nul.csv', 'file')
    """
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    name = "".join(char if unicodedata.category(char)[0] in "LMN" or char in " .-()" else "_" for char in name)
    stem, dot, extension = name.strip(". ").partition(".")
    name = stem.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") + dot + extension[-20:]
    return f"_{name}" if ntpath.isreserved(name) else name or "file"


def choose_table_path(study: Study, name: str) -> Path:
    """Return the path of a new side table, which is `name` if possible."""
    path = CODING_DIRECTORY / name
    return _choose_path(study, [Path(name), path, path.with_suffix(".txt")])


def store_files(
    study: Study,
    edit: Edit,
    files: Sequence[tuple[str, bytes]],
    directory: Path = DATA_DIRECTORY,
    expected_names: Collection[str] = (),
) -> list[str]:
    """Add each (name, content) to `edit` under an unused name, unless an equal file exists. Return their paths.

    A file may take one of `expected_names`, so that an upload restores a missing input.
    """
    editable_names = study.read_revision()
    directories = [directory, _FALLBACK_DIRECTORY]
    existing_paths = [
        study.resolve_path(path)
        for parent in directories
        for path in sorted(parent.glob("*"))
        if path.is_file() and not path.is_symlink() and path.resolve().is_relative_to(study.directory)
    ]
    paths_by_content: dict[bytes, Path] = {}
    for name, content in files:
        if not content:
            raise InputError(f"{name} is empty. Check that it was saved or copied completely.")
        if content in paths_by_content:
            continue
        candidates = (item for item in existing_paths if item.as_posix() not in editable_names)
        path = next((item for item in candidates if _has_content(item, content)), None)
        if path is None:
            paths = [parent / create_safe_name(name) for parent in directories]
            path = _choose_path(study, paths, paths_by_content.values(), expected_names)
            edit.write_bytes(path, content)
        paths_by_content[content] = path
    return [path.as_posix() for path in paths_by_content.values()]


def _choose_path(
    study: Study, candidates: Sequence[Path], reserved_paths: Collection[Path] = (), allowed_names: Collection[str] = ()
) -> Path:
    """Return the first of `candidates` that no input pattern matches, with a number if its name is in use."""
    patterns = list_input_patterns(study.settings_path) if study.settings_path.is_file() else []
    for number in range(1, _MAX_NAME_NUMBER):
        for candidate in candidates:
            stem, dot, extension = candidate.name.partition(".")
            path = candidate.with_name(f"{stem}-{number}{dot}{extension}") if number > 1 else candidate
            if _fold_path(path) in map(_fold_path, [*path.parent.glob("*"), *reserved_paths]):
                break
            if path.as_posix() in allowed_names or not _is_input(study, path, patterns):
                if blocking_path := next((parent for parent in path.parents if parent.is_file()), None):
                    raise InputError(f"{blocking_path} is a file, so it can't be the directory of {path}. Rename it.")
                return study.resolve_path(path)
    raise InputError(f"A new file {candidates[0].name} would be read as an input. Under Open, choose files one by one.")


def _is_input(study: Study, path: Path, patterns: Sequence[str]) -> bool:
    """A pattern such as data/* also matches a new directory."""
    paths = [path, *path.parents[:-1]]
    return any(is_matched_by_pattern(item, pattern, study.directory) for item in paths for pattern in patterns)


def _fold_path(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def _has_content(path: Path, content: bytes) -> bool:
    return path.stat().st_size == len(content) and path.read_bytes() == content
