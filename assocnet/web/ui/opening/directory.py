"""List the files that are in the study's directory already."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from assocnet.web.ui.study import CODING_DIRECTORY, Study

_MAX_LISTED_FILES = 200
_MAX_SCANNED_DIRECTORIES = 200
_NON_DATA_PATTERN = re.compile(
    r"[.~].*|.*\.(toml|db|db[.-].*|key|sqlite-journal|record\.json|md|html|pdf|svg|png|jpe?g|docx?|pptx?|tex|bib|pyc?|r|ipynb|log)",
    re.IGNORECASE,
)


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
