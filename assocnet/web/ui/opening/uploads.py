"""Store uploaded files, and list those that are in the study's directory already."""

import itertools
import ntpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from assocnet.config.settings_file import list_input_patterns
from assocnet.core.errors import InputError
from assocnet.web.ui.edits import Edit
from assocnet.web.ui.study import CODING_DIRECTORY, Study

DATA_DIRECTORY = Path("data")
_FALLBACK_DIRECTORY = Path("uploads")  # for a file that a pattern such as data/* would make an input of answers
_MAX_NAME_BYTES = 150
_MAX_LISTED_FILES = 200
_MAX_SCANNED_DIRECTORIES = 200
_NON_DATA_PATTERN = re.compile(
    r"[.~].*|.*\.(toml|db|db[.-].*|record\.json|md|html|pdf|svg|png|jpe?g|docx?|pptx?|tex|bib|pyc?|r|ipynb|log)",
    re.IGNORECASE,
)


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


def store_files(
    study: Study, edit: Edit, files: Sequence[tuple[str, bytes]], directory: Path = DATA_DIRECTORY
) -> list[str]:
    """Add each (name, content) to `edit` under an unused name, unless an equal file exists. Return their paths."""
    patterns = list_input_patterns(study.settings_path) if study.settings_path.is_file() else []
    editable_names = study.read_revision()
    paths_by_content: dict[bytes, Path] = {}
    for name, content in files:
        if not content:
            raise InputError(f"{name} is empty. Check that it was saved or copied completely.")
        if content in paths_by_content:
            continue
        name = create_safe_name(name)
        is_matched = any("*" in item and (directory / name).full_match(PurePath(item)) for item in patterns)
        parent = study.resolve_path(_FALLBACK_DIRECTORY if is_matched else directory)
        if parent.is_file():
            raise InputError(f"{parent} is a file, so uploads can't be stored in a directory of that name. Rename it.")
        existing_paths = sorted({*directory.glob("*"), *parent.glob("*")})
        candidates = (item for item in existing_paths if item.as_posix() not in editable_names)
        path = next((item for item in candidates if _has_content(item, content)), None)
        if path is None:
            path = parent / _create_unused_name(name, [*existing_paths, *paths_by_content.values()])
            edit.write_bytes(path, content)
        paths_by_content[content] = path
    return [path.as_posix() for path in paths_by_content.values()]


def _has_content(path: Path, content: bytes) -> bool:
    is_candidate = path.is_file() and not path.is_symlink() and path.stat().st_size == len(content)
    return is_candidate and path.read_bytes() == content


def _create_unused_name(name: str, paths: Sequence[Path]) -> str:
    used_names = {unicodedata.normalize("NFC", path.name).casefold() for path in paths}
    stem, dot, extension = name.partition(".")
    names = itertools.chain([name], (f"{stem}-{number}{dot}{extension}" for number in itertools.count(2)))
    return next(item for item in names if item.casefold() not in used_names)


def list_directory_files(study: Study) -> list[str]:
    """Return the first files of the study's directory that may hold data. No page edits any of them."""
    editable_names = study.read_revision()
    names = (name for name in _iterate_files(study) if name not in editable_names)
    return [*itertools.islice(names, _MAX_LISTED_FILES)]


def _iterate_files(study: Study) -> Iterator[str]:
    for parent, directories, names in itertools.islice(Path().walk(), _MAX_SCANNED_DIRECTORIES):
        directories[:] = sorted(
            name for name in directories if not _NON_DATA_PATTERN.fullmatch(name) and parent / name != CODING_DIRECTORY
        )
        for path in (parent / name for name in sorted(names) if not _NON_DATA_PATTERN.fullmatch(name)):
            if path.is_file() and path.resolve().is_relative_to(study.directory) and path.as_posix().isprintable():
                yield path.as_posix()
