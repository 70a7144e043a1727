"""A change to a study's files, which never replaces a version that its author has not seen."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from assocnet.config.common import DEFAULT_SETTINGS_FILE
from assocnet.config.settings_editing import edit_settings_bytes, set_settings
from assocnet.config.settings_file import TEMPLATE
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike, write_atomically

type Revision = dict[str, str]  # a checksum for each relative path


class EditConflictError(InputError):
    """A file has changed since the page that edits it was loaded."""


class Edit:
    """New contents for some files. Each file that it reads or writes must be as the page saw it."""

    def __init__(
        self, resolve_path: Callable[[PathLike], Path], read_revision: Callable[[], Revision], seen: Revision
    ) -> None:
        self._resolve_path = resolve_path
        self._read_revision = read_revision
        self._seen = seen
        self._current = read_revision()  # `commit_files` reads it again
        self._contents: dict[Path, bytes] = {}

    def read_bytes(self, name: PathLike) -> bytes | None:
        """Return the content of an editable file after this edit so far, or None if it does not exist."""
        path = self._resolve_path(name)
        self._check_unchanged(path)
        return self._contents.get(path, path.read_bytes() if path.exists() else None)

    def write_bytes(self, name: PathLike, content: bytes) -> None:
        """Replace an editable file, or create a new one."""
        path = self._resolve_path(name)
        self._check_unchanged(path)
        self._contents[path] = content

    def edit_settings(self, edit_text: Callable[[str], str]) -> None:
        """Apply `edit_text` to the settings file, or to the commented template if there is none."""
        content = self.read_bytes(DEFAULT_SETTINGS_FILE)
        content = TEMPLATE.read_bytes() if content is None else content
        self.write_bytes(DEFAULT_SETTINGS_FILE, edit_settings_bytes(content, edit_text))

    def set_settings(self, values: Mapping[str, Any], dataset: str | None = None) -> None:
        """Set keys of the settings file, or of one of its data sets. None removes a key."""
        self.edit_settings(lambda text: set_settings(text, values, dataset))

    def commit_files(self) -> None:
        """Write all files, and only then rename them. The settings file is last, so it never names a missing one."""
        with ExitStack() as stack:
            for path in sorted(self._contents, key=lambda path: path != DEFAULT_SETTINGS_FILE):
                path.parent.mkdir(parents=True, exist_ok=True)
                temporary_path = stack.enter_context(write_atomically(path, force=True))
                temporary_path.write_bytes(self._contents[path])
                if path.exists():
                    shutil.copymode(path, temporary_path)
            self._current = self._read_revision()
            for path in self._contents:
                self._check_unchanged(path)

    def _check_unchanged(self, path: Path) -> None:
        checksum = self._current.get(path.as_posix())
        if checksum is None and path.exists():
            raise InputError(f"{path} already exists, and is not a file that this page edits. Nothing was changed.")
        if checksum != self._seen.get(path.as_posix()):
            raise EditConflictError(
                f"{path} was changed in another tab or program, so your last change was not saved. "
                "Check its current version, and repeat the change."
            )
